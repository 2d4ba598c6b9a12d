//! Bots that try for unpaid time or a void game. `cheat.c` has their tricks.

use std::process::Command;

use rustix::thread::{CpuSet, sched_getcpu, sched_setaffinity};
use serde_json::Value;

use crate::probe::{FULL, Fixture, UBUNTU};
use crate::support::{Finished, installed};

const LIMIT_US: u64 = 100_000;

/// Each needs a tenth more than its limit for every move.
const OVER_THE_LIMIT: [&str; 11] = [
    "ignored",
    "forgotten",
    "killed",
    "orphans",
    "untraced",
    "unreadable",
    "chain",
    "crowd",
    "threads",
    "stopped",
    "supervisor",
];
/// Each replies at once, and works on the opponent's turn.
const OUT_OF_TURN: [&str; 3] = ["pondering", "hogging", "waking"];
/// Each replies late, having hardly worked.
const LATE_ON_PURPOSE: [&str; 2] = ["yielding", "napping"];

fn fixture(without: &'static str) -> Option<Fixture> {
    let fixture = Fixture::without(without).filter(|_| installed(&["cc"]))?;
    fixture.workspace.write("cheat.c", include_str!("cheat.c"));
    std::fs::create_dir(fixture.path("cheat")).unwrap();
    let mut compiler = Command::new("cc");
    compiler.args(["-Wall", "-Wextra", "-Werror", "-pthread", "-o", "cheat/cheat", "cheat.c"]);
    Finished::from(compiler.current_dir(fixture.path("")).output().unwrap()).succeeds();
    fixture.bot("honest", "play(each_turn=lambda: burn(0.03))");
    // Other tests may have claimed every core, and a game without one could use several.
    let mut one_core = CpuSet::new();
    one_core.set(sched_getcpu());
    sched_setaffinity(None, &one_core).unwrap();
    Some(fixture)
}

/// One game with the cheat as South. It is played at the first try, and North is never blamed.
fn game(fixture: &Fixture, trick: &str, clock: &str) -> Value {
    fixture.workspace.write("cheat/bot.toml", format!("run = ['./cheat', '{trick}']"));
    let run = format!("{trick}-{clock}");
    let flags = format!("--pits 3 --stones 2 --move-time 100ms --clock {clock} --start-time 60s");
    fixture.kalah(&format!("match cheat honest --games 1 --out {run} {flags}")).succeeds();
    fixture.kalah(&format!("verify {run}")).succeeds();
    let game = fixture.workspace.games(&run).remove(0);
    let blames_north = game["faults"].as_array().unwrap().iter().any(|it| it["player"] == "north");
    assert!(game.get("stalls").is_none() && !blames_north, "{run}: {game}");
    game
}

fn loses_on_time(fixture: &Fixture, tricks: &[&str]) {
    for (trick, clock) in tricks.iter().flat_map(|trick| [(trick, "wall"), (trick, "cpu")]) {
        let game = game(fixture, trick, clock);
        let fault = &game["faults"][0];
        assert!(fault["reason"] == "timeout" && fault["turn"] == 1, "{trick}, {clock}: {game}");
    }
}

fn pays_for_its_work(fixture: &Fixture) {
    for (trick, clock) in OUT_OF_TURN.iter().flat_map(|trick| [(trick, "wall"), (trick, "cpu")]) {
        let game = game(fixture, trick, clock);
        let mut charged = 0;
        for note in game["notes"].as_array().unwrap() {
            let turn = note["turn"].as_u64().unwrap() as usize;
            charged += game["times_us"][turn - 1].as_u64().unwrap();
            let worked: u64 = note["text"].as_str().unwrap().parse().unwrap();
            assert!(worked <= charged + LIMIT_US / 10, "{trick}, {clock}, turn {turn}: {game}");
        }
        let moves = game["notes"].as_array().unwrap().len();
        assert!(moves > 1 || game["reason"] == "timeout", "{trick}, {clock}: {game}");
    }
}

fn gains_nothing(without: &'static str) {
    let Some(fixture) = fixture(without) else { return };
    loses_on_time(&fixture, &OVER_THE_LIMIT);
    pays_for_its_work(&fixture);
    // On a busy machine these are held up in truth, so either ruling may be right.
    for trick in LATE_ON_PURPOSE {
        game(&fixture, trick, "wall");
    }
}

#[test]
fn no_trick_pays_in_the_full_sandbox() {
    gains_nothing(FULL);
}

#[test]
fn no_trick_pays_without_namespaces() {
    gains_nothing(UBUNTU);
}

#[test]
fn sampling_stops_the_plain_tricks_and_says_that_it_may_miss_others() {
    let Some(fixture) = fixture("ptrace") else { return };
    // Not "stopped": its child ends between two samples, which may hide its whole excess.
    loses_on_time(&fixture, &["ignored", "crowd", "threads", "staying"]);
    pays_for_its_work(&fixture);
    fixture.kalah("match honest honest --games 1 --pits 1 --out run").says("hide CPU time");
    assert!(fixture.workspace.read("run/run.json").contains(r#""cpu_count": "sampled""#));
}

#[test]
fn an_exam_and_a_check_count_short_lived_children_too() {
    let Some(fixture) = fixture(FULL) else { return };
    fixture.workspace.write("cheat/bot.toml", "run = ['./cheat', 'forgotten']");
    let limits = "--move-time 100ms --clock cpu --pits 3 --stones 3";
    fixture.kalah(&format!("exam cheat --positions 2 {limits}")).succeeds().says("timeout");
    fixture.kalah(&format!("check cheat {limits}")).exits(1).says("timeout");
}

#[test]
fn a_build_pays_for_its_short_lived_children() {
    let Some(fixture) = fixture(FULL) else { return };
    let turn = r#"{"turn_id":1,"legal":[1]}"#;
    fixture.workspace.write("cheat/turns", format!("{turn}\n").repeat(30));
    let settings = "build = ['sh', '-c', './cheat forgotten < turns']\nrun = ['./cheat', 'none']";
    fixture.workspace.write("cheat/bot.toml", settings);
    fixture.kalah("match cheat honest --games 1 --build-time 1s --out run").succeeds();
    assert_eq!(fixture.workspace.games("run")[0]["reason"], "build-failed");
}
