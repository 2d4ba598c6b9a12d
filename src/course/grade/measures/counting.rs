//! Which of a run's bots and games count for a grade, and the order of the bots by those games.

use std::collections::HashSet;

use mancala_referee::rules::{BySide, Side};

use crate::course::grade::rubric::Measure;
use crate::support::error::Result;
use crate::tournament::manifest::{BuildStatus, Entrant};
use crate::tournament::review::{Choice, Reviews, Verdict};
use crate::tournament::scoring::{Tally, placings};
use crate::tournament::store::run::{Outcome, Run};

pub struct RunResults<'a> {
    pub run: &'a Run,
    /// For each entrant, its games: their place in the plan, and its seat.
    pub games: Vec<Vec<(usize, Side)>>,
    /// For each game of the plan. It is empty unless move quality is graded.
    pub(super) moves: Vec<BySide<JudgedMoves>>,
    broken: Vec<bool>,
    /// For each entrant that is graded and not broken.
    ranks: Vec<Option<u32>>,
}

/// A game as one of its bots played it.
pub struct Game<'a> {
    pub seat: Side,
    pub opponent: usize,
    pub outcome: &'a Outcome,
    pub moves: JudgedMoves,
}

/// The moves of one bot in one game that count for its move quality.
#[derive(Clone, Copy, Debug, Default)]
pub struct JudgedMoves {
    pub best: u32,
    pub all: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum LeftOut {
    BrokenOpponent,
    OpponentForfeited,
    NothingJudged,
}

impl<'a> RunResults<'a> {
    pub fn new(run: &'a Run, graded: &HashSet<usize>) -> RunResults<'a> {
        let mut games = vec![Vec::new(); run.manifest().entrants.len()];
        for (slot, _) in run.games() {
            for seat in Side::BOTH {
                games[slot.players[seat]].push((slot.index, seat));
            }
        }
        let (moves, broken, ranks) = Default::default();
        let mut results = RunResults { run, games, moves, broken, ranks };
        results.broken = results.find_broken();
        results.ranks = results.find_ranks(graded);
        results
    }

    /// Takes in the review, which move quality needs.
    pub fn judge(&mut self, reviews: &Reviews) -> Result<()> {
        self.moves = vec![BySide::default(); self.run.plan().game_count()];
        self.run.for_each_record(|record| {
            let steps = record.steps().unwrap_or_default();
            let verdicts = reviews.verdicts(&record).unwrap_or_default();
            if let Some(index) = self.run.index_of(record.id) {
                for (step, verdict) in steps.iter().zip(&verdicts) {
                    self.moves[index][step.before.player_to_move()].add(verdict);
                }
            }
            Ok(())
        })
    }

    pub fn entrant(&self, bot: usize) -> &'a Entrant {
        &self.run.manifest().entrants[bot]
    }

    /// Whether the bot did not build, or finished no game because of its own faults.
    pub fn is_broken(&self, bot: usize) -> bool {
        self.broken[bot]
    }

    pub fn game(&self, index: usize, seat: Side) -> Option<Game<'a>> {
        let opponent = self.run.plan().slot(index).players[seat.other()];
        let moves = self.moves.get(index).map(|moves| moves[seat]).unwrap_or_default();
        Some(Game { seat, opponent, outcome: self.run.outcome(index)?, moves })
    }

