//! `kalah forget`: nothing of one student stays, and nothing changes for the others.

use std::collections::BTreeMap;
use std::fs;
use std::io::{Read, Write};
use std::process::Stdio;
use std::time::{Duration, Instant};

use crate::downloads::{file, zip};
use crate::privacy::all_text;
use crate::runs::PATIENT;
use crate::sample_bots::{Pick, python};
use crate::support::{Workspace, installed, project};

/// All that is private to the student: parts of the name, the ids, and words of source and output.
const TRACES: [&str; 6] = ["quorra", "zyxwell", "8811001", "qz17", "privatecode", "privatewords"];
const RUBRIC: &str = "[[part]]\nmeasure = 'rank'\npoints = 40\n\
    [[part]]\nmeasure = 'fault-free'\npoints = 20\n[[part]]\nmeasure = 'move-quality'\npoints = 40\n";

const RANK: &str = "[[part]]\nmeasure = 'rank'\npoints = 10\n";

/// It prints, makes notes, and now and then an illegal move.
fn talkative(words: &str) -> String {
    python(Pick::First)
        .replace("\"type\": \"move\"", &format!("\"type\": \"move\", \"note\": \"{words}\""))
        .replace("[0]}", "[0] + 9 * (message[\"turn_id\"] % 5 == 3)}")
        .replace(
            "import json, sys",
            &format!("import json, sys\nprint('{words}', file=sys.stderr)"),
        )
}

impl Workspace {
    fn play_class(&self, flags: &str) -> crate::support::Finished {
        let settings = format!("--games 2 --pits 4 --stones 3 --on-fault random-move {PATIENT}");
        self.kalah(&format!("tournament --bots class {settings} {flags}")).succeeds()
    }

    /// Each file below a folder, as text in lower case, with packed pages and zips unpacked.
    fn everything_in(&self, folder: &std::path::Path) -> BTreeMap<String, String> {
        let files = walkdir::WalkDir::new(folder).into_iter().map(Result::unwrap);
        let read = |entry: walkdir::DirEntry| {
            let (name, bytes) =
                (entry.path().to_str().unwrap().to_owned(), fs::read(entry.path()).unwrap());
            let mut text = String::from_utf8_lossy(&bytes).into_owned();
            if name.ends_with(".html") {
                text = all_text(self, &name);
            } else if let Ok(mut zip) = zip::ZipArchive::new(std::io::Cursor::new(bytes)) {
                for index in 0..zip.len() {
                    zip.by_index(index).unwrap().read_to_string(&mut text).unwrap();
                }
            }
            let relative = entry.path().strip_prefix(folder).unwrap().to_string_lossy();
            (relative.replace('\\', "/"), text.to_lowercase())
        };
        files.filter(|entry| entry.file_type().is_file()).map(read).collect()
    }

    fn files_with(&self, traces: &[&str]) -> Vec<String> {
        let mut files = self.everything_in(&self.path(""));
        files.retain(|name, _| name.contains('/'));
        files.extend(
            self.cache().exists().then(|| self.everything_in(&self.cache())).into_iter().flatten(),
        );
        files.retain(|name, text| traces.iter().any(|it| text.contains(it) || name.contains(it)));
        files.into_keys().collect()
    }

    fn grades_by_id(&self, run: &str) -> Vec<String> {
        let mut grades = self.columns(&format!("{run}/grades.csv"), &["id", "student", "grade"]);
        grades.retain(|row| !row.starts_with("8811001|"));
        grades
    }

    /// A class with every kind of file: a resubmission, an appeal, a review, two gradings, an
    /// audit with its export, a gradebook and a published copy.
    fn with_whole_history() -> Workspace {
        let work = Workspace::new();
        work.write(
            "list.csv",
            "student,id,email\nQuorra Zyxwell,8811001,qz17@example.edu\nStudent Two,8811002,\n\
             Student Three,8811003,\nStudent Four,8811004,\n",
        );
        work.write("rubric.toml", RUBRIC);
        for version in [100, 200] {
            let own = format!("# privatecode {version}\n{}", talkative("privatewords"));
            let files = [
                file(&format!("zyxwellquorra_8811001_{version}_bot.py"), own),
                file("twostudent_8811002_102_bot.py", talkative("mine")),
                file("threestudent_8811003_103_bot.py", python(Pick::Last)),
                file("fourstudent_8811004_104_bot.py", python(Pick::First)),
            ];
            work.import(zip(&files), "--roster list.csv");
            work.play_class("--out run");
            work.kalah("review run").succeeds();
            work.kalah("grade run --rubric rubric.toml").succeeds();
        }
        let game = work.records("run").pop().unwrap().id;
        work.kalah(&format!("rerun run {game} --replace --reason 'Quorra Zyxwell asked'"))
            .succeeds();
        work.kalah("review run").succeeds();
        work.write(
            "first.toml",
            format!(
                "{RUBRIC}[[override]]\nstudent = '8811001'\nadd = 1\nreason = 'privatewords'\n"
            ),
        );
        work.write(
            "book.csv",
            "Student;ID;SIS Login ID;Mancala (7)\nPoints Possible;;;100\n\"Zyxwell, Quorra\";8811001;qz17;\n\
             \"Two, Student\";8811002;b;\n\"Three, Student\";8811003;c;\n\"Four, Student\";8811004;d;\n",
        );
        work.kalah("grade run --rubric first.toml --gradebook book.csv").succeeds();
        work.kalah("exam --bots class --positions 3 --pits 4 --stones 3 --move-time 20s --out run")
            .succeeds();
        work.kalah("audit run --export run/sources").succeeds();
        work.kalah("publish run").succeeds();
        work
    }

