//! Playing many games at once. Each worker is a thread with a core and a runtime of its own, so
//! no game waits for another.

use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError, mpsc};
use std::time::{Duration, Instant};

use mancala_referee::record::{GameRecord, Stall};
use mancala_referee::rules::{BySide, Side};

use crate::engine::bots::Bot;
use crate::engine::player::{Monitor, MonitorOptions};
use crate::engine::runner::{self, GameRunner, Played, TRIES, Try};
use crate::sandbox::{self, Core, Interrupts, KeepAwake, Launcher};
use crate::support::error::{Error, IoContext, Result};
use crate::support::progress::OnProgress;
use crate::support::text::counted;
use crate::tournament::plan::Plan;
use crate::tournament::starts::{HANGS_TO_GIVE_UP, HANGS_TO_WAIT, Starts};
use crate::tournament::store::artifacts;
use crate::tournament::store::run::Run;
use crate::tournament::store::writer::LogWriter;

/// Games are synced to disk in groups this far apart, and reported only after that.
const BETWEEN_SYNCS: Duration = Duration::from_millis(200);

/// What happens while games are played. Events come on the thread that asked for the games.
#[derive(Clone, Copy, Debug)]
pub enum Event<'a> {
    /// A game is safe on disk.
    Saved(&'a GameRecord),
    /// How many of the run's games are played.
    Progress { done: u64, total: u64 },
    /// This many games, which the host spoiled twice, are now played alone.
    Retrying(usize),
    /// An interrupt has come, and the running games are being finished.
    Stopping,
}

pub type OnEvent<'a> = &'a mut dyn FnMut(Event<'_>);

/// Says after each game whether the run has played enough.
pub type StopRule = Box<dyn FnMut(&Run) -> bool + Send>;

#[derive(Clone, Copy, Debug)]
pub struct PlayOptions {
    pub jobs: usize,
    pub fresh_processes: bool,
    pub trace: bool,
}

/// All that it takes to play a run's games on this machine.
pub struct Workers<'a> {
    /// In the order of the run's entrants.
    pub bots: &'a [Bot],
    pub launcher: &'a Launcher,
    pub options: PlayOptions,
    /// After one interrupt no game starts; after two, running games are dropped.
    pub interrupts: Interrupts,
    /// For what must be prepared before the first game.
    pub on_progress: OnProgress<'a>,
    pub starts: Starts,
}

/// A game to play, and the tries at it that the host has spoiled.
type Pending = (usize, Vec<Stall>);

/// What the workers share while they play.
struct Shared<'a> {
    workers: &'a Workers<'a>,
    plan: Plan,
    folder: PathBuf,
    log: Mutex<Log<'a>>,
    /// The games of bots that have hung at every start so far.
    waiting: Mutex<Vec<usize>>,
    stalled: Mutex<Vec<Pending>>,
    halted: AtomicBool,
}

struct Log<'a> {
    run: &'a mut Run,
    writer: LogWriter,
    stop_rule: Option<StopRule>,
    unsynced: Vec<GameRecord>,
    done: u64,
    total: u64,
}

