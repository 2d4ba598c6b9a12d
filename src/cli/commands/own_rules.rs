//! `kalah check --own-rules`.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::cli::flags::Conditions;
use crate::cli::{output, progress, terminal};
use crate::course::check::Setup;
use crate::course::check::own_rules::{self, RulesReport};
use crate::course::listed;
use crate::course::scores::ScoreWriter;
use crate::engine::bots::BotSpec;
use crate::engine::prepare;
use crate::sandbox::{KeepAwake, Launcher};
use crate::support::error::{Error, Exit, Result};
use crate::support::progress::Progress;
use crate::support::text::shell_word;
use crate::tournament::seed::{DEFAULT_SEED, SeedChoice};

#[derive(clap::Args)]
#[command(next_help_heading = "A student's own rules")]
pub struct OwnRulesArgs {
    /// Test the sowing and captures that the program works out itself, and play no games
    #[arg(long)]
    pub own_rules: bool,
    /// Write the scores to own-rules.csv in this folder, for a rubric's measure "own-rules"
    #[arg(long, value_name = "RUN", requires = "own_rules")]
    out: Option<PathBuf>,
    /// Chooses the cases; `secret` draws a seed, or takes the secret one that own-rules.csv has
    #[arg(long, value_name = "N|secret", default_value = "1")]
    seed: SeedChoice,
}

/// What `check`'s other flags say.
pub struct Request<'a> {
    pub specs: Vec<BotSpec>,
    pub class: Option<&'a Path>,
    pub conditions: &'a Conditions,
    pub jobs: usize,
    pub trace: bool,
    pub json: bool,
}

pub fn run(args: &OwnRulesArgs, request: Request<'_>) -> Result<Exit> {
    let Request { specs, class, conditions, jobs, trace, json } = request;
    let open = |folder: &PathBuf| ScoreWriter::open(&own_rules::SCORES, folder);
    let mut file = args.out.as_ref().map(open).transpose()?;
    let seed = ScoreWriter::seed(file.as_ref(), args.seed)?;
    let settings = conditions.settings(conditions.rules.resolve()?, seed)?;
    let launcher = Launcher::new(&conditions.sandbox.resolve())?;
    if class.is_some() {
        launcher.require_isolation()?;
        file.iter_mut().for_each(ScoreWriter::clear);
    }
    class.into_iter().chain(args.out.as_deref()).for_each(|private| launcher.hide(private));
    let _awake = KeepAwake::start();
    let bots = prepare::named(&specs, &conditions.protocol_rule()?, &launcher, &progress::show)?;
    file.iter_mut().try_for_each(|file| file.prepare(&bots, &settings, &Value::Null))?;

    // A bar would break up the lines of the trace.
    let show = |done: Progress<'_>| {
        if !trace {
            progress::show(done);
        }
    };
    let setup = Setup { launcher, settings, openings: None, trace };
    let reports = own_rules::check_own_rules(&bots, &setup, jobs, &show)?;
    let passed = reports.iter().all(|report| report.passed);
    match (class, &reports[..]) {
        (None, [RulesReport { score: None, bot, problem: Some(why), .. }]) => {
            return Err(Error::input(format!("{bot} cannot be tested: {why}")));
        }
        (None, [report]) if json => output::json(report)?,
        (None, [report]) => terminal::own_rules::one(report),
        _ if json => output::json(&json!({ "passed": passed, "bots": reports }))?,
        _ => terminal::own_rules::class(&reports),
    }
    if let Some(folder) = class {
        advise_teacher(folder, &reports);
    }
    if let Some(file) = &mut file {
        let scores = bots.iter().zip(reports.iter().map(RulesReport::to_score));
        file.write(scores, &setup.settings, &Value::Null)?;
        noteln!("Wrote {}", shell_word(&file.path.to_string_lossy()));
        if seed == DEFAULT_SEED {
            log::warn!(
                "this test has the default seed, so any student can see its cases beforehand. For grades, add --seed secret."
            );
        }
    }
    Ok(if passed { Exit::Done } else { Exit::FaultFound })
}

fn advise_teacher(folder: &Path, reports: &[RulesReport]) {
    if reports.iter().any(|report| !report.passed) {
        let example = shell_word(&folder.join("NAME").to_string_lossy());
        noteln!("To see one program's mistake: kalah check {example} --own-rules");
    }
    let with_kit = reports.iter().filter(|report| report.has_kit && report.answered);
    let names: Vec<&str> = with_kit.map(|report| &*report.bot).collect();
    if !names.is_empty() {
        log::warn!(
            "the board from `kalah new` knows the rules, and could have answered for {}. Read their code.",
            listed(&names, 20)
        );
    }
}