    pub fn games_of(&self, bot: usize) -> impl Iterator<Item = Game<'a>> {
        self.games[bot].iter().filter_map(|&(index, seat)| self.game(index, seat))
    }

    /// Why a game does not count for a measure. A bot's own fault never takes a game out.
    pub fn left_out(&self, measure: Measure, game: &Game) -> Option<LeftOut> {
        let forfeited = game.outcome.forfeited;
        match measure {
            _ if self.broken[game.opponent] => Some(LeftOut::BrokenOpponent),
            Measure::FaultFree if forfeited[game.seat.other()] && !game.has_own_fault() => {
                Some(LeftOut::OpponentForfeited)
            }
            Measure::MoveQuality if game.moves.all == 0 && !forfeited[game.seat] => {
                Some(LeftOut::NothingJudged)
            }
            _ => None,
        }
    }

    /// The games that a bot is credited with for the rounds that it sat out.
    pub(super) fn bye_games(&self, bot: usize) -> u32 {
        let manifest = self.run.manifest();
        let byes = manifest.format.rounds().iter().filter(|round| round.bye == Some(bot));
        byes.count() as u32 * manifest.games
    }

    /// A bot's rank, and the number of bots that have one.
    pub(super) fn place(&self, bot: usize) -> (u32, u32) {
        let count = self.ranks.iter().flatten().count() as u32;
        (self.ranks[bot].unwrap_or(count), count)
    }

    fn find_broken(&self) -> Vec<bool> {
        let bots = 0..self.games.len();
        let is_finished = |game: Game| game.outcome.forfeited == BySide::new(false, false);
        let finishes: Vec<bool> =
            bots.clone().map(|it| self.games_of(it).any(is_finished)).collect();
        let is_to_blame = |bot| {
            // Where possible, only games against bots that finish tell. Otherwise entering one
            // broken bot could make another count as broken.
            let met_any = self.games_of(bot).any(|game| finishes[game.opponent]);
            let mut telling = self.games_of(bot).filter(|it| finishes[it.opponent] || !met_any);
            telling.any(|game| game.outcome.forfeited[game.seat])
        };
        let built = |bot| self.entrant(bot).build == BuildStatus::Ok;
        bots.map(|bot| !built(bot) || !finishes[bot] && is_to_blame(bot)).collect()
    }

    /// By the share of the points, since in a Swiss some bots have fewer games that count. Bots
    /// with equal shares are ordered as the standings would order them without the broken bots.
    fn find_ranks(&self, graded: &HashSet<usize>) -> Vec<Option<u32>> {
        let (manifest, works) = (self.run.manifest(), |bot: usize| !self.broken[bot]);
        let games = self.run.games();
        let games =
            games.filter(|(slot, _)| works(slot.players.south) && works(slot.players.north));
        let tally = Tally::of(manifest, games);
        let working: Vec<usize> = (0..self.games.len()).filter(|&bot| works(bot)).collect();
        let mut order = placings(&tally, &working, manifest.format.uses_buchholz());
        order.retain(|placing| graded.contains(&placing.bot));
        let share = |bot: usize| {
            let totals = &tally.totals[bot];
            let possible = totals.wins + totals.draws + totals.losses + self.bye_games(bot);
            totals.points.as_f64() / f64::from(possible.max(1))
        };
        let keys: Vec<(f64, u32)> = order.iter().map(|it| (-share(it.bot), it.rank)).collect();
        let mut ranks = vec![None; self.games.len()];
        for (placing, key) in order.iter().zip(&keys) {
            ranks[placing.bot] = Some(1 + keys.iter().filter(|&other| other < key).count() as u32);
        }
        ranks
    }
}

impl Game<'_> {
    pub fn has_own_fault(&self) -> bool {
        self.outcome.forfeited[self.seat] || self.outcome.substituted[self.seat] > 0
    }
}

impl JudgedMoves {
    pub(super) fn add(&mut self, verdict: &Verdict) {
        let is_judged = verdict.choice == Choice::Free && verdict.exact;
        self.all += u32::from(is_judged || verdict.choice == Choice::Substituted);
        self.best += u32::from(is_judged && verdict.lost == 0);
    }
}

impl LeftOut {
    pub fn reason(self) -> &'static str {
        match self {
            LeftOut::BrokenOpponent => {
                "the other bot does not work, and games against such a bot count for nobody"
            }
            LeftOut::OpponentForfeited => {
                "the other bot forfeited before yours could show that it gets to the end"
            }
            LeftOut::NothingJudged => "none of your moves could be compared with perfect play",
        }
    }
}
