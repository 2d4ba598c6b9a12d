//! Playing a run: settings go in, events come out, and the run's folder holds the games.

use std::path::Path;

use super::manifest::{BuildStatus, Entrant, Manifest};
use super::plan::Plan;
use super::starts::Starts;
use super::store::folder::{self, RunLock};
use super::store::run::{Run, read_plan, write_plan};
use super::workers::{OnEvent, Workers};
use super::{Settings, Split, cluster, forgotten, protocols, resume, review};
use crate::engine::bots::{self, Bot};
use crate::engine::prepare;
use crate::sandbox::{Interrupts, Launcher};
use crate::support::error::{Error, Result};
use crate::support::layout;
use crate::support::progress::OnProgress;
use crate::support::text::printable;

const BUILT_BEFORE: &str = "the same files were built for this run before, but now: ";

/// A run whose bots are built, and whose folder is locked for as long as this lives.
pub struct Runner<'a> {
    pub run: Run,
    settings: &'a Settings,
    bots: Vec<Bot>,
    launcher: Launcher,
    on_progress: OnProgress<'a>,
    _lock: RunLock,
}

/// The run that these settings would play or resume. Nothing is built or written.
pub fn preview(settings: &Settings) -> Result<Run> {
    let (_, mut manifest) = settings.read_bots()?;
    if !settings.always_new {
        resume_stored(settings, &settings.folder, &mut manifest)?;
    }
    load(&settings.folder, manifest)
}

impl Runner<'_> {
    /// Builds the bots, and starts a run or resumes the one that the folder holds.
    pub fn prepare<'a>(settings: &'a Settings, on_progress: OnProgress<'a>) -> Result<Runner<'a>> {
        let (mut identified, mut manifest) = settings.read_bots()?;
        let (launcher, bot_folders) = (Launcher::new(&settings.sandbox)?, &settings.bots.folders);
        if !bot_folders.is_empty() {
            launcher.require_isolation()?;
        }
        let run_folder = match settings.always_new {
            true => folder::create_new(&settings.folder)?,
            false => settings.folder.clone(),
        };
        let _lock = folder::claim(&run_folder)?;
        let stored = resume_stored(settings, &run_folder, &mut manifest)?;
        bot_folders.iter().chain([&run_folder]).for_each(|private| launcher.hide(private));
        if let Some(stored) = &stored {
            protocols::keep_stored(&mut identified, stored, settings.protocol.is_some())?;
        }
        let are_submissions = Vec::from_iter(identified.iter().map(|bot| bot.is_submission));
        let mut bots = prepare::identified(identified, &launcher, on_progress)?;
        let spoken = bots.iter().map(|bot| bot.failure().is_none().then_some(bot.protocol));
        let refusals =
            protocols::failures(&Vec::from_iter(spoken.zip(are_submissions)), &manifest)?;
        for ((entrant, bot), refusal) in manifest.entrants.iter_mut().zip(&mut bots).zip(refusals) {
            if let Some(refusal) = refusal {
                *bot = bot.failing(refusal);
            }
            entrant.protocol = bot.protocol_to_store();
            if let Some(why) = bot.build_failure() {
                (entrant.build, entrant.build_detail) = (BuildStatus::Failed, Some(why.to_owned()));
                entrant.host_lacks = bot.host_lacks();
                if stored.as_ref().is_some_and(|stored| was_built(stored, entrant)) {
                    entrant.host_lacks = true;
                    entrant.build_detail = Some(format!("{BUILT_BEFORE}{why}"));
                }
            }
        }
        manifest.isolation = Some(launcher.isolation().clone());
        manifest.bot_folders = bot_folders
            .iter()
            .map(|it| folder::path_from(&run_folder, it))
            .collect::<Result<_>>()?;
        // A damaged log is found here, before anything in the folder has been replaced.
        let mut run = load(&run_folder, manifest)?;
        if let Some(stored) = stored {
            carry_over(stored, &mut run);
        }
        bots.iter().try_for_each(|bot| bots::keep_copy(bot, &run_folder))?;
        write_plan(&run_folder, run.plan())?;
        Ok(Runner { run, settings, bots, launcher, on_progress, _lock })
    }

    /// Plays until the format wants no more games. However it ends, `run` then holds all that
    /// were finished, and the caller can write their results.
    pub fn play(&mut self, interrupts: Interrupts, on_event: OnEvent<'_>) -> Result<()> {
        let Runner { run, settings, bots, launcher, on_progress, .. } = self;
        let (options, starts) = (settings.options, Starts::default());
        let workers = Workers { bots, launcher, options, interrupts, on_progress, starts };
        loop {
            match (&settings.split, run.manifest().format.stop_rule()) {
                (Some(Split::Slurm(slurm)), _) => {
                    cluster::play_on_slurm(run, slurm, interrupts, on_event)?
                }
                (Some(Split::Shard(shard)), _) => {
                    let holds = shard.share_of(run.plan());
                    let wanted = run.games_to_play().filter(|&game| holds(game)).collect();
                    workers.play(run, wanted, None, on_event)?
                }
                (None, None) => workers.play(run, run.games_to_play().collect(), None, on_event)?,
                (None, Some(mut is_enough)) => {
                    let wanted = if is_enough(run) { Vec::new() } else { run.missing().collect() };
                    workers.play(run, wanted, Some(is_enough), on_event)?
                }
            }
            let Some(manifest) = run.manifest().format.next_plan(run)? else { return Ok(()) };
            *run = load(run.folder(), manifest)?;
            write_plan(run.folder(), run.plan())?;
        }
    }
}

/// Gives the manifest that the folder holds, if it has one.
fn resume_stored(
    settings: &Settings,
    run_folder: &Path,
    manifest: &mut Manifest,
) -> Result<Option<Manifest>> {
    if !run_folder.join(layout::MANIFEST).exists() {
        return Ok(None);
    }
    let stored = read_plan(run_folder)?.manifest().clone();
    forgotten::enter_again(&stored, manifest);
    for change in resume::reconcile(run_folder, &stored, manifest)? {
        log::info!("{}", printable(&change));
    }
    // A shard cannot tell which games the others have.
    if settings.shard().is_none() {
        forgotten::drop_those_needed(run_folder, manifest)?;
    }
    Ok(Some(stored))
}

/// Whether this very bot has been built for the run. If it now fails, the machine has changed.
fn was_built(stored: &Manifest, entrant: &Entrant) -> bool {
    let failed_since = |it: &Entrant| it.build_detail.iter().any(|it| it.starts_with(BUILT_BEFORE));
    let mut same = stored.entrants.iter().filter(|earlier| earlier.hash == entrant.hash);
    same.any(|earlier| earlier.build == BuildStatus::Ok || failed_since(earlier))
}

/// Says what a resumed run outdates, and claims no sandbox for it that no game had.
fn carry_over(stored: Manifest, run: &mut Run) {
    let plays_on = !run.is_finished() || run.games_to_play().next().is_some();
    let is_resized = stored.game_count != run.manifest().game_count;
    if (plays_on || is_resized) && run.folder().join(review::CSV_FILE).exists() {
        log::info!("{} will be out of date until `kalah review` is run again.", review::CSV_FILE);
    }
    if run.played() == 0 || stored.isolation == run.manifest().isolation {
        return;
    }
    let both = stored.isolation.as_ref().zip(run.manifest().isolation.as_ref());
    if both.is_none_or(|(before, now)| before.protections != now.protections) {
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
