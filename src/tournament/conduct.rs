//! One `match` or `tournament` command, from its settings to its standings.

use std::path::Path;

use mancala_referee::record::Reason;

use super::workers::{OnEvent, PlayOptions, Workers};
use super::{Field, RunArgs, folder, preview, resume};
use crate::engine::bots::{self, Bot};
use crate::sandbox::{self, Interrupts, Launcher};
use crate::support::error::{Error, Result};
use crate::support::layout;
use crate::support::text::{counted, printable, printable_lines, shell_word};
use crate::tournament::schedule::manifest::{BuildStatus, Format, Manifest, Sprt};
use crate::tournament::schedule::plan::Plan;
use crate::tournament::scoring::{self, SprtState, Standings};
use crate::tournament::store::folder::{claim, path_from};
use crate::tournament::store::run::{Run, read_plan, write_plan};
use crate::tournament::{cluster, results, review};
use crate::web;

pub fn conduct<P: FnMut(super::Event<'_>)>(
    args: &RunArgs,
    field: &Field,
    printer: fn(&Path, bool) -> P,
) -> Result<()> {
    field.check(args)?;
    let identified = bots::identify(&[&field.players[..], &field.opponents].concat())?;
    if let Some(out) =
        args.out.as_ref().filter(|out| identified.iter().any(|it| it.is_read_from(out)))
    {
        return Err(Error::input(format!(
            "--out {} is one of the bots; give the run a folder of its own",
            out.display()
        )));
    }
    let mut manifest = field.manifest(args, &identified)?;
    Plan::new(manifest.clone()).map_err(Error::input)?;
    if args.dry_run {
        let run_folder = folder::choose(args, field, &manifest)?;
        resume_stored(&run_folder, &mut manifest)?;
        return preview::dry_run(&load(&run_folder, manifest)?, args);
    }

    let launcher = Launcher::new(&args.sandbox.resolve())?;
    if !field.folders.is_empty() {
        launcher.require_isolation()?;
    }
    let run_folder = folder::choose(args, field, &manifest)?;
    let _lock = claim(&run_folder)?;
    let stored = resume_stored(&run_folder, &mut manifest)?;
    for private in field.folders.iter().chain([&run_folder]) {
        launcher.hide(private);
    }
    let bots = bots::build(identified, &launcher, &crate::cli::progress::show)?;
    note_builds(&mut manifest, &bots);
    manifest.isolation = serde_json::to_value(launcher.isolation()).map_err(Error::host)?;
    manifest.bot_folders =
        field.folders.iter().map(|bots| path_from(&run_folder, bots)).collect::<Result<_>>()?;
    // A damaged log is found here, before anything in the folder has been replaced.
    let mut run = load(&run_folder, manifest)?;
    if let Some(stored) = stored {
        carry_over(stored, &mut run);
    }
    bots.iter().try_for_each(|bot| bots::keep_copy(bot, &run_folder))?;

    let interrupts = Interrupts::install();
    write_plan(&run_folder, run.plan())?;
    preview::announce(&run, args);
    let options =
        PlayOptions { jobs: args.jobs(), fresh_processes: args.fresh_processes, trace: args.trace };
    let workers = Workers { bots: &bots, launcher: &launcher, options, interrupts };
    let played = play(&mut run, args, &workers, &mut printer(&run_folder, args.trace));
    // Whatever stopped the games, the standings so far are worth having.
    let published = publish(&run, args);
    if matches!(played, Err(Error::Interrupted | Error::Host(_))) {
        let is_new_each_time = args.out.is_none() && field.format == Format::Match;
        let out = format!(" with --out {}", shell_word(&run_folder.to_string_lossy()));
        noteln!(
            "The finished games are saved. To go on, repeat the command{}",
            if is_new_each_time { &out } else { "." }
        );
    }
    played.and(published)
}

/// Gives the manifest that the folder holds, if it has one.
fn resume_stored(run_folder: &Path, manifest: &mut Manifest) -> Result<Option<Manifest>> {
    if !run_folder.join(layout::MANIFEST).exists() {
        return Ok(None);
    }
    let stored = read_plan(run_folder)?.manifest().clone();
    for change in resume::reconcile(run_folder, &stored, manifest)? {
        noteln!("{}", printable(&change));
    }
    Ok(Some(stored))
}

