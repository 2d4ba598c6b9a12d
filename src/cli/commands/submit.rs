//! `kalah submit`.

use std::path::Path;
use std::time::Duration;

use crate::cli::flags::SandboxArgs;
use crate::cli::terminal::style::{self, indented, paint};
use crate::cli::terminal::{check_report, interrupt};
use crate::cli::{output, progress};
use crate::course::check::{self, Setup};
use crate::engine::bots::{self, BotSpec, Identified, ProtocolRule};
use crate::engine::prepare;
use crate::ladder::api::{Course, Report, Status, Submission};
use crate::ladder::client::{self, Client, Kept};
use crate::sandbox::Launcher;
use crate::support::error::{Error, Exit, IoContext, Result};
use crate::support::text::{counted, printable};
use crate::tournament::openings::Openings;

const TOKEN_VARIABLE: &str = "KALAH_TOKEN";
const FIRST_PAUSE: Duration = Duration::from_millis(250);
const LONGEST_PAUSE: Duration = Duration::from_secs(5);
/// The ladder may be restarted while an upload waits.
const MOST_FAILURES_IN_A_ROW: u32 = 10;

#[derive(clap::Args)]
pub struct Args {
    /// Your bot's folder, or its source file
    bot: String,
    /// The ladder's address [default: the one that you used last]
    #[arg(long, value_name = "URL")]
    to: Option<String>,
    /// Upload without checking the bot on this computer first
    #[arg(long)]
    no_check: bool,
    /// Print the verdict as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    sandbox: SandboxArgs,
}

pub fn run(args: Args) -> Result<Exit> {
    interrupt::exit_at_once()?;
    let mut bots = bots::identify(&[BotSpec::parse(&args.bot, Path::new("."))?])?;
    let (url, client, course) = sign_in(args.to.as_deref())?;
    let zip = client::zip_of(&bots[0], course.max_upload_bytes)?;
    ProtocolRule { given: course.protocol, limits: course.settings.limits }.apply(&mut bots)?;
    if !args.no_check && !passes_here(bots, &course, &args)? {
        if !course.libraries.is_empty() {
            let libraries = course.libraries.join(", ");
            noteln!("The ladder also gives every bot these libraries: {}.", printable(&libraries));
        }
        noteln!("Nothing was uploaded. If only this computer is at fault, add --no-check.");
        return Ok(Exit::FaultFound);
    }
    let id = client.upload(&zip)?;
    let page = format!("{url}/versions/{id}");
    noteln!("Uploaded. The ladder now checks it too; you may also follow that at {page}");
    let submission =
        verdict(&client, id).map_err(|error| error.after("the upload is stored, but "))?;
    let exit = if submission.status == Status::Passed { Exit::Done } else { Exit::FaultFound };
    if args.json {
        return output::json(&submission).map(|()| exit);
    }
    print(submission, &page);
    Ok(exit)
}

/// A token that was typed is kept once the ladder has taken it.
fn sign_in(to: Option<&str>) -> Result<(String, Client, Course)> {
    let mut kept = Kept::read()?;
    let address = match to.map(str::to_owned).or(kept.last.clone()) {
        Some(address) => address,
        None => {
            ask("Paste your personal link to the ladder:", "give the ladder's address with --to")?
        }
    };
    let (address, mut typed) = match address.split_once('#') {
        Some((address, token)) => (address, Some(token.to_owned())),
        None => (&*address, None),
    };
    let url = client::parse_url(address).map_err(|why| Error::input(format!("--to: {why}")))?;
    let given = std::env::var(TOKEN_VARIABLE).ok().filter(|token| !token.is_empty());
    let stored = kept.tokens.get(&url).cloned();
    let was_stored = stored.is_some() && typed.is_none() && given.is_none();
    if typed.is_none() && given.is_none() && stored.is_none() {
        let question = format!("Paste your personal link to {url}, or its token:");
        typed = Some(ask(&question, &format!("set {TOKEN_VARIABLE} to your token"))?);
    }
    let token = typed.clone().or(given).or(stored).unwrap_or_default();
    let token = token.rsplit('#').next().unwrap_or_default();
    let client = Client::new(&url, token);
    let Some(course) = client.course()? else {
        if was_stored {
            kept.tokens.remove(&url);
            kept.write()?;
        }
        return Err(Error::input(format!(
            "{url} does not know that token; it may have been replaced. Get your link from your teacher, and run this command again."
        )));
    };
    if typed.is_some() || kept.last.as_ref() != Some(&url) {
        kept.tokens.extend(typed.map(|_| (url.clone(), token.to_owned())));
        kept.last = Some(url.clone());
        kept.write().unwrap_or_else(|error| log::warn!("the address is not kept: {error}"));
    }
    Ok((url, client, course))
}

