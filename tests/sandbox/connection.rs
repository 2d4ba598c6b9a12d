//! A KGP bot gets its one connection to the referee, and no other part of the network.

use std::io::ErrorKind;
use std::net::{TcpListener, UdpSocket};

use serde_json::Value;

use crate::probe::{FULL, Fixture, LANDLOCK_ONLY, PATIENT, UBUNTU};
use crate::support::Finished;

const CLIENT: &str = include_str!("../support/kgp.py");

#[test]
fn a_kgp_bot_reaches_the_referee_and_nothing_else() {
    for fixture in [FULL, LANDLOCK_ONLY, UBUNTU].into_iter().filter_map(Fixture::without) {
        let tcp = TcpListener::bind("127.0.0.1:0").unwrap();
        let udp = UdpSocket::bind("127.0.0.1:0").unwrap();
        let code = format!(
            r#"{CLIENT}
other = ("127.0.0.1", {})
def try_all(when):
    attempt("tcp " + when, lambda: socket.socket().connect(other))
    attempt("udp " + when, lambda: socket.socket(type=socket.SOCK_DGRAM).sendto(b"x", ("127.0.0.1", {})))
    attempt("listen " + when, lambda: socket.create_server(("127.0.0.1", 0)))
try_all("before")
connect(lambda row, send: try_all("after") or lowest(row, send))"#,
            tcp.local_addr().unwrap().port(),
            udp.local_addr().unwrap().port(),
        );
        fixture.bot("bot", &code);
        let done = |flags| {
            let reports = fixture.finished_game(&format!("--pits 2 --stones 1 {flags}"));
            assert_eq!(reports.len(), 6);
            reports.values().filter(|outcome| *outcome == "done").count()
        };
        assert_eq!(done(""), 0);
        tcp.set_nonblocking(true).unwrap();
        assert_eq!(tcp.accept().unwrap_err().kind(), ErrorKind::WouldBlock);
        assert_eq!(done("--sandbox off"), 6);
    }
}

#[test]
fn clients_that_know_only_the_usual_port_play_side_by_side() {
    for fixture in [FULL, UBUNTU].into_iter().filter_map(Fixture::without) {
        let older = CLIENT.replace(r#"int(os.environ["KGP_PORT"])"#, "2671");
        assert_ne!(older, CLIENT);
        fixture.bot("bot", &format!("{older}\nconnect()"));
        let line = format!("match a=bot b=bot --pits 3 --games 4 --jobs 2 --out run {PATIENT}");
        fixture.kalah(&line).succeeds();
        assert!(fixture.workspace.games("run").iter().all(|game| game["reason"] == "finished"));
    }
}

#[test]
fn a_system_that_cannot_keep_the_connection_private_says_so_first() {
    let Some(fixture) = Fixture::without("notifications") else { return };
    fixture.bot("bot", &format!("{CLIENT}\nconnect()"));
    let play = |flags| Finished::from(fixture.one_game(flags).output().unwrap());
    play("").exits(2).says("the sandbox cannot give it a connection");
    assert!(!fixture.workspace.path("run/games.jsonl").exists());
    play("--sandbox off").succeeds().says("could connect in a KGP bot's place");

    // In a class it costs that bot its games, and is not held against its author.
    fixture.bot("class/fau", &format!("{CLIENT}\nconnect()"));
    fixture.bot("class/json", "play()");
    fixture.kalah(&format!("tournament --bots class --games 2 --out all {PATIENT}")).succeeds();
    let manifest: Value = serde_json::from_str(&fixture.workspace.read("all/run.json")).unwrap();
    assert_eq!(manifest["entrants"][0]["host_lacks"], true);
}
