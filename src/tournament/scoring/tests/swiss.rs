//! Whole Swiss tournaments.

use std::collections::BTreeSet;

use super::simulation::{Dice, Model, earlier_entrant_wins, manifest, outcome, play, standings};
use crate::tournament::formats::swiss::{Swiss, default_rounds, max_rounds, next_round};
use crate::tournament::formats::{Format, Round};
use crate::tournament::manifest::Manifest;
use crate::tournament::plan::{Plan, Slot};
use crate::tournament::scoring::tally::Tally;
use crate::tournament::scoring::{Points, Standings};
use crate::tournament::store::run::Outcome;

struct Tournament {
    manifest: Manifest,
    rounds: u32,
    games: Vec<(Slot, Outcome)>,
    strengths: Vec<f64>,
    random: Dice,
}

impl Tournament {
    fn new(bots: usize, rounds: u32, seed: u64) -> Tournament {
        let mut manifest =
            manifest(Format::Swiss { swiss: Swiss { rounds, paired: Vec::new() } }, bots, 2);
        manifest.settings.seed = seed;
        let mut random = Dice(seed);
        let strengths = (0..bots).map(|_| 400.0 * random.normal()).collect();
        Tournament { manifest, rounds, games: Vec::new(), strengths, random }
    }

    fn scores(&self) -> Vec<(Points, Points)> {
        let games = self.games.iter().map(|(slot, outcome)| (*slot, outcome));
        Tally::of(&self.manifest, games).swiss_scores()
    }

    fn play_round(&mut self, round: Round) {
        let pairs = round.pairs.clone();
        let Format::Swiss { swiss } = &mut self.manifest.format else { unreachable!() };
        swiss.paired.push(round);
        // The plan refuses a pairing that is repeated.
        let plan = Plan::new(self.manifest.clone()).unwrap();
        for [a, b] in pairs {
            let source = Model::PLAIN.pairs(self.strengths[a] - self.strengths[b]);
            for result in source.draw(&mut self.random) {
                let index = self.games.len();
                self.games.push((plan.slot(index), outcome(result, index as u64)));
            }
        }
    }

    fn play_swiss_round(&mut self) {
        self.play_round(next_round(&self.manifest, self.rounds, &self.scores()).unwrap());
    }

    /// With lots for scores, neighbours in the table are a random pairing without repeats.
    fn play_random_round(&mut self) {
        let lots: Vec<_> = self.strengths.iter().map(|_| (self.random.bits(), 0)).collect();
        self.play_round(next_round(&self.manifest, self.rounds, &lots).unwrap());
    }

    /// Spearman's correlation between the table and the true strengths.
    fn rank_correlation(&self) -> f64 {
        let Standings { rows, .. } = standings(&self.manifest, &self.games);
        let squares = rows.iter().enumerate().map(|(place, row)| {
            let stronger =
                self.strengths.iter().filter(|&&other| other > self.strengths[row.entrant]);
            place.abs_diff(stronger.count()).pow(2)
        });
        1.0 - 6.0 * squares.sum::<usize>() as f64 / (rows.len().pow(3) - rows.len()) as f64
    }
}

#[test]
fn swiss_ranks_a_large_class_better_than_random_pairing() {
    assert_eq!(default_rounds(100), 19);
    let mean_correlation = |play_round: fn(&mut Tournament)| {
        let correlations = (0..200).map(|seed| {
            let mut tournament = Tournament::new(100, 19, seed);
            (0..19).for_each(|_| play_round(&mut tournament));
            tournament.rank_correlation()
        });
        correlations.sum::<f64>() / 200.0
    };
    let swiss = mean_correlation(Tournament::play_swiss_round);
    let random = mean_correlation(Tournament::play_random_round);
    println!("mean rank correlation: Swiss {swiss:.4}, random pairing {random:.4}");
    assert!(swiss >= 0.95 && swiss > random);
}

#[test]
fn any_number_of_rounds_seats_everyone_with_no_second_bye() {
    for bots in 2..=17 {
        for (rounds, seed) in
            (1..=max_rounds(bots)).flat_map(|rounds| (0..4).map(move |seed| (rounds, seed)))
        {
            let mut tournament = Tournament::new(bots, rounds, seed);
            (0..rounds).for_each(|_| tournament.play_swiss_round());
            let mut byes = BTreeSet::new();
            for round in tournament.manifest.format.rounds() {
                let mut seated: Vec<usize> =
                    round.pairs.concat().into_iter().chain(round.bye).collect();
                seated.sort_unstable();
                assert_eq!(seated, (0..bots).collect::<Vec<_>>());
                assert!(round.bye.is_none_or(|bot| byes.insert(bot)));
            }
        }
    }
}

#[test]
fn the_bye_goes_to_the_lowest_bot_that_has_had_none() {
    let mut tournament = Tournament::new(31, 8, 7);
    for _ in 0..8 {
        let scores = tournament.scores();
        let earlier: Vec<usize> =
            tournament.manifest.format.rounds().iter().flat_map(|round| round.bye).collect();
        let lowest = (0..31).filter(|bot| !earlier.contains(bot)).map(|bot| scores[bot]).min();
        tournament.play_swiss_round();
        assert_eq!(
            tournament.manifest.format.rounds().last().unwrap().bye.map(|bot| scores[bot]),
            lowest
        );
    }
}

#[test]
fn pairings_follow_the_seed_and_not_the_order_of_the_entrants() {
    let named = |seed, reversed: bool| -> Vec<[String; 2]> {
        let mut manifest = Tournament::new(9, 3, seed).manifest;
        if reversed {
            manifest.entrants.reverse();
        }
        let pairs = next_round(&manifest, 3, &[(0, 0); 9]).unwrap().pairs;
        pairs.iter().map(|pair| pair.map(|bot| manifest.entrants[bot].name.clone())).collect()
    };
    assert_eq!(named(1, false), named(1, true));
    assert_ne!(named(1, false), named(2, false));
}

#[test]
fn a_bye_scores_a_won_pairing_and_buchholz_breaks_ties_first() {
    let round = |pairs: [[usize; 2]; 2], bye| Round { pairs: pairs.to_vec(), bye: Some(bye) };
    let paired = vec![round([[0, 1], [2, 3]], 4), round([[0, 2], [1, 4]], 3)];
    let manifest = manifest(Format::Swiss { swiss: Swiss { rounds: 2, paired } }, 5, 2);
    let games = play(&manifest, earlier_entrant_wins);
    let rows = standings(&manifest, &games).rows;
    let shown = rows.iter().map(|row| {
        format!("{} {} {} {}", row.entrant, row.points, row.buchholz.unwrap(), row.byes)
    });
    let expected = ["0 4 4 0", "1 2 6 0", "2 2 6 0", "3 2 2 1", "4 2 2 1"];
    assert_eq!(shown.collect::<Vec<_>>(), expected);
}
