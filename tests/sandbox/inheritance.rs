//! A bot gets nothing from the shell that started `kalah`, nor from its own earlier games.

use std::process::Command;

use serde_json::{Value, json};

use crate::probe::{FULL, Fixture, LANDLOCK_ONLY, PATIENT};
use crate::support::{Finished, KALAH};

/// One game of `bot`, in a shell that has run these commands.
fn after(fixture: &Fixture, commands: &str, flags: &str) -> Finished {
    let _ = std::fs::remove_dir_all(fixture.path("run"));
    let line = format!("match bot house:first --games 1 --out run {PATIENT} {flags}");
    let mut shell = Command::new("sh");
    shell.args(["-ec", &format!("{commands}; exec \"$0\" {line}"), KALAH]);
    shell.current_dir(fixture.path("")).env("KALAH_CACHE", fixture.workspace.cache());
    Finished::from(shell.output().unwrap()).succeeds()
}

#[test]
fn the_shells_limits_do_not_reach_a_bot() {
    let Some(fixture) = Fixture::without(FULL) else { return };
    fixture.bot("bot", "report('all', [read('/proc/self/limits').decode(), os.umask(0)])\nplay()");
    let lowered = "ulimit -S -s 4000; ulimit -S -v 9000000; ulimit -S -d 8000000; ulimit -S -t 900; \
                   ulimit -S -f 900000; ulimit -S -n 300; ulimit -S -l 8; umask 077";
    for flags in ["", "--sandbox off"] {
        let seen = |commands| {
            after(&fixture, commands, flags);
            fixture.reports()["all"].clone()
        };
        assert_eq!(seen(":"), seen(lowered));
    }
}

#[test]
fn a_hard_limit_that_cannot_be_raised_is_said_and_stored() {
    let Some(fixture) = Fixture::without(FULL) else { return };
    fixture.bot(
        "bot",
        "import resource\nreport('n', resource.getrlimit(resource.RLIMIT_NOFILE))\nplay()",
    );
    let stderr = after(&fixture, "ulimit -n 500", "").stderr;
    let manifest: Value = serde_json::from_str(&fixture.workspace.read("run/run.json")).unwrap();
    let stored = &manifest["isolation"]["low_limits"]["nofile"];
    // Root may raise it, if it has that capability.
    match fixture.reports()["n"][0].as_u64() {
        Some(4096) => assert!(stored.is_null() && !stderr.contains("nofile")),
        _ => assert!(stored == 500 && stderr.contains("nofile 500"), "{stored} {stderr}"),
    }
}

#[test]
fn a_bot_cannot_leave_a_message_for_its_next_game() {
    let Some(fixture) = Fixture::without(FULL) else { return };
    let code = r#"
import fcntl
scratch = os.environ["KALAH_SCRATCH"]
out = os.fstat(1)
seen = [os.getpid(), os.path.exists("/proc/1/stat"), fcntl.fcntl(1, fcntl.F_GETPIPE_SZ), out.st_mode]
seen += [out.st_atime, os.fstat(os.open(scratch, os.O_TMPFILE | os.O_WRONLY)).st_ino]
report(str(time.time()), seen)
for _ in range(5):
    os.waitpid(child(lambda: None), 0)
fcntl.fcntl(1, fcntl.F_SETPIPE_SZ, 8192)
for change in (lambda: os.utime(1, (7, 7)), lambda: os.fchmod(1, 0o707)):
    try:
        change()
    except OSError:
        pass
play()"#;
    fixture.bot("bot", code);
    let line = format!("match bot house:first --games 4 --jobs 1 --out run {PATIENT}");
    fixture.kalah(&line).succeeds();
    let seen: Vec<Value> = fixture.reports().into_values().collect();
    assert_eq!(json!(seen), json!(vec![&seen[0]; 4]));
    assert_eq!(seen[0][1], false);
}

#[test]
fn a_bot_can_neither_run_nor_read_kalah_wherever_it_is_installed() {
    for without in [FULL, LANDLOCK_ONLY] {
        let Some(fixture) = Fixture::without(without) else { continue };
        let folder = std::path::Path::new(KALAH).parent().unwrap().display();
        let code = format!(
            r#"
import subprocess
for name, path in [("file", "{KALAH}"), ("supervisor", f"/proc/{{os.getppid()}}/exe")]:
    attempt("run " + name, lambda: subprocess.run([path, "--version"]))
    attempt("read " + name, lambda: read(path) or os.stat("nothing was read"))
attempt("neighbour", lambda: os.listdir("{folder}"))
play()"#
        );
        fixture.bot("bot", &code);
        let reports = fixture.finished_game(&format!("--allow-read {folder}"));
        let done: Vec<_> = reports.iter().filter(|(_, how)| *how == "done").collect();
        assert_eq!((reports.len(), done), (5, vec![(&"neighbour".into(), &json!("done"))]));
    }
}
