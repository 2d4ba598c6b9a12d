//! Running a build's commands, and reporting a failure in the compiler's words.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use super::{crates, go_library, missing_tools};
use crate::engine::bots::cache::Attempt;
use crate::engine::bots::content::Tree;
use crate::engine::bots::content::junk::PRODUCTS;
use crate::engine::bots::detect::{self, Recipe};
use crate::engine::bots::job::{BuildError, BuildJob};
use crate::engine::bots::{Language, launch, paths, toolchain};
use crate::sandbox::{Ending, Launcher, Program};
use crate::support::error::{Error, IoContext};
use crate::support::room;
use crate::support::text::format_duration;

const GO_CACHE: &str = "go-cache";
const DATA: &str = "data";
const MAX_LINES: usize = 40;
const MAX_LINE_CHARACTERS: usize = 300;

pub struct Steps<'a> {
    launcher: &'a Launcher,
    attempt: &'a Attempt,
    job: &'a BuildJob,
    used: Duration,
    cargo_settings: Vec<String>,
}

impl<'a> Steps<'a> {
    pub fn new(launcher: &'a Launcher, attempt: &'a Attempt, job: &'a BuildJob) -> Steps<'a> {
        Steps { launcher, attempt, job, used: Duration::ZERO, cargo_settings: Vec::new() }
    }

    pub fn use_crates_of(&mut self, tree: &Tree) -> Result<(), BuildError> {
        let folder = self.attempt.temporary().join("crates");
        self.cargo_settings = crates::fetch(tree, &folder, !self.launcher.is_for_uploads())?;
        let home = self.attempt.temporary().join("cargo");
        let settings = format!("net.offline = true\n{}\n", self.cargo_settings.join("\n"));
        Ok(fs::create_dir(&home)
            .and_then(|()| fs::write(home.join("config.toml"), settings))
            .writing(&home)?)
    }

    pub fn use_go_library(&self) -> Result<(), BuildError> {
        let recipe = &self.job.recipe;
        if recipe.language != Some(Language::Go) || recipe.steps.is_empty() {
            return Ok(());
        }
        let Ok(tool) = toolchain::find("go") else { return Ok(()) };
        let go = self.program(&Recipe::default(), &["go".into()])?;
        let target = self.attempt.temporary().join(GO_CACHE);
        Ok(go_library::copy_to(&target, go, &tool.identity(), self.launcher)?)
    }

    /// Without this mark, NuGet would take a lock in `/tmp`, which a build may be unable to write.
    pub fn mark_nuget_as_migrated(&self) -> Result<(), Error> {
        let folder = self.attempt.temporary().join(DATA).join("NuGet/Migrations");
        fs::create_dir_all(&folder).and_then(|()| fs::write(folder.join("1"), "")).writing(&folder)
    }

    pub fn run(&mut self, recipe: &Recipe, also_readable: &[PathBuf]) -> Result<(), BuildError> {
        let time_limit = self.launcher.build_time();
        for words in &recipe.steps {
            let mut program = self.program(recipe, words)?;
            program.readable.extend_from_slice(also_readable);
            let began = Instant::now();
            let completed = self.launcher.run(&program, time_limit.saturating_sub(self.used))?;
            self.used += began.elapsed();
            let output = excerpt(&completed.output, &self.attempt.copy());
            let command = paths::file_name(&words[0]);
            if !matches!(completed.ending, Some(Ending::ScratchFull(_))) {
                self.check_disk(&completed.output)?;
            }
            let summary = match completed.ending {
                Some(ending) if ending.success() => continue,
                Some(Ending::Status(status))
                    if recipe.harmless_status == Some(status)
                        && recipe.steps.last() == Some(words) =>
                {
                    continue;
                }
                Some(ending) => {
                    let mut tools = self.job.tools.iter().map(|tool| &tool.program);
                    let removed = tools.find(|it| !it.exists()).and_then(|it| it.to_str());
                    if let Some(name) =
                        removed.or_else(|| missing_tools::named_in(&completed.output))
                    {
                        let why = toolchain::not_found(paths::file_name(name));
                        return Err(BuildError::Lack(why));
                    }
                    let denial = self.launcher.likely_denial(&ending, &completed.output);
                    let cause = denial
                        .map(|it| format!(" ({})", it.trim_end_matches('.')))
                        .unwrap_or_default();
                    format!("{command} failed with {ending}{}{cause}", hint(words))
                }
                None => format!(
                    "{command} did not finish within {} (--build-time sets the limit)",
                    format_duration(time_limit)
                ),
            };
            let joint = if output.is_empty() { "" } else { ":\n" };
            return Err(BuildError::Bot(format!("{summary}{joint}{output}")));
        }
        Ok(())
    }

    fn program(&self, recipe: &Recipe, words: &[String]) -> Result<Program, BuildError> {
        let (copy, temporary) = (self.attempt.copy(), self.attempt.temporary());
        let mut program = launch::program(words, &copy, self.job)?;
        self.job.libraries.give_to(&mut program);
        if paths::program_family(&words[0]) == "cargo" {
            // On the command line, these outrank any settings in the folders above the cache.
            let settings = self.cargo_settings.iter().flat_map(|it| ["--config".into(), it.into()]);
            program.argv.splice(1..1, settings);
        }
        let mut set = |name: &str, value: OsString| program.env.push((name.into(), value));
        for (name, folder) in [
            ("CARGO_HOME", "cargo"),
            ("CARGO_BUILD_BUILD_DIR", "target"),
            ("GOCACHE", GO_CACHE),
            ("GOPATH", "go"),
            ("XDG_DATA_HOME", DATA),
        ] {
            set(name, temporary.join(folder).into());
        }
        for (name, value) in [
            ("GOPROXY", "off"),
            ("GOTOOLCHAIN", "local"),
            ("GOWORK", "off"),
            ("CGO_ENABLED", "0"),
            ("GOFLAGS", "-buildvcs=false"),
        ] {
            set(name, value.into());
        }
        let products = if recipe.writes_anywhere { copy.clone() } else { copy.join(PRODUCTS) };
        program.writable = vec![products, temporary];
        if recipe.builds_elsewhere && cfg!(unix) {
            program.folder = "/usr".into();
            program.readable.push(copy);
        }
        Ok(program)
    }

    /// A build has a right to its whole quota, so a full disk is the host's lack, even if the build
    /// succeeds. A bot can print the words for it too, so we try for ourselves.
    fn check_disk(&self, output: &str) -> Result<(), Error> {
        let copy = self.attempt.copy();
        let bytes = if room::speaks_of_full_disk(output) { room::AMPLE } else { room::LEAST };
        room::check(copy.parent().unwrap_or(&copy), bytes).map_err(|error| {
            Error::host(format!(
                "the disk became full during its build ({error}). Make room, or set KALAH_CACHE to a folder on another disk."
            ))
        })
    }
}

fn hint(words: &[String]) -> &'static str {
    let is_shell = matches!(paths::file_name(&words[0]), "sh" | "bash");
    let needs_shell =
        |word: &String| matches!(word.as_str(), "&&" | ";" | "|" | ">") || word.contains("*.");
    match !is_shell && words.iter().any(needs_shell) {
        true => " (no shell runs `build`; for && or *, write build = [\"sh\", \"-c\", \"...\"])",
        false if words.starts_with(&["make".into(), "-f".into()]) => {
            " (if the Makefile is not for the bot, add a bot.toml with build = [])"
        }
        false => "",
    }
}

/// The start of a compiler's output, with its paths as the author knows them.
fn excerpt(output: &str, copy: &Path) -> String {
    let output =
        output.replace(&format!("{}/", copy.display()), "").replace(&detect::staging_folder(), "");
    let lines: Vec<&str> = output.trim().lines().collect();
    // Pages of warnings must not push the first error out.
    let first_error = lines.iter().position(|line| line.contains("error")).unwrap_or(0);
    let skipped = if first_error < MAX_LINES / 2 { 0 } else { first_error - 2 };
    let shortened = |line: &&str| line.chars().take(MAX_LINE_CHARACTERS).collect::<String>();
    let mut shown: Vec<String> = lines[skipped..].iter().take(MAX_LINES).map(shortened).collect();
    if shown.len() < lines.len() {
        shown.push(format!("({} more lines)", lines.len() - shown.len()));
    }
    shown.join("\n")
}
