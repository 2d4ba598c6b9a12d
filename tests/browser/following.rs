//! The server keeps up with a run folder, whatever happens to it.

use serde_json::Value;

use crate::client::Server;
use crate::support::Workspace;

const TOURNAMENT: &str = "tournament house:first house:greedy house:random";

#[test]
fn a_run_is_followed_from_before_it_begins() {
    let workspace = Workspace::new();
    workspace.kalah(&format!("{TOURNAMENT} --games 2 --out whole")).succeeds();
    let log = workspace.read("whole/games.jsonl");
    let server = Server::start(&workspace, "run");
    let status = || server.get("/api/run").json();
    assert!(status()["waiting"].as_str().unwrap().contains("not begun"));

    workspace.write("run/run.json", workspace.read("whole/run.json"));
    assert_eq!(status()["run"]["played"], 0);
    assert_eq!(server.get("/api/bots/0").json()["games_read"], 0);

    let torn = log.match_indices('\n').nth(1).unwrap().0 + 40;
    workspace.write("run/games.jsonl", &log[..torn]);
    assert_eq!(status()["run"]["played"], 2);
    let revision = status()["revision"].as_str().unwrap().to_owned();
    let since = || server.get(&format!("/api/run?after={revision}")).json();
    assert!(since()["run"].is_null());
    workspace.write("run/games.jsonl", &log);
    assert_eq!(since()["run"]["finished"], true);

    workspace.write("run/games.jsonl", format!("damaged\n{log}"));
    assert!(status()["waiting"].as_str().unwrap().contains("cannot be read"));
    workspace.write("run/games.jsonl", &log[..torn]);
    assert_eq!(status()["run"]["played"], 2);

    workspace.kalah(&format!("{TOURNAMENT} house:minimax:2 --games 4 --out run")).succeeds();
    assert_eq!(status()["run"]["played"], 24);
    std::fs::remove_dir_all(workspace.path("run")).unwrap();
    assert!(status()["run"].is_null());
}

#[test]
fn lists_and_games_agree_with_the_run_folder() {
    let workspace = Workspace::new();
    workspace.kalah(&format!("{TOURNAMENT} --games 6 --out run")).succeeds();
    let server = Server::start(&workspace, "run");
    let bots = server.get("/api/run").json()["run"]["bots"].clone();
    for row in workspace.csv("run/standings.csv") {
        let bot =
            bots.as_array().unwrap().iter().position(|bot| bot["name"] == *row["bot"]).unwrap();
        for (only, column) in
            [("all", "games"), ("win", "wins"), ("draw", "draws"), ("loss", "losses")]
        {
            let list = server.get(&format!("/api/games?bot={bot}&only={only}")).json();
            assert_eq!(list["total"].to_string(), row[column], "{column} of {}", row["bot"]);
        }
    }
    let page = server.get("/api/games?offset=16&limit=5").json();
    assert_eq!(page["rows"].as_array().map(Vec::len), Some(2));

    for game in workspace.games("run") {
        let id = game["id"].as_str().unwrap();
        let shown = server.get(&format!("/api/games/{}", &id[..9])).json();
        assert_eq!(shown, server.get(&format!("/api/games/{id}")).json());
        assert_eq!(shown["row"][4], game["scores"]);
        let length = |moves: &Value| moves.as_array().unwrap().len();
        assert_eq!(length(&shown["pack"]["games"][0]["moves"]), length(&game["moves"]));
    }
}