    fn copy_folders(&self, names: &[&str], to: &Workspace) {
        for name in names {
            for file in self.files_in(name) {
                to.write(
                    &format!("{name}/{file}"),
                    fs::read(self.path(&format!("{name}/{file}"))).unwrap(),
                );
            }
        }
    }

    /// Kills the command after this time, and says whether it was still at work.
    fn kill_after(&self, line: &str, time: Duration) -> bool {
        let mut command = self.command(line.split(' '));
        let mut child = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        std::thread::sleep(time);
        child.kill().unwrap();
        !child.wait().unwrap().success()
    }
}

#[test]
fn a_student_is_gone_from_every_file_and_no_classmates_grade_moves() {
    if !installed(&["python3"]) {
        return;
    }
    let work = Workspace::with_whole_history();
    let (before, grades) = (work.everything_in(&work.path("")), work.grades_by_id("run"));
    let old_games = work.records("run");
    assert!(work.files_with(&TRACES).len() > 20);

    work.kalah("forget 8811001 class run").exits(2).says("Quorra Zyxwell (8811001)").says("--yes");
    work.kalah("forget 8811009 class run --yes").exits(2).says("nothing was removed");
    work.kalah("forget 8811001 . --yes").exits(2).says("neither a class folder nor a run");
    assert!(work.everything_in(&work.path("")) == before);

    let mut asking = work.command(["forget", "8811001", "class", "run"]);
    let mut child =
        asking.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(b"y\n").unwrap();
    crate::support::Finished::from(child.wait_with_output().unwrap()).succeeds().says("Done.");
    assert_eq!(work.files_with(&TRACES), [""; 0]);
    let own = old_games.iter().filter(|game| game.south.contains("quorra"));
    let hashes: Vec<String> =
        own.flat_map(|it| [format!("{:.8}", it.id), it.bot_hashes.south.to_string()]).collect();
    assert_eq!(work.files_with(&hashes.iter().map(String::as_str).collect::<Vec<_>>()), [""; 0]);
    assert_eq!(work.records("run").len(), old_games.len());
    assert!(work.files_with(&["mine"]).iter().any(|name| name.starts_with("run/logs/")));
    assert_eq!(work.read("run/gradebook.csv").lines().count(), 5);

    work.kalah("verify run").succeeds();
    work.kalah("verify run/published").succeeds();
    work.kalah("forget 8811001 class run --yes").succeeds().says("any more");
    let log = work.read("run/games.jsonl");
    work.play_class("--out run");
    assert_eq!(work.read("run/games.jsonl"), log);
    for flags in ["", "--rubric rubric.toml"] {
        work.kalah(&format!("grade run {flags}")).succeeds().says("No grade has moved");
        assert_eq!(work.grades_by_id("run"), grades);
    }
    let game = work.records("run").pop().unwrap().id;
    work.kalah(&format!("rerun run {game}")).exits(2).says("forgotten");

    work.write("class/late/bot.py", python(Pick::Last));
    work.play_class("--out run").says("cannot play its new games");
    work.kalah("verify run").succeeds();
}

#[test]
fn forget_and_publish_can_be_repeated_after_a_kill() {
    if !installed(&["python3"]) {
        return;
    }
    let original = Workspace::with_whole_history();
    for (command, folders) in [
        ("forget 8811001 class run --yes", &["class", "run"][..]),
        ("publish run --out public", &["public"]),
    ] {
        let fresh = || {
            let work = Workspace::new();
            original.copy_folders(&["class", "run"], &work);
            work
        };
        let outcome = |work: &Workspace| {
            let mut files: Vec<_> =
                folders.iter().flat_map(|it| work.everything_in(&work.path(it))).collect();
            // A zip has the time at which it was written.
            files.iter_mut().filter(|it| it.0.ends_with(".zip")).for_each(|it| it.1.clear());
            files
        };
        let (undisturbed, began) = (fresh(), Instant::now());
        undisturbed.kalah(command).succeeds();
        let (time, mut kills) = (began.elapsed(), 0);
        for step in 1..=8 {
            let work = fresh();
            kills += usize::from(work.kill_after(command, time * step / 9));
            if work.path("run/.kalah-forgetting").exists() {
                work.kalah("grade run").exits(2).says("was interrupted");
            }
            work.kalah(command).succeeds();
            assert!(outcome(&work) == outcome(&undisturbed), "{command}, step {step}");
        }
        assert!(kills > 0, "{command} was never interrupted");
    }
}

