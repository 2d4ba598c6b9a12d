//! `kalah exam`.

use std::path::{Path, PathBuf};

use crate::cli::flags::Conditions;
use crate::cli::terminal::review;
use crate::cli::{output, progress};
use crate::course::exam::{self, Exam};
use crate::course::scores::ScoreWriter;
use crate::engine::bots::{self, BotSpec};
use crate::engine::prepare;
use crate::sandbox::{self, Interrupts, Launcher};
use crate::support::error::{Error, Exit, Result};
use crate::support::text::{printable, shell_word};
use crate::tournament::openings::read_positions;
use crate::tournament::seed::{self, SeedChoice};

#[derive(clap::Args)]
pub struct Args {
    /// A folder, a file, house:NAME or a quoted command line; several get the same positions
    #[arg(value_name = "BOT", required_unless_present = "bots")]
    examined: Vec<String>,
    /// Examine every bot in this folder
    #[arg(long, value_name = "FOLDER")]
    bots: Option<PathBuf>,
    /// Write the scores to exam.csv in this folder, for a rubric's measure "exam"
    #[arg(long, value_name = "RUN")]
    out: Option<PathBuf>,
    /// How many positions to ask
    #[arg(long, value_name = "N", default_value_t = 100, value_parser = clap::value_parser!(u16).range(1..=10_000))]
    positions: u16,
    /// Ask the positions in this file instead, one a line, as `review --blunders` writes them
    #[arg(long, value_name = "FILE", conflicts_with = "positions")]
    positions_file: Option<PathBuf>,
    /// Chooses the positions; `secret` draws a seed, or takes the secret one that exam.csv has
    #[arg(long, value_name = "N|secret", default_value = "1")]
    seed: SeedChoice,
    /// Bots to examine at once [default: the physical cores]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..))]
    jobs: Option<u16>,
    /// Print JSON, one line for each bot
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    conditions: Conditions,
}

pub fn run(args: Args) -> Result<Exit> {
    let specs = args.examined.iter().map(|text| BotSpec::parse(text, Path::new("")));
    let mut specs = specs.collect::<Result<Vec<_>>>()?;
    // A teacher's file may name the class's folder, which a student does not have.
    let class =
        args.bots.as_ref().filter(|_| specs.is_empty() || args.conditions.file.config.is_none());
    specs.extend(class.map(|folder| bots::in_folder(folder)).transpose()?.unwrap_or_default());
    let rules = args.conditions.rules.resolve()?;
    let given =
        args.positions_file.as_ref().map(|path| read_positions(path, &rules)).transpose()?;
    let mut file =
        args.out.as_ref().map(|out| ScoreWriter::open(&exam::SCORES, out)).transpose()?;
    let seed = ScoreWriter::seed(file.as_ref(), args.seed)?;
    let settings = args.conditions.settings(rules, seed)?;
    let launcher = Launcher::new(&args.conditions.sandbox.resolve())?;
    if class.is_some() {
        launcher.require_isolation()?;
        file.iter_mut().for_each(ScoreWriter::clear);
    }
    class
        .into_iter()
        .chain(&args.out)
        .chain(&args.positions_file)
        .for_each(|private| launcher.hide(private));
    let _awake = sandbox::KeepAwake::start();
    let bots =
        prepare::named(&specs, &args.conditions.protocol_rule()?, &launcher, &progress::show)?;
    let count = usize::from(args.positions);
    let cases = given.as_ref().map_or(count.into(), |positions| serde_json::json!(positions));
    file.iter_mut().try_for_each(|file| file.prepare(&bots, &settings, &cases))?;

    let interrupts = Interrupts::install();
    let questions = match &given {
        Some(positions) => {
            exam::questions_for(positions, &rules, seed, interrupts, &progress::show)
        }
        None => exam::choose_questions(&rules, seed, count, interrupts, &progress::show),
    }?;
    let exam = Exam { launcher: &launcher, settings: &settings, questions: &questions, interrupts };
    let jobs = args.jobs.map_or_else(sandbox::physical_cores, usize::from);
    let attempts = exam.sit(&bots, jobs, &progress::show)?;
    let scores = bots.iter().zip(&attempts).map(|(bot, it)| (bot, exam::score_of(bot, it)));
    file.map(|mut file| file.write(scores, &settings, &cases)).transpose()?;
    let mut results = Vec::new();
    for (bot, attempt) in bots.iter().zip(attempts) {
        if class.is_some() && bot.build_failure().is_some() && attempt.is_ok() {
            log::warn!("{} did not build, and so scores 0.", printable(&bot.name));
        }
        match attempt {
            Ok(result) => results.push(result),
            Err(why) if class.is_none() => {
                return Err(Error::input(format!("{}: {why}.", bot.name)));
            }
            Err(why) => log::warn!("{} has no score: {why}.", printable(&bot.name)),
        }
    }
    if args.json {
        results.iter().try_for_each(output::json)?;
    } else {
        outln!("{}", review::exam(&results, class.is_none()));
    }
    if let Some(folder) = &args.out {
        noteln!("Wrote {}", shell_word(&folder.join(exam::SCORES.name).to_string_lossy()));
        if seed == seed::DEFAULT_SEED && given.is_none() {
            log::warn!(
                "this exam has the default seed, so any student can see its positions beforehand. For grades, add --seed secret."
            );
        }
    }
    Ok(Exit::Done)
}
