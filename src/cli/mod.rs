//! The command line. Each command has a file that parses, calls and prints.

#[macro_use]
pub mod output;

mod arguments;
mod commands;
pub mod flags;
mod help;
mod open;
pub mod progress;
pub mod terminal;

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};

use self::commands::*;
use crate::support::error::{Exit, Result};

/// A referee and tournament harness for Mancala (Kalah) bots
#[derive(Parser)]
#[command(name = "kalah", version, max_term_width = 100, args_override_self = true)]
#[command(after_help = "Start with `kalah tournament`, or with `kalah new python my-bot`.\n\
                        `kalah help COMMAND` explains one command.")]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Play a tournament, or resume one
    Tournament(Box<tournament::Args>),
    /// Play two bots against each other
    Match(Box<r#match::Args>),
    /// Print a run's table and rewrite its CSV files
    Standings(Box<standings::Args>),
    /// List a run's games, show one, or find the move that lost it
    Replay(Box<replay::Args>),
    /// Check every game of a run against the rules and the plan
    Verify(Box<verify::Args>),
    /// Start a bot in your language
    New(Box<new::Args>),
    /// Test one bot, or a whole class
    Check(Box<check::Args>),
    /// Check your bot, and upload it to your course's ladder
    Submit(Box<submit::Args>),
    /// Play against a bot or another person in the terminal
    Play(Box<play::Args>),
    /// Write what a bot had been sent in a logged game, for a debugger
    Input(Box<input::Args>),
    /// Find the value of a position under perfect play
    Solve(Box<solve::Args>),
    /// Measure every move of a run against perfect play
    Review(Box<review::Args>),
    /// Score a bot on a fixed set of solved positions
    Exam(Box<exam::Args>),
    /// Serve a ladder, to which a class uploads its bots all term
    Ladder(Box<ladder::Args>),
    /// Turn a class's download into one folder per bot
    Import(Box<import::Args>),
    /// Turn a run into grades and feedback
    Grade(Box<grade::Args>),
    /// List copies, untouched kits and other things to look at before grading
    Audit(Box<audit::Args>),
    /// Play a logged game again, for an appeal
    Rerun(Box<rerun::Args>),
    /// Copy a run's results with aliases in place of names
    Publish(Box<publish::Args>),
    /// Remove one student from class folders, run folders and the cache
    Forget(Box<forget::Args>),
    /// Write a Gradescope autograder
    Autograder(Box<autograder::Args>),
    /// Write a run's results as one HTML page
    Report(Box<report::Args>),
    /// Follow a run, or play, in a browser
    Serve(Box<serve::Args>),
    /// Join the parts of a run that was played in shards
    Merge(Box<merge::Args>),
    /// Count the move sequences of a given length
    Perft(Box<perft::Args>),
    /// Show or clear the cache of builds and endgame tables
    Cache(Box<cache::Args>),
    /// Print the protocol's JSON Schema
    Schema(Box<schema::Args>),
    /// Print a completion script for your shell
    Completions(Box<completions::Args>),
    /// Write the manual pages
    Man(Box<man::Args>),
    /// Be a house bot, on stdin and stdout
    #[command(hide = true)]
    House(Box<house::Args>),
    /// Play one task of a Slurm job array
    #[command(hide = true)]
    SlurmTask(Box<slurm_task::Args>),
}

pub fn run() -> Result<Exit> {
    let cli = help::with_grouped_commands(Cli::command());
    let arguments = arguments::expanded(&cli)?;
    let matches = cli.get_matches_from(arguments);
    let mut command = Cli::from_arg_matches(&matches).unwrap_or_else(|error| error.exit()).command;
    match (&mut command, matches.subcommand()) {
        (Command::Tournament(args), Some((_, own))) => {
            args.run.task_flags = arguments::task_flags(own)
        }
        (Command::Match(args), Some((_, own))) => args.run.task_flags = arguments::task_flags(own),
        _ => {}
    }
    match command {
        Command::Tournament(args) => tournament::run(*args),
        Command::Match(args) => r#match::run(*args),
        Command::Standings(args) => standings::run(*args),
        Command::Replay(args) => replay::run(*args),
        Command::Verify(args) => verify::run(*args),
        Command::New(args) => new::run(*args),
        Command::Check(args) => check::run(*args),
        Command::Submit(args) => submit::run(*args),
        Command::Play(args) => play::run(*args),
        Command::Input(args) => input::run(*args),
        Command::Solve(args) => solve::run(*args),
        Command::Review(args) => review::run(*args),
        Command::Exam(args) => exam::run(*args),
        Command::Ladder(args) => ladder::run(*args),
        Command::Import(args) => import::run(*args),
        Command::Grade(args) => grade::run(*args),
        Command::Audit(args) => audit::run(*args),
        Command::Rerun(args) => rerun::run(*args),
        Command::Publish(args) => publish::run(*args),
        Command::Forget(args) => forget::run(*args),
        Command::Autograder(args) => autograder::run(*args),
        Command::Report(args) => report::run(*args),
        Command::Serve(args) => serve::run(*args),
        Command::Merge(args) => merge::run(*args),
        Command::Perft(args) => perft::run(*args),
        Command::Cache(args) => cache::run(*args),
        Command::Schema(args) => schema::run(*args),
        Command::Completions(args) => completions::run(*args),
        Command::Man(args) => man::run(*args),
        Command::House(args) => house::run(*args),
        Command::SlurmTask(args) => slurm_task::run(*args),
    }
}
