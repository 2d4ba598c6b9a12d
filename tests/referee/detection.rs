//! Finding out which protocol a bot speaks.

use std::io::Write;

use serde_json::{Value, json};

use crate::manchester::BOT;
use crate::puppet::{puppet, stage};
use crate::support::Workspace;

const GAMES: &str = "--rules manchester --games 2 --move-time 20s";

/// A program whose text does not show what it says.
fn disguised(source: &str) -> String {
    let digits: String = source.bytes().map(|byte| format!("{byte:02x}")).collect();
    format!("exec(bytes.fromhex('{digits}').decode())\n")
}

fn manchester() -> String {
    BOT.replace("time.sleep(0.3)", "")
}

/// Each entrant's name, with the protocol that the run has stored for it.
fn stored(workspace: &Workspace, run: &str) -> Value {
    let manifest: Value =
        serde_json::from_str(&workspace.read(&format!("{run}/run.json"))).unwrap();
    let entrants = manifest["entrants"].as_array().unwrap().iter();
    entrants.map(|it| (it["name"].as_str().unwrap().to_owned(), it["protocol"].clone())).collect()
}

#[test]
fn a_class_of_three_protocols_plays_with_no_settings() {
    let Some(workspace) = stage() else { return };
    let kgp = format!("{}\nconnect()\n", include_str!("../support/kgp.py"));
    puppet(&workspace, "class/json/bot", "");
    // The course's sample agent, left beside a bot that has moved on to JSON.
    workspace.write("class/json/old/agent.txt.py", format!("SAMPLE = {:?}", manchester()));
    workspace.write("class/hidden-json/bot.py", disguised(&workspace.read("class/json/bot.py")));
    workspace.write("class/manchester/bot.py", manchester());
    workspace.write("class/hidden-manchester/bot.py", disguised(&manchester()));
    workspace.write("class/hidden-kgp/bot.py", disguised(&kgp));
    workspace.write("class/kgp/bot.py", kgp);
    let line =
        format!("tournament --bots class --against house:first --sandbox off {GAMES} --out run");
    workspace.kalah(&line).succeeds();
    let games = workspace.games("run");
    assert!(games.iter().all(|game| game["reason"] == "finished"), "{games:?}");
    assert_eq!(
        stored(&workspace, "run"),
        json!({
            "json": null, "hidden-json": null, "house:first": null,
            "manchester": "manchester", "hidden-manchester": "manchester",
            "kgp": "kgp", "hidden-kgp": "kgp",
        })
    );
    let id = games.iter().find(|game| game["north"] == "hidden-manchester").unwrap()["id"].as_str();
    let again = workspace.kalah(&format!("rerun run {} --sandbox off --json", id.unwrap()));
    assert_eq!(again.succeeds().json()["same"], true);
}

#[test]
fn the_classes_of_a_jar_tell_its_protocol_without_a_start() {
    let workspace = Workspace::new();
    let mut jar = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    jar.start_file("MKAgent/Protocol.class", zip::write::SimpleFileOptions::default()).unwrap();
    jar.write_all(&b"\x00\x05MOVE;\x00\x03YOU".repeat(20)).unwrap();
    workspace.write("old/lib/agent.jar", jar.finish().unwrap().into_inner());
    workspace.write("old/bot.toml", format!("run = [{:?}]", if cfg!(unix) { "sh" } else { "cmd" }));
    workspace
        .kalah("match old house:first --dry-run")
        .exits(2)
        .says("speaks the Manchester protocol");
}

#[test]
fn the_bot_that_a_script_hands_to_manchesters_referee_outranks_the_sample_beside_it() {
    let Some(workspace) = stage() else { return };
    let sample = format!("raise SystemExit('the sample')\n{}", manchester());
    workspace.write("old/sample/main.py", &sample);
    workspace.write("old/ours/watch.py", &sample);
    workspace.write("old/ours/game.py", manchester().replace(", flush=True", ""));
    let script = r#"# java -jar ManKalah.jar "python3 sample/main.py" "java -jar main.jar"
java -jar ManKalah.jar "python3 ours/watch.py --record" "java -jar main.jar"
java -jar ManKalah.jar 'java -jar main.jar' 'python3 -u ours/game.py' > log
"#;
    workspace.write("old/ours/try.sh", script);
    workspace.kalah(&format!("match old house:first {GAMES} --out run")).succeeds();
    assert!(workspace.games("run").iter().all(|game| game["reason"] == "finished"));
}

#[test]
fn a_protocol_found_by_handshake_is_refused_where_the_rules_do_not_allow_it() {
    let Some(workspace) = stage() else { return };
    workspace.write("old/bot.py", disguised(&manchester()));
    workspace.kalah("match old house:first --out run").exits(2).says("--rules manchester");
    assert!(!workspace.path("run/run.json").exists());
}

#[test]
fn the_flag_yields_to_a_bots_own_settings_and_cannot_change_within_a_run() {
    let Some(workspace) = stage() else { return };
    workspace.write("old/bot.py", disguised(&manchester()));
    puppet(&workspace, "new/bot", "");
    workspace.write("new/bot.toml", "protocol = 'json'");
    workspace.write("course.toml", "protocol = 'manchester'");
    let line = format!("tournament old new house:first {GAMES} --out run");
    workspace.kalah(&format!("{line} --config course.toml")).succeeds();
    assert!(workspace.games("run").iter().all(|game| game["reason"] == "finished"));
    workspace.kalah(&format!("{line} --protocol kgp")).exits(2).says("give another --out");
    workspace.kalah(&line).succeeds();
    assert_eq!(
        stored(&workspace, "run"),
        json!({"old": "manchester", "new": null, "house:first": null})
    );
    workspace.kalah("match old new --protocol manchster").exits(2).says("manchester");
}
