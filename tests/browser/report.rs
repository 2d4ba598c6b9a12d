//! `report.html` as a file.

use std::io::Read;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::Value;

use crate::support::Workspace;

/// One of the compressed parts of a page.
fn part(page: &str, name: &str) -> Value {
    let (_, rest) = page.split_once(&format!("id=\"data-{name}\">")).unwrap();
    let deflated = BASE64_STANDARD.decode(rest.split_once('<').unwrap().0).unwrap();
    let mut json = String::new();
    flate2::read::DeflateDecoder::new(&deflated[..]).read_to_string(&mut json).unwrap();
    serde_json::from_str(&json).unwrap()
}

#[test]
fn a_tournament_writes_a_report_that_stands_alone() {
    let workspace = Workspace::new();
    let out = workspace.path("final");
    let bots = ["<b>&=house:first", "house:greedy", "house:random"];
    let mut tournament = workspace.command(["tournament", "--games", "2", "--out"]);
    assert!(tournament.arg(&out).args(bots).output().unwrap().status.success());
    let page = workspace.read("final/report.html");

    assert!(page.contains("<td>&lt;b&gt;&amp;</td>") && !page.contains("<b>&"));
    assert!(page.contains("<title>final</title>") && !page.contains(out.to_str().unwrap()));
    assert!(page.contains("default-src 'none'") && page.contains("connect-src 'none'"));
    assert!(!page.contains("unsafe-") && !page.contains(" src="));
    assert_eq!(part(&page, "replay-index")["held"], 6);
    assert!(part(&page, "replay-index")["notice"].is_null());

    workspace.kalah("report final").succeeds().says("6 replays");
    assert_eq!(workspace.read("final/report.html"), page);
}

#[test]
fn a_report_keeps_to_its_size_and_says_which_replays_it_holds() {
    let workspace = Workspace::new();
    let run = "tournament a=house:random b=house:random c=house:random --games 800 --out run";
    workspace.kalah(&format!("{run} --openings start --move-time 1m")).succeeds();
    let quick = workspace.read("run/report.html");
    assert!(
        quick.contains("holds 600 of the 2,400 replays: the first 200 games of every pairing.")
    );

    let full = workspace.kalah("report run --json").succeeds().json();
    assert_eq!((&full["replays"], &full["notice"]), (&2_400.into(), &Value::Null));

    let limit = full["bytes"].as_u64().unwrap() as usize - 1;
    let written =
        workspace.kalah(&format!("report run --max-size {limit}B --json")).succeeds().json();
    let page = workspace.read("run/report.html");
    assert!(page.len() <= limit && written["bytes"] == page.len());
    let held = written["replays"].as_u64().unwrap() as usize;
    assert!((6..2_400).contains(&held), "{held}");
    let whole = held / 6 * 2;
    assert!(page.contains(&format!("the first {whole} games of every pairing")));

    let rows = part(&page, "games");
    let numbers = rows.as_array().unwrap()[..held].iter().map(|row| row[1].as_u64().unwrap());
    assert_eq!(numbers.filter(|number| number % 800 < whole as u64).count(), 3 * whole);
    let packs = 0..part(&page, "replay-index")["packs"].as_array().unwrap().len();
    let games_in = |pack| part(&page, &format!("pack-{pack}"))["games"].as_array().unwrap().len();
    assert_eq!(packs.map(games_in).sum::<usize>(), held);
}

#[test]
fn an_unplayed_run_has_a_report_and_a_wrong_folder_has_none() {
    let workspace = Workspace::new();
    workspace.kalah("match house:first house:greedy --games 2 --out run").succeeds();
    std::fs::remove_file(workspace.path("run/games.jsonl")).unwrap();
    workspace.kalah("report run").succeeds().says("0 replays");
    assert_eq!(part(&workspace.read("run/report.html"), "run")["finished"], false);
    workspace.kalah("report .").exits(2).says("not a run folder");
    workspace.kalah("report run --max-size 1KB").exits(2).says("at least");
}
