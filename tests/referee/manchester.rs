//! Bots that speak the Manchester protocol.

use crate::puppet::stage;
use crate::support::Workspace;

/// It keeps its own seat, swaps when it can, and echoes what it hears.
pub const BOT: &str = r#"
import sys, time
time.sleep(0.3)
south, may_swap = True, False
for line in sys.stdin:
    sys.stderr.write(line)
    word = line.strip().split(";")
    if word[0] == "START":
        south = word[1] == "South"
        may_swap = not south
        if south:
            print("MOVE;1", flush=True)
    elif word[0] == "CHANGE":
        south ^= word[1] == "SWAP"
        row = word[2].split(",")[8:15] if south else word[2].split(",")[:7]
        if word[3] == "YOU" and may_swap:
            south, may_swap = True, False
            print("SWAP", flush=True)
        elif word[3] == "YOU":
            print("thinking")
            print("MOVE;%d" % (1 + [stones != "0" for stones in row].index(True)), flush=True)
"#;

fn with_bot(source: &str) -> Option<Workspace> {
    let workspace = stage()?;
    workspace.write("old/bot.py", source);
    workspace.write("old/bot.toml", "protocol = 'manchester'");
    Some(workspace)
}

#[test]
fn such_bots_meet_json_bots_and_each_other() {
    let Some(workspace) = with_bot(BOT) else { return };
    // Its start-up takes longer than a move may, and there is no handshake to wait for.
    workspace.kalah("tournament a=old b=old house:minimax:3 --rules manchester --games 2 --move-time 250ms --out run").succeeds();
    workspace.kalah("verify run").succeeds();
    let games = workspace.games("run");
    assert!(games.iter().all(|game| game["reason"] == "finished"), "{games:?}");

    let id = games.iter().find(|game| game["south"] == "a" && game["north"] == "b").unwrap()["id"]
        .as_str()
        .unwrap();
    let log = workspace.read(&format!("run/logs/{id}-south.log"));
    let heard: Vec<&str> = log.lines().filter(|line| *line != "thinking").collect();
    let board = "7,7,7,7,7,7,7,0,0,8,8,8,8,8,8,1";
    assert_eq!(
        heard[..3],
        ["START;South", &format!("CHANGE;1;{board};OPP"), &format!("CHANGE;SWAP;{board};YOU")]
    );
    assert!(heard[heard.len() - 2].ends_with(";END") && heard[heard.len() - 1] == "END");
    assert_eq!(
        workspace
            .kalah(&format!("input run {id} --player south"))
            .succeeds()
            .stdout
            .lines()
            .collect::<Vec<_>>(),
        heard
    );
}

#[test]
fn their_faults_are_ruled_like_any_other() {
    for (reply, reason) in
        [("MOVE;8", "illegal-move"), ("SWAP", "illegal-move"), ("MOVE;x", "bad-message")]
    {
        let Some(workspace) = with_bot(&format!("input()\nprint('{reply}', flush=True)\ninput()"))
        else {
            return;
        };
        workspace.kalah("match old house:first --rules manchester --games 1 --out run").succeeds();
        assert_eq!(workspace.games("run")[0]["reason"], reason);
    }
}

#[test]
fn what_the_dialect_cannot_express_is_refused_before_the_first_game() {
    let Some(workspace) = with_bot(BOT) else { return };
    for flags in
        ["", "--rules manchester --capture never", "--rules manchester --openings balanced"]
    {
        workspace
            .kalah(&format!("match old house:first --out run {flags}"))
            .exits(2)
            .says("--rules manchester --openings start");
    }
    assert!(!workspace.path("run").exists());
}

#[test]
fn a_stray_reply_answers_the_next_request_however_soon_it_comes() {
    for pause in ["0", "0.001", "0.03"] {
        let stray =
            format!("print('SWAP', flush=True); time.sleep({pause}); print('MOVE;8', flush=True)");
        let source =
            BOT.replace("time.sleep(0.3)", "").replace(r#"print("SWAP", flush=True)"#, &stray);
        let Some(workspace) = with_bot(&source) else { return };
        workspace.kalah("match house:first old --rules manchester --games 6 --out run").succeeds();
        for game in workspace.games("run").iter().filter(|game| game["north"] == "old") {
            let fault = &game["faults"][0];
            assert_eq!((&fault["reason"], &fault["turn"]), (&"illegal-move".into(), &5.into()));
            assert!(fault["detail"].as_str().unwrap().contains("more replies than"), "{fault}");
        }
    }
}
