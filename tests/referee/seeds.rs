//! A game's seeds name nobody, a secret seed stays secret, and release 1's runs keep their rule.

use std::collections::{BTreeSet, HashSet};

use mancala_referee::rules::Side;
use serde_json::Value;

use crate::frozen::copy_of;
use crate::puppet::{puppet, stage};
use crate::support::Workspace;

const AT_RANDOM: &str = r#"
    import random
    def start(m):
        random.seed(m["seed"])
        say({"type": "ready"})
    def turn(m):
        move(m, pit=random.choice(m["legal"]))
"#;
const MATCH: &str = "match house:random house:first --pits 4";
const RUBRIC: &str = "[[part]]\nmeasure = 'points'\npoints = 10\n";

fn manifest(workspace: &Workspace, run: &str) -> Value {
    serde_json::from_str(&workspace.read(&format!("{run}/run.json"))).unwrap()
}

fn seed_of(workspace: &Workspace, run: &str) -> u64 {
    manifest(workspace, run)["seed"].as_u64().unwrap()
}

/// The seeds that a bot was sent, each with its opening, repeat and seat.
fn seeds_sent(workspace: &Workspace, run: &str, bot: &str) -> BTreeSet<(String, u32)> {
    let mut sent = BTreeSet::new();
    for game in workspace.records(run) {
        for side in Side::BOTH.into_iter().filter(|&side| game.name(side) == bot) {
            sent.insert((format!("{} {} {side}", game.start, game.repeat), game.seeds[side]));
        }
    }
    sent
}

#[test]
fn copies_of_a_bot_meet_the_same_luck_and_never_get_the_staffs_seeds() {
    let Some(workspace) = stage() else { return };
    for name in ["ada", "bob", "staff"] {
        puppet(&workspace, name, AT_RANDOM);
    }
    let flags = "--games 4 --openings start --pits 4 --move-time 20s";
    let opponents = "--against house:random --against staff.py";
    workspace.kalah(&format!("tournament ada.py bob.py {opponents} {flags} --out a")).succeeds();
    workspace.kalah(&format!("tournament ada.py bob.py x=house:random {flags} --out b")).succeeds();

    let (players, staff) =
        (seeds_sent(&workspace, "a", "ada"), seeds_sent(&workspace, "a", "staff"));
    assert_eq!((players.len(), staff.len()), (4, 4));
    for (run, bot, expected) in [
        ("a", "bob", &players),
        ("b", "ada", &players),
        ("a", "house:random", &staff),
        ("b", "x", &staff),
    ] {
        assert_eq!(&seeds_sent(&workspace, run, bot), expected, "{bot} in {run}");
    }
    assert_eq!(players.union(&staff).map(|(_, seed)| seed).collect::<HashSet<_>>().len(), 8);

    let [ada, bob] = ["ada", "bob"].map(|bot| {
        let games = workspace.records("a").into_iter();
        let own = games.filter(|game| game.south == bot || game.north == bot);
        own.map(|game| format!("{:?}", game.moves)).collect::<BTreeSet<_>>()
    });
    assert_eq!(ada, bob);
    workspace.kalah("verify a").succeeds();
}

#[test]
fn a_secret_seed_is_drawn_once_for_each_run() {
    let workspace = Workspace::new();
    workspace.kalah(&format!("{MATCH} --games 2 --seed secret --out run")).succeeds();
    workspace.kalah(&format!("{MATCH} --games 2 --seed Secret --out other")).succeeds();
    let (seed, log) = (seed_of(&workspace, "run"), workspace.read("run/games.jsonl"));
    assert!(seed >= 1 << 62 && seed != seed_of(&workspace, "other"));

    workspace.kalah(&format!("{MATCH} --games 4 --seed secret --out run")).succeeds();
    workspace.kalah(&format!("{MATCH} --games 6 --seed {seed} --out run")).succeeds();
    assert!(workspace.read("run/games.jsonl").starts_with(&log));
    assert_eq!((seed_of(&workspace, "run"), workspace.games("run").len()), (seed, 6));
    workspace.kalah("verify run").succeeds();

    let refused = workspace.kalah(&format!("{MATCH} --games 6 --out run")).exits(2);
    assert!(!refused.says("--seed was secret").stderr.contains(&seed.to_string()));
    workspace.kalah("merge run other --out both").exits(2).says("--seed is secret");
    workspace.kalah(&format!("{MATCH} --games 2 --out open")).succeeds();
    workspace.kalah(&format!("{MATCH} --seed secret --out open")).exits(2).says("--seed was 1");
    workspace.kalah(&format!("{MATCH} --seed hidden")).exits(2).says("`secret`");
}

