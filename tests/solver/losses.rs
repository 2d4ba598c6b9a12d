//! From a loss to its cause: `--lost`, `--open`, `moves.csv` and an exam of blunders.

use mancala_referee::record::GameRecord;

use crate::minimax::Minimax;
use crate::support::{Workspace, installed};

const MATCH: &str = "match mine=house:random house:minimax:4 --pits 3 --stones 3 --move-time 60s";

fn losses(workspace: &Workspace) -> Vec<GameRecord> {
    let mut records = workspace.records("run");
    records.retain(|it| it.result.winner().is_some_and(|winner| it.name(winner) != "mine"));
    records
}

/// The last move before which `mine` was not yet lost.
fn losing_move(record: &GameRecord) -> Option<u32> {
    let (steps, mut minimax) = (record.steps().unwrap(), Minimax::default());
    let mut own = steps.iter().filter(|step| record.name(step.before.player_to_move()) == "mine");
    own.rfind(|step| minimax.value(&step.before) >= 0).map(|step| step.turn)
}

/// Runs a command with a script in place of the browser, and returns the address that it got.
#[cfg(target_os = "linux")]
fn opened(workspace: &Workspace, line: &str) -> (crate::support::Finished, String) {
    let _ = std::fs::remove_file(workspace.path("address"));
    let script = workspace.write("browser.sh", "echo \"$1\" >draft && mv draft address");
    let mut command = workspace.command(shell_words::split(line).unwrap());
    let output = command.env("BROWSER", format!("sh {} %s", script.display())).output();
    let finished = crate::support::Finished::from(output.unwrap()).succeeds();
    crate::support::eventually("the browser starts", || workspace.path("address").exists());
    (finished, workspace.read("address").trim().into())
}

#[test]
#[cfg(target_os = "linux")]
fn a_match_opens_at_the_move_that_lost_its_first_loss() {
    let workspace = Workspace::new();
    let (said, address) =
        opened(&workspace, &format!("{MATCH} --games 12 --out run --open --json"));
    let lost = losses(&workspace);
    let listed = workspace.kalah("replay run --lost --json").succeeds().json();
    assert_eq!(listed["games"].as_array().unwrap().len(), lost.len());
    assert_eq!(said.json()["match"]["losses"], lost.len());
    let first = listed["games"][0]["id"].as_str().unwrap();
    assert!(
        address.starts_with("file:///") && address.contains(&format!("report.html#/game/{first}/"))
    );

    let table = workspace.kalah("replay run --lost").says("--open").stdout;
    let with_cause = Vec::from_iter(lost.iter().filter_map(|it| Some((it.id, losing_move(it)?))));
    assert!(with_cause.len() > 1);
    assert_eq!(table.matches("lost at move").count(), with_cause.len(), "{table}");
    for (id, turn) in with_cause {
        let (said, address) = opened(&workspace, &format!("replay run {id:.8} --open"));
        said.says(&format!("The losing move is move {turn}.")).says("┌");
        assert!(address.ends_with(&format!("#/game/{id}/{turn}")), "{address}");
    }
    assert!(opened(&workspace, "replay run --open").1.ends_with("/report.html"));
}

#[test]
#[cfg(target_os = "linux")]
fn of_a_long_run_only_the_opened_game_is_reviewed() {
    let workspace = Workspace::new();
    workspace.kalah(&format!("{MATCH} --games 60 --out run")).succeeds().says("--lost --open");
    std::fs::rename(workspace.path("run"), workspace.path("a #1 ré")).unwrap();
    let (_, address) = opened(&workspace, "replay 'a #1 ré' --lost --open");
    assert!(address.contains("/a%20%231%20r%C3%A9/report.html#/game/"), "{address}");
    assert!((2..10).contains(&workspace.read("a #1 ré/review.jsonl").lines().count()));
    assert!(!workspace.path("a #1 ré/review.csv").exists());
}

