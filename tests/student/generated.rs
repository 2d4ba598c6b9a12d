//! The schema, the help, the completions and the manual pages.

use std::process::Command;

use crate::support::{Finished, Workspace, project};

#[test]
fn the_committed_schema_is_fresh() {
    let committed = std::fs::read_to_string(project("protocol.schema.json")).unwrap();
    let fresh = Workspace::new().kalah("schema").succeeds().stdout;
    assert!(fresh == committed.replace('\r', ""), "run `kalah schema > protocol.schema.json`");
}

#[test]
#[ignore = "needs Python's jsonschema package"]
fn a_real_transcript_passes_a_real_validator() {
    const VALIDATE: &str = r#"
import json, sys, jsonschema
schema = json.load(open(sys.argv[1]))
jsonschema.Draft202012Validator.check_schema(schema)
validator = jsonschema.Draft202012Validator(schema)
lines = [json.loads(line) for line in open("lines.txt")]
for line in lines:
    validator.validate(line)
for wrong in [{"type": "move", "pit": 3}, {"type": "move", "turn_id": 1, "pit": "3"}, {"type": "turn"}]:
    assert not validator.is_valid(wrong), wrong
print(len(lines), *sorted({line["type"] for line in lines}))
"#;
    let workspace = Workspace::new();
    let line = "match house:minimax:4 house:random --pie after-turn --game-time 1m --games 20 --jobs 1 --trace";
    let trace = workspace.kalah(line).succeeds().stderr;
    let lines = trace.lines().filter_map(|line| line.split_once(" > ").or(line.split_once(" < ")));
    workspace.write("lines.txt", lines.map(|(_, json)| format!("{json}\n")).collect::<String>());
    let mut python = Command::new("python3");
    python
        .args(["-c", VALIDATE])
        .arg(project("protocol.schema.json"))
        .current_dir(workspace.path(""));
    let validated = Finished::from(python.output().unwrap()).succeeds();
    println!("{}", validated.says("end move ready start swap turn").stdout);
}

#[test]
fn every_shell_gets_the_commands_and_their_flags() {
    let workspace = Workspace::new();
    for shell in ["bash", "zsh", "fish", "powershell", "elvish"] {
        workspace.kalah(&format!("completions {shell}")).succeeds().says("replay").says("forfeits");
    }
}

#[test]
#[cfg(unix)]
fn bash_completes_a_flags_value() {
    if !crate::support::installed(&["bash"]) {
        return;
    }
    let workspace = Workspace::new();
    let script = workspace.kalah("completions bash").stdout;
    let attempt = "COMP_WORDS=(kalah check --rules ma); COMP_CWORD=3; _kalah kalah ma --rules; echo ${COMPREPLY[@]}";
    let file = workspace.write("complete.bash", format!("{script}\n{attempt}\n"));
    let completed = Finished::from(Command::new("bash").arg(file).output().unwrap());
    assert_eq!(completed.stdout, "manchester\n");
}

#[test]
fn there_is_a_manual_page_for_each_visible_command() {
    let workspace = Workspace::new();
    workspace.kalah("man").succeeds().says(".TH kalah 1");
    let page = workspace.kalah("man check").succeeds().says(r"\-\-trace").stdout;
    workspace.kalah("man chek").exits(2).says("Did you mean `check`?");
    workspace.kalah("man --out pages").succeeds();
    assert_eq!(workspace.read("pages/kalah-check.1").trim_end(), page.trim_end());
    assert!(!workspace.path("pages/kalah-house.1").exists());
}

#[test]
fn the_help_lists_each_visible_command_in_exactly_one_group() {
    let workspace = Workspace::new();
    let help = workspace.kalah("--help").succeeds().says("--version").stdout;
    let groups = help.split("\n\n").filter(|paragraph| paragraph.starts_with("For "));
    let lines = groups.flat_map(|group| group.lines().skip(1));
    let mut listed: Vec<_> = lines.map(|line| line.trim().split_once("  ").unwrap().0).collect();
    listed.sort_unstable();

    // The manual pages come from the commands themselves, not from the groups.
    workspace.kalah("man --out pages").succeeds();
    let pages = std::fs::read_dir(workspace.path("pages")).unwrap();
    let pages: Vec<_> = pages.map(|it| it.unwrap().file_name().into_string().unwrap()).collect();
    let mut commands: Vec<_> =
        pages.iter().filter_map(|page| page.strip_prefix("kalah-")?.strip_suffix(".1")).collect();
    commands.sort_unstable();
    assert!(commands.contains(&"tournament"));
    assert_eq!(listed, commands);
    assert_eq!(workspace.kalah("help").succeeds().stdout, help);
}