#[test]
fn a_settings_file_with_a_secret_seed_resumes_its_run_and_serves_other_commands() {
    let workspace = Workspace::new();
    let settings = "bots = ['house:first', 'house:random']\nseed = 'secret'\ngames = 2\npits = 3";
    workspace.write("course.toml", settings);
    workspace.kalah("tournament course.toml").succeeds();
    workspace.kalah("tournament course.toml").succeeds().says("2 of them played");
    workspace.kalah("exam house:first course.toml --positions 2").succeeds();
    workspace.kalah("play course.toml").succeeds();
}

#[test]
fn shards_are_offered_one_secret_for_all() {
    let workspace = Workspace::new();
    let part = |number: u8, seed: &str| {
        workspace
            .kalah(&format!("{MATCH} --games 4 --seed {seed} --shard {number}/2 --out {number}"))
    };
    let refusal = part(1, "secret").exits(2).stderr;
    let offered = refusal.split_whitespace().last().unwrap();
    part(1, offered).succeeds();
    part(2, offered).succeeds();
    part(2, "secret").succeeds();
    workspace.kalah("merge 1 2 --out run").succeeds();
    workspace.kalah(&format!("{MATCH} --games 6 --seed secret --out run")).succeeds();
    assert_eq!(seed_of(&workspace, "run").to_string(), offered);
    workspace.kalah("verify run").succeeds();
}

#[test]
fn only_the_record_holds_a_secret_seed_and_only_the_default_one_is_warned_of() {
    let Some(workspace) = stage() else { return };
    puppet(&workspace, "ada", AT_RANDOM);
    workspace.write("rubric.toml", RUBRIC);
    let command = "tournament ada.py --against house:random --games 2 --pits 4 --move-time 20s";
    workspace.kalah(&format!("{command} --out open")).succeeds();
    workspace.kalah("grade open --rubric rubric.toml").succeeds().says("default seed");

    let mut said = String::new();
    let first = format!("{command} --seed secret --out run");
    for line in [&first, "grade run --rubric rubric.toml", "publish run", "verify run/published"] {
        let finished = workspace.kalah(line).succeeds();
        said += &(finished.stdout + &finished.stderr);
    }
    let seed = seed_of(&workspace, "run").to_string();
    assert!(!said.contains("default seed") && !said.contains(&seed), "{said}");
    let files = walkdir::WalkDir::new(workspace.path("run")).sort_by_file_name().into_iter();
    let holding: Vec<_> = (files.map(|entry| entry.unwrap().into_path()))
        .filter(|path| std::fs::read_to_string(path).is_ok_and(|text| text.contains(&seed)))
        .collect();
    assert_eq!(holding, ["run/games.jsonl", "run/run.json"].map(|file| workspace.path(file)));
}

#[test]
fn a_run_of_release_1_keeps_its_rule_and_its_version() {
    let workspace = copy_of("tests/frozen/v1/runs/round-robin");
    let command = "tournament house:first house:random house:greedy house:minimax:4";
    workspace.kalah(&format!("{command} --games 4 --shard 1/6 --out new")).succeeds();
    assert_eq!(manifest(&workspace, "new")["format_version"], 2);
    workspace.kalah("merge run new --out both").exits(2).says("release 1");

    let old_game = workspace.games("run")[0]["id"].as_str().unwrap().to_owned();
    for line in [
        &format!("{command} twin=house:random --games 6 --out run"),
        &format!("rerun run {old_game} --replace --reason appeal"),
        "merge run --out merged",
        "publish run --out public",
    ] {
        workspace.kalah(line).succeeds();
    }
    for run in ["run", "merged", "public"] {
        workspace.kalah(&format!("verify {run}")).succeeds();
        assert_eq!(manifest(&workspace, run)["format_version"], 1);
        assert!(!workspace.read(&format!("{run}/games.jsonl")).contains("seed_streams"));
    }
    assert_eq!(workspace.games("run").len(), 61);
    let [twin, random] = ["twin", "house:random"].map(|bot| seeds_sent(&workspace, "run", bot));
    assert!(twin.is_disjoint(&random));
}
