//! Playing many games at once. Each worker is a thread with a core and a runtime of its own, so
//! no game waits for another.

use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError, mpsc};
use std::time::Duration;

use mancala_referee::record::Stall;

use super::ledger::{self, Enough, Ledger};
use super::queue::Queue;
use crate::engine::bots::Bot;
use crate::engine::game::{self, Arena, ArenaOptions, Played, TRIES, Try};
use crate::sandbox::{self, Core, Interrupts, KeepAwake, Launcher};
use crate::support::error::{Error, IoContext, Result};
use crate::support::layout;
use crate::support::text::counted;
use crate::tournament::schedule::plan::Plan;
use crate::tournament::store::journal::Journal;
use crate::tournament::store::run::Run;

/// Games are synced to disk in groups this far apart, and reported only after that.
const BETWEEN_SYNCS: Duration = Duration::from_millis(200);

#[derive(Clone, Copy)]
pub struct PlayOptions {
    pub jobs: usize,
    pub fresh_processes: bool,
    pub trace: bool,
    /// After one interrupt no game starts; after two, running games are dropped.
    pub interrupts: Interrupts,
}

/// A game to play, and the tries at it that the host has spoiled.
type Pending = (usize, Vec<Stall>);

struct Crew<'a> {
    plan: Plan,
    folder: PathBuf,
    bots: &'a [Bot],
    launcher: &'a Launcher,
    options: PlayOptions,
    ledger: Mutex<Ledger<'a>>,
    stalled: Mutex<Vec<Pending>>,
    halted: AtomicBool,
}

/// Plays the games with these numbers and appends them to the run's log. The caller holds the
/// run's lock, and `bots` are in the order of the run's entrants.
pub fn play_games(
    run: &mut Run,
    wanted: Vec<usize>,
    bots: &[Bot],
    launcher: &Launcher,
    options: &PlayOptions,
) -> Result<()> {
    play_until(run, wanted, bots, launcher, options, None)
}

pub(super) fn play_until<'a>(
    run: &'a mut Run,
    mut wanted: Vec<usize>,
    bots: &'a [Bot],
    launcher: &'a Launcher,
    options: &PlayOptions,
    enough: Option<Enough<'a>>,
) -> Result<()> {
    let (plan, folder) = (run.plan().clone(), run.folder().to_owned());
    let manifest = plan.manifest();
    run.refresh()?;
    let journal = Journal::open(&folder, run.read_to())?;
    std::fs::create_dir_all(folder.join(layout::LOGS)).writing(&folder.join(layout::LOGS))?;
    if wanted.is_empty() {
        return Ok(());
    }
    game::admit(bots, &manifest.settings.rules, &manifest.openings)?;
    sandbox::raise_descriptor_limit();
    let _awake = KeepAwake::start();

    let unpaired = manifest.total_games().saturating_sub(manifest.game_count);
    let done_before = run.played().min(plan.game_count() - wanted.len()) as u64;
    let total = done_before + wanted.len() as u64 + unpaired;
    let progress = |written: u64| {
        crate::cli::progress::show_games(done_before + written, total, !options.trace)
    };
    let (sync, jobs) = (journal.syncer()?, options.jobs.min(wanted.len()));
    // Pairings with the same sum share no bot, so all bots advance together: the table so far and
    // the time left both mean something.
    wanted.sort_by_cached_key(|&game| {
        let players = plan.slot(game).players;
        ((players.south + players.north) % bots.len()) as u16
    });
    // A sequential test needs its pairs in plan order, so nobody may run far ahead.
    let queue =
        Queue::new(wanted, manifest.games as usize, jobs, if enough.is_some() { 1 } else { 64 });
    let (ledger, options) = (Mutex::new(Ledger::new(run, journal, enough)), *options);
    let crew = Crew {
        plan,
        folder,
        bots,
        launcher,
        options,
        ledger,
        stalled: Mutex::default(),
        halted: AtomicBool::new(false),
    };

    let cores = sandbox::claim_cores(jobs);
    crew.supervise(&cores, &progress, &sync, |arena| {
        let games = std::iter::from_fn(|| queue.take()).flatten();
        crew.play_all(arena, games.map(|&game| (game, Vec::new())), TRIES - 1)
    })?;
    let last_tries = std::mem::take(&mut *locked(&crew.stalled));
    if !last_tries.is_empty() && !crew.is_ending() {
        noteln!(
            "This machine stalled twice in {}, which will now be played alone.",
            counted(last_tries.len(), "game")
        );
        crew.supervise(&cores[..1], &progress, &sync, |arena| {
            crew.play_all(arena, last_tries.iter().cloned(), TRIES)
        })?;
    }
    crew.conclude()
}

