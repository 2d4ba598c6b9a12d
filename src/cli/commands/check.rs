//! `kalah check`.

use std::path::{Path, PathBuf};

use super::own_rules::{self, OwnRulesArgs, Request};
use crate::cli::flags::Conditions;
use crate::cli::terminal::{check_report, interrupt};
use crate::cli::{output, progress};
use crate::course::check::{self, Report, Setup};
use crate::engine::bots::{self, BotSpec};
use crate::engine::prepare;
use crate::engine::runner;
use crate::sandbox::{self, Launcher};
use crate::support::error::{Error, Exit, Result};
use crate::support::progress::Progress;
use crate::support::text::shell_word;
use crate::tournament::openings::Openings;

#[derive(clap::Args)]
pub struct Args {
    /// A folder, a source file, a .jar, an executable, house:NAME or a quoted command line
    bot: Option<String>,
    /// Check every bot in this folder, and print a row for each as it finishes
    #[arg(long, value_name = "FOLDER")]
    bots: Option<PathBuf>,
    /// Where games begin: start, balanced, or a file of positions [default: balanced]
    #[arg(long, value_name = "WHICH")]
    openings: Option<PathBuf>,
    /// Bots to check at once [default: the physical cores]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..))]
    jobs: Option<u16>,
    /// Show every line both ways, and the bot's stderr, as they happen
    #[arg(long)]
    trace: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    conditions: Conditions,
    #[command(flatten)]
    own: OwnRulesArgs,
}

pub fn run(args: Args) -> Result<Exit> {
    interrupt::exit_at_once()?;
    let reports = match (&args.bot, &args.bots) {
        // A teacher's file may name the class's folder, which a student does not have.
        (Some(_), Some(_)) if args.conditions.file.config.is_none() => {
            return Err(Error::input("give one BOT or --bots FOLDER, not both"));
        }
        (Some(bot), _) if args.own.own_rules => {
            return test_own_rules(vec![BotSpec::parse(bot, Path::new("."))?], None, &args);
        }
        (None, Some(folder)) if args.own.own_rules => {
            return test_own_rules(bots::in_folder(folder)?, Some(folder), &args);
        }
        (Some(bot), _) => vec![one(bot, &args)?],
        (None, Some(folder)) => class(folder, &args)?,
        (None, None) => {
            return Err(Error::input(
                "name the bot to check, as in `kalah check my-bot`, or a class with --bots FOLDER",
            ));
        }
    };
    Ok(if reports.iter().all(|report| report.passed) { Exit::Done } else { Exit::FaultFound })
}

fn test_own_rules(specs: Vec<BotSpec>, class: Option<&Path>, args: &Args) -> Result<Exit> {
    let &Args { ref conditions, ref own, jobs, trace, json, .. } = args;
    let jobs = jobs.map_or_else(sandbox::physical_cores, usize::from);
    own_rules::run(own, Request { specs, class, conditions, jobs, trace, json })
}

fn one(bot: &str, args: &Args) -> Result<Report> {
    let spec = BotSpec::parse(bot, Path::new("."))?;
    let setup = setup(args)?;
    let bots = prepare::named(
        &[spec],
        &args.conditions.protocol_rule()?,
        &setup.launcher,
        &progress::show,
    )?;
    runner::admit(&bots, &setup.settings.rules, &[], &progress::show)?;
    if args.json {
        let report = check::check_bot(&bots[0], &setup, &mut |_| {})?;
        return output::json(&report).map(|()| report);
    }
    let report = check_report::check_aloud(&bots[0], &setup)?;
    if !report.passed && !args.trace && bots[0].build_failure().is_none() {
        noteln!("To see every line that passes between us and the bot, add --trace.");
    }
    Ok(report)
}

fn class(folder: &Path, args: &Args) -> Result<Vec<Report>> {
    let specs = bots::in_folder(folder)?;
    let setup = setup(args)?;
    setup.launcher.require_isolation()?;
    setup.launcher.hide(folder);
    let _awake = sandbox::KeepAwake::start();
    let bots = prepare::named(
        &specs,
        &args.conditions.protocol_rule()?,
        &setup.launcher,
        &progress::show,
    )?;
    let jobs = args.jobs.map_or_else(sandbox::physical_cores, usize::from);
    // A bar would break up the lines of the trace.
    let show = |done: Progress<'_>| {
        if !args.trace {
            progress::show(done);
        }
    };
    let table = check_report::ClassTable::start(&bots, args.json);
    let reports = check::check_class(&bots, &setup, jobs, &show, &|report| table.add(report))?;
    let passed = reports.iter().all(|report| report.passed);
    if args.json {
        output::json(&serde_json::json!({ "passed": passed, "bots": reports }))?;
        return Ok(reports);
    }
    check_report::class_total(&reports);
    if !passed {
        let example = folder.join("NAME");
        noteln!(
            "For one bot's evidence and fix: kalah check {}",
            shell_word(&example.to_string_lossy())
        );
    }
    Ok(reports)
}

fn setup(args: &Args) -> Result<Setup> {
    let rules = args.conditions.rules.resolve()?;
    let flag = args.openings.as_deref();
    let openings = flag.map_or(Openings::Balanced, |_| Openings::chosen(flag, &rules));
    let launcher = Launcher::new(&args.conditions.sandbox.resolve())?;
    let setup = Setup::new(launcher, args.conditions.settings(rules, 0)?, &openings)?;
    Ok(Setup { trace: args.trace, ..setup })
}
