//! Saying what a run will do, also for `--dry-run`, and what it is doing.

use std::collections::HashSet;
use std::path::Path;
use std::time::Duration;

use mancala_referee::record::{Fault, GameRecord, Limits, Reason};

use super::estimate::Workload;
use crate::cli::flags::RunArgs;
use crate::cli::{output, progress};
use crate::sandbox;
use crate::support::error::Result;
use crate::support::text::{
    counted, format_duration, format_size, printable, printable_lines, rules_in_words, shell_word,
    with_commas,
};
use crate::tournament::formats::Format;
use crate::tournament::manifest::Manifest;
use crate::tournament::seed::DEFAULT_SEED;
use crate::tournament::store::run::Run;
use crate::tournament::{Event, Settings};

/// A class's run that may take longer than this announces its worst case.
const LONG_RUN: Duration = Duration::from_secs(30 * 60);
/// Each bot's first fault of each kind is told as it happens, up to this many in a run.
const MOST_NOTICES: usize = 20;

/// The games that this command has yet to play.
fn workload(run: &Run, settings: &Settings) -> Workload {
    let games = match settings.shard() {
        Some(shard) => {
            let holds = shard.share_of(run.plan());
            run.missing().filter(|&game| holds(game)).count() as u64
        }
        None => run.manifest().total_games().saturating_sub(run.played() as u64),
    };
    Workload::new(run.manifest(), games, settings.options.jobs)
}

pub fn announce(run: &Run, settings: &Settings) {
    for entrant in &run.manifest().entrants {
        if let Some(why) = &entrant.build_detail {
            let (name, why) = (printable(&entrant.name), printable_lines(why));
            let why = why.replace('\n', "\n  ");
            if entrant.host_lacks {
                log::warn!(
                    "{name} cannot play here, and gets no grade until it does: {why}\n  Once that is mended, the same command plays its games."
                );
            } else {
                noteln!("{name} forfeits its games (build-failed): {why}");
            }
        }
    }
    let workload = workload(run, settings);
    noteln!("{}", headline(run));
    let is_new_class = !settings.bots.folders.is_empty() && run.played() == 0;
    if is_new_class && run.manifest().settings.seed == DEFAULT_SEED {
        noteln!(
            "Students can see the default seed's openings. For grades, start a run with --seed secret."
        );
    }
    if settings.is_on_slurm() {
        return;
    }
    // A teacher has an evening to plan. Anyone else is better served by the measured time left.
    let is_class = !settings.bots.folders.is_empty();
    if is_class && workload.worst_case().is_some_and(|worst| worst > LONG_RUN) {
        noteln!("{}\n{}", worst_case(&workload), shortcuts(run.manifest()));
    }
    let (jobs, cores) = (workload.jobs, sandbox::physical_cores());
    if jobs > cores {
        let cores = counted(cores, "core");
        log::warn!(
            "--jobs {jobs} is more than this machine's {cores}, so bots will slow each other down"
        );
    }
}

pub fn dry_run(run: &Run, settings: &Settings, args: &RunArgs) -> Result<()> {
    let (manifest, workload) = (run.manifest(), workload(run, settings));
    let budget = args.budget.map(Duration::from_millis);
    let fits = budget.map(|budget| workload.worst_case().is_some_and(|worst| worst <= budget));
    let tight_budget = budget.filter(|_| fits == Some(false));
    let proposals =
        tight_budget.map(|budget| workload.proposals(manifest, budget)).unwrap_or_default();
    let jobs_needed = tight_budget.and_then(|budget| workload.jobs_needed(budget));
    let names: Vec<&str> = manifest.entrants.iter().map(|entrant| entrant.name.as_str()).collect();
    if args.json {
        return output::json(&serde_json::json!({
            "run": run.folder().to_string_lossy(),
            "format": manifest.format.name(),
            "bots": names,
            "rules": manifest.settings.rules,
            "limits": manifest.settings.limits,
            "openings": manifest.openings,
            "games": manifest.total_games(),
            "games_to_play": workload.games,
            "jobs": workload.jobs,
            "moves_per_game": workload.moves,
            "worst_case_seconds": workload.worst_case().map(|worst| worst.as_secs()),
            "fits_budget": fits,
            "proposals": proposals,
            "jobs_needed": jobs_needed,
        }));
    }
    outln!("{}", headline(run));
    outln!("Bots:     {}", printable(&names.join(", ")));
    outln!("Rules:    {}", rules_in_words(&manifest.settings.rules));
    outln!("Limits:   {}", limits(&manifest.settings.limits));
    outln!("Openings: {} ({})", manifest.openings.len(), manifest.opening_source);
    outln!("{}", worst_case(&workload));
    match budget.map(format_duration) {
        None => outln!("{}", shortcuts(manifest)),
        Some(budget) if fits == Some(true) => outln!("That fits in {budget}."),
        Some(budget) if proposals.is_empty() => {
            outln!("No fair settings fit in {budget} on {}.", counted(workload.jobs, "job"))
        }
        Some(budget) => outln!("To fit in {budget}, add one of these:"),
    }
    let width = proposals.iter().map(|proposal| proposal.flags.len()).max().unwrap_or(0);
    for proposal in &proposals {
        let worst = format_duration(Duration::from_secs(proposal.worst_case_seconds));
        outln!(
            "  {:width$}   {}, at worst {worst}",
            proposal.flags,
            counted(proposal.games, "game")
        );
    }
    if let Some(jobs) = jobs_needed {
        outln!(
            "The settings as they are fit on {} (see --shard and --slurm).",
            counted(jobs, "core")
        );
    }
    Ok(())
}

