//! The smallest bots that play, and ways to enter them. Each plays its lowest legal pit.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU32, Ordering};

use serde_json::Value;

use crate::support::{Finished, Workspace};

/// One game of two moves, with limits that a loaded machine keeps.
pub const QUICK: &str =
    "--games 2 --openings start --pits 2 --stones 1 --move-time 60s --start-time 60s";

pub const SH: &str = r#"#!/bin/sh
while read -r line; do
  case "$line" in
    *'"start"'*) echo '{"type":"ready"}' ;;
    *'"turn"'*) id=${line#*'"turn_id":'}; pit=${line#*'"legal":['}
      echo "{\"type\":\"move\",\"turn_id\":${id%%,*},\"pit\":${pit%%[],]*}}" ;;
  esac
done
"#;

pub const PYTHON: &str = r#"import json, sys
for line in sys.stdin:
    m = json.loads(line)
    if m["type"] == "start":
        print(json.dumps({"type": "ready"}), flush=True)
    if m["type"] == "turn":
        print(json.dumps({"type": "move", "turn_id": m["turn_id"], "pit": m["legal"][0]}), flush=True)
"#;

pub const JAVASCRIPT_LOOP: &str = r#"
readline.createInterface({ input: process.stdin }).on("line", (line) => {
  const m = JSON.parse(line);
  if (m.type === "start") console.log('{"type":"ready"}');
  if (m.type === "turn") console.log(JSON.stringify({ type: "move", turn_id: m.turn_id, pit: m.legal[0] }));
});
"#;

pub const C: &str = r#"#include <stdio.h>
#include <stdlib.h>
#include <string.h>
int main(void) {
    char line[999];
    /*FIRST*/
    while (fgets(line, sizeof line, stdin)) {
        if (strstr(line, "\"start\"")) puts("{\"type\":\"ready\"}");
        if (strstr(line, "\"turn\"")) printf("{\"type\":\"move\",\"turn_id\":%d,\"pit\":%d}\n",
            atoi(strstr(line, "turn_id") + 9), atoi(strstr(line, "legal") + 8));
        fflush(stdout);
    }
}
"#;

pub const RUST: &str = r##"fn main() {
    /*FIRST*/
    for line in std::io::stdin().lines().map(Result::unwrap) {
        let after = |key| line.split(key).nth(1)?.split([',', ']']).next();
        match (after("turn_id\":"), after("legal\":[")) {
            (Some(id), Some(pit)) => println!(r#"{{"type":"move","turn_id":{id},"pit":{pit}}}"#),
            _ => println!(r#"{{"type":"ready"}}"#),
        }
    }
}
"##;

/// A public class whose `main` first runs a statement.
pub fn java(class: &str, first: &str) -> String {
    format!(
        r#"public class {class} {{
    public static void main(String[] args) throws Exception {{
        {first}
        java.util.Scanner in = new java.util.Scanner(System.in);
        while (in.hasNextLine()) {{
            String line = in.nextLine();
            if (line.contains("\"start\"")) System.out.println("{{\"type\":\"ready\"}}");
            if (line.contains("\"turn\"")) System.out.println("{{\"type\":\"move\",\"turn_id\":"
                + line.split("turn_id\":")[1].split(",")[0] + ",\"pit\":" + line.split("legal\":\\[")[1].charAt(0) + "}}");
        }}
    }}
}}
"#
    )
}

/// A C or Rust bot that first runs a statement.
pub fn doing(bot: &str, first: &str) -> String {
    bot.replace("/*FIRST*/", first)
}

/// A shell bot that first runs a command, and exits if that fails.
pub fn sh(first: &str) -> String {
    SH.replacen('\n', &format!("\n{first} || exit 1\n"), 1)
}

pub struct Played {
    pub folder: String,
    pub said: Finished,
    pub entrants: BTreeMap<String, Value>,
    games: Vec<Value>,
}

pub trait Entering {
    fn files(&self, folder: &str, files: &[(&str, &str)]);
    /// Plays a `match` or a `tournament` in a new run folder.
    fn play(&self, line: &str) -> Played;