fn ask(question: &str, otherwise: &str) -> Result<String> {
    noteln!("{question}");
    let mut answer = String::new();
    std::io::stdin().read_line(&mut answer).trying_to("read the answer")?;
    match answer.trim() {
        "" => Err(Error::input(format!("nothing was typed; {otherwise}"))),
        answer => Ok(answer.to_owned()),
    }
}

fn passes_here(bots: Vec<Identified>, course: &Course, args: &Args) -> Result<bool> {
    let openings = if course.has_openings { Openings::Balanced } else { Openings::Start };
    let setup = Setup::new(Launcher::new(&args.sandbox.resolve())?, course.settings, &openings)?;
    let bot = prepare::identified(bots, &setup.launcher, &progress::show)?.remove(0);
    if args.json {
        let report = check::check_bot(&bot, &setup, &mut |_| {})?;
        let verdict = serde_json::json!({ "id": null, "status": Status::Failed, "report": report });
        return if report.passed { Ok(true) } else { output::json(&verdict).map(|()| false) };
    }
    check_report::check_aloud(&bot, &setup).map(|report| report.passed)
}

fn verdict(client: &Client, id: u32) -> Result<Submission> {
    let (mut pause, mut failures) = (FIRST_PAUSE, 0);
    loop {
        std::thread::sleep(pause);
        pause = LONGEST_PAUSE.min(pause + pause / 4);
        match client.submission(id) {
            Ok(Submission { status: Status::Queued, held: None, .. }) => failures = 0,
            Ok(Submission { status: Status::Queued, held: Some(why), .. }) => {
                return Err(Error::host(format!(
                    "the ladder's machine cannot check it at present, and will try again: {why}"
                )));
            }
            Err(Error::Host(_)) if failures < MOST_FAILURES_IN_A_ROW => failures += 1,
            verdict => return verdict,
        }
    }
}

fn print(submission: Submission, page: &str) {
    let (report, number) = (Report::of(submission.report), submission.version);
    for check in report.problems() {
        let detail = indented("  ", check.detail.as_deref().unwrap_or_default());
        outln!("\nOn the ladder's machine, in the check `{}`:\n{detail}", printable(&check.name));
        if let Some(cause) = &check.cause {
            outln!("\n{}\n{}", indented("  ", cause), indented("  ", &check.fix.join("\n")));
        }
    }
    outln!();
    report.timing().into_iter().for_each(|timing| outln!("{timing}"));
    if submission.status != Status::Passed {
        let verdict = paint(style::BAD, format!("Version {number} failed the ladder's check."));
        return outln!("{verdict} If an earlier one passed, that still counts.");
    }
    let counts = if submission.counts { ", and is the one that counts" } else { "" };
    outln!("{}", paint(style::GOOD, format!("Version {number} passed{counts}.")));
    if submission.days_late > 0 {
        let late = counted(submission.days_late, "day");
        outln!(
            "It is {late} late. On the ladder's page you may choose an earlier version instead."
        );
    }
    outln!("Its games will appear at {page}");
}
