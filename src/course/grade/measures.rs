//! The measures that a rubric can ask for, such as a bot's share of wins, taken from a run.

use std::collections::HashSet;

use mancala_referee::record::GameResult;
use mancala_referee::rules::Side;

use super::rubric::{Measure, Part, Rubric};
use crate::course::names::listed;
use crate::course::sheet::format_number;
use crate::engine::bots::is_same_name;
use crate::support::error::Result;
use crate::support::text::{counted, did_you_mean};
use crate::tournament::manifest::{BuildStatus, Entrant, Role};
use crate::tournament::review::Reviews;
use crate::tournament::scoring::{Row, Standings};
use crate::tournament::store::run::Run;

pub struct RunResults<'a> {
    pub run: &'a Run,
    pub reviews: Option<&'a Reviews>,
    /// For each entrant, its games: their place in the plan, and its seat.
    pub games: Vec<Vec<(usize, Side)>>,
    standings: Standings,
    /// The rows of the graded bots, the best first.
    graded: Vec<usize>,
}

#[derive(Debug, Default)]
pub struct Measurement {
    /// From 0 to 1.
    pub share: f64,
    /// How many independent trials the share rests on. A repeated game is not another.
    pub samples: u64,
    pub rank: Option<u32>,
    /// `won 18 of 20 games against random (90%)`.
    pub description: String,
}

/// The entrant that a part's `against` names. `house:` may be left out, or put in.
pub fn opponent_of(rubric: &Rubric, part: usize, entrants: &[Entrant]) -> Result<Option<usize>> {
    let Some(against) = &rubric.parts[part].as_ref().against else { return Ok(None) };
    let mut staff_first: Vec<usize> = (0..entrants.len()).collect();
    // A student's bot may be called `greedy` too.
    staff_first.sort_by_key(|&at| {
        let Entrant { role, name, .. } = &entrants[at];
        let is_opponent = *role == Role::Opponent;
        (!is_opponent, !is_opponent && !name.starts_with("house:"), name != against)
    });
    let found =
        staff_first.iter().find(|&&at| is_same_name(entrants[at].name.trim(), against.trim()));
    found.map(|&at| Some(at)).ok_or_else(|| {
        let names: Vec<&str> = staff_first.iter().map(|&at| entrants[at].name.as_str()).collect();
        let why = format!(
            "no bot is named `{against}`.{} There are {}. To name one, enter it as --against NAME=BOT.",
            did_you_mean(against, &names),
            listed(&names, 8)
        );
        rubric.error_at(&rubric.parts[part], why)
    })
}

