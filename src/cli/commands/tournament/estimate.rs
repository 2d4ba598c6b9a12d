//! How long a run can take, and settings that would take less.

use std::time::Duration;

use mancala_referee::record::Limits;
use mancala_referee::rules::{Game, Rules};
use serde::Serialize;

use crate::engine::seeded::Seeded;
use crate::tournament::formats::Format;
use crate::tournament::formats::swiss;
use crate::tournament::manifest::Manifest;

/// Below these, bots in Java and Python lose on time to their own runtimes.
const SHORTEST_MOVE_MS: u64 = 10;
const SHORTEST_START_MS: u64 = 2_000;

/// The work in a run, and the cores that share it.
#[derive(Clone, Copy, Debug)]
pub struct Workload {
    pub games: u64,
    pub jobs: usize,
    /// The moves in a long game.
    pub moves: u64,
    pub limits: Limits,
}

/// Flags to add to the command, and the worst case with them.
#[derive(Debug, Serialize)]
pub struct Proposal {
    pub flags: String,
    pub games: u64,
    pub worst_case_seconds: u64,
}

/// The length of the longest of 200 random games.
fn long_game(rules: Rules) -> u64 {
    let mut random = Seeded::new(0);
    let lengths = (0..200).map(|_| {
        let mut game = Game::new(rules);
        let play_one = || {
            let chosen = game.legal_moves().nth(random.below(game.legal_moves().count()))?;
            game.play(chosen).ok()
        };
        std::iter::from_fn(play_one).count() as u64
    });
    lengths.max().unwrap_or(0)
}

impl Workload {
    pub fn new(manifest: &Manifest, games: u64, jobs: usize) -> Workload {
        Workload {
            games,
            jobs,
            moves: long_game(manifest.settings.rules),
            limits: manifest.settings.limits,
        }
    }

    /// The time if every bot takes all that it may, in long games. `None` is without bound.
    pub fn worst_case(&self) -> Option<Duration> {
        let Limits { move_time_ms, game_time_ms, increment_ms, start_time_ms, .. } = self.limits;
        let by_moves = move_time_ms.map(|ms| ms * self.moves);
        let by_clocks = game_time_ms.map(|ms| 2 * ms + increment_ms * self.moves);
        let one_game = by_moves.into_iter().chain(by_clocks).min()? + 2 * start_time_ms?;
        Some(Duration::from_millis(one_game.saturating_mul(self.in_a_row())))
    }

    /// Settings whose worst case fits the budget: from the same games with less time to think,
    /// to fewer games with more.
    pub fn proposals(&self, manifest: &Manifest, budget: Duration) -> Vec<Proposal> {
        let pairings = manifest.total_games() / u64::from(manifest.games);
        let mut shapes = vec![(String::new(), self.games)];
        for games in [4, 2].into_iter().filter(|&games| games < manifest.games) {
            shapes.push((format!("--games {games} "), pairings * u64::from(games)));
        }
        let rounds = swiss::default_rounds(manifest.entrants.len());
        let swiss_pairings = swiss::pairings(manifest.entrants.len(), rounds);
        if manifest.format == Format::RoundRobin && 2 * swiss_pairings <= pairings {
            shapes
                .push((format!("--format swiss --rounds {rounds} --games 2 "), 2 * swiss_pairings));
        }
        shapes
            .into_iter()
            .filter_map(|(flags, games)| Workload { games, ..*self }.fitted(flags, budget))
            .collect()
    }

    /// The jobs with which these very settings fit the budget.
    pub fn jobs_needed(&self, budget: Duration) -> Option<u64> {
        let one_game = Workload { games: 1, ..*self }.worst_case()?;
        let in_a_row = (budget.as_millis() / one_game.as_millis().max(1)) as u64;
        (in_a_row > 0).then(|| self.games.div_ceil(in_a_row))
    }

    /// Lowers the limits, if need be, until the games fit.
    fn fitted(mut self, mut flags: String, budget: Duration) -> Option<Proposal> {
        if self.worst_case().is_none_or(|worst| worst > budget) {
            let per_game = budget.as_millis() as u64 / self.in_a_row().max(1);
            let start_ms = round_down(per_game / 10)
                .max(SHORTEST_START_MS)
                .min(self.limits.start_time_ms.unwrap_or(u64::MAX));
            let move_ms = round_down(per_game.checked_sub(2 * start_ms)? / self.moves.max(1));
            if self.limits.move_time_ms.is_none_or(|now| move_ms < now) {
                if move_ms < SHORTEST_MOVE_MS {
                    return None;
                }
                self.limits.move_time_ms = Some(move_ms);
                flags += &format!("--move-time {} ", as_flag(move_ms));
            }
            if self.limits.start_time_ms.replace(start_ms) != Some(start_ms) {
                flags += &format!("--start-time {} ", as_flag(start_ms));
            }
        }
        Some(Proposal {
            flags: flags.trim_end().into(),
            games: self.games,
            worst_case_seconds: self.worst_case()?.as_secs(),
        })
    }

    fn in_a_row(&self) -> u64 {
        self.games.div_ceil(self.jobs as u64)
    }
}

/// To two significant digits.
fn round_down(number: u64) -> u64 {
    let unit = 10_u64.pow(number.max(10).ilog10() - 1);
    number / unit * unit
}

fn as_flag(ms: u64) -> String {
    if ms < 1_000 { format!("{ms}ms") } else { format!("{}s", ms as f64 / 1_000.0) }
}
