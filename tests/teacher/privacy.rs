//! What a class may see: feedback pages and the published copy of a run.

use std::io::Read;

use base64::Engine;

use crate::downloads::{file, zip};
use crate::runs::PATIENT;
use crate::sample_bots::{Pick, crashing, python};
use crate::support::{Workspace, installed};

/// Each name is also all that is private in that student's source, notes and output.
const NAMES: [&str; 4] = ["studentaaa", "studentbbb", "studentccc", "studentddd"];

/// A file's text, and that of the compressed parts of a page.
pub fn all_text(work: &Workspace, path: &str) -> String {
    let mut text = work.read(path);
    for part in text.clone().split("application/octet-stream\"").skip(1) {
        let Some((_, rest)) = part.split_once('>') else { continue };
        let packed = base64::engine::general_purpose::STANDARD
            .decode(rest.split('<').next().unwrap().trim());
        flate2::read::DeflateDecoder::new(&packed.unwrap()[..]).read_to_string(&mut text).unwrap();
    }
    text
}

#[test]
fn nobody_is_named_in_what_others_see() {
    if !installed(&["python3"]) {
        return;
    }
    let work = Workspace::new();
    let noting = format!("\"type\": \"move\", \"note\": \"by {}\"", NAMES[0]);
    let files = [
        file(
            "studentaaa_8811001_100_bot.py",
            python(Pick::First).replace("\"type\": \"move\"", &noting),
        ),
        file("studentbbb_8811002_101_bot.py", crashing(NAMES[1])),
        file("studentccc_8811003_102_studentccc.pdf", ""),
        file("studentddd_8811004_103_bot.py", python(Pick::First).replace("[0]", "[0] - 1")),
    ];
    work.import(zip(&files), "");
    work.kalah(&format!(
        "tournament --bots class house:random --on-fault random-move --games 2 {PATIENT} --out run"
    ))
    .succeeds();
    work.write("rubric.toml", "[[part]]\nmeasure = 'points'\npoints = 10\n");
    work.kalah("grade run --rubric rubric.toml").succeeds();
    work.kalah("publish run --out public").succeeds();
    let games = work.games("run");
    let between_students = games.iter().filter(|it| {
        [&it["south"], &it["north"]].iter().all(|name| NAMES.contains(&name.as_str().unwrap()))
    });
    let real_ids: Vec<&str> =
        between_students.map(|game| &game["id"].as_str().unwrap()[..8]).collect();

    let aliases = work.csv("run/aliases.csv");
    for (name, row) in NAMES.iter().zip(&aliases) {
        let page = all_text(&work, &format!("run/feedback/{name}.html"));
        assert!(page.contains(&row["alias"]));
        for secret in NAMES.iter().filter(|other| *other != name).chain(&real_ids) {
            assert!(!page.contains(secret), "{name}'s page holds {secret}");
        }
    }
    assert!(all_text(&work, "run/feedback/studentaaa.html").contains("by studentaaa"));
    assert!(work.read("run/feedback/studentbbb.html").contains("ValueError"));

    let mut secrets: Vec<String> = NAMES.iter().chain(&real_ids).map(|&it| it.into()).collect();
    secrets.extend(["8811001".into(), work.read("run/alias-secret.txt").trim().into()]);
    for game in &games {
        secrets
            .extend([game["seeds"][0].to_string(), game["bot_hashes"][0].as_str().unwrap().into()]);
    }
    let files = work.files_in("public");
    assert_eq!(
        files,
        ["crosstable.csv", "games.csv", "games.jsonl", "report.html", "run.json", "standings.csv"]
    );
    for file in files {
        let text = all_text(&work, &format!("public/{file}"));
        secrets.iter().for_each(|secret| assert!(!text.contains(secret), "{file} holds {secret}"));
    }
    let points = work.columns("public/standings.csv", &["bot", "points"]);
    for (row, real) in aliases
        .iter()
        .flat_map(|row| work.csv("run/standings.csv").into_iter().map(move |real| (row, real)))
    {
        assert!(
            real["bot"] != row["bot"]
                || points.contains(&format!("{}|{}", row["alias"], real["points"]))
        );
    }

    let published_id = work.games("public")[0]["id"].as_str().unwrap()[..8].to_owned();
    work.kalah("verify public").succeeds();
    let moves = |folder| {
        let shown = work.kalah(&format!("replay {folder} {published_id} --json")).succeeds().json();
        let id = shown["id"].as_str().unwrap().to_owned();
        let game = work.games(folder).into_iter().find(|game| game["id"] == id).unwrap();
        (game["start"].clone(), game["moves"].clone())
    };
    assert_eq!(moves("run"), moves("public"));
    work.kalah(&format!("input run {published_id} --player south")).says("students know");
    work.kalah(&format!("rerun run {published_id}")).succeeds().says("the same way");
    work.kalah(&format!("rerun public {published_id}")).exits(2).says("published copy");

    let log = work.read("public/games.jsonl");
    work.kalah("publish run --out public").succeeds();
    assert_eq!(work.read("public/games.jsonl"), log);
    std::fs::remove_file(work.path("run/alias-secret.txt")).unwrap();
    work.kalah("publish run --out public").succeeds();
    assert!(aliases.iter().all(|row| !work.read("public/run.json").contains(&row["alias"])));
}