#[test]
fn a_run_of_release_1_gets_new_seeds_and_keeps_its_substituted_moves() {
    let work = Workspace::new();
    for file in ["run.json", "games.jsonl", "standings.csv", "games.csv", "crosstable.csv"] {
        let frozen = project(&format!("tests/frozen/v1/runs/substitutes/{file}"));
        work.write(&format!("run/{file}"), fs::read(frozen).unwrap());
    }
    work.kalah("review run").succeeds();
    work.write("rubric.toml", RUBRIC);
    work.kalah("grade run --rubric rubric.toml").succeeds();
    let (old, mut grades) =
        (work.records("run"), work.columns("run/grades.csv", &["bot", "grade"]));
    grades.retain(|row| !row.starts_with("student-one|"));

    work.kalah("forget student-one run --yes").succeeds();
    assert_eq!(work.files_with(&["student-one"]), [""; 0]);
    work.kalah("verify run").succeeds();
    for (old, new) in old.iter().zip(work.records("run")) {
        let is_own = [&old.south, &old.north].contains(&&"student-one".to_owned());
        assert_eq!((old.id != new.id, old.seeds != new.seeds), (is_own, is_own));
        assert_eq!((&old.moves, old.faults.len()), (&new.moves, new.faults.len()));
    }
    assert!(old.iter().all(|game| game.faults.iter().any(|fault| fault.substituted)));
    work.kalah("grade run --rubric rubric.toml").succeeds();
    assert_eq!(work.columns("run/grades.csv", &["bot", "grade"]), grades);
}

#[test]
fn a_stored_run_with_a_forgotten_student_opens_whole() {
    let (work, frozen) = (Workspace::new(), project("tests/frozen/v2/forgotten"));
    for file in frozen.read_dir().unwrap().map(Result::unwrap) {
        work.write(&format!("run/{}", file.file_name().display()), fs::read(file.path()).unwrap());
    }
    work.kalah("verify run").succeeds();
    work.kalah("forget student-one run --yes").succeeds().says("any more");
    work.write("rubric.toml", RANK);
    work.kalah("grade run --rubric rubric.toml").succeeds();
    assert_eq!(
        work.columns("run/grades.csv", &["bot", "grade"]),
        ["student-three|0", "student-two|10"]
    );
}

#[test]
fn namesakes_partners_and_common_words_are_left_alone() {
    if !installed(&["python3"]) {
        return;
    }
    let work = Workspace::new();
    let roster = [
        "bot,student,id,days_late",
        "ann-lee,Ann Lee,1,0",
        "ann-lee-2,Ann Lee,2,0",
        "mary-ann-lee,Mary Ann Lee,3,1",
        "south,South,4,0",
        "quorra-zyxwell,Quorra Zyxwell,5,0",
        "quorra-zyxwell,Student Six,6,0",
    ];
    work.write("class/roster.csv", roster.join("\r\n"));
    let same = python(Pick::First);
    work.write("class/ann-lee/bot.py", &same);
    work.write("class/ann-lee-2/bot.py", &same);
    work.write("class/mary-ann-lee/bot.py", format!("# Mary Ann Lee plays south\n{same}"));
    work.write("class/south/bot.py", talkative("privatewords"));
    work.write("class/quorra-zyxwell/bot.py", python(Pick::Last));
    work.write("class/.replaced/quorra-zyxwell.1/bot.py", "");
    work.play_class("--format swiss --out run");
    work.write("rubric.toml", RANK);
    work.kalah("grade run --rubric rubric.toml").succeeds();
    let mut grades = work.grades_by_id("run");

    work.kalah("forget 'Ann Lee' class run --yes").exits(2).says("Ann Lee (1), Ann Lee (2)");
    for (id, pages) in [("1", 5), ("4", 4), ("5", 3)] {
        work.kalah(&format!("forget {id} class run --yes")).succeeds();
        grades.retain(|row| !row.starts_with(&format!("{id}|")));
        assert_eq!(
            (work.grades_by_id("run"), work.files_in("run/feedback").len()),
            (grades.clone(), pages)
        );
        work.kalah("verify run").succeeds();
    }
    assert_eq!(work.files_with(&["quorra", "zyxwell", "privatewords", "ann lee (1)"]), [""; 0]);
    let rows = work.read("class/roster.csv");
    assert!(rows.starts_with(&[roster[0], roster[2], roster[3], "group-"].join("\r\n")), "{rows}");

    let log = work.read("run/games.jsonl");
    work.play_class("--format swiss --out run");
    assert_eq!(work.read("run/games.jsonl"), log);
    work.kalah("grade run").succeeds().says("No grade has moved");
    let can_play = |name: &str| !name.starts_with("forgotten");
    let games = work.records("run");
    let twins = games.iter().find(|it| it.south == "ann-lee-2" && can_play(&it.north)).unwrap();
    work.kalah(&format!("rerun run {}", twins.id)).succeeds().says("the same way");
}

