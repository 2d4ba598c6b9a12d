//! A build is untrusted code too.

use std::net::TcpListener;
use std::os::unix::fs::MetadataExt;

use crate::probe::{FULL, Fixture, LANDLOCK_ONLY, detail};

/// A bot whose build runs this code, with `report` writing to a file that the bot then prints.
fn built_by(fixture: &Fixture, code: &str) {
    fixture.bot("bot", "sys.stderr.write(read('built.txt').decode())\nplay()");
    let prelude = include_str!("prelude.py");
    fixture
        .workspace
        .write("bot/make.py", format!("{prelude}\nsys.stderr = open('built.txt', 'w')\n{code}\n"));
    let run = fixture.workspace.read("bot/bot.toml");
    fixture.workspace.write(
        "bot/bot.toml",
        format!("{run}build = ['python3', 'make.py', '{}']", fixture.mark()),
    );
}

#[test]
fn scenario_20_a_build_reaches_only_its_own_copy() {
    for without in [FULL, LANDLOCK_ONLY] {
        let Some(fixture) = Fixture::without(without) else { continue };
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        fixture.workspace.write("rival/book.txt", "secret");
        let code = format!(
            r#"
import socket
attempt("read rival", lambda: read("{work}/rival/book.txt"))
attempt("write source", lambda: write("{work}/bot/planted"))
attempt("write cache", lambda: write("../planted"))
attempt("connect", lambda: socket.socket().connect(("127.0.0.1", {port})))
attempt("own copy", lambda: write("made") or os.chmod("made", 0o755) or os.chmod("bot.py", 0o755))
attempt("own scratch", lambda: write(os.environ["TMPDIR"] + "/made"))
child(lambda: os.setsid() or time.sleep(120))"#,
            work = fixture.path(""),
            port = listener.local_addr().unwrap().port(),
        );
        built_by(&fixture, &code);
        let reports = fixture.finished_game("");
        assert_eq!(reports.len(), 6);
        for (name, outcome) in &reports {
            assert_eq!(outcome == "done", name.starts_with("own"), "{name}: {outcome}");
        }
        assert_eq!(fixture.survivors(), [0; 0]);
        let owner = fixture.workspace.cache().metadata().unwrap().uid();
        for entry in walkdir::WalkDir::new(fixture.workspace.cache()).into_iter().flatten() {
            assert_eq!(entry.path().symlink_metadata().unwrap().uid(), owner, "{entry:?}");
        }
    }
}

#[test]
fn a_build_that_runs_out_of_time_leaves_nothing_running() {
    let Some(fixture) = Fixture::without(FULL) else { return };
    built_by(&fixture, "child(lambda: os.setsid() or time.sleep(120))\ntime.sleep(120)");
    assert_eq!(fixture.game("--build-time 500ms")["reason"], "build-failed");
    assert_eq!(fixture.survivors(), [0; 0]);
}

#[test]
fn a_bot_cannot_open_a_rivals_program_by_naming_it() {
    let Some(fixture) = Fixture::without(FULL) else { return };
    let rival = fixture.workspace.write("rival/play", "#!/bin/sh\necho the rival ran >&2\n");
    std::fs::set_permissions(&rival, std::os::unix::fs::PermissionsExt::from_mode(0o755)).unwrap();
    fixture.workspace.write("bot/bot.toml", format!("run = ['{}']", rival.display()));
    let game = fixture.game("");
    assert_eq!(game["result"], "north");
    assert!(!format!("{}{}", detail(&game), fixture.logs()).contains("the rival ran"));
    fixture.game("--sandbox off");
    assert!(fixture.logs().contains("the rival ran"));
}
