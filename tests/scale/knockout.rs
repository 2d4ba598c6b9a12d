//! `--format knockout`.

use crate::support::Workspace;

const FIELD: &str = "house:first house:random house:greedy house:minimax:4 house:minimax:2";

fn bots(work: &Workspace, run: &str) -> Vec<String> {
    work.csv(&format!("{run}/standings.csv")).iter().map(|row| row["bot"].clone()).collect()
}

#[test]
fn the_top_seeds_get_the_byes_and_the_table_starts_with_the_winner() {
    let work = Workspace::new();
    work.kalah(&format!("tournament {FIELD} --games 6 --out league")).succeeds();
    let league = bots(&work, "league");
    let cup = format!("tournament {FIELD} --games 4 --format knockout --seeding league");
    work.kalah(&format!("{cup} --out cup")).succeeds().says("house:minimax:4 wins the knockout.");

    let table = work.csv("cup/standings.csv");
    let ranks: Vec<&str> = table.iter().map(|row| &*row["rank"]).collect();
    assert_eq!((&*table[0]["bot"], ranks), ("house:minimax:4", vec!["1", "2", "3", "3", "5"]));
    let games = work.csv("cup/games.csv");
    for game in games.iter().filter(|game| game["round"] == "1") {
        assert!(league[3..].contains(&game["south"]) && league[3..].contains(&game["north"]));
    }
    assert_eq!((&*games[0]["round"], &*games.last().unwrap()["round"]), ("1", "3"));
    assert!(work.read("cup/bracket.html").contains("<b>house:minimax:4</b> wins the knockout"));
    work.kalah("verify cup").succeeds();
    work.write("rubric.toml", "[[part]]\nmeasure = \"points\"\npoints = 10\n");
    work.kalah("grade cup --rubric rubric.toml").exits(2).says("is a knockout");

    work.kalah(&format!("{cup} --top 2 --out final")).succeeds();
    assert_eq!(bots(&work, "final"), league[..2]);
    work.kalah(&format!("{cup} --top 3 --out final")).exits(2).says("the bots differ");
}

#[test]
fn a_tie_is_played_off_on_other_openings_and_then_goes_to_the_better_seed() {
    let work = Workspace::new();
    let cup = "--games 2 --format knockout --out cup";
    work.kalah(&format!("tournament zed=house:first amy=house:first {cup}")).succeeds();
    let mut starts: Vec<_> = work.records("cup").iter().map(|game| game.start).collect();
    starts.dedup();
    assert_eq!((work.records("cup").len(), starts.len()), (6, 3));
    assert_eq!(bots(&work, "cup"), ["zed", "amy"]);
    assert!(work.read("cup/bracket.html").contains("as the better seed</p>"));
    work.kalah(&format!("tournament amy=house:first zed=house:first {cup}"))
        .exits(2)
        .says("seeded in another order");

    // A plan from which the play-offs were struck is no finished knockout.
    let mut plan: serde_json::Value = serde_json::from_str(&work.read("cup/run.json")).unwrap();
    plan["knockout"]["sets"].as_array_mut().unwrap().truncate(1);
    plan["game_count"] = 2.into();
    work.write("cup/run.json", plan.to_string());
    work.kalah("verify cup").exits(1).says("not every round has been played");
}

#[test]
fn a_knockout_that_is_cut_off_anywhere_resumes_to_the_same_results() {
    let work = Workspace::new();
    let command = format!("tournament {FIELD} --games 2 --format knockout --out cup");
    work.kalah(&command).succeeds();
    let results = || ["standings.csv", "games.csv"].map(|it| work.read(&format!("cup/{it}")));
    let (log, expected) = (work.read("cup/games.jsonl"), results());
    for kept in [0, 1, 4, log.lines().count() - 1] {
        work.write("cup/games.jsonl", log.split_inclusive('\n').take(kept).collect::<String>());
        work.kalah("verify cup").exits(1);
        work.kalah(&command).succeeds();
        assert_eq!(results(), expected, "after {kept} games");
        assert_eq!(work.records("cup").len(), log.lines().count());
        work.kalah("verify cup").succeeds();
    }
}

#[test]
fn a_published_knockout_has_the_same_bracket_under_aliases() {
    let work = Workspace::new();
    let bots_entered = "zelda=house:first yusuf=house:minimax:4 xavier=house:greedy";
    work.kalah(&format!("tournament {bots_entered} --format knockout --out cup")).succeeds();
    work.kalah("publish cup --out public").succeeds();
    work.kalah("verify public").succeeds();
    let aliases = work.csv("cup/aliases.csv");
    let alias =
        |bot: &String| aliases.iter().find(|it| it["bot"] == *bot).unwrap()["alias"].clone();
    assert_eq!(bots(&work, "public"), bots(&work, "cup").iter().map(alias).collect::<Vec<_>>());
    assert!(!work.read("public/bracket.html").contains("yusuf"));
}

#[test]
fn seeding_that_cannot_be_meant_is_refused() {
    let work = Workspace::new();
    work.kalah("tournament a=house:first b=house:first --games 2 --out other").succeeds();
    let cup = format!("tournament {FIELD} --format knockout");
    work.kalah(&format!("{cup} --seeding other")).exits(2).says("none of these bots played");
    work.kalah(&format!("{cup} --shard 1/2")).exits(2).says("cannot be split");
    work.kalah("tournament --top 2").exits(2).says("need --format knockout");
    work.write("other/games.jsonl", "");
    work.kalah(&format!("{cup} --seeding other")).exits(2).says("unfinished");
}