#[test]
fn what_cannot_be_edited_is_reported_until_it_is_gone() {
    let work = Workspace::new();
    work.write("class/roster.csv", "bot,student,id\naa,Zoë Åberg,4711\nbb,Student Two,4712\n");
    work.write("class/aa/bot.py", "");
    work.write("class/bb/bot.py", "# with help from ABERG, Zoe; depth 4711\n");
    work.write("class/marks.xlsx", zip(&[file("xl/sheet1.xml", "<v>4711</v>")]));
    work.write("class/notes.txt", "Ask Zoe\u{308} A\u{30a}berg.\n");
    for _ in 0..2 {
        let finished = work.kalah("forget 4711 class --yes").exits(1);
        finished.says("has `ABERG, Zoe`").says("has `4711` in xl/sheet1.xml");
    }
    assert_eq!(work.read("class/notes.txt"), "Ask forgotten.\n");
    work.write("class/bb/bot.py", "# depth 4711\n");
    fs::remove_file(work.path("class/marks.xlsx")).unwrap();
    work.kalah("forget 4711 class --yes").succeeds().says("Done.");
    assert_eq!(work.files_with(&["berg", "4711"]), ["class/bb/bot.py"]);
}

#[test]
fn a_short_name_goes_wherever_it_is_not_one_of_our_own_words() {
    let work = Workspace::new();
    let bots =
        "zelie=house:greedy first=house:random draw=house:minimax:2 bb=house:minimax:3 house:first";
    work.kalah(&format!("tournament {bots} --games 2 --pits 4 --stones 3 {PATIENT} --out run"))
        .succeeds();
    let part = |name: &str, against: &str| {
        format!(
            "[[part]]\nname = '{name}'\nmeasure = 'points'\nagainst = '{against}'\npoints = 10\n"
        )
    };
    work.write("rubric.toml", part("beats zelie", "zelie") + &part("house", "first") + RANK);
    work.kalah("grade run --rubric rubric.toml").succeeds();
    for bot in ["zelie", "first", "draw"] {
        work.kalah(&format!("forget {bot} run --yes")).succeeds();
        work.kalah("grade run").succeeds().says("No grade has moved");
    }
    assert_eq!(work.files_with(&["zelie"]), [""; 0]);
    assert_eq!(work.files_in("run/feedback"), ["bb.html"]);
}

#[test]
fn shards_that_are_forgotten_one_by_one_still_merge() {
    let work = Workspace::new();
    let bots = "quorra-zyxwell=house:first bb=house:greedy cc=house:random";
    for shard in [1, 2] {
        let flags = format!("--games 4 --shard {shard}/2 {PATIENT} --out part{shard}");
        work.kalah(&format!("tournament {bots} {flags}")).succeeds();
        work.kalah(&format!("forget quorra-zyxwell part{shard} --yes")).succeeds();
    }
    work.kalah("merge part1 part2 --out run").succeeds();
    work.kalah("verify run").succeeds();
    assert_eq!((work.records("run").len(), work.files_with(&TRACES)), (12, Vec::new()));
}

#[test]
fn a_classmate_who_is_an_opponent_is_not_published_and_can_be_forgotten() {
    if !installed(&["python3"]) {
        return;
    }
    let work = Workspace::new();
    work.write("class/quorra-zyxwell/bot.py", talkative("privatewords"));
    work.write("class/bb/bot.py", python(Pick::Last));
    work.play_class("--against class/quorra-zyxwell --against house:first --out run");
    let opponent = &work
        .records("run")
        .into_iter()
        .map(|it| it.north)
        .find(|it| it.contains("/quorra"))
        .unwrap();
    work.write(
        "rubric.toml",
        format!("[[part]]\nmeasure = 'points'\nagainst = '{opponent}'\npoints = 10\n"),
    );
    work.kalah("grade run --rubric rubric.toml").succeeds();
    work.kalah("publish run --out public").succeeds();
    assert!(!work.files_with(&TRACES).iter().any(|name| name.starts_with("public/")));

    work.kalah("forget quorra-zyxwell class run --yes").succeeds();
    assert_eq!(work.files_with(&TRACES), [""; 0]);
    work.kalah("grade run").succeeds().says("No grade has moved");
}
