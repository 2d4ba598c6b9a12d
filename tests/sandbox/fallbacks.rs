//! What is said, stored and refused where the system offers less.

use serde_json::{Value, json};

use crate::probe::{FULL, Fixture, LANDLOCK_ONLY, NAMESPACES_ONLY, NOTHING, PATIENT};

const MATCH: &str = "match house:first house:greedy --games 4 --move-time 60s --out run";

#[test]
fn what_is_missing_is_said_once_and_stored() {
    let shared = ["file-attributes", "private-scratch"];
    for (without, label, missing) in [
        (FULL, "namespaces+landlock+seccomp", vec![]),
        ("landlock", "namespaces+seccomp", vec![]),
        (NAMESPACES_ONLY, "namespaces", vec!["cores"]),
        (LANDLOCK_ONLY, "landlock+seccomp", [&shared[..], &["processes"]].concat()),
        (
            "namespaces,landlock-6",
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

#[test]
fn a_system_that_refuses_namespaces_is_found_out() {
    let Some(fixture) = Fixture::without(FULL) else { return };
    if !crate::support::installed(&["unshare"]) {
        return;
    }
    // The limit belongs to the user namespace that `unshare` makes for this one command.
    let script = "echo 0 > /proc/sys/user/max_user_namespaces && exec \"$@\"";
    let mut command = std::process::Command::new("unshare");
    command.args(["--user", "--map-root-user", "sh", "-c", script, "sh", crate::support::KALAH]);
    command
        .args(MATCH.split(' '))
        .current_dir(fixture.path(""))
        .env("KALAH_CACHE", fixture.workspace.cache());
    crate::support::Finished::from(command.output().unwrap()).succeeds().says("user namespaces");
    let games = fixture.workspace.games("run");
    assert_eq!([&games[0]["isolation"], &games[0]["reason"]], ["landlock+seccomp", "finished"]);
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
    crate::support::Finished::from(mistyped).exits(2).says("it takes namespaces, landlock");
}