#[test]
fn every_format_is_published_as_a_run_that_verifies() {
    let work = Workspace::new();
    let bots = "e=house:first d=house:greedy c=house:random b=house:minimax:2 a=house:minimax:1";
    for (name, command) in [
        ("swiss", format!("tournament {bots} --format swiss --rounds 3 --games 2")),
        ("match", "match b=house:first a=house:greedy --games 3".into()),
    ] {
        work.kalah(&format!("{command} {PATIENT} --out {name}")).succeeds();
        work.kalah(&format!("publish {name}")).succeeds();
        work.kalah(&format!("verify {name}/published")).succeeds();
        let table = |run: &str| {
            let columns = ["rank", "points", "wins", "sonneborn_berger"];
            work.columns(&format!("{run}/standings.csv"), &columns)
        };
        assert_eq!(table(&format!("{name}/published")), table(name));
        assert!(
            !work
                .columns(&format!("{name}/published/standings.csv"), &["bot"])
                .contains(&"a".into())
        );
    }
    work.kalah("publish swiss --out match").exits(2).says("holds other files");
    work.kalah("verify match").succeeds();
}

#[test]
fn no_page_names_a_classmate_who_is_an_opponent() {
    if !installed(&["python3"]) {
        return;
    }
    let work = Workspace::new();
    let [first, second, third, _] = NAMES;
    work.write(&format!("class/{first}/bot.py"), python(Pick::First));
    work.write(&format!("class/{second}/bot.py"), python(Pick::Last));
    work.write(&format!("{third}/bot.py"), format!("{}# moved out", python(Pick::Last)));
    work.write("staff/bot.py", format!("{}# ours", python(Pick::Last)));
    work.write("class/roster.csv", format!("bot,id\n{first},1\n{second},2\n{third},3\n"));
    let part = |keys: &str| format!("[[part]]\nmeasure = 'win-share'\npoints = 1\n{keys}\n");
    let gauntlet = format!("--against best=class/{second} --against {third} --against staff");
    for (run, bots, rubric) in [
        ("all", "", part(&format!("against = '{second}'\nname = 'Beats {second}'"))),
        (
            "few",
            &*gauntlet,
            [
                part("against = 'best'"),
                part(&format!("against = '{third}'")),
                part(&format!("against = '{second}'\nrun = 'all'")),
                part(
                    "against = 'staff'\n[[override]]\nstudent = 3\ngrade = 4\nreason = 'Champion'",
                ),
            ]
            .concat(),
        ),
    ] {
        work.kalah(&format!("tournament --bots class {bots} --games 2 {PATIENT} --out {run}"))
            .succeeds();
        work.write("rubric.toml", rubric);
        work.kalah(&format!("grade {run} --rubric rubric.toml")).succeeds();
        let page = all_text(&work, &format!("{run}/feedback/{first}.html"));
        assert!(![second, third, "against best"].iter().any(|name| page.contains(name)), "{run}");
        assert_eq!(page.contains("games against staff"), run == "few");
    }
    let bots = format!("class/{first} --against class/{second}");
    work.kalah(&format!("tournament {bots} --games 2 {PATIENT} --out two")).succeeds();
    work.write("rubric.toml", part(&format!("against = '{second}'")));
    work.kalah("grade two --rubric rubric.toml").succeeds();
    assert!(!all_text(&work, &format!("two/feedback/{first}.html")).contains(second));
}

#[test]
fn a_reason_names_no_classmate_whichever_name_comes_first() {
    let roster = "bot,student,id\naa,\"Lovelace, Ada\",1\nbb,Bo Li,2\ncc,Cy Young,3\n";
    let work = Workspace::three_students(roster);
    let reason = "student = 3\nadd = 1\nreason = 'Cy Young helped Ada Lovelace and Li, Bo'";
    work.write(
        "rubric.toml",
        format!("[[part]]\nmeasure = 'points'\npoints = 9\n[[override]]\n{reason}"),
    );
    work.kalah("grade run --rubric rubric.toml --roster roster.csv").succeeds();
    let page = all_text(&work, "run/feedback/cc.html");
    assert!(page.contains("Cy Young helped a classmate and a classmate"));
}
