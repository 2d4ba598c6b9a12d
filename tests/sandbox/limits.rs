//! Memory, processes, scratch space and CPU time, over a bot's whole tree.

use crate::probe::{FULL, Fixture, LANDLOCK_ONLY, detail};

/// It stops at 400 MiB by itself.
const HOG: &str = "
def hog(make):
    kept = []
    for _ in range(40):
        kept.append(make(10 << 20))
        kept[-1][::4096] = b'x' * 2560
    time.sleep(30)
";

#[test]
fn scenario_19_memory_counts_wherever_it_is_held() {
    let Some(fixture) = Fixture::without(FULL) else { return };
    for (holder, flags) in [
        ("hog(bytearray)", ""),
        ("hog(lambda size: __import__('mmap').mmap(-1, size))", ""),
        ("os.waitpid(child(lambda: hog(bytearray)), 0)", ""),
        (
            "child(lambda: os.setsid() or child(lambda: hog(bytearray))) and time.sleep(30)",
            "--sandbox off",
        ),
    ] {
        fixture.bot("bot", &format!("{HOG}\nplay(lambda: {holder})"));
        assert_eq!(
            fixture.game(&format!("--memory 100MiB {flags}"))["reason"],
            "memory",
            "{holder}"
        );
        assert_eq!(fixture.survivors(), [0; 0]);
    }
}

#[test]
fn forked_pages_count_once_and_mapped_files_and_untouched_pages_not_at_all() {
    let Some(fixture) = Fixture::without(FULL) else { return };
    let book = fixture.workspace.write("shared/book.bin", "");
    std::fs::File::options().write(true).open(&book).unwrap().set_len(150 << 20).unwrap();
    let code = format!(
        r#"
import mmap
table = b"x" * (50 << 20)
reserved = mmap.mmap(-1, 1 << 30, flags=mmap.MAP_PRIVATE)
file = open("{}", "rb")
book = mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ)
assert not any(book[::4096])
for _ in range(4):
    child(lambda: time.sleep(60))
play(lambda: time.sleep(0.2))"#,
        book.display()
    );
    fixture.bot("bot", &code);
    if rustix::fs::statfs(&book).unwrap().f_type == libc::TMPFS_MAGIC {
        // There a file is shared memory, and counts.
        return;
    }
    fixture.finished_game("--memory 100MiB --allow-read shared");
}

/// It stops at 100 children by itself.
const FORKER: &str = "
def fork_many():
    started = 0
    try:
        while started < 100:
            child(lambda: time.sleep(60))
            started += 1
        time.sleep(30)
    except BlockingIOError:
        report('started', started)
play(fork_many)";

#[test]
fn scenario_19_a_fork_past_the_limit_is_refused() {
    let Some(fixture) = Fixture::without(FULL) else { return };
    fixture.bot("bot", FORKER);
    assert_eq!(fixture.finished_game("--max-processes 20")["started"], 19);
    assert_eq!(fixture.survivors(), [0; 0]);
}

#[test]
fn scenario_19_without_namespaces_too_many_processes_forfeit() {
    let Some(fixture) = Fixture::without(LANDLOCK_ONLY) else { return };
    fixture.bot("bot", FORKER);
    for flags in ["--max-processes 20", "--max-processes 20 --sandbox off"] {
        let game = fixture.game(flags);
        assert_eq!(game["reason"], "memory");
        assert!(detail(&game).contains("more than 20 processes"), "{}", detail(&game));
        assert_eq!(fixture.survivors(), [0; 0]);
    }
}

#[test]
fn the_scratch_folder_fills_up() {
    let code = r#"
def fill():
    for number in range(40):
        write(f"{os.environ['TMPDIR']}/{number}", 100 << 10)
    time.sleep(30)
play(fill)"#;
    for (without, ruling) in [(FULL, "--scratch-size"), (LANDLOCK_ONLY, "more than 1 MiB")] {
        let Some(fixture) = Fixture::without(without) else { continue };
        fixture.bot("bot", code);
        let game = fixture.game("--scratch-size 1MiB");
        assert_eq!(game["reason"], "crash");
        assert!(detail(&game).contains(ruling), "{}", detail(&game));
    }
}

#[test]
fn tmp_and_shared_memory_are_private_and_share_the_quota() {
    let Some(fixture) = Fixture::without(FULL) else { return };
    let code = r#"
attempt("tmp", lambda: write("/tmp/" + sys.argv[1], 700 << 10))
attempt("shm", lambda: write("/dev/shm/" + sys.argv[1], 700 << 10))
play()"#;
    fixture.bot("bot", code);
    let reports = fixture.finished_game("--scratch-size 1MiB");
    assert_eq!([&reports["tmp"], &reports["shm"]], ["done", "ENOSPC"]);
    assert!(!std::path::Path::new("/tmp").join(fixture.mark()).exists());
}

#[test]
fn the_cpu_clock_charges_threads_and_children_that_have_ended() {
    let Some(fixture) = Fixture::without(FULL) else { return };
    let code = r#"
import threading
def think():
    thread = threading.Thread(target=burn, args=[0.1])
    thread.start()
    thread.join()
    os.waitpid(child(lambda: burn(0.1)), 0)
    done, tell = os.pipe()
    os.waitpid(child(lambda: child(lambda: burn(0.1))), 0)
    os.close(tell)
    os.read(done, 1)
play(think)"#;
    fixture.bot("bot", code);
    for flags in ["--clock cpu", "--clock cpu --sandbox off"] {
        let times = fixture.game(flags)["times_us"].as_array().unwrap().clone();
        let times: Vec<_> = times.iter().map(|time| time.as_u64().unwrap()).collect();
        // The kernel rounds down what each parent's children used, to 10 ms in two columns.
        assert!(times[0] >= 260_000, "{times:?}");
        assert!(times[1..].iter().sum::<u64>() < times[0] / 2, "{times:?}");
    }
}

#[test]
fn a_bot_cannot_pass_its_own_delay_off_as_the_hosts() {
    let Some(fixture) = Fixture::without(FULL) else { return };
    for delay in [
        "[child(lambda: burn(5)) for _ in range(8)] and burn(5)",
        "os.kill(os.getpid(), __import__('signal').SIGSTOP)",
    ] {
        fixture.bot("bot", &format!("play(lambda: {delay})"));
        assert_eq!(fixture.game("--move-time 200ms")["reason"], "timeout", "{delay}");
    }
}

#[test]
fn a_pause_stops_the_whole_tree() {
    let Some(fixture) = Fixture::without(FULL) else { return };
    // South thinks for a second. A child in a session of its own looks for a gap in its time.
    let code = r#"
def watch():
    os.setsid()
    for _ in range(20_000):
        before = time.monotonic()
        time.sleep(0.002)
        if time.monotonic() - before > 0.5:
            return report("paused", True)
watcher = child(watch)
time.sleep(0.1)
play(lambda: time.sleep(0.2))"#;
    fixture.bot("bot", code);
    fixture.bot("slow", "play(lambda: time.sleep(1))");
    for mode in ["auto", "off"] {
        let _ = std::fs::remove_dir_all(fixture.path("run"));
        let flags = format!("--games 1 --out run --sandbox {mode} {}", crate::probe::PATIENT);
        fixture.kalah(&format!("match slow bot {flags}")).succeeds();
        assert!(fixture.reports().contains_key("paused"), "{mode}");
    }
}
