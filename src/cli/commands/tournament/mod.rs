//! `kalah tournament`.

pub mod events;

use std::path::{Path, PathBuf};

use crate::cli::flags::one_of;
use crate::engine::bots::{self, BotSpec};
use crate::support::error::{Error, Exit, Result};
use crate::support::text::printable;
use crate::tournament::schedule::manifest::Format;
use crate::tournament::{self, Field, RunArgs};

const HOUSE_FIELD: [&str; 4] = ["house:first", "house:random", "house:greedy", "house:minimax:4"];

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
    /// round-robin, or swiss for a large class [default: round-robin]
    #[arg(long, ignore_case = true, value_parser = one_of(&["round-robin", "gauntlet", "swiss"], |name| name))]
    format: Option<&'static str>,
    /// Rounds of a Swiss tournament [default: by the number of bots]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    rounds: Option<u32>,
    /// A BOT from the settings file's `against` key
    #[arg(long, hide = true)]
    listed_opponent: Vec<String>,
    #[command(flatten)]
    pub run: RunArgs,
}

pub fn run(args: Args) -> Result<Exit> {
    let (here, beside_file) = (Path::new(""), args.run.config.folder());
    let mut players = [specs(&args.run.listed_bot, beside_file)?, specs(&args.bot, here)?].concat();
    let opponents =
        [specs(&args.listed_opponent, beside_file)?, specs(&args.against, here)?].concat();
    for folder in &args.bots {
        players.extend(bots::in_folder(folder)?);
    }
    if players.is_empty() && args.bots.is_empty() {
        players = specs(&HOUSE_FIELD, here)?;
    }
    if args.samples {
        let (samples, left_out) = crate::course::kits::samples()?;
        left_out.iter().for_each(|sample| noteln!("Left out: {}", printable(sample)));
        players.extend(samples);
    }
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
        (Some("swiss"), true) => Format::Swiss,
        (_, true) => Format::RoundRobin,
    };
    let field = Field {
        format,
        rounds: args.rounds,
        players,
        opponents,
        folders: args.bots.clone(),
        as_typed: args.as_typed(),
    };
    tournament::conduct(&args.run, &field, events::printer)?;
    Ok(Exit::Done)
}

impl Args {
    /// A settings file stands for the bots that it lists, so editing the list resumes its run.
    fn as_typed(&self) -> Vec<String> {
        let paths = self.bots.iter().chain(&self.run.config.config);
        let tidy = |path: &PathBuf| {
            path.components().filter(|part| part.as_os_str() != ".").collect::<PathBuf>()
        };
        let mut typed: Vec<String> =
            paths.map(|path| tidy(path).to_string_lossy().into_owned()).collect();
        typed.extend(self.bot.iter().chain(&self.against).cloned());
        typed.extend(self.samples.then(|| "--samples".into()));
        typed.sort();
        typed
    }
}

pub fn specs(typed: &[impl AsRef<str>], base: &Path) -> Result<Vec<BotSpec>> {
    typed.iter().map(|bot| BotSpec::parse(bot.as_ref(), base)).collect()
}
