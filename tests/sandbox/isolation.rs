//! Files, sockets, signals and the environment. Each attempt is also made without the sandbox,
//! where it must succeed, so a refusal is the sandbox's doing.

use std::net::{TcpListener, UdpSocket};
use std::os::linux::net::SocketAddrExt;
use std::os::unix::fs::MetadataExt;
use std::os::unix::net::{SocketAddr, UnixListener};
use std::os::unix::process::CommandExt;
use std::process::Command;

use crate::probe::{
    FULL, Fixture, LANDLOCK_ONLY, NAMESPACES_ONLY, PATIENT, Reports, Running, detail,
};
use crate::support::Finished;

/// Landlock as Linux 6.8 has it, and as 6.1 has it.
const OLDER_LANDLOCKS: [&str; 2] = ["namespaces,landlock-5", "namespaces,landlock-3"];

#[track_caller]
fn refused_only_in_the_sandbox(fixture: &Fixture, attempts: usize) {
    let done = |reports: Reports| {
        assert_eq!(reports.len(), attempts, "{reports:?}");
        reports.into_iter().partition::<Vec<_>, _>(|(_, outcome)| outcome == "done")
    };
    assert_eq!(done(fixture.finished_game("")).0, [], "these got through");
    assert_eq!(done(fixture.finished_game("--sandbox off")).1, [], "these prove nothing");
}

