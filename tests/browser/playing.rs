//! Games on the server, and the bots that it starts for them.

use serde_json::json;

use crate::client::Server;
use crate::support::Workspace;

#[test]
fn a_person_moves_only_on_their_turn_and_can_undo() {
    let workspace = Workspace::new();
    let server = Server::start(&workspace, "--bot house:first --move-time 1m");
    let game = server.open_game(&server.setup(json!([null, 0])));
    let sow = |pit| server.post(&game, &json!({"do": "move", "move": pit}));
    let command = |name| server.post(&game, &json!({"do": name}));

    assert_eq!([command("step").status, command("undo").status, sow(7).status], [422; 3]);
    assert_eq!(sow(3).json()["turn"]["holes"], json!([0, 1, 3, 4, 5]));
    assert_eq!(sow(3).body, "That move is illegal: pit 3 is empty.");
    assert_eq!(sow(6).json()["turn"]["player"], 1);
    assert_eq!(sow(1).body, "It is the bot's turn.");
    assert_eq!(command("step").json()["moves"], json!([3, 6, 1]));
    assert_eq!(command("undo").json()["moves"], json!([3]));
    sow(1).json();
    assert_eq!(command("step").json()["moves"], json!([3, 1, 1]));
}

#[test]
fn the_form_starts_from_a_tournaments_settings() {
    let workspace = Workspace::new();
    workspace.write("course.toml", "pits = 5\nstones = 3\ngames = 4\n");
    let server = Server::start(&workspace, "--config course.toml --stones 2");
    let rules = &server.get("/api/site").json()["lobby"]["rules"];
    assert_eq!([&rules["pits"], &rules["stones"]], [5, 2]);
}

#[test]
fn a_hint_is_the_solvers_move() {
    let workspace = Workspace::new();
    let server = Server::start(&workspace, "--pits 3 --stones 2");
    let hint = server
        .post(&server.open_game(&server.setup(json!([null, null]))), &json!({"do": "hint"}))
        .json();
    let solved = workspace.kalah("solve --pits 3 --stones 2 --json").succeeds().json();
    assert_eq!((&hint["exact"], &hint["value"]), (&json!(true), &solved["value"]));
    assert_eq!(solved["moves"][hint["best"].to_string()], solved["value"]);
}

#[test]
fn a_search_gives_way_to_the_next_and_an_unproven_value_is_a_range() {
    let workspace = Workspace::new();
    let server = Server::start(&workspace, "--pits 16 --stones 12");
    let mut query = server.setup(json!(null));
    query["milliseconds"] = 300_000.into();
    std::thread::scope(|scope| {
        let endless = scope.spawn(|| server.post("/api/values", &query));
        let mut quick = query.clone();
        quick["milliseconds"] = 50.into();
        // Whichever of the two arrives later is answered.
        crate::support::eventually("the long search was ended", || {
            server.post("/api/values", &quick);
            endless.is_finished()
        });
        assert_eq!(endless.join().unwrap().status, 409);
        let moves = server.post("/api/values", &quick).json()["moves"].clone();
        assert_eq!(moves.as_array().unwrap().len(), 16);
        assert!(moves[0][1]["lower"].as_i64() < moves[0][1]["upper"].as_i64());
    });
}

#[cfg(unix)]
mod with_a_shell_bot {
    use rustix::process::{Pid, Signal, kill_process, test_kill_process};

    use super::*;
    use crate::support::eventually;

    /// It leaves its process id in a file, sows this pit, and outstays the end of its input.
    fn serve(workspace: &Workspace, pit: u8, flags: &str) -> Server {
        let pid_file = workspace.path("pid");
        let script = format!(
            r#"echo $$ > '{0}'
read start; echo '{{"type":"ready"}}'
read turn; echo '{{"type":"move","turn_id":1,"pit":{pit}}}'
read turn && touch '{0}.asked'
exec sleep 600
"#,
            pid_file.display()
        );
        workspace.write("bot/bot.sh", script);
        workspace.write("bot/bot.toml", "run = ['sh', 'bot.sh']");
        Server::start(workspace, &format!("--bot bot --sandbox off --move-time 1m {flags}"))
    }