fn headline(run: &Run) -> String {
    let manifest = run.manifest();
    let done = match run.played() {
        0 => String::new(),
        played => format!(", {} of them played", with_commas(played as u64)),
    };
    format!(
        "A {} of {}: {}{}{done}, in {}",
        manifest.format,
        counted(manifest.entrants.len(), "bot"),
        if manifest.format.sprt().is_some() { "up to " } else { "" },
        counted(manifest.total_games(), "game"),
        printable(&run.folder().to_string_lossy())
    )
}

fn worst_case(workload: &Workload) -> String {
    let Some(worst) = workload.worst_case() else {
        return "Worst case: no bound, since a bot may take as long as it likes.".into();
    };
    format!(
        "Worst case: {} on {}, if every bot takes all its time and every game lasts {} moves.",
        format_duration(Duration::from_secs(worst.as_secs_f64().ceil() as u64)),
        counted(workload.jobs, "job"),
        workload.moves
    )
}

fn shortcuts(manifest: &Manifest) -> String {
    let mut flags = vec!["a lower --move-time"];
    flags.extend((manifest.games > 2).then_some("fewer --games"));
    flags.extend(
        (manifest.format == Format::RoundRobin && manifest.entrants.len() > 16)
            .then_some("--format swiss"),
    );
    format!(
        "To shorten it: {}, or more cores. --dry-run --budget 1h proposes settings.",
        flags.join(", ")
    )
}

fn limits(limits: &Limits) -> String {
    let time = |ms: Option<u64>| {
        ms.map_or("unlimited time".into(), |ms| format_duration(Duration::from_millis(ms)))
    };
    let game = match limits.game_time_ms {
        None => String::new(),
        game_time => {
            format!("{} a game plus {} a move, ", time(game_time), time(Some(limits.increment_ms)))
        }
    };
    format!(
        "{} a move, {game}{} to start, on the {} clock; {} memory",
        time(limits.move_time_ms),
        time(limits.start_time_ms),
        limits.clock,
        limits
            .memory_bytes
            .map_or("unlimited".into(), |bytes| format!("{} of", format_size(bytes)))
    )
}

/// Shows what happens while games are played.
pub fn event_printer(run_folder: &Path, trace: bool) -> impl FnMut(Event<'_>) + use<> {
    let (folder, mut told) = (shell_word(&run_folder.to_string_lossy()), HashSet::new());
    move |event| match event {
        Event::Saved(record) => {
            for fault in record.faults.iter().filter(|fault| fault.reason != Reason::BuildFailed) {
                if told.len() < MOST_NOTICES
                    && told.insert((record.name(fault.player).to_owned(), fault.reason))
                {
                    print_fault(&folder, record, fault);
                }
            }
        }
        Event::Progress { done, total } => progress::show_games(done, total, !trace),
        Event::Retrying(games) => noteln!(
            "This machine stalled twice in {}, which will now be played alone.",
            counted(games, "game")
        ),
        Event::Stopping => {
            noteln!("Finishing the games that are running. Press Ctrl-C again to drop them.")
        }
    }
}

fn print_fault(folder: &str, record: &GameRecord, fault: &Fault) {
    let (id, turn, reason) = (record.id, fault.turn, fault.reason);
    noteln!(
        "{} {} game {id:.8} {} ({reason}): {}\n  To save its input: kalah input {folder} {id:.8} --player {} --turn {turn} --out input.txt",
        printable(record.name(fault.player)),
        if fault.substituted { "gets a random move in" } else { "forfeits" },
        if turn == 0 { "at start-up".into() } else { format!("on turn {turn}") },
        printable_lines(&fault.detail).replace('\n', "\n  "),
        fault.player.name(),
    )
}
