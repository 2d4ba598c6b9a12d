//! `kalah tournament`.

mod estimate;
pub mod messages;

use std::path::{Path, PathBuf};

use mancala_referee::record::Reason;

use super::standings;
use crate::cli::flags::{RunArgs, one_of};
use crate::cli::progress;
use crate::engine::bots::{self, BotSpec};
use crate::sandbox::Interrupts;
use crate::support::error::{Error, Exit, Result};
use crate::support::text::{counted, printable, shell_word};
use crate::tournament::formats::Format;
use crate::tournament::formats::knockout::Knockout;
use crate::tournament::formats::swiss::{self, Swiss};
use crate::tournament::store::run::Run;
use crate::tournament::{self, Bots, Runner, Settings, seeding};

const HOUSE_BOTS: [&str; 4] = ["house:first", "house:random", "house:greedy", "house:minimax:4"];

#[derive(clap::Args)]
pub struct Args {
    /// A folder, file, house:NAME or quoted command line, or one FILE.toml [default: house bots]
    #[arg(value_name = "BOT")]
    bot: Vec<String>,
    /// Enter each bot in this folder
    #[arg(long, value_name = "FOLDER")]
    bots: Vec<PathBuf>,
    /// Play a gauntlet: every bot meets only the bots given with this flag
    #[arg(long, value_name = "BOT")]
    against: Vec<String>,
    /// Enter the sample bots whose languages are installed
    #[arg(long)]
    samples: bool,
    /// round-robin, swiss for a large class, or knockout for a final [default: round-robin]
    #[arg(long, ignore_case = true, value_parser = one_of(&["round-robin", "gauntlet", "swiss", "knockout"], |name| name))]
    format: Option<&'static str>,
    /// Rounds of a Swiss tournament [default: by the number of bots]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    rounds: Option<u32>,
    /// Seed a knockout by this run's standings [default: the order of the bots]
    #[arg(long, value_name = "RUN")]
    seeding: Option<PathBuf>,
    /// Enter only the first N seeds in a knockout
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(2..))]
    top: Option<u16>,
    /// A BOT from the settings file's `against` key
    #[arg(long, hide = true)]
    listed_opponent: Vec<String>,
    #[command(flatten)]
    pub run: RunArgs,
}

pub fn run(args: Args) -> Result<Exit> {
    let (here, beside_file) = (Path::new(""), args.run.conditions.file.folder());
    let mut players = [specs(&args.run.listed_bot, beside_file)?, specs(&args.bot, here)?].concat();
    let opponents =
        [specs(&args.listed_opponent, beside_file)?, specs(&args.against, here)?].concat();
    for folder in &args.bots {
        players.extend(bots::in_folder(folder)?);
    }
    if players.is_empty() && args.bots.is_empty() {
        players = specs(&HOUSE_BOTS, here)?;
    }
    if args.samples {
        let (samples, left_out) = crate::course::kits::samples()?;
        left_out.iter().for_each(|sample| noteln!("Left out: {}", printable(sample)));
        players.extend(samples);
    }
    if args.format != Some("knockout") && (args.seeding.is_some() || args.top.is_some()) {
        return Err(Error::input("--seeding and --top need --format knockout"));
    }
    if let Some(run) = &args.seeding {
        players = seeding::by_standings(players, run)?;
    } else if args.format == Some("knockout") && !args.bots.is_empty() {
        log::warn!("the bots are seeded by their names; add --seeding RUN to seed them by results");
    }
    players.truncate(args.top.map_or(usize::MAX, usize::from));
    let format = match (args.format, opponents.is_empty()) {
        (None | Some("gauntlet"), false) => Format::Gauntlet,
        (Some("gauntlet"), true) => {
            return Err(Error::input("a gauntlet needs opponents; name them with --against"));
        }
        (Some(format), false) => {
            return Err(Error::input(format!(
                "--against makes a gauntlet; leave out --format {format}"
            )));
        }
        (Some("swiss"), true) => {
            let rounds = args.rounds.unwrap_or_else(|| swiss::default_rounds(players.len()));
            Format::Swiss { swiss: Swiss { rounds, paired: Vec::new() } }
        }
        (Some("knockout"), true) => Format::Knockout { knockout: Knockout::new(players.len()) },
        (_, true) => Format::RoundRobin,
    };
    if args.run.sprt.resolve()?.is_some() {
        return Err(Error::input("--sprt compares two bots; use it with `kalah match`"));
    }
    if args.rounds.is_some() && args.format != Some("swiss") {
        return Err(Error::input("--rounds needs --format swiss"));
    }
    let bots = Bots { players, opponents, folders: args.bots.clone() };
    play(&args.run.resolve(bots, format, &args.as_typed())?, &args.run).map(|_| Exit::Done)
}

/// Plays a tournament or a match, and prints its results. A dry run gives no run.
pub fn play(settings: &Settings, args: &RunArgs) -> Result<Option<Run>> {
    if args.dry_run {
        messages::dry_run(&tournament::preview(settings)?, settings, args)?;
        return Ok(None);
    }
    let mut runner = Runner::prepare(settings, &progress::show)?;
    let interrupts = Interrupts::install();
    messages::announce(&runner.run, settings);
    let mut print = messages::event_printer(runner.run.folder(), args.trace);
    let played = runner.play(interrupts, &mut print);
    // Whatever stopped the games, the standings so far are worth having.
    let folder = shell_word(&runner.run.folder().to_string_lossy());
    let shown = show_results(&runner.run, &folder, args);
    if matches!(played, Err(Error::Interrupted | Error::Host(_))) {
        let is_a_new_match = args.out.is_none() && settings.format.is_match();
        let end = if is_a_new_match { &format!(" with --out {folder}") } else { "." };
        noteln!("The finished games are saved. To go on, repeat the command{end}");
    }
    played.and(shown).map(|()| Some(runner.run))
}

fn show_results(run: &Run, folder: &str, args: &RunArgs) -> Result<()> {
    standings::print(run, &standings::write_results(run)?, args.json)?;
    let forfeits = run.games().filter(|(_, outcome)| outcome.reason != Reason::Finished).count();
    if forfeits > 0 {
        noteln!(
            "{} ended in a forfeit; to see why: kalah replay {folder} --forfeits",
            counted(forfeits, "game")
        );
    }
    if run.is_finished() {
        noteln!("standings.csv and report.html are in {folder}");
        if let Format::Knockout { .. } = run.manifest().format {
            noteln!("To reveal one match at a time on a projector, open bracket.html there.");
        }
    } else if args.shard.is_some() {
        noteln!("Join the parts with: kalah merge {folder} ... --out RUN");
    }
    Ok(())
}

impl Args {
    /// A settings file stands for the bots that it lists, so editing the list resumes its run.
    fn as_typed(&self) -> Vec<String> {
        let paths = self.bots.iter().chain(&self.run.conditions.file.config).chain(&self.seeding);
        let tidy = |path: &PathBuf| {
            path.components().filter(|part| part.as_os_str() != ".").collect::<PathBuf>()
        };
        let mut typed: Vec<String> =
            paths.map(|path| tidy(path).to_string_lossy().into_owned()).collect();
        typed.extend(self.bot.iter().chain(&self.against).cloned());
        typed.extend(self.samples.then(|| "--samples".into()));
        typed.extend(self.top.map(|top| format!("--top {top}")));
        typed.sort();
        typed
    }
}

pub fn specs(typed: &[impl AsRef<str>], base: &Path) -> Result<Vec<BotSpec>> {
    typed.iter().map(|bot| BotSpec::parse(bot.as_ref(), base)).collect()
}
