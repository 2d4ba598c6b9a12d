//! Single elimination. The bracket is a function of the seeds and the results, and `run.json` keeps
//! only the sets of games that it has called for so far.

use std::collections::HashMap;

use mancala_referee::rules::Side;
use serde::{Deserialize, Serialize};

use super::{Format, Pairing};
use crate::tournament::manifest::{Entrant, Manifest};
use crate::tournament::plan::Slot;
use crate::tournament::scoring::Points;
use crate::tournament::store::run::{Outcome, Run};

/// A match that is level is played again on further openings, at most this many times.
pub const PLAY_OFFS: u32 = 2;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Knockout {
    /// The entrants, the top seed first.
    pub seeds: Vec<usize>,
    pub sets: Vec<Set>,
}

/// A run's number of games, between two bots.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Set {
    pub round: u32,
    /// The better seed comes first.
    pub bots: [usize; 2],
    /// 0 for a match's first set.
    pub play_off: u32,
}

pub struct Bracket {
    /// Each round's matches from top to bottom. The winners of two neighbours meet next.
    pub rounds: Vec<Vec<Match>>,
    /// The sets that the results so far call for.
    sets: Vec<Set>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Match {
    /// A place is empty in a bye, and until the match before it is decided.
    pub bots: [Option<usize>; 2],
    pub is_bye: bool,
    /// Each bot's points in each finished set.
    pub scores: Vec<[Points; 2]>,
    pub winner: Option<usize>,
}

/// The games played and each bot's half points, by a set's bots and its play-off.
type Results = HashMap<([usize; 2], u32), (u32, [u64; 2])>;

impl Knockout {
    /// The bots are seeded in the order of entry.
    pub fn new(bots: usize) -> Knockout {
        let mut knockout = Knockout { seeds: (0..bots).collect(), sets: Vec::new() };
        knockout.sets = knockout.follow(1, &Results::new()).sets;
        knockout
    }

    pub fn bracket<'a>(
        &self,
        manifest: &Manifest,
        games: impl Iterator<Item = (Slot, &'a Outcome)>,
    ) -> Bracket {
        let mut results = Results::new();
        for (slot, outcome) in games {
            let Set { bots, play_off, .. } = self.sets[slot.index / manifest.games as usize];
            let (played, halves) = results.entry((bots, play_off)).or_default();
            *played += 1;
            for side in Side::BOTH {
                let place = usize::from(slot.players[side] != bots[0]);
                halves[place] += u64::from(outcome.result.half_points(side));
            }
        }
        self.follow(manifest.games, &results)
    }

    /// A bot's seed, from 1.
    pub fn seed_of(&self, bot: usize) -> usize {
        self.seeds.iter().position(|&seed| seed == bot).map_or(0, |place| place + 1)
    }

    fn follow(&self, games: u32, results: &Results) -> Bracket {
        let mut bracket = Bracket { rounds: Vec::new(), sets: Vec::new() };
        let draw = draw(self.seeds.len()).into_iter();
        let mut field: Vec<Option<usize>> = draw.map(|at| self.seeds.get(at).copied()).collect();
        while field.len() > 1 {
            let round = bracket.rounds.len() as u32 + 1;
            let mut matches = Vec::new();
            for &bots in field.as_chunks::<2>().0 {
                let mut tie = Match { bots, ..Match::default() };
                match bots {
                    [Some(upper), Some(lower)] => {
                        let is_flipped = self.seed_of(upper) > self.seed_of(lower);
                        let bots = if is_flipped { [lower, upper] } else { [upper, lower] };
                        for play_off in 0..=PLAY_OFFS {
                            bracket.sets.push(Set { round, bots, play_off });
                            let result = results.get(&(bots, play_off));
                            let Some(&(_, [a, b])) = result.filter(|it| it.0 == games) else {
                                break;
                            };
                            let score = if is_flipped { [b, a] } else { [a, b] };
                            tie.scores.push(score.map(Points::from_halves));
                            if a != b || play_off == PLAY_OFFS {
                                tie.winner = Some(bots[usize::from(b > a)]);
                                break;
                            }
                        }
                    }
                    [alone, None] if round == 1 => (tie.is_bye, tie.winner) = (true, alone),
                    _ => {}
                }
                matches.push(tie);
            }
            field = matches.iter().map(|it| it.winner).collect();
            bracket.rounds.push(matches);
        }
        bracket
    }

    pub(super) fn pairings(&self, games: u32) -> Vec<Pairing> {
        let pairing = |set: &Set| Pairing {
            bots: set.bots,
            first_pair: set.play_off * games.div_ceil(2),
            round: Some(set.round),
        };
        self.sets.iter().map(pairing).collect()
    }

    /// Every bot but one loses one match.
    pub(super) fn matches_left(&self) -> u64 {
        let begun = self.sets.iter().filter(|set| set.play_off == 0).count();
        self.seeds.len().saturating_sub(1 + begun) as u64
    }