    fn bot_process(workspace: &Workspace) -> Pid {
        Pid::from_raw(workspace.read("pid").trim().parse().unwrap()).unwrap()
    }

    #[test]
    fn an_abandoned_games_bot_is_ended() {
        let workspace = Workspace::new();
        let server = serve(&workspace, 1, "--idle-time 3s --max-games 1");
        let mut setup = server.setup(json!([0, null]));
        let game = server.open_game(&setup);
        assert_eq!(server.post(&game, &json!({"do": "step"})).json()["moves"], json!([1]));
        let bot = bot_process(&workspace);
        assert!(test_kill_process(bot).is_ok());
        eventually("the bot ended", || test_kill_process(bot).is_err());

        setup["moves"] = json!([1]);
        eventually("its place was free", || server.post("/api/tables", &setup).status == 200);
        assert_eq!(server.post(&game, &json!({"do": "undo"})).status, 410);
    }

    #[test]
    fn a_bot_that_is_still_thinking_is_ended_too() {
        use std::io::Write;
        let workspace = Workspace::new();
        let mut server = serve(&workspace, 3, "--max-games 1 --move-time 5m");
        let setup = server.setup(json!([0, null]));
        for how in ["close", "hang up", "stop"] {
            let game = server.open_game(&setup);
            server.post(&game, &json!({"do": "step"})).json();
            // Pit 3 earned an extra turn, which the bot never answers.
            let body = r#"{"do":"step"}"#;
            let head = "Host: localhost\r\nContent-Type: application/json\r\nContent-Length: 13";
            let mut page = std::net::TcpStream::connect(("127.0.0.1", server.port)).unwrap();
            write!(page, "POST {game} HTTP/1.1\r\n{head}\r\n\r\n{body}").unwrap();
            eventually("the bot was asked again", || workspace.path("pid.asked").exists());
            std::fs::remove_file(workspace.path("pid.asked")).unwrap();
            match how {
                "close" => drop(server.post(&game, &json!({"do": "close"})).json()),
                "hang up" => drop(page),
                _ => kill_process(Pid::from_child(&server.process), Signal::INT).unwrap(),
            }
            eventually("the bot ended", || test_kill_process(bot_process(&workspace)).is_err());
            if how != "stop" {
                let undo = json!({"do": "undo"});
                eventually("the game was closed", || server.post(&game, &undo).status == 410);
            }
        }
        assert_eq!(server.process.wait().unwrap().code(), Some(130));
    }

    #[test]
    fn stopping_the_server_ends_its_bots() {
        let workspace = Workspace::new();
        let mut server = serve(&workspace, 1, "");
        server
            .post(&server.open_game(&server.setup(json!([0, null]))), &json!({"do": "step"}))
            .json();
        kill_process(Pid::from_child(&server.process), Signal::INT).unwrap();
        assert_eq!(server.process.wait().unwrap().code(), Some(130));
        eventually("the bot ended", || test_kill_process(bot_process(&workspace)).is_err());
    }

    #[test]
    fn a_bots_fault_ends_the_game_with_its_reason() {
        let workspace = Workspace::new();
        let server = serve(&workspace, 9, "");
        let game = server.open_game(&server.setup(json!([0, null])));
        let state = server.post(&game, &json!({"do": "step"})).json();
        assert_eq!(
            state["outcome"],
            json!({"result": "north", "scores": [0, 0], "reason": "illegal-move"})
        );
        assert!(state["pack"]["games"][0]["faults"][0]["detail"].as_str().unwrap().contains('9'));
        assert_eq!(server.post(&game, &json!({"do": "step"})).body, "The game is over.");
    }
}
