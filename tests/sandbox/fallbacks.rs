//! What is said, stored and refused where the system offers less.

use std::os::linux::net::SocketAddrExt;
use std::os::unix::net::{SocketAddr, UnixListener};

use serde_json::{Value, json};

use crate::probe::{FULL, Fixture, LANDLOCK_ONLY, NAMESPACES_ONLY, NOTHING, PATIENT};
use crate::support::{Finished, KALAH, installed};

const MATCH: &str = "match house:first house:greedy --games 4 --move-time 60s --out run";

#[test]
fn what_is_missing_is_said_once_and_stored() {
    let shared = ["file-attributes", "private-scratch"];
    for (without, label, missing) in [
        (FULL, "namespaces+landlock+seccomp", vec![]),
        ("landlock", "namespaces+seccomp", vec![]),
        (NAMESPACES_ONLY, "namespaces", vec!["cores"]),
        (LANDLOCK_ONLY, "landlock+seccomp", [&shared[..], &["processes"]].concat()),
        ("namespaces,landlock-6", "landlock+seccomp", [&shared[..], &["processes"]].concat()),
        (
            "namespaces,landlock-6,notifications",
            "landlock+seccomp",
            [&shared[..], &["signals", "processes"]].concat(),
        ),
        (
            "namespaces,seccomp",
            "landlock",
            [&shared[..], &["network", "processes", "cores"]].concat(),
        ),
    ] {
        let Some(fixture) = Fixture::without(without) else { continue };
        let stderr = fixture.kalah(MATCH).succeeds().stderr;
        assert_eq!(stderr.matches("sandbox").count(), usize::from(!missing.is_empty()), "{stderr}");
        let manifest: Value =
            serde_json::from_str(&fixture.workspace.read("run/run.json")).unwrap();
        assert_eq!(manifest["isolation"]["missing"], json!(missing), "without {without}");
        assert_eq!(manifest["isolation"]["cpu_count"], "traced");
        assert!(fixture.workspace.games("run").iter().all(|game| game["isolation"] == label));
    }
}

#[test]
fn require_refuses_anything_less_before_it_writes() {
    if let Some(fixture) = Fixture::without(LANDLOCK_ONLY) {
        fixture.kalah(&format!("{MATCH} --sandbox require")).exits(2).says("/dev/shm");
        assert!(!fixture.workspace.path("run").exists());
    }
    if let Some(fixture) = Fixture::without(FULL) {
        fixture.kalah(&format!("{MATCH} --sandbox require")).succeeds();
    }
}

#[test]
fn with_no_file_isolation_a_class_runs_only_on_request() {
    let Some(fixture) = Fixture::without(NOTHING) else { return };
    fixture.bot("class/one", "play()");
    fixture.bot("class/two", "play()");
    let class = format!("tournament --bots class --games 2 --out run {PATIENT}");
    fixture.kalah(&class).exits(2).says("--sandbox off").says("docs/sandbox.md");
    fixture.kalah("check --bots class").exits(2).says("--sandbox off");
    assert!(!fixture.workspace.path("run").exists());

    let stderr = fixture.kalah(&format!("{class} --sandbox off")).succeeds().stderr;
    assert!(!stderr.contains("warning"), "{stderr}");
    assert_eq!(fixture.workspace.games("run")[0]["isolation"], "off");
    fixture
        .kalah(&format!("match class/one class/two --games 1 {PATIENT}"))
        .succeeds()
        .says("no sandbox");
}

#[test]
fn the_recipe_that_the_refusal_names_exists() {
    assert!(include_str!("../../docs/sandbox.md").contains("\n## In a container\n"));
}

/// Runs `kalah` where no more namespaces of this kind can be made.
fn with_no_more(kind: &str, fixture: &Fixture, line: &str) -> Option<Finished> {
    // The limit belongs to the user namespace that `unshare` makes for this one command.
    let script = format!("echo 0 > /proc/sys/user/max_{kind}_namespaces && exec \"$@\"");
    let mut command = std::process::Command::new("unshare");
    command.args(["--user", "--map-root-user", "sh", "-c", &script, "sh", KALAH]);
    command.args(line.split(' ')).current_dir(fixture.path(""));
    command.env("KALAH_CACHE", fixture.workspace.cache());
    command.env("KALAH_SANDBOX_WITHOUT", "landlock-5");
    installed(&["unshare"]).then(|| Finished::from(command.output().unwrap()).succeeds())
}

#[test]
fn a_system_that_refuses_namespaces_is_found_out() {
    let Some(fixture) = Fixture::without(FULL) else { return };
    let Some(finished) = with_no_more("user", &fixture, MATCH) else { return };
    finished.says("user namespaces");
    let games = fixture.workspace.games("run");
    assert_eq!([&games[0]["isolation"], &games[0]["reason"]], ["landlock+seccomp", "finished"]);
}

#[test]
fn a_system_that_refuses_only_network_namespaces_keeps_the_others() {
    let Some(fixture) = Fixture::without(FULL) else { return };
    let name = SocketAddr::from_abstract_name(fixture.mark()).unwrap();
    let _ours = UnixListener::bind_addr(&name).unwrap();
    let code = r#"
from socket import *
own = socket(AF_UNIX)
own.bind(os.environ["TMPDIR"] + "/own")
own.listen()
attempt("own", lambda: socket(AF_UNIX).connect(own.getsockname()))
attempt("the test's", lambda: socket(AF_UNIX).connect("\0" + sys.argv[1]))
attempt("internet", socket)
play()"#;
    fixture.bot("bot", code);
    let line = format!("match bot house:first --games 1 --out run {PATIENT}");
    let Some(_) = with_no_more("net", &fixture, &line) else { return };
    assert_eq!(fixture.workspace.games("run")[0]["isolation"], "namespaces+landlock+seccomp");
    let expected = json!({"own": "done", "the test's": "EPERM", "internet": "EPERM"});
    assert_eq!(json!(fixture.reports()), expected);
}

#[test]
fn bad_settings_name_the_fix() {
    let Some(fixture) = Fixture::without(NOTHING) else { return };
    for (flags, advice) in [
        ("--allow-read missing", "missing"),
        ("--allow-read /", "every file"),
        ("--allow-env A=b", "only the variable's name"),
        ("--scratch-size 1KiB", "at least 64KiB"),
        ("--max-processes 0", "1..="),
    ] {
        fixture.kalah(&format!("{MATCH} {flags}")).exits(2).says(advice);
    }
    let mistyped = fixture.command(MATCH).env("KALAH_SANDBOX_WITHOUT", "landlok").output().unwrap();
    Finished::from(mistyped).exits(2).says("it takes namespaces, landlock");
}
