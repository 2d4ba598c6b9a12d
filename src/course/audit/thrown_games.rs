//! Bots that play far worse against one opponent than against the rest.

use std::collections::{BTreeMap, HashSet};

use mancala_referee::record::Digest;
use mancala_referee::rules::BySide;

use super::units::hash;
use crate::support::error::Result;
use crate::support::text::counted;
use crate::tournament::review::{Choice, Reviews};
use crate::tournament::store::run::Run;

/// The test counts a move's loss up to this many stones, so that one blunder proves nothing.
const LOSS_CAP: usize = 4;
/// How often chance alone may name anyone in a whole run.
const FALSE_ALARMS: f64 = 0.1;
/// "Far worse" is both this many times the stones per move, and this many stones more.
const LEAST_RATIO: f64 = 2.0;
const LEAST_EXCESS: f64 = 1.0;

/// A bot's freely chosen, exactly judged moves against one opponent, or against all.
#[derive(Clone, Default)]
struct Losses {
    /// How many moves lost 0 stones, 1 stone, and so on.
    counts: [u32; LOSS_CAP + 1],
    stones: u64,
    /// The game in which most was lost, and how much.
    worst_game: (u64, Digest),
}

pub struct Thrown {
    pub bot: usize,
    pub opponent: usize,
    pub evidence: String,
}

impl Losses {
    fn moves(&self) -> u32 {
        self.counts.iter().sum()
    }

    /// The sum over the moves of a function of each one's capped loss.
    fn sum_of(&self, value: impl Fn(f64) -> f64) -> f64 {
        (0..).zip(self.counts).map(|(lost, count)| value(lost.into()) * f64::from(count)).sum()
    }

    /// The chance that so many moves, drawn from `all`, lose this much, by a likelihood-ratio test.
    /// Unlike a t-test, it allows for losses that are mostly 0 and now and then large.
    fn chance(&self, all: &Losses) -> f64 {
        let log_ratio = |step: u8| {
            let tilt = f64::from(step) / 20.0;
            let mean = all.sum_of(|lost| libm::exp(tilt * lost)) / f64::from(all.moves());
            f64::from(self.moves()) * libm::log(mean) - tilt * self.sum_of(|lost| lost)
        };
        libm::erfc((-(1..=100).map(log_ratio).fold(0.0, f64::min)).sqrt()) / 2.0
    }
}

/// Only pairs of classmates are tested, but games against the staff's bots are among "the rest".
pub fn find_thrown_games(run: &Run, reviews: &Reviews, is_student: &[bool]) -> Result<Vec<Thrown>> {
    let losses = losses_by_pair(run, reviews)?;
    let mut totals = vec![Losses::default(); is_student.len()];
    for (&(bot, _), part) in &losses {
        totals[bot].stones += part.stones;
        totals[bot].counts.iter_mut().zip(part.counts).for_each(|(sum, count)| *sum += count);
    }
    let tested =
        || losses.iter().filter(|((bot, other), _)| is_student[*bot] && is_student[*other]);
    let threshold = FALSE_ALARMS / tested().count() as f64;
    let thrown = tested().filter_map(|(&(bot, opponent), part)| {
        let all = &totals[bot];
        let other_moves = Some(all.moves() - part.moves()).filter(|&moves| moves > 0)?;
        let here = part.stones as f64 / f64::from(part.moves());
        let elsewhere = (all.stones - part.stones) as f64 / f64::from(other_moves);
        let is_far_worse = here >= (elsewhere * LEAST_RATIO).max(elsewhere + LEAST_EXCESS);
        (is_far_worse && part.chance(all) < threshold).then(|| {
            let evidence = format!(
                "It lost {here:.1} stones per move in {} against this bot, and {elsewhere:.1} in {} against the rest. Its worst game is {:.8}.",
                counted(part.moves(), "move"),
                counted(other_moves, "move"),
                part.worst_game.1
            );
            Thrown { bot, opponent, evidence }
        })
    });
    Ok(thrown.collect())
}

/// By the bot's and the opponent's places among the entrants.
fn losses_by_pair(run: &Run, reviews: &Reviews) -> Result<BTreeMap<(usize, usize), Losses>> {
    let (mut losses, mut log) = (BTreeMap::<_, Losses>::new(), run.reader()?);
    // A game that two bots repeat move for move is no further evidence.
    let (mut pairing, mut seen) = (None, HashSet::new());
    for (slot, outcome) in run.games() {
        let record = log.record_at(outcome.offset)?;
        let (Some(verdicts), Ok(steps)) = (reviews.verdicts(&record), record.steps()) else {
            continue;
        };
        let this_pairing = Some(slot.index / run.manifest().games as usize);
        if std::mem::replace(&mut pairing, this_pairing) != this_pairing {
            seen.clear();
        }
        let mut in_game = BySide::new(0, 0);
        for (step, verdict) in steps.iter().zip(verdicts) {
            let seat = step.before.player_to_move();
            let pair = (slot.players[seat], slot.players[seat.other()]);
            let choice = hash((pair, step.before.position(), verdict.lost));
            if verdict.exact && verdict.choice == Choice::Free && seen.insert(choice) {
                let part = losses.entry(pair).or_default();
                part.counts[(verdict.lost as usize).min(LOSS_CAP)] += 1;
                part.stones += u64::from(verdict.lost);
                in_game[seat] += u64::from(verdict.lost);
                part.worst_game = part.worst_game.max((in_game[seat], record.id));
            }
        }
    }
    Ok(losses)
}
