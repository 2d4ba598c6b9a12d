//! Honest bots must not notice the sandbox.

use std::process::Command;

use serde_json::json;

use crate::probe::{FULL, Fixture, LANDLOCK_ONLY, PATIENT, UBUNTU};
use crate::support::{Finished, installed};

#[test]
fn python_has_threads_processes_files_and_devices() {
    let code = r#"
import asyncio, concurrent.futures, getpass, multiprocessing, shutil, sqlite3, subprocess, tempfile
import uuid

def main():
    with concurrent.futures.ThreadPoolExecutor(8) as pool:
        assert sum(pool.map(abs, range(-4, 0))) == 10
    for method in ["fork", "spawn"]:
        with multiprocessing.get_context(method).Pool(2) as pool:
            assert pool.map(abs, [-1, -2]) == [1, 2]
    assert multiprocessing.Array("i", [1, 2])[1] == 2
    with tempfile.TemporaryDirectory() as folder:
        assert read(shutil.copy2("data/book.txt", folder)) == b"opening"
        sqlite3.connect(folder + "/table.db").execute("create table t (x)")
    asyncio.run(asyncio.sleep(0))
    assert subprocess.check_output("echo hi 2>/dev/null", shell=True) == b"hi\n"
    assert getpass.getuser() and uuid.uuid4() and len(open("/dev/urandom", "rb").read(4)) == 4
    assert os.cpu_count() >= 1
    for device in ["stdout", "stderr"]:
        with open("/dev/" + device, "w") as file:
            print("through", device, file=file)
    sys.stdin = open("/dev/stdin")
    play()

if __name__ == "__main__":
    main()"#;
    for without in [FULL, LANDLOCK_ONLY, "namespaces,landlock-3"] {
        let Some(fixture) = Fixture::without(without) else { continue };
        fixture.bot("bot", code);
        fixture.workspace.write("bot/data/book.txt", "opening");
        fixture.finished_game("");
        assert!(
            fixture.logs().contains("through stdout") && fixture.logs().contains("through stderr")
        );
    }
}

#[test]
fn multiprocessing_can_use_its_own_sockets_and_signal_its_own_processes() {
    // From Python 3.14 on, `forkserver` is the default.
    let code = r#"
import multiprocessing, signal, subprocess
if __name__ == "__main__":
    context = multiprocessing.get_context("forkserver")
    with context.Manager() as manager, context.Pool(2) as pool:
        report("shared", pool.map(abs, [-manager.dict(a=1)["a"]]))
    sleepers = [subprocess.Popen(["sleep", "60"], start_new_session=True) for _ in range(2)]
    sleepers[0].terminate()
    os.killpg(sleepers[1].pid, signal.SIGSTOP)
    report("stopped", os.WIFSTOPPED(os.waitpid(sleepers[1].pid, os.WUNTRACED)[1]))
    os.killpg(sleepers[1].pid, signal.SIGKILL)
    report("ends", [sleeper.wait() for sleeper in sleepers])
    play()"#;
    for without in [FULL, LANDLOCK_ONLY, UBUNTU] {
        let Some(fixture) = Fixture::without(without) else { continue };
        fixture.bot("bot", code);
        let reports = json!(fixture.finished_game(""));
        assert_eq!(reports, json!({"shared": [1], "stopped": true, "ends": [-15, -9]}));
    }
}

#[test]
fn a_package_from_the_active_virtualenv_is_found() {
    for without in [FULL, LANDLOCK_ONLY] {
        let Some(fixture) = Fixture::without(without) else { continue };
        let venv = fixture.workspace.path("my env");
        let made =
            Command::new("python3").args(["-m", "venv", "--without-pip"]).arg(&venv).output();
        Finished::from(made.unwrap()).succeeds();
        let version = venv.join("lib").read_dir().unwrap().next().unwrap().unwrap().path();
        std::fs::write(version.join("site-packages/installed.py"), "ANSWER = 42").unwrap();
        fixture.bot("bot", "import installed\nreport('answer', installed.ANSWER)\nplay()");
        let path = format!("{}/bin:{}", venv.display(), std::env::var("PATH").unwrap());
        let played = fixture.one_game("").env("PATH", path).env("VIRTUAL_ENV", &venv).output();
        Finished::from(played.unwrap()).succeeds();
        assert_eq!(fixture.reports()["answer"], 42);
    }
}

/// The tests of the kits play each starter bot in the full sandbox; this is the fallback.
fn starter_plays(language: &str, needs: &[&str]) {
    let Some(fixture) = Fixture::without(LANDLOCK_ONLY).filter(|_| installed(needs)) else {
        return;
    };
    fixture.kalah(&format!("new {language} bot")).succeeds();
    fixture.finished_game("");
}

#[test]
fn c_builds_and_plays() {
    starter_plays("c", &["cc"]);
}

#[test]
fn rust_builds_and_plays() {
    starter_plays("rust", &["rustc"]);
}

#[test]
fn go_builds_and_plays() {
    starter_plays("go", &["go"]);
}

#[test]
fn node_plays() {
    starter_plays("javascript", &["node"]);
}

#[test]
fn java_has_randomness_threads_and_temporary_files() {
    let source = r#"
import java.nio.file.*;
public class Bot {
    public static void main(String[] args) throws Exception {
        // Without the device, the next line works too, but takes seconds.
        new java.io.FileInputStream("/dev/urandom").read();
        new java.security.SecureRandom().nextInt();
        java.util.stream.IntStream.range(0, 100).parallel().sum();
        Files.writeString(Files.createTempFile("bot", "é"), "kept");
        long[] twoThirdsOfTheHeap = new long[11 << 20];
        var input = new java.util.Scanner(System.in);
        while (input.hasNextLine()) {
            String line = input.nextLine();
            if (line.contains("\"start\"")) System.out.println("{\"type\":\"ready\"}");
            if (line.contains("\"turn\"")) System.out.println(line.replaceAll(
                ".*\"turn_id\":(\\d+).*\"legal\":\\[(\\d+).*", "{\"type\":\"move\",\"turn_id\":$1,\"pit\":$2}"));
        }
    }
}"#;
    for without in [FULL, LANDLOCK_ONLY] {
        let Some(fixture) = Fixture::without(without).filter(|_| installed(&["javac"])) else {
            continue;
        };
        fixture.workspace.write("bot/Bot.java", source);
        fixture.finished_game("--memory 256MiB");
        assert_eq!(fixture.logs(), "");
    }
}

#[test]
fn bots_that_take_turns_in_one_supervisor_each_see_their_own_folder() {
    let Some(fixture) = Fixture::without(FULL) else { return };
    for name in ["a", "b", "c"] {
        fixture.bot(&format!("class/{name}"), &format!("assert read('name') == b'{name}'\nplay()"));
        fixture.workspace.write(&format!("class/{name}/name"), name);
    }
    fixture
        .kalah(&format!("tournament --bots class --games 2 --jobs 1 --out run {PATIENT}"))
        .succeeds();
    let games = fixture.workspace.games("run");
    assert_eq!(games.iter().filter(|game| game["reason"] == "finished").count(), 6);
}