impl Workers<'_> {
    /// Plays the games with these numbers, or as many as the stop rule wants, and appends them to
    /// the run's log. The caller holds the run's lock.
    pub fn play(
        &self,
        run: &mut Run,
        mut wanted: Vec<usize>,
        stop_rule: Option<StopRule>,
        on_event: OnEvent<'_>,
    ) -> Result<()> {
        let (plan, folder) = (run.plan().clone(), run.folder().to_owned());
        let manifest = plan.manifest();
        run.refresh()?;
        let writer = LogWriter::open(&folder, run.read_to())?;
        if wanted.is_empty() {
            return Ok(());
        }
        runner::admit(self.bots, &manifest.settings.rules, &manifest.openings, self.on_progress)?;
        self.starts.note_finished(run);
        sandbox::raise_descriptor_limit();
        let _awake = KeepAwake::start();

        let unpaired = manifest.total_games().saturating_sub(manifest.game_count);
        let done = run.played().min(plan.game_count() - wanted.len()) as u64;
        let total = done + wanted.len() as u64 + unpaired;
        let (sync, jobs) = (writer.syncer()?, self.options.jobs.min(wanted.len()));
        // Pairings with the same sum share no bot, so all bots advance together: the table so far
        // and the time left both mean something.
        wanted.sort_by_cached_key(|&game| {
            let players = plan.slot(game).players;
            ((players.south + players.north) % self.bots.len()) as u16
        });
        // A stop rule takes the games in plan order, so nobody may run far ahead.
        let largest_share = if stop_rule.is_some() { 1 } else { 64 };
        let queue = Mutex::new(shares(&wanted, manifest.games as usize, jobs, largest_share));
        let log = Mutex::new(Log { run, writer, stop_rule, unsynced: Vec::new(), done, total });
        let (waiting, stalled, halted) = Default::default();
        let shared = Shared { workers: self, plan, folder, log, waiting, stalled, halted };

        let cores = sandbox::claim_cores(jobs);
        shared.supervise(&cores, on_event, &sync, |runner| {
            let games = std::iter::from_fn(|| locked(&queue).next()).flatten();
            let games = games.filter(|&&game| !shared.put_off(game));
            shared.play_all(runner, games.map(|&game| (game, Vec::new())), TRIES - 1, HANGS_TO_WAIT)
        })?;
        let mut waiting = std::mem::take(&mut *locked(&shared.waiting));
        if !waiting.is_empty() && !shared.is_ending() {
            waiting.sort_unstable();
            let queue = Mutex::new(waiting.into_iter().map(|game| (game, Vec::new())));
            shared.supervise(&cores, on_event, &sync, |runner| {
                let games = std::iter::from_fn(|| locked(&queue).next());
                shared.play_all(runner, games, TRIES - 1, HANGS_TO_GIVE_UP)
            })?;
        }
        let last_tries = std::mem::take(&mut *locked(&shared.stalled));
        if !last_tries.is_empty() && !shared.is_ending() {
            on_event(Event::Retrying(last_tries.len()));
            shared.supervise(&cores[..1], on_event, &sync, |runner| {
                shared.play_all(runner, last_tries.iter().cloned(), TRIES, HANGS_TO_GIVE_UP)
            })?;
        }
        shared.conclude()
    }
}