impl<'a> RunResults<'a> {
    pub fn new(
        run: &'a Run,
        reviews: Option<&'a Reviews>,
        graded: &HashSet<usize>,
    ) -> RunResults<'a> {
        let mut games = vec![Vec::new(); run.manifest().entrants.len()];
        for (slot, _) in run.games() {
            Side::BOTH
                .into_iter()
                .for_each(|seat| games[slot.players[seat]].push((slot.index, seat)));
        }
        let standings = Standings::of(run);
        let rows = 0..standings.rows.len();
        let graded = rows.filter(|&row| graded.contains(&standings.rows[row].entrant)).collect();
        RunResults { run, reviews, games, standings, graded }
    }

    pub fn entrant(&self, bot: usize) -> &'a Entrant {
        &self.run.manifest().entrants[bot]
    }

    pub fn measure(&self, part: &Part, bot: usize, opponent: Option<usize>) -> Measurement {
        match part.measure {
            Measure::Rank => self.rank(bot),
            Measure::MoveQuality => self.move_quality(bot),
            Measure::Points if opponent.is_none() => self.table_points(bot),
            _ => self.game_results(part, bot, opponent),
        }
    }

    /// Each graded bot's rank among them, share of the points and samples, the best first.
    pub fn ranking(&self) -> impl Iterator<Item = (u32, (f64, u64))> {
        self.graded_rows()
            .map(|row| (self.rank_of(row), (self.point_share(row).0, row.distinct_games.into())))
    }

    fn graded_rows(&self) -> impl Iterator<Item = &Row> {
        self.graded.iter().map(|&row| &self.standings.rows[row])
    }

    fn row(&self, bot: usize) -> Option<&Row> {
        self.graded_rows().find(|row| row.entrant == bot)
    }

    fn rank_of(&self, row: &Row) -> u32 {
        1 + self.graded.partition_point(|&other| self.standings.rows[other].rank < row.rank) as u32
    }

    /// A bot's share of the points that it could have won, and the number of those.
    fn point_share(&self, row: &Row) -> (f64, u32) {
        let possible = row.games + row.byes * self.run.manifest().games;
        (row.points.as_f64() / f64::from(possible.max(1)), possible)
    }

    pub fn table_points(&self, bot: usize) -> Measurement {
        let Some(row) = self.row(bot) else { return Measurement::default() };
        let (share, possible) = self.point_share(row);
        let description =
            format!("scored {} of {} ({})", row.points, counted(possible, "point"), percent(share));
        Measurement { share, samples: row.distinct_games.into(), rank: None, description }
    }

    fn rank(&self, bot: usize) -> Measurement {
        let Some(row) = self.row(bot) else { return Measurement::default() };
        let (rank, count) = (self.rank_of(row), self.graded.len() as u32);
        let share = if count > 1 { f64::from(count - rank) / f64::from(count - 1) } else { 1.0 };
        let description = format!(
            "ranked {rank} of {count}, above or level with {} of the others",
            percent(share)
        );
        Measurement { share, samples: 0, rank: Some(rank), description }
    }

    fn move_quality(&self, bot: usize) -> Measurement {
        let review = self.reviews.and_then(|reviews| reviews.bot(&self.entrant(bot).name));
        let counts = review.map(|review| review.total).unwrap_or_default();
        let share = counts.best_share().unwrap_or(0.0);
        let description = format!(
            "chose a best move in {} of {} that could be judged exactly ({})",
            counts.best_moves,
            counted(counts.exact_moves, "position"),
            percent(share)
        );
        Measurement { share, samples: counts.exact_moves, rank: None, description }
    }

    fn game_results(&self, part: &Part, bot: usize, opponent: Option<usize>) -> Measurement {
        let (mut games, mut wins, mut draws, mut clean) = (0_u32, 0_u32, 0_u32, 0_u32);
        let mut distinct = HashSet::new();
        for &(index, seat) in &self.games[bot] {
            let other = self.run.plan().slot(index).players[seat.other()];
            // A game that never began does not show that a bot is free of faults.
            let never_began = part.measure == Measure::FaultFree
                && self.entrant(other).build == BuildStatus::Failed;
            let outcome = self.run.outcome(index).filter(|_| !never_began);
            let Some(outcome) = outcome.filter(|_| opponent.is_none_or(|it| it == other)) else {
                continue;
            };
            games += 1;
            wins += u32::from(outcome.result.winner() == Some(seat));
            draws += u32::from(outcome.result == GameResult::Draw);
            clean += u32::from(!outcome.forfeited[seat] && outcome.substituted[seat] == 0);
            distinct.insert((other, seat, outcome.fingerprint));
        }
        let draw = if part.measure == Measure::Points { 0.5 } else { part.draw.unwrap_or(0.0) };
        let (score, did) = match part.measure {
            Measure::FaultFree => (f64::from(clean), format!("made no fault in {clean}")),
            _ if draws == 0 => (f64::from(wins), format!("won {wins}")),
            _ => {
                (f64::from(wins) + draw * f64::from(draws), format!("won {wins} and drew {draws}"))
            }
        };
        let share = score / f64::from(games.max(1));
        let against = opponent.map(|it| format!(" against {}", self.entrant(it).name));
        let description = format!(
            "{did} of {}{} ({})",
            counted(games, "game"),
            against.unwrap_or_default(),
            percent(share)
        );
        Measurement { share, samples: distinct.len() as u64, rank: None, description }
    }
}

pub fn percent(share: f64) -> String {
    format!("{}%", format_number(share * 100.0))
}