impl Crew<'_> {
    /// Runs `work` once on each core, and meanwhile syncs the log and shows progress.
    fn supervise(
        &self,
        cores: &[Option<Core>],
        progress: &dyn Fn(u64),
        sync: &dyn Fn() -> Result<()>,
        work: impl Fn(&mut Arena<'_>) -> Result<()> + Sync,
    ) -> Result<()> {
        let PlayOptions { fresh_processes, trace, interrupts, .. } = self.options;
        let arena_options = ArenaOptions { trace, fresh_processes, interrupts: Some(interrupts) };
        let (report, reports) = mpsc::channel();
        std::thread::scope(|scope| {
            for core in cores {
                let (own_report, work) = (report.clone(), &work);
                let worker = move || {
                    // On the bots' own core, a move needs no other core to wake up.
                    core.iter().for_each(Core::pin_current_thread);
                    let outcome = Arena::new(self.launcher, core.as_ref(), arena_options)
                        .and_then(|mut arena| work(&mut arena));
                    let _ = own_report.send(outcome);
                };
                if let Err(error) = std::thread::Builder::new()
                    .spawn_scoped(scope, worker)
                    .trying_to("start a worker")
                {
                    let _ = report.send(Err(error));
                }
            }
            drop(report);

            let (mut failure, mut synced, mut warned) = (None, 0, false);
            loop {
                let news = reports.recv_timeout(BETWEEN_SYNCS);
                let all_done = matches!(news, Err(mpsc::RecvTimeoutError::Disconnected));
                let (written, notices) = {
                    let mut ledger = locked(&self.ledger);
                    (ledger.written, std::mem::take(&mut ledger.notices))
                };
                let on_disk =
                    if std::mem::replace(&mut synced, written) < written { sync() } else { Ok(()) };
                if let Err(error) = news.unwrap_or(Ok(())).and(on_disk) {
                    self.halted.store(true, Ordering::Relaxed);
                    failure.get_or_insert(error);
                }
                notices.iter().for_each(|notice| noteln!("{notice}"));
                progress(written as u64);
                if interrupts.count() == 1 && !all_done && !std::mem::replace(&mut warned, true) {
                    noteln!(
                        "Finishing the games that are running. Press Ctrl-C again to drop them.",
                    );
                }
                if all_done {
                    return failure.map_or(Ok(()), Err);
                }
            }
        })
    }

    /// Plays each game until it is finished, or has been spoiled `most_tries` times in all.
    fn play_all(
        &self,
        arena: &mut Arena<'_>,
        games: impl Iterator<Item = Pending>,
        most_tries: usize,
    ) -> Result<()> {
        for (game, mut stalls) in games.take_while(|_| !self.is_ending()) {
            let (planned, players) = (self.plan.game(game), self.plan.slot(game).players);
            loop {
                match arena.play(players.map(|entrant| &self.bots[entrant]), &planned)? {
                    Try::Played(mut played) => {
                        played.record.stalls = stalls;
                        self.enter(game, &mut played)?;
                        break;
                    }
                    Try::Stalled(stall) => {
                        ledger::save_stall(&self.folder, &planned.blank_record(), &stall)?;
                        stalls.push(stall);
                    }
                }
                if stalls.len() >= most_tries || self.is_ending() {
                    locked(&self.stalled).push((game, stalls));
                    break;
                }
            }
        }
        Ok(())
    }

    fn enter(&self, game: usize, played: &mut Played) -> Result<()> {
        // The only games that a run plays a second time are those lost to a build that now works.
        if let Some(earlier) = locked(&self.ledger).run.outcome(game) {
            played.record.attempt = earlier.attempt.saturating_add(1);
            played.record.replaced_because =
                Some("the bot could not be built before, and now can".into());
        }
        ledger::save_output(&self.folder, played)?;
        let line = played.record.to_line();
        if locked(&self.ledger).enter(&played.record, &line)? {
            self.halted.store(true, Ordering::Relaxed);
        }
        Ok(())
    }

    fn is_ending(&self) -> bool {
        self.halted.load(Ordering::Relaxed) || self.options.interrupts.count() > 0
    }

    fn conclude(&self) -> Result<()> {
        let unplayed = locked(&self.stalled);
        if self.options.interrupts.count() > 0 {
            return Err(Error::Interrupted);
        }
        if unplayed.is_empty() || self.is_ending() {
            return Ok(());
        }
        let ids: Vec<String> = unplayed
            .iter()
            .take(5)
            .map(|&(game, _)| format!("{:.8}", self.plan.game(game).id()))
            .collect();
        Err(Error::host(format!(
            "{} left unplayed ({}{}): this machine stalled and made a bot late in all {TRIES} tries, and no bot is \
             blamed. Close other programs and repeat the command, or start a run with --clock cpu.",
            counted(unplayed.len(), "game"),
            ids.join(", "),
            if unplayed.len() > ids.len() { ", ..." } else { "" }
        )))
    }
}

/// What a lock guards stays whole even if a worker has panicked.
fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
