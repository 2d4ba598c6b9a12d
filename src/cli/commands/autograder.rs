//! `kalah autograder`.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::time::Duration;

use mancala_referee::record::{Clock, FaultPolicy};
use strum::VariantArray;

use crate::cli::flags::{ConfigFile, LibraryArgs, LimitArgs, ProtocolArg, RulesArgs, one_of};
use crate::cli::{output, progress};
use crate::course::autograder::{self, BundleOptions};
use crate::course::{format_number, listed};
use crate::engine::bots::{BotSpec, Language, OtherLanguage};
use crate::engine::planned_game::GameSettings;
use crate::support::error::{Error, Exit, Result};
use crate::support::text::{counted, parse_duration_ms, printable, rules_sentence, shell_word};
use crate::tournament::seed::{self, SeedChoice};

const DEFAULT_GAMES: u32 = 10;
const DEFAULT_MOVE_TIME_MS: u64 = 200;
/// It leaves a third of the container's 768 MB to the referee and the opponent.
const DEFAULT_MEMORY: u64 = 512 << 20;
/// A minute less than Gradescope allows.
const DEFAULT_TIME_LIMIT: Duration = Duration::from_secs(9 * 60);
const DEFAULT_LANGUAGES: [&str; 5] = ["python", "java", "javascript", "c", "cpp"];
static LANGUAGES: LazyLock<Vec<&str>> = LazyLock::new(|| {
    let others = OtherLanguage::VARIANTS.iter().map(|language| language.name());
    Language::ALL.map(Language::name).into_iter().chain(others).collect()
});

#[derive(clap::Args)]
#[command(mut_arg("move_time", |arg| arg.help("Time for one move: 250ms, 1.5s, 2m or none [default: 200ms]")))]
#[command(mut_arg("clock", |arg| arg.help("Which time is charged [default: cpu]")))]
#[command(mut_arg("memory", |arg| arg.help("Memory per bot, its children included [default: 512MiB]")))]
pub struct Args {
    /// How points are earned, in TOML
    #[arg(long, value_name = "FILE", required_unless_present = "bundle")]
    rubric: Option<PathBuf>,
    /// An opponent; may be repeated [default: the house bots that the rubric names]
    #[arg(long, value_name = "BOT")]
    against: Vec<String>,
    /// A BOT from the settings file's `against` key
    #[arg(long, hide = true)]
    listed_opponent: Vec<String>,
    /// The zip file to upload to Gradescope [default: autograder.zip]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Games against each opponent; each opening is played from both seats [default: 10]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(2..=10_000))]
    games: Option<u32>,
    /// start, balanced, or a file of positions [default: balanced; start with a pie rule]
    #[arg(long, value_name = "WHICH")]
    openings: Option<PathBuf>,
    /// What follows a late, illegal or malformed move [default: forfeit]
    #[arg(long, value_name = "WHAT", ignore_case = true, value_parser = one_of(FaultPolicy::ALL, FaultPolicy::name))]
    on_fault: Option<FaultPolicy>,
    /// The seed for openings and for the bots; `secret` draws one for this bundle [default: 1]
    #[arg(long, value_name = "N|secret")]
    seed: Option<SeedChoice>,
    /// The languages to install [default: python,java,javascript,c,cpp]
    #[arg(long, value_name = "LIST", value_delimiter = ',', ignore_case = true, value_parser = one_of(&LANGUAGES, |name| name))]
    languages: Vec<&'static str>,
    /// When to stop playing and write the result; keep it below Gradescope's timeout [default: 9m]
    #[arg(long, value_name = "TIME", value_parser = time_limit)]
    time_limit: Option<Duration>,
    /// kalah for Linux on x86-64, to put into the bundle [default: this one]
    #[arg(long, value_name = "FILE")]
    binary: Option<PathBuf>,
    /// Print JSON
    #[arg(long)]
    json: bool,
    /// Inside a bundle: score this submission, and print results.json
    #[arg(long, hide = true, requires = "bundle")]
    score: Option<PathBuf>,
    /// Inside a bundle: play this language's starter kit, and fail if it does
    #[arg(long, hide = true, requires = "bundle", value_parser = one_of(&Language::ALL, Language::name))]
    try_kit: Option<Language>,
    #[arg(long, hide = true)]
    bundle: Option<PathBuf>,
    #[command(flatten)]
    file: ConfigFile,
    #[command(flatten)]
    libraries: LibraryArgs,
    #[command(flatten)]
    rules: RulesArgs,
    #[command(flatten)]
    limits: LimitArgs,
    #[command(flatten)]
    protocol: ProtocolArg,
}