impl Shared<'_> {
    /// Runs `work` once on each core, and meanwhile syncs the log and reports what is in it.
    fn supervise(
        &self,
        cores: &[Option<Core>],
        on_event: OnEvent<'_>,
        sync: &dyn Fn() -> Result<()>,
        work: impl Fn(&mut GameRunner) -> Result<()> + Sync,
    ) -> Result<()> {
        let Workers { launcher, options, interrupts, .. } = *self.workers;
        let PlayOptions { fresh_processes, trace, .. } = options;
        let options = &MonitorOptions {
            trace,
            reuse_processes: !fresh_processes,
            interrupts: Some(interrupts),
            ..MonitorOptions::default()
        };
        let (report, reports) = mpsc::channel();
        std::thread::scope(|scope| {
            for core in cores {
                let (own_report, work) = (report.clone(), &work);
                let worker = move || {
                    // On the bots' own core, a move needs no other core to wake up.
                    core.iter().for_each(Core::pin_current_thread);
                    let outcome = Monitor::new(launcher, core.clone(), options.clone())
                        .and_then(|monitor| work(&mut GameRunner::new(monitor)));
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

            let (mut failure, mut warned) = (None, false);
            loop {
                let news = reports.recv_timeout(BETWEEN_SYNCS);
                let all_done = matches!(news, Err(mpsc::RecvTimeoutError::Disconnected));
                let (games, progress) = {
                    let Log { unsynced, done, total, .. } = &mut *locked(&self.log);
                    (std::mem::take(unsynced), Event::Progress { done: *done, total: *total })
                };
                let on_disk = if games.is_empty() { Ok(()) } else { sync() };
                if on_disk.is_ok() {
                    games.iter().for_each(|record| on_event(Event::Saved(record)));
                }
                if let Err(error) = news.unwrap_or(Ok(())).and(on_disk) {
                    self.halted.store(true, Ordering::Relaxed);
                    failure.get_or_insert(error);
                }
                on_event(progress);
                if interrupts.count() == 1 && !all_done && !std::mem::replace(&mut warned, true) {
                    on_event(Event::Stopping);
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
        runner: &mut GameRunner,
        games: impl Iterator<Item = Pending>,
        most_tries: usize,
        most_hangs: usize,
    ) -> Result<()> {
        for (game, mut stalls) in games.take_while(|_| !self.is_ending()) {
            loop {
                match self.try_game(runner, game, most_hangs)? {
                    Try::Played(mut played) => {
                        played.record.stalls = stalls;
                        self.save(game, *played)?;
                        break;
                    }
                    Try::Stalled(stall) => {
                        let blank = self.plan.game(game).blank_record();
                        artifacts::save_stall(&self.folder, &blank, &stall)?;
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

    fn bots_of(&self, game: usize) -> BySide<&Bot> {
        self.plan.slot(game).players.map(|entrant| &self.workers.bots[entrant])
    }

    /// Leaves a game for the end if one of its bots has only hung so far, and says whether it did.
    fn put_off(&self, game: usize) -> bool {
        let (bots, starts) = (self.bots_of(game), &self.workers.starts);
        let hangs = Side::BOTH.iter().any(|&side| starts.has_only_hung(bots[side], HANGS_TO_WAIT));
        if hangs {
            locked(&self.waiting).push(game);
        }
        hangs
    }

    fn try_game(&self, runner: &mut GameRunner, game: usize, most_hangs: usize) -> Result<Try> {
        let (bots, starts) = (self.bots_of(game), &self.workers.starts);
        let stand_ins = bots.map(|bot| starts.stand_in(bot));
        let seated = BySide::from_fn(|side| stand_ins[side].as_ref().unwrap_or(bots[side]));
        let began = Instant::now();
        let outcome = runner.play(seated, &self.plan.game(game))?;
        if let Try::Played(played) = &outcome {
            for side in Side::BOTH {
                starts.note(seated[side], side, &played.record, began.elapsed(), most_hangs);
            }
        }
        Ok(outcome)
    }

    fn save(&self, game: usize, mut played: Played) -> Result<()> {
        // The only games that a run plays a second time are those lost to a build that now works.
        if let Some(earlier) = locked(&self.log).run.outcome(game) {
            played.record.attempt = earlier.attempt.saturating_add(1);
            played.record.replaced_because =
                Some("the bot could not be built before, and now can".into());
        }
        artifacts::save_output(&self.folder, &played)?;
        let line = played.record.to_line();
        let log = &mut *locked(&self.log);
        let offset = log.writer.append(&line)?;
        log.run.count_appended(&played.record, offset, line.len());
        log.unsynced.push(played.record);
        log.done += 1;
        if log.stop_rule.as_mut().is_some_and(|is_enough| is_enough(log.run)) {
            self.halted.store(true, Ordering::Relaxed);
        }
        Ok(())
    }

    fn is_ending(&self) -> bool {
        self.halted.load(Ordering::Relaxed) || self.workers.interrupts.count() > 0
    }

    fn conclude(&self) -> Result<()> {
        let unplayed = locked(&self.stalled);
        if self.workers.interrupts.count() > 0 {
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

/// Cuts the games into shares for the workers. Each is of one pairing, so that reusable bots are
/// launched once, and they grow smaller toward the end, so that all workers finish together.
fn shares(
    mut rest: &[usize],
    games_per_pairing: usize,
    jobs: usize,
    largest: usize,
) -> impl Iterator<Item = &[usize]> {
    std::iter::from_fn(move || {
        let pairing = rest.first()? / games_per_pairing;
        let at_most = rest.iter().take((rest.len() / (4 * jobs)).clamp(1, largest));
        rest.split_off(..at_most.take_while(|&game| game / games_per_pairing == pairing).count())
    })
}

/// What a lock guards stays whole even if a worker has panicked.
fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_game_is_dealt_once_and_no_share_spans_two_pairings() {
        let games: Vec<usize> = (0..500).filter(|game| game % 7 != 0).collect();
        let shares: Vec<&[usize]> = shares(&games, 10, 2, 64).collect();
        assert_eq!(shares.concat(), games);
        assert!(shares.iter().all(|share| share[0] / 10 == share[share.len() - 1] / 10));
        assert_eq!((shares[0].len(), shares[shares.len() - 1].len()), (8, 1));
    }
}
