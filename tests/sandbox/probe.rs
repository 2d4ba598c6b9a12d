//! A workspace with Python bots that try things and report how it went.

use std::collections::BTreeMap;
use std::process::Command;

use serde_json::Value;

use crate::support::{self, Finished, Workspace};

/// Time enough on a busy machine.
pub const PATIENT: &str = "--move-time 60s --start-time 60s --openings start";
pub const FULL: &str = "";
pub const LANDLOCK_ONLY: &str = "namespaces";
/// What Ubuntu 24.04 offers, and Docker on it.
pub const UBUNTU: &str = "namespaces,landlock-5";
pub const NAMESPACES_ONLY: &str = "landlock,seccomp";
pub const NOTHING: &str = "namespaces,landlock,seccomp";

pub struct Fixture {
    pub workspace: Workspace,
    /// The value of `KALAH_SANDBOX_WITHOUT`.
    without: &'static str,
}

pub type Reports = BTreeMap<String, Value>;

impl Fixture {
    /// Skips the test if Python is missing, or the system lacks a mechanism that is to stay on.
    pub fn without(without: &'static str) -> Option<Fixture> {
        let fixture = Fixture { workspace: Workspace::new(), without };
        fixture.kalah("match house:first house:first --games 1 --out probed").succeeds();
        let label = fixture.workspace.games("probed")[0]["isolation"].to_string();
        let lacks = |name: &&str| !without.contains(name) && !label.contains(name);
        let usable = match ["namespaces", "landlock", "seccomp"].into_iter().find(lacks) {
            Some(name) => support::skip(&format!("this system offers no {name}")),
            None => support::installed(&["python3"]),
        };
        usable.then_some(fixture)
    }

    /// A bot whose processes can be found by [`Fixture::survivors`].
    pub fn bot(&self, folder: &str, code: &str) {
        let source = format!("{}\n\n{code}\n", include_str!("prelude.py"));
        self.workspace.write(&format!("{folder}/bot.py"), source);
        let settings = format!("run = ['python3', 'bot.py', '{}']\n", self.mark());
        self.workspace.write(&format!("{folder}/bot.toml"), settings);
    }

    /// A word that only this fixture's processes carry.
    pub fn mark(&self) -> String {
        let root = self.workspace.cache();
        format!("mark-{}", root.parent().unwrap().file_name().unwrap().display())
    }

    pub fn path(&self, relative: &str) -> String {
        self.workspace.path(relative).display().to_string()
    }

    pub fn command(&self, line: &str) -> Command {
        let mut command = self.workspace.command(shell_words::split(line).unwrap());
        std::fs::create_dir_all(self.workspace.path("temp")).unwrap();
        command.env("KALAH_SANDBOX_WITHOUT", self.without).env("TMPDIR", self.path("temp"));
        command
    }

    pub fn kalah(&self, line: &str) -> Finished {
        self.command(line).output().unwrap().into()
    }

    /// One game of `bot` against a house bot, into a new run folder `run`.
    pub fn one_game(&self, flags: &str) -> Command {
        let _ = std::fs::remove_dir_all(self.workspace.path("run"));
        let patience = if flags.contains("--move-time") { "--start-time 60s" } else { PATIENT };
        self.command(&format!("match bot house:first --games 1 --out run {patience} {flags}"))
    }

    pub fn game(&self, flags: &str) -> Value {
        Finished::from(self.one_game(flags).output().unwrap()).succeeds();
        self.workspace.games("run").remove(0)
    }

    /// Plays a game that must be finished, and returns what the bot reported.
    #[track_caller]
    pub fn finished_game(&self, flags: &str) -> Reports {
        let game = self.game(flags);
        assert_eq!(game["reason"], "finished", "{}\n{}", game["faults"], self.logs());
        self.reports()
    }

    pub fn logs(&self) -> String {
        let logs = self.workspace.path("run/logs").read_dir().into_iter().flatten();
        logs.map(|log| std::fs::read_to_string(log.unwrap().path()).unwrap()).collect()
    }

    pub fn reports(&self) -> Reports {
        let parse = |line: &str| Some(serde_json::from_str(line.strip_prefix("REPORT ")?).unwrap());
        self.logs().lines().filter_map(parse).collect()
    }

    /// The living processes that carry the mark.
    pub fn survivors(&self) -> Vec<u32> {
        let mark = self.mark();
        let marked = |pid: &u32| {
            let arguments = std::fs::read(format!("/proc/{pid}/cmdline")).unwrap_or_default();
            String::from_utf8_lossy(&arguments).contains(&mark)
        };
        processes().filter(marked).collect()
    }

    pub fn scratch_folders_left(&self) -> usize {
        let entries = self.workspace.path("temp").read_dir().unwrap().flatten();
        entries.filter(|it| it.file_name().to_string_lossy().starts_with("kalah-scratch")).count()
    }
}

pub fn processes() -> impl Iterator<Item = u32> {
    let entries = std::fs::read_dir("/proc").unwrap().flatten();
    entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok())
}

/// Killed when dropped, also by a failed assertion.
pub struct Running(pub std::process::Child);

impl Running {
    pub fn start(command: &mut Command) -> Running {
        let null = std::process::Stdio::null;
        Running(command.stdout(null()).stderr(null()).spawn().unwrap())
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

pub fn detail(game: &Value) -> &str {
    game["faults"][0]["detail"].as_str().unwrap_or_default()
}