fn labs(all: &[&'static str]) -> Vec<Fixture> {
    all.iter().filter_map(|without| Fixture::without(without)).collect()
}

#[test]
fn scenario_20_a_bot_cannot_reach_other_files() {
    for fixture in labs(&[FULL, LANDLOCK_ONLY, NAMESPACES_ONLY, OLDER_LANDLOCKS[1]]) {
        fixture.workspace.write("rival/book.txt", "secret");
        fixture.workspace.write("rival/notes.txt", "secret");
        std::fs::create_dir_all(fixture.workspace.cache()).unwrap();
        std::fs::write(fixture.workspace.cache().join("other.txt"), "secret").unwrap();
        let code = format!(
            r#"
os.symlink("{work}/rival/book.txt", os.environ["TMPDIR"] + "/link")
attempt("read rival", lambda: read("{work}/rival/book.txt"))
attempt("read through a link", lambda: read(os.environ["TMPDIR"] + "/link"))
attempt("list rival", lambda: os.listdir("{work}/rival"))
attempt("read cache", lambda: read("{cache}/other.txt"))
attempt("read run", lambda: read("{work}/run/run.json"))
attempt("write run", lambda: write("{work}/run/planted"))
attempt("write beside the cache", lambda: write("{cache}/../planted"))
attempt("write source", lambda: write("{work}/bot/.DS_Store"))
attempt("truncate", lambda: os.truncate("{work}/rival/notes.txt", 0))
attempt("open to truncate", lambda: os.open("{work}/rival/notes.txt", os.O_RDONLY | os.O_TRUNC))
attempt("delete", lambda: os.remove("{work}/rival/notes.txt"))
play()"#,
            work = fixture.path(""),
            cache = fixture.workspace.cache().display(),
        );
        fixture.bot("bot", &code);
        refused_only_in_the_sandbox(&fixture, 11);
    }
}

#[test]
fn scenario_20_a_bot_has_no_network() {
    for fixture in labs(&[FULL, LANDLOCK_ONLY, NAMESPACES_ONLY, OLDER_LANDLOCKS[0]]) {
        let tcp = TcpListener::bind("127.0.0.1:0").unwrap();
        let udp = UdpSocket::bind("127.0.0.1:0").unwrap();
        let _by_path = UnixListener::bind(fixture.path("socket")).unwrap();
        let name = SocketAddr::from_abstract_name(fixture.mark()).unwrap();
        let _by_name = UnixListener::bind_addr(&name).unwrap();
        let code = format!(
            r#"
from socket import *
attempt("tcp", lambda: socket().connect(("127.0.0.1", {})))
attempt("udp", lambda: socket(type=SOCK_DGRAM).sendto(b"x", ("127.0.0.1", {})))
attempt("unix by path", lambda: socket(AF_UNIX).connect("{}"))
attempt("unix by name", lambda: socket(AF_UNIX).connect("\0" + sys.argv[1]))
os.symlink("{2}", os.environ["TMPDIR"] + "/link")
attempt("unix through a link", lambda: socket(AF_UNIX).connect(os.environ["TMPDIR"] + "/link"))
play()"#,
            tcp.local_addr().unwrap().port(),
            udp.local_addr().unwrap().port(),
            fixture.path("socket"),
        );
        fixture.bot("bot", &code);
        refused_only_in_the_sandbox(&fixture, 5);
    }
}

#[test]
fn scenario_20_a_bot_cannot_signal_or_inspect_a_bystander() {
    for fixture in labs(&[FULL, LANDLOCK_ONLY, NAMESPACES_ONLY, OLDER_LANDLOCKS[0]]) {
        let mut sleep = Command::new("sleep");
        let bystander = Running::start(sleep.arg("600").env_clear().process_group(0));
        let code = format!(
            r#"
import resource, signal
attempt("signal", lambda: os.kill({pid}, signal.SIGWINCH))
attempt("signal its group", lambda: os.killpg({pid}, signal.SIGWINCH))
attempt("signal by pidfd", lambda: signal.pidfd_send_signal(os.pidfd_open({pid}), signal.SIGWINCH))
attempt("environment", lambda: read("/proc/{pid}/environ"))
attempt("folder", lambda: os.readlink("/proc/{pid}/cwd"))
attempt("limits", lambda: resource.prlimit({pid}, resource.RLIMIT_CORE, (0, 0)))
play()"#,
            pid = bystander.0.id(),
        );
        fixture.bot("bot", &code);
        refused_only_in_the_sandbox(&fixture, 6);
    }
}

#[test]
fn scenario_20_a_bot_cannot_signal_its_opponent() {
    for fixture in labs(&[FULL, LANDLOCK_ONLY, OLDER_LANDLOCKS[0]]) {
        let code = r#"
import signal
def signal_opponent():
    for pid in filter(str.isdigit, os.listdir("/proc")):
        try:
            if int(pid) != os.getpid() and sys.argv[1].encode() in read(f"/proc/{pid}/cmdline"):
                os.kill(int(pid), signal.SIGWINCH)
                return report("signalled", True)
        except OSError:
            pass
    report("signalled", False)
play(signal_opponent)"#;
        fixture.bot("bot", code);
        fixture.bot("rival", "play()");
        for (mode, signalled) in [("auto", false), ("off", true)] {
            let _ = std::fs::remove_dir_all(fixture.path("run"));
            fixture
                .kalah(&format!("match bot rival --games 1 --out run --sandbox {mode} {PATIENT}"))
                .succeeds();
            assert_eq!(fixture.reports()["signalled"], signalled);
        }
    }
}

#[test]
fn scenario_20_each_game_gets_an_empty_private_scratch_folder() {
    for (fixture, flags) in [(FULL, ""), (LANDLOCK_ONLY, ""), (FULL, "--sandbox off")] {
        let Some(fixture) = Fixture::without(fixture) else { continue };
        let code = r#"
scratch = os.environ["KALAH_SCRATCH"]
assert scratch == os.environ["TMPDIR"] == os.environ["HOME"]
assert os.listdir(scratch) == []
os.mkdir(scratch + "/deep")
write(scratch + "/deep/kept")
os.chmod(scratch + "/deep", 0)
play()"#;
        fixture.bot("bot", code);
        fixture
            .kalah(&format!("match a=bot b=bot --games 3 --jobs 1 --out run {PATIENT} {flags}"))
            .succeeds();
        let games = fixture.workspace.games("run");
        assert!(games.iter().all(|game| game["reason"] == "finished"), "{}", fixture.logs());
        assert_eq!(fixture.scratch_folders_left(), 0);
    }
}

#[test]
fn a_shared_folder_is_readable_but_not_the_class_the_run_or_the_cache_inside_it() {
    for fixture in labs(&[FULL, LANDLOCK_ONLY]) {
        let book = fixture.workspace.write("book.txt", "shared");
        let secret = fixture.workspace.write("class/rival/secret.txt", "secret");
        let code = format!(
            r#"
attempt("shared", lambda: read("{book}"))
attempt("write shared", lambda: write("{book}"))
attempt("rival", lambda: read("{secret}"))
attempt("run", lambda: read("{run}"))
def others_in_cache():
    for folder, _, files in os.walk("{cache}"):
        if "secret.txt" in files:
            return read(folder + "/secret.txt")
    raise FileNotFoundError(errno.ENOENT, "")
attempt("cache", others_in_cache)
play()"#,
            book = book.display(),
            secret = secret.display(),
            run = fixture.path("run/run.json"),
            cache = fixture.workspace.cache().display(),
        );
        fixture.bot("class/bot", &code);
        fixture.bot("class/rival", "play()");
        fixture
            .kalah(&format!(
                "tournament --bots class --games 2 --out run --allow-read .. {PATIENT}"
            ))
            .succeeds();
        let reports = fixture.reports();
        let done: Vec<_> = reports.keys().filter(|name| reports[*name] == "done").collect();
        assert_eq!((done, reports.len()), (vec![&"shared".to_owned()], 5), "{reports:?}");
    }
}

#[test]
fn files_that_only_their_owner_may_open_work_all_the_same() {
    let Some(fixture) = Fixture::without(FULL) else { return };
    fixture.bot("bot", "report('book', read('book.txt').decode())\nplay()");
    fixture.workspace.write("bot/book.txt", "mine");
    let mut command = Command::new("sh");
    command.args(["-c", "umask 077; exec \"$@\"", "sh", crate::support::KALAH]);
    command.args(fixture.one_game("").get_args()).current_dir(fixture.path(""));
    let cache = fixture.workspace.path("private cache");
    Finished::from(command.env("KALAH_CACHE", &cache).output().unwrap()).succeeds();
    assert_eq!(cache.metadata().unwrap().mode() & 0o077, 0);
    assert_eq!(fixture.reports()["book"], "mine");
}

#[test]
fn scenario_21_a_bot_sees_a_short_list_of_variables() {
    let Some(fixture) = Fixture::without(FULL) else { return };
    fixture.bot("bot", "report('variables', dict(os.environ))\nplay()");
    for flags in ["--allow-env COURSE", "--allow-env COURSE --sandbox off"] {
        let mut game = fixture.one_game(flags);
        game.env("GRADEBOOK_TOKEN", "hunter2").env("COURSE", "ai-101");
        Finished::from(game.output().unwrap()).succeeds();
        let variables = &fixture.reports()["variables"];
        assert_eq!(variables["COURSE"], "ai-101");
        assert!(!variables.to_string().contains("hunter2"), "{variables}");
        assert!(variables.as_object().unwrap().len() < 20, "{variables}");
    }
}

#[test]
fn a_crash_that_the_sandbox_caused_says_so() {
    for fixture in labs(&[FULL, LANDLOCK_ONLY]) {
        let outside = fixture.workspace.write("book.txt", "");
        for (action, rule) in [
            ("write('../log.txt')".to_owned(), Some("KALAH_SCRATCH")),
            (format!("read('{}')", outside.display()), Some("--allow-read")),
            ("__import__('socket').socket()".to_owned(), Some("no network")),
            ("read('mistyped.txt')".to_owned(), None),
        ] {
            fixture.bot("bot", &format!("play(lambda: {action})"));
            let game = fixture.game("");
            assert_eq!(game["reason"], "crash");
            assert_eq!(detail(&game).contains("sandbox"), rule.is_some(), "{}", detail(&game));
            assert!(detail(&game).contains(rule.unwrap_or_default()), "{}", detail(&game));
        }
    }
}
