//! `kalah ladder`.

use std::net::IpAddr;
use std::path::{Path, PathBuf};

use mancala_referee::record::FaultPolicy;
use strum::VariantArray;

use super::serve::address;
use super::tournament::specs;
use crate::cli::flags::{Conditions, one_of};
use crate::cli::{output, progress};
use crate::course::import::Due;
use crate::ladder::{self, Allowance, Late, Server, Settings, client};
use crate::sandbox::{self, Interrupts};
use crate::support::error::{Exit, Result};
use crate::support::text::{parse_size, printable, shell_word};
use crate::tournament::openings::Openings;
use crate::tournament::seed::SeedChoice;

#[derive(clap::Args)]
pub struct Args {
    /// The ladder's folder, which is created or reopened
    folder: PathBuf,
    /// The class list. Students with the same `bot` or group share a bot
    #[arg(long, value_name = "FILE")]
    roster: PathBuf,
    /// The address to listen on; 0.0.0.0 lets other machines in
    #[arg(long, value_name = "ADDRESS", default_value = "127.0.0.1", value_parser = address)]
    host: IpAddr,
    /// The port; 0 takes any free one
    #[arg(long, value_name = "N", default_value_t = 4647)]
    port: u16,
    /// The address at which students reach the ladder, for their links; it is remembered
    #[arg(long, value_name = "URL", value_parser = client::parse_url)]
    url: Option<String>,
    /// The deadline, as "2026-03-01 17:00 America/New_York", or none; it is remembered
    #[arg(long, value_name = "TIME", value_parser = deadline)]
    due: Option<Deadline>,
    /// What becomes of an upload after the deadline; it is remembered [default: mark]
    #[arg(long, value_name = "WHAT", ignore_case = true, value_parser = one_of(Late::VARIANTS, Into::into))]
    late: Option<Late>,
    /// A bot of the staff's; may be repeated [default: house bots]
    #[arg(long, value_name = "BOT")]
    against: Vec<String>,
    /// start, balanced, or a file of positions [default: balanced; start with a pie rule]
    #[arg(long, value_name = "WHICH")]
    openings: Option<PathBuf>,
    /// What follows a late, illegal or malformed move [default: forfeit]
    #[arg(long, value_name = "WHAT", ignore_case = true, value_parser = one_of(FaultPolicy::ALL, FaultPolicy::name))]
    on_fault: Option<FaultPolicy>,
    /// The seed for openings and for the bots [default: secret]
    #[arg(long, value_name = "N|secret")]
    seed: Option<SeedChoice>,
    /// Checks and games to run at once [default: the physical cores]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    jobs: Option<u16>,
    /// Print the addresses as JSON
    #[arg(long)]
    json: bool,
    /// A BOT from the settings file's `against` key
    #[arg(long, hide = true)]
    listed_opponent: Vec<String>,
    #[command(flatten)]
    allowance: AllowanceArgs,
    #[command(flatten)]
    conditions: Conditions,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Limits for each student or group")]
struct AllowanceArgs {
    /// The size of one upload
    #[arg(long, value_name = "SIZE", default_value = "20MiB", value_parser = size)]
    max_upload: u64,
    /// Uploads in any 24 hours
    #[arg(long, value_name = "N", default_value_t = 10, value_parser = clap::value_parser!(u32).range(1..))]
    uploads_a_day: u32,
    /// Challenges in any hour
    #[arg(long, value_name = "N", default_value_t = 10)]
    challenges_an_hour: u32,
    /// Room for all their uploads, builds and output
    #[arg(long, value_name = "SIZE", default_value = "500MiB", value_parser = size)]
    disk_per_student: u64,
}

#[derive(Clone)]
struct Deadline(Option<Due>);

fn deadline(text: &str) -> Result<Deadline, String> {
    (!text.eq_ignore_ascii_case("none")).then(|| text.parse()).transpose().map(Deadline)
}

fn size(text: &str) -> Result<u64, String> {
    parse_size(text)?.filter(|&bytes| bytes > 0).ok_or_else(|| "write a size such as 20MiB".into())
}

pub fn run(args: Args) -> Result<Exit> {
    let server = Server::open(settings(&args)?, &progress::show)?;
    let interrupts = Interrupts::install();
    let (url, own_url) = server.urls()?;
    if args.json {
        output::json(&serde_json::json!({ "url": url, "local_url": own_url }))?;
    } else {
        let file = |name| shell_word(&args.folder.join(name).to_string_lossy());
        outln!("The ladder is at {url}");
        if args.folder.join(ladder::INVITATIONS).exists() {
            outln!("Send each student their link from {}.", file(ladder::INVITATIONS));
        }
        outln!("Your own link is in {}.", file(ladder::TEACHER_LINK));
        server.deadline().into_iter().for_each(|it| outln!("{}", printable(&it)));
    }
    if !args.host.is_loopback() && !url.starts_with("https:") {
        log::warn!(
            "tokens and uploads cross the network unencrypted; docs/ladder.md shows how to add TLS"
        );
    } else if own_url.starts_with(url) {
        noteln!("Only this machine can reach it; docs/ladder.md shows how to open it to a class.");
    }
    noteln!("Ctrl-C stops it, and the same command goes on.");
    server.run(interrupts).map(|()| Exit::Done)
}

fn settings(args: &Args) -> Result<Settings> {
    let (conditions, allowance) = (&args.conditions, &args.allowance);
    let mut game = conditions.settings(conditions.rules.resolve()?, 0)?;
    game.on_fault = args.on_fault.unwrap_or_default();
    let listed = specs(&args.listed_opponent, conditions.file.folder())?;
    Ok(Settings {
        folder: args.folder.clone(),
        roster: args.roster.clone(),
        host: args.host,
        port: args.port,
        url: args.url.clone(),
        due: args.due.clone().map(|due| due.0),
        late: args.late,
        game,
        protocol: conditions.protocol.given,
        seed: args.seed,
        openings: Openings::chosen(args.openings.as_deref(), &game.rules),
        staff: [listed, specs(&args.against, Path::new(""))?].concat(),
        sandbox: conditions.sandbox.resolve(),
        jobs: args.jobs.map_or_else(sandbox::physical_cores, usize::from),
        allowance: Allowance {
            upload_bytes: allowance.max_upload,
            uploads_a_day: allowance.uploads_a_day,
            challenges_an_hour: allowance.challenges_an_hour,
            disk_bytes: allowance.disk_per_student,
        },
    })
}