/// Says what a resumed run outdates, and claims no sandbox for it that no game had.
fn carry_over(stored: Manifest, run: &mut Run) {
    let plays_on = !run.is_finished() || run.games_to_play().next().is_some();
    let is_resized = stored.game_count != run.manifest().game_count;
    if (plays_on || is_resized) && run.folder().join(review::CSV_FILE).exists() {
        noteln!("{} will be out of date until `kalah review` is run again.", review::CSV_FILE);
    }
    if run.played() == 0 || stored.isolation == run.manifest().isolation {
        return;
    }
    if stored.isolation["protections"] != run.manifest().isolation["protections"] {
        log::warn!(
            "the run's earlier games had another sandbox, as each game's `isolation` shows. To play all under this one, choose another --out."
        );
    }
    if !plays_on {
        run.set_isolation(stored.isolation);
    }
}

fn load(run_folder: &Path, manifest: Manifest) -> Result<Run> {
    Run::with_plan(run_folder, Plan::new(manifest).map_err(Error::input)?)
}

fn note_builds(manifest: &mut Manifest, bots: &[Bot]) {
    for (entrant, bot) in manifest.entrants.iter_mut().zip(bots) {
        if let Some(why) = bot.build_failure() {
            noteln!(
                "{} forfeits its games (build-failed): {}",
                printable(&bot.name),
                printable_lines(why).replace('\n', "\n  ")
            );
            (entrant.build, entrant.build_detail) = (BuildStatus::Failed, Some(why.to_owned()));
        }
    }
}

fn play(run: &mut Run, args: &RunArgs, workers: &Workers, on_event: OnEvent) -> Result<()> {
    let cores = sandbox::physical_cores();
    if workers.options.jobs > cores && !args.slurm.slurm {
        log::warn!(
            "--jobs {} is more than this machine's {}, so bots will slow each other down",
            workers.options.jobs,
            counted(cores, "core")
        );
    }
    if let Some(test) = run.manifest().sprt {
        return play_sequential_test(run, test, workers, on_event);
    }
    loop {
        if args.slurm.slurm {
            cluster::play_on_slurm(run, &args.slurm, &args.task_flags)?;
        } else {
            let share = args.shard.map(|shard| shard.share_of(run.plan()));
            let is_ours = |&game: &usize| share.as_ref().is_none_or(|holds| holds(game));
            let wanted = run.games_to_play().filter(is_ours).collect();
            workers.play(run, wanted, None, on_event)?;
        }
        if run.manifest().swiss.is_none() || run.is_finished() {
            return Ok(());
        }
        let round = scoring::next_swiss_round(run)?;
        replan(run, |manifest| {
            manifest.swiss.iter_mut().for_each(|swiss| swiss.paired.push(round.clone()))
        })?;
    }
}

/// Plays until the pairs, taken in plan order, decide the test; then cuts the plan to those pairs.
fn play_sequential_test(
    run: &mut Run,
    test: Sprt,
    workers: &Workers,
    on_event: OnEvent,
) -> Result<()> {
    let mut state = SprtState::new(test);
    if !state.catch_up(run) {
        let (wanted, mut state) = (run.missing().collect(), state.clone());
        workers.play(run, wanted, Some(Box::new(move |run| state.catch_up(run))), on_event)?;
    }
    state.catch_up(run);
    let games = state.games();
    replan(run, |manifest| {
        manifest.games = games as u32;
        manifest.openings.truncate(games / 2);
    })
}

fn replan(run: &mut Run, change: impl FnOnce(&mut Manifest)) -> Result<()> {
    let mut manifest = run.manifest().clone();
    change(&mut manifest);
    *run = load(run.folder(), manifest)?;
    write_plan(run.folder(), run.plan())
}

fn publish(run: &Run, args: &RunArgs) -> Result<()> {
    let standings = Standings::of(run);
    results::write_files_of(run, &standings)?;
    if run.is_finished() {
        web::write_report(run)?;
    }
    results::print_of(run, &standings, args.json)?;
    let folder = shell_word(&run.folder().to_string_lossy());
    let forfeits = run.games().filter(|(_, outcome)| outcome.reason != Reason::Finished).count();
    if forfeits > 0 {
        noteln!(
            "{} ended in a forfeit; to see why: kalah replay {folder} --forfeits",
            counted(forfeits, "game")
        );
    }
    if run.is_finished() {
        noteln!("standings.csv and report.html are in {folder}");
    } else if args.shard.is_some() {
        noteln!("Join the parts with: kalah merge {folder} ... --out RUN");
    }
    Ok(())
}
