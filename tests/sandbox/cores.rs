//! Each game keeps to a core of its own.

use std::process::Command;

use crate::probe::{FULL, Fixture, PATIENT};
use crate::support::{Finished, KALAH, installed, skip};

const TELL_CORES: &str = "report(sys.argv[1] + str(time.time()), sorted(os.sched_getaffinity(0)))";

/// Runs a script in a network namespace of its own, where no other test's run has claimed a core.
fn alone(fixture: &Fixture, script: &str) -> bool {
    if num_cpus::get_physical().min(num_cpus::get()) < 2 {
        return skip("this machine has one core");
    }
    let mut command = Command::new("unshare");
    if !rustix::process::geteuid().is_root() {
        command.arg("--map-current-user");
    }
    command.args(["--net", "sh", "-ec", script, KALAH]).current_dir(fixture.path(""));
    installed(&["unshare"]) && {
        Finished::from(command.env("KALAH_CACHE", fixture.workspace.cache()).output().unwrap())
            .succeeds();
        true
    }
}

#[test]
fn a_bot_cannot_leave_its_core_or_change_its_priority() {
    let Some(fixture) = Fixture::without(FULL) else { return };
    let code = r#"
before = os.nice(0)
os.sched_setaffinity(0, range(os.cpu_count()))
report("cores", len(os.sched_getaffinity(0)))
report("nicer", os.nice(1) - before)
play()"#;
    fixture.bot("bot", code);
    if alone(&fixture, &format!("\"$0\" match bot house:first --games 1 --out run {PATIENT}")) {
        assert_eq!([&fixture.reports()["cores"], &fixture.reports()["nicer"]], [1, 0]);
    }
}

#[test]
fn two_runs_take_different_cores() {
    let Some(fixture) = Fixture::without(FULL) else { return };
    // Each bot waits for the other's file, so both runs hold their cores at once.
    for (own, other) in [("one", "two"), ("two", "one")] {
        let (own_file, other_file) =
            (fixture.path(&format!("{own}.txt")), fixture.path(&format!("{other}.txt")));
        let code = format!(
            "open('{own_file}', 'w').write(str(sorted(os.sched_getaffinity(0))))\n\
             while not os.path.exists('{other_file}'):\n    time.sleep(0.01)\nplay()"
        );
        fixture.bot(own, &code);
    }
    let run =
        |bot| format!("\"$0\" match {bot} house:first --games 1 --jobs 1 --sandbox off {PATIENT}");
    if alone(&fixture, &format!("{} & {}; wait", run("one"), run("two"))) {
        let [one, two] = ["one.txt", "two.txt"].map(|file| fixture.workspace.read(file));
        assert!(one != two && !one.contains(',') && !two.contains(','), "{one} {two}");
    }
}

#[test]
fn with_more_jobs_than_cores_no_game_is_pinned() {
    let Some(fixture) = Fixture::without(FULL) else { return };
    let jobs = num_cpus::get() + 1;
    fixture.bot("bot", &format!("{TELL_CORES}\nplay()"));
    let flags = format!("--games {jobs} --jobs {jobs} --out run {PATIENT}");
    if alone(&fixture, &format!("\"$0\" match bot house:first {flags}")) {
        let reports = fixture.reports();
        assert_eq!(reports.len(), jobs);
        assert!(reports.values().all(|cores| cores.as_array().unwrap().len() > 1), "{reports:?}");
    }
}
