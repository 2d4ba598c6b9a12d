//! An import changes the class wholly or not at all.

use std::process::Stdio;
use std::time::Duration;

use crate::downloads::{file, zip};
use crate::support::Workspace;

const STUDENTS: usize = 60;
const IMPORT: &str = "import late.zip --out class";

/// A class of work that was on time, and a download in which all of it is late.
fn before_late_work() -> Workspace {
    let download = |late: &str, attempt: usize| {
        let entry =
            |id| file(&format!("s{id}{late}_{id}_{}_bot.py", attempt + id), format!("#{late}"));
        zip(&(100..100 + STUDENTS).map(entry).collect::<Vec<_>>())
    };
    let work = Workspace::new();
    work.import(download("", 1000), "");
    work.write("late.zip", download("_LATE", 2000));
    work
}

/// How many bots are the late ones. Each must have its day in the roster, and no other.
fn late_bots(work: &Workspace) -> usize {
    let is_late = |row: &std::collections::BTreeMap<String, String>| {
        let is_late = work.read(&format!("class/{}/bot.py", row["bot"])) == "#_LATE";
        assert_eq!(row["days_late"] == "1", is_late, "{row:?}");
        is_late
    };
    work.csv("class/roster.csv").into_iter().filter(is_late).count()
}

fn is_refused_until_finished(work: &Workspace) {
    for command in ["tournament --bots class --out run", "check --bots class"] {
        work.kalah(command).exits(2).says("repeat that `kalah import` command");
    }
}

fn finishes(work: &Workspace) {
    work.kalah(IMPORT).succeeds();
    assert_eq!(late_bots(work), STUDENTS);
    assert_eq!(work.files_in("class/.replaced").len(), STUDENTS);
    assert!(
        !work.path("class/.kalah-draft").exists() && !work.path("class/.kalah-pending").exists()
    );
}

#[test]
fn a_kill_at_any_point_leaves_no_late_work_without_its_days() {
    let signs = [
        ".kalah-draft",
        ".kalah-draft/new/s130",
        ".kalah-draft/roster.csv",
        ".kalah-pending",
        ".replaced",
    ];
    let mut cut_short = 0;
    for (round, sign) in signs.into_iter().cycle().take(15).enumerate() {
        let work = before_late_work();
        let mut command = work.command(IMPORT.split(' '));
        let mut import = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        while !work.path("class").join(sign).exists() && import.try_wait().unwrap().is_none() {}
        std::thread::sleep(Duration::from_micros(200) * (round / signs.len()) as u32);
        import.kill().unwrap();
        cut_short += usize::from(!import.wait().unwrap().success());
        match work.path("class/.kalah-pending").exists() {
            true => is_refused_until_finished(&work),
            false => assert!([0, STUDENTS].contains(&late_bots(&work))),
        }
        finishes(&work);
    }
    assert!(cut_short > 0);
}

#[test]
fn a_failure_while_the_folders_move_is_finished_by_the_next_import() {
    let work = before_late_work();
    work.write("class/.replaced", "a file in the way");
    work.kalah(IMPORT).exits(2).says(".replaced");
    is_refused_until_finished(&work);
    std::fs::remove_file(work.path("class/.replaced")).unwrap();
    finishes(&work);
}