fn time_limit(text: &str) -> Result<Duration, String> {
    let milliseconds = parse_duration_ms(text)?.filter(|&milliseconds| milliseconds > 0);
    milliseconds.map(Duration::from_millis).ok_or_else(|| "write a time such as 9m".into())
}

pub fn run(args: Args) -> Result<Exit> {
    if let Some((submission, bundle)) = args.score.as_ref().zip(args.bundle.as_ref()) {
        output::json(&autograder::score(submission, bundle, &progress::show)?)?;
        return Ok(Exit::Done);
    }
    if let Some((language, bundle)) = args.try_kit.zip(args.bundle.as_ref()) {
        autograder::try_kit(language, bundle, &progress::show)?;
        outln!("The {} kit plays.", language.name());
        return Ok(Exit::Done);
    }
    let games = args.games.unwrap_or(DEFAULT_GAMES);
    if games % 2 == 1 {
        return Err(Error::input(
            "--games must be even, so that each opening is played from both seats",
        ));
    }
    let against = args.against.iter().map(|bot| BotSpec::parse(bot, Path::new(".")));
    let listed_bots =
        args.listed_opponent.iter().map(|bot| BotSpec::parse(bot, args.file.folder()));
    let options = BundleOptions {
        rubric: args.rubric.as_deref().unwrap_or(Path::new("")),
        against: listed_bots.chain(against).collect::<Result<_>>()?,
        settings: settings(&args)?,
        protocol: args.protocol.given,
        libraries: args.libraries.resolve(),
        games,
        openings: args.openings.as_deref(),
        languages: if args.languages.is_empty() { &DEFAULT_LANGUAGES } else { &args.languages },
        binary: args.binary.as_deref(),
        time_limit: args.time_limit.unwrap_or(DEFAULT_TIME_LIMIT),
        out: args.out.as_deref().unwrap_or(Path::new("autograder.zip")),
    };
    let bundle = autograder::write_bundle(&options, &progress::show)?;
    seed::warn_of_default(options.settings.seed, "write the bundle with --seed secret");
    if args.json {
        output::json(&bundle)?;
        return Ok(Exit::Done);
    }
    let (path, points) = (shell_word(&bundle.path), format_number(bundle.out_of));
    let opponents = listed(&bundle.opponents, 10);
    outln!("Wrote {path}: {} against {}.", counted(bundle.games, "game"), printable(&opponents));
    outln!("{}", rules_sentence(&options.settings.rules));
    outln!(
        "Upload it under Configure Autograder, and set the assignment's autograder points to {points}."
    );
    Ok(Exit::Done)
}

/// A container with half a core is paused half the time, so only the CPU clock is fair there.
fn settings(args: &Args) -> Result<GameSettings> {
    let mut limits = args.limits.resolve()?;
    limits.clock = args.limits.clock.unwrap_or(Clock::Cpu);
    if args.limits.move_time.is_none() {
        limits.move_time_ms = Some(DEFAULT_MOVE_TIME_MS);
    }
    if args.limits.memory.is_none() {
        limits.memory_bytes = Some(DEFAULT_MEMORY);
    }
    let (on_fault, seed) =
        (args.on_fault.unwrap_or_default(), args.seed.unwrap_or_default().draw()?);
    Ok(GameSettings { rules: args.rules.resolve()?, limits, on_fault, seed })
}
