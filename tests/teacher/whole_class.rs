//! One messy class, in each system's layout, from the download to the grades.

use crate::downloads::{DUE, HandIn, SYSTEMS, System, download};
use crate::messes::{self, MESSES, Mess};
use crate::support::{Workspace, installed};

const RUBRIC: &str = r#"
[[part]]
measure = "fault-free"
points = 50
[[part]]
measure = "win-share"
against = "random"
points = 50
[late]
points-per-day = 7
"#;

/// Moodle's download does not say who was late, and only Gradescope's says who is in a group.
fn class_list(class: &[HandIn], system: System) -> String {
    let mut list = String::from("Name,ID,Group,Days late\nAbsent Student,6000,,\n");
    for hand_in in class {
        let days = if hand_in.is_late && matches!(system, System::Moodle) { "1" } else { "" };
        for person in &hand_in.people {
            list += &format!(
                "{},{},{},{days}\n",
                person.name(),
                person.id,
                hand_in.team().unwrap_or_default()
            );
        }
    }
    list
}

/// With `plays_all` off, later layouts resume the first one's run: equal names and equal content
/// hashes leave them nothing to play.
fn grade_in_every_layout(class: &[HandIn], plays_all: bool) {
    if !installed(&["python3", "cc", "node", "javac"]) {
        return;
    }
    let work = Workspace::new();
    work.write("rubric.toml", RUBRIC);
    let grades = SYSTEMS.map(|system| {
        work.write("download.zip", download(system, class));
        work.write("list.csv", class_list(class, system));
        let run = if plays_all { format!("{system:?}-run") } else { "run".into() };
        work.kalah(&format!("import download.zip --out {system:?} --roster list.csv --due {DUE}"))
            .succeeds()
            .says(&format!("{} submissions from {system:?}", class.len() + 1));
        let limits = "--move-time 20s --start-time 60s --build-time 10m";
        work.kalah(&format!(
            "tournament --bots {system:?} --against house:random --games 2 {limits} --out {run}"
        ))
        .succeeds();
        assert_eq!(work.games(&run).len(), 2 * (class.len() + 1), "{system:?}");
        work.kalah(&format!("grade {run} --rubric rubric.toml")).succeeds();
        (work.read(&format!("{run}/grades.csv")), work.csv(&format!("{run}/grades.csv")))
    });
    for (system, (text, _)) in SYSTEMS.iter().zip(&grades) {
        assert_eq!(*text, grades[0].0, "{system:?}");
    }

    let rows = &grades[0].1;
    let of = |id: u32| rows.iter().find(|row| row["id"] == id.to_string()).unwrap();
    assert_eq!(rows.len(), 1 + class.iter().map(|it| it.people.len()).sum::<usize>());
    assert!(of(6000)["note"].contains("nothing was handed in"));
    for (mess, hand_in) in (0..).map(Mess::of).zip(class) {
        for row in hand_in.people.iter().map(|person| of(person.id)) {
            assert_eq!(
                row["fault-free"],
                if mess.is_playable() { "50" } else { "0" },
                "{mess:?}: {row:?}"
            );
            assert_eq!(row["note"].is_empty(), mess.is_playable(), "{mess:?}: {row:?}");
            assert_eq!(row["late_penalty"], if mess == Mess::Late { "7" } else { "0" }, "{mess:?}");
        }
    }
}

#[test]
fn every_mess_gets_the_same_grade_in_every_layout() {
    // Java is slow to build, so it is kept to the messes that concern it.
    let language = |number| if Mess::of(number) == Mess::SecondUpload { 3 } else { number % 3 };
    grade_in_every_layout(&messes::class(MESSES.len() as u32, language), false);
}

#[test]
#[ignore = "it builds 100 bots and plays 808 games"]
fn a_class_of_100_gets_the_same_grades_in_every_layout() {
    grade_in_every_layout(&messes::class(100, |number| number), true);
}

/// Prints the processor time and the peak memory of each import, which `docs/measurements.md` quotes.
#[cfg(target_os = "linux")]
#[test]
#[ignore = "a measurement; it needs GNU time"]
fn measure_imports_of_100_and_1000() {
    let work = Workspace::new();
    for size in [100, 1000] {
        work.write("download.zip", download(System::Canvas, &messes::class(size, |number| number)));
        for round in 0..5 {
            let mut time = std::process::Command::new("/usr/bin/time");
            time.args(["-f", "%U s user, %S s system, %e s in all, %M KiB", crate::support::KALAH]);
            time.args(["import", "download.zip", "--out", &format!("class-{size}-{round}")]);
            let finished =
                crate::support::Finished::from(time.current_dir(work.path("")).output().unwrap());
            let finished = finished
                .succeeds()
                .says(&format!("{} submissions", indicatif::HumanCount(size.into())));
            println!("{size}: {}", finished.stderr.lines().last().unwrap());
        }
    }
}