    /// The plan that the results call for, if it is another. So a result that changes, as after an
    /// appeal, changes the matches that follow from it.
    pub(super) fn next_plan(&self, run: &Run) -> Option<Manifest> {
        let manifest = run.manifest();
        let sets = self.bracket(manifest, run.games()).sets;
        (sets != self.sets).then(|| {
            let knockout = Knockout { seeds: self.seeds.clone(), sets };
            Manifest { format: Format::Knockout { knockout }, ..manifest.clone() }
        })
    }

    /// Takes over the stored sets. A forgotten bot, which no command names, keeps its seed.
    pub(super) fn resume(&mut self, stored: &Manifest, now: &[Entrant]) -> Result<(), String> {
        let Format::Knockout { knockout } = &stored.format else { return Ok(()) };
        let places = super::places_in(stored, now)
            .ok_or("the bots differ, and a knockout's bracket depends on who is in it")?;
        let mut resumed = knockout.clone();
        resumed.renumber(&places);
        if !resumed.seeds.iter().filter(|&&bot| !now[bot].is_forgotten()).eq(&self.seeds) {
            return Err("the bots are seeded in another order".into());
        }
        *self = resumed;
        Ok(())
    }

    /// Moves each entrant to `places[entrant]`.
    pub fn renumber(&mut self, places: &[usize]) {
        let seated = self.sets.iter_mut().flat_map(|set| &mut set.bots);
        seated.chain(&mut self.seeds).for_each(|entrant| *entrant = places[*entrant]);
    }

    /// Whether this could be a knockout of so many bots. It may come from a damaged file.
    pub fn is_sound(&self, bots: usize) -> bool {
        let mut seeds = self.seeds.clone();
        seeds.sort_unstable();
        seeds.into_iter().eq(0..bots) && self.sets.iter().all(|set| set.play_off <= PLAY_OFFS)
    }
}

impl Bracket {
    pub fn winner(&self) -> Option<usize> {
        self.rounds.last()?.first()?.winner
    }

    /// How many rounds a bot has got through, its bye included.
    pub fn rounds_won(&self, bot: usize) -> usize {
        self.rounds.iter().flatten().filter(|it| it.winner == Some(bot)).count()
    }
}

impl Match {
    pub fn is_won_by_seed(&self) -> bool {
        self.winner.is_some() && self.scores.last().is_some_and(|[a, b]| a == b)
    }

    /// Each bot's points over all sets.
    pub fn totals(&self) -> [Points; 2] {
        [0, 1].map(|place| self.scores.iter().map(|score| score[place]).sum())
    }
}

/// The seeds, from 0, in the bracket's order: 0, 7, 3, 4, 1, 6, 2, 5 for up to eight bots. The best
/// meet as late as they can, and a seed that no bot has is a bye for one of the best.
fn draw(bots: usize) -> Vec<usize> {
    let mut order = vec![0];
    while order.len() < bots {
        let last = 2 * order.len() - 1;
        order = order.iter().flat_map(|&seed| [seed, last - seed]).collect();
    }
    order
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Plays every set that the bracket calls for. `score` gives the half points of two games.
    fn play(bots: usize, score: impl Fn(Set) -> [u64; 2]) -> Bracket {
        let (knockout, mut results) = (Knockout::new(bots), Results::new());
        loop {
            let bracket = knockout.follow(2, &results);
            if bracket.winner().is_some() {
                return bracket;
            }
            results.extend(bracket.sets.iter().map(|&it| ((it.bots, it.play_off), (2, score(it)))));
        }
    }

    #[test]
    fn the_top_seeds_get_the_byes_and_meet_last() {
        for bots in 2..70_usize {
            let bracket = play(bots, |_| [4, 0]);
            let byes = bracket.rounds[0].iter().filter(|it| it.is_bye);
            let mut byes: Vec<usize> = byes.filter_map(|it| it.winner).collect();
            byes.sort_unstable();
            assert!(byes.into_iter().eq(0..bots.next_power_of_two() - bots), "{bots} bots");
            assert_eq!(bracket.sets.len(), bots - 1);
            assert_eq!(bracket.sets.last().unwrap().bots, [0, 1]);
        }
    }

    #[test]
    fn the_last_seed_can_win() {
        let bracket = play(6, |_| [1, 3]);
        assert_eq!((bracket.winner(), bracket.rounds_won(5)), (Some(5), 3));
    }

    #[test]
    fn a_tie_is_played_off_and_then_goes_to_the_better_seed() {
        let level = play(2, |_| [2, 2]);
        assert_eq!((level.winner(), level.sets.len()), (Some(0), 3));
        assert!(level.rounds[0][0].is_won_by_seed());

        let decided = play(2, |set| if set.play_off == 1 { [1, 3] } else { [2, 2] });
        assert_eq!((decided.winner(), decided.sets.len()), (Some(1), 2));
        assert!(!decided.rounds[0][0].is_won_by_seed());
    }
}
