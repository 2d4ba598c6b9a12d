//! Files as version 1 wrote them, which every later release must read.

use crate::downloads::{file, zip};
use crate::support::{Workspace, project};

fn thaw(work: &Workspace, frozen: &str, to: &str) {
    work.write(to, std::fs::read(project(&format!("tests/frozen/v1/{frozen}"))).unwrap());
}

#[test]
fn a_class_folder_still_knows_what_it_imported() {
    let work = Workspace::new();
    thaw(&work, "class/roster.csv", "class/roster.csv");
    thaw(&work, "class/kalah-import.json", "class/.kalah-import.json");
    work.write("class/aa/bot.py", "# mended\n");
    let summary = work.import(zip(&[file("aa_1_100_bot.py", "# as handed in\n")]), "");
    assert_eq!(summary["submissions"][0]["change"], "kept-fix");
}

#[test]
fn a_rubric_and_its_grades_mean_what_they_did() {
    let work = Workspace::three_students("");
    thaw(&work, "class/roster.csv", "roster.csv");
    thaw(&work, "rubric/rubric.toml", "rubric.toml");
    thaw(&work, "grades/grades.json", "run/grades.json");
    thaw(&work, "grades/grades.csv", "released.csv");
    work.kalah("grade run --rubric rubric.toml --roster roster.csv --keep-released released.csv")
        .succeeds()
        .says("No grade has moved");
    assert_eq!(work.read("run/grades.csv"), work.read("released.csv"));
}

#[test]
fn a_secret_gives_the_aliases_that_it_gave() {
    let work = Workspace::new();
    work.write("class/aa/nothing.txt", "");
    work.kalah("tournament --bots class --against house:first --games 2 --sandbox off --out run")
        .succeeds();
    thaw(&work, "grades/alias-secret.txt", "run/alias-secret.txt");
    assert_eq!(
        work.kalah("publish run --json").succeeds().json()["aliases"][0]["alias"],
        "jade-juniper-7d56"
    );
}

#[test]
fn a_graded_run_gives_its_grades_again_from_what_it_kept() {
    let work = Workspace::new();
    let frozen = project("tests/frozen/v2/graded-run");
    for entry in walkdir::WalkDir::new(&frozen).into_iter().flatten() {
        if let Ok(bytes) = std::fs::read(entry.path()) {
            work.write(
                &format!("run/{}", entry.path().strip_prefix(&frozen).unwrap().display()),
                bytes,
            );
        }
    }
    let released = work.read("run/grades.csv");
    let graded = work.kalah("grade run --keep-released").succeeds().says("No grade has moved");
    assert!(!graded.stderr.contains("the rubric has changed"));
    work.kalah("grade run").succeeds();
    assert_eq!(work.read("run/grades.csv"), released);
}