    /// Asserts that the bot finishes its games against a house bot.
    fn plays(&self, bot: &str) -> Played {
        self.play(&format!("match {} house:first", shell_words::quote(bot))).all_finish()
    }

    /// Plays every bot in `class` against one house bot.
    fn play_class(&self) -> Played {
        self.play("tournament --bots class --against house:first")
    }
}

impl Entering for Workspace {
    fn files(&self, folder: &str, files: &[(&str, &str)]) {
        for (name, text) in files {
            self.write(&format!("{folder}/{name}"), text);
        }
    }

    fn play(&self, line: &str) -> Played {
        static RUNS: AtomicU32 = AtomicU32::new(0);
        let folder = format!("run-{}", RUNS.fetch_add(1, Ordering::Relaxed));
        // Only Linux can sandbox other people's bots, and elsewhere that must be acknowledged.
        let sandbox = if cfg!(target_os = "linux") { "" } else { "--sandbox off" };
        let said = self.kalah(&format!("{line} {QUICK} {sandbox} --out {folder}")).succeeds();
        Played::read(self, folder, said)
    }
}

impl Played {
    pub fn read(workspace: &Workspace, folder: String, said: Finished) -> Played {
        let run: Value =
            serde_json::from_str(&workspace.read(&format!("{folder}/run.json"))).unwrap();
        let named = |entrant: &Value| (entrant["name"].as_str().unwrap().into(), entrant.clone());
        let entrants = run["entrants"].as_array().unwrap().iter().map(named).collect();
        Played { games: workspace.games(&folder), folder, said, entrants }
    }

    pub fn names(&self) -> Vec<&str> {
        self.entrants.keys().map(String::as_str).collect()
    }

    pub fn hash(&self, name: &str) -> &str {
        self.entrants[name]["hash"].as_str().unwrap()
    }

    #[track_caller]
    pub fn all_finish(self) -> Played {
        self.entrants.keys().for_each(|name| self.finishes(name));
        self
    }

    #[track_caller]
    pub fn finishes(&self, name: &str) {
        assert!(self.entrants.contains_key(name), "{name} is not among {:?}", self.names());
        assert_eq!(self.entrants[name]["build"], "ok", "{}", self.entrants[name]);
        self.ends_by(name, "finished");
    }

    #[track_caller]
    pub fn ends_by(&self, name: &str, reason: &str) {
        let games: Vec<_> =
            self.games.iter().filter(|it| it["south"] == name || it["north"] == name).collect();
        assert!(!games.is_empty(), "{name} played no game");
        for game in games {
            assert_eq!(game["reason"], reason, "{name}: {}", game["faults"]);
        }
    }

    /// Asserts that each fault of the bot's has these words in its ruling.
    #[track_caller]
    pub fn is_told(&self, name: &str, words: &str) {
        self.ends_by(name, "no-start");
        for game in self.games.iter().filter(|it| it["south"] == name || it["north"] == name) {
            let detail = game["faults"][0]["detail"].as_str().unwrap();
            assert!(detail.contains(words), "{name}: expected {words:?} in {detail:?}");
        }
    }

    /// The bots that are marked as having failed for the host's lack.
    #[cfg(target_os = "linux")]
    pub fn host_lacks(&self) -> Vec<&str> {
        self.names().into_iter().filter(|&name| self.entrants[name]["host_lacks"] == true).collect()
    }

    /// Asserts that the bot lost its games by a failed build, for a reason that has these words.
    #[track_caller]
    pub fn fails_to_build(&self, name: &str, words: &str) {
        let detail = self.entrants[name]["build_detail"].as_str().unwrap_or("it was built");
        assert!(detail.contains(words), "{name}: expected {words:?} in {detail:?}");
        self.ends_by(name, "build-failed");
    }
}

/// Every file below a folder, with its bytes.
pub fn snapshot(folder: &std::path::Path) -> BTreeMap<std::path::PathBuf, Vec<u8>> {
    let entries = walkdir::WalkDir::new(folder).into_iter().map(Result::unwrap);
    let files = entries.filter(|entry| entry.file_type().is_file());
    files.map(|file| (file.path().to_owned(), std::fs::read(file.path()).unwrap())).collect()
}