#[test]
fn a_tournament_needs_a_name_for_its_losses() {
    let workspace = Workspace::new();
    workspace.kalah("tournament --games 2 --pits 3 --out run --move-time 60s").succeeds();
    workspace.kalah("replay run --lost").exits(2).says("--bot NAME");
    workspace.kalah("review run --blunders x").exits(2).says("--bot NAME");
    let listed = workspace.kalah("replay run --lost --bot house:first --json").json();
    let row = workspace.csv("run/standings.csv").into_iter().find(|it| it["bot"] == "house:first");
    assert_eq!(listed["games"].as_array().unwrap().len().to_string(), row.unwrap()["losses"]);
    workspace.kalah("replay run/games.jsonl --open").exits(2).says("needs a run folder");
}

#[test]
fn every_move_has_a_row_with_its_note_as_text() {
    if !installed(&["python3"]) {
        return;
    }
    let workspace = Workspace::new();
    workspace.kalah("new python mine").succeeds();
    workspace.write("mine/bot.py", workspace.read("mine/bot.py").replace("an extra turn", "=1,2"));
    let line = MATCH.replace("mine=house:random", "mine");
    workspace.kalah(&format!("{line} --games 4 --out run")).succeeds();
    workspace.kalah("review run").succeeds();
    let (rows, mut minimax, mut moves) = (workspace.csv("run/moves.csv"), Minimax::default(), 0);
    for record in workspace.records("run") {
        let own = rows.iter().filter(|row| row["game"] == record.id.to_string());
        for (step, row) in record.steps().unwrap().iter().zip(own) {
            let lost = minimax.value(&step.before) - minimax.value_of(&step.before, step.played);
            assert_eq!(row["bot"], record.name(step.before.player_to_move()));
            assert_eq!(row["stones_lost"], lost.to_string());
            assert_eq!(row["note"], if record.note(step.turn).is_some() { "'=1,2" } else { "" });
            let micros = row["time_ms"].replace('.', "").parse::<u64>().unwrap();
            assert_eq!(micros, record.times_us[step.turn as usize - 1]);
        }
        moves += record.moves.len();
    }
    assert_eq!(rows.len(), moves);
    assert!(rows.iter().any(|row| !row["note"].is_empty()));
}

#[test]
fn a_bots_blunders_become_an_exam() {
    let workspace = Workspace::new();
    let line = MATCH.replace("house:random", "house:first");
    workspace.kalah(&format!("{line} --games 12 --out run")).succeeds();
    assert!(losses(&workspace).iter().any(|record| losing_move(record).is_some()));
    workspace.write("notes.txt", "my notes");
    workspace.kalah("review run --blunders notes.txt").exits(2).says("left alone");
    let said = workspace.kalah("review run --blunders bad.txt").succeeds().stderr;
    let command = said.split_once("them: kalah ").unwrap().1.trim();
    let sit = |bot, flags| workspace.kalah(&format!("{} {flags}", command.replace("BOT", bot)));

    let count = workspace.read("bad.txt").lines().count() - 1;
    let again = sit("house:first", "--json").succeeds().json();
    assert_eq!((&again["positions"], &again["blunders"]), (&count.into(), &count.into()));
    assert_eq!(sit("house:perfect", "--json --move-time 60s").json()["score"], 100.0);
    let drawn = sit("house:first", "--out marks").succeeds().stdout;
    assert_eq!(drawn.matches('┌').count(), count.min(5), "{drawn}");

    workspace.write("bad.txt", "1,2,3/0/3,3,3/0/s\n0,0,1/9/0,0,1/7/s\n");
    sit("house:greedy", "--out marks").exits(2).says("other positions");
    sit("house:greedy", "").succeeds().says("0,0,1/9/0,0,1/7/s is left out");
    workspace.write("bad.txt", "1,2,3/0/3,3,3/0/s\n1,2/0/s\n");
    sit("house:greedy", "").exits(2).says("bad.txt, line 2");
}
