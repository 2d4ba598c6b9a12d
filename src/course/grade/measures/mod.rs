//! The measures that come from a run's games, such as a bot's share of wins.
//!
//! No fault may raise a share, and no broken bot may move another's. `tests.rs` holds both to that.

mod counting;
#[cfg(test)]
mod tests;

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashSet};

pub use counting::{Game, JudgedMoves, LeftOut, RunResults};
use mancala_referee::record::GameResult;

use super::measurement::{Measurement, Standing, percent, precise};
use super::rubric::{Measure, Part, Rubric};
use crate::course::names::listed;
use crate::engine::bots::is_same_name;
use crate::support::error::Result;
use crate::support::text::{counted, did_you_mean};
use crate::tournament::manifest::{BuildStatus, Entrant, Role};

/// The bot that a part's `against` names.
#[derive(Clone, Copy)]
pub struct Opponent<'a> {
    pub entrant: usize,
    /// As students may see it.
    pub name: &'a str,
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

impl RunResults<'_> {
    /// A part's opponent. A part that rests on a broken one is refused.
    pub fn working_opponent(&self, rubric: &Rubric, part: usize) -> Result<Option<usize>> {
        let entrants = &self.run.manifest().entrants;
        let named = opponent_of(rubric, part, entrants)?;
        let in_gauntlet = (0..entrants.len()).filter(|&at| entrants[at].role == Role::Opponent);
        let needed: Vec<usize> = named.map_or_else(|| in_gauntlet.collect(), |one| vec![one]);
        match needed.first() {
            Some(&first) if needed.iter().all(|&bot| self.is_broken(bot)) => {
                let why = format!(
                    "this part rests on games against {}, which {}. Mend that bot and repeat the tournament's command, or take this part out.",
                    entrants[first].name,
                    self.why_broken(first)
                );
                Err(rubric.error_at(&rubric.parts[part], why))
            }
            _ => Ok(named),
        }
    }

    pub fn why_broken(&self, bot: usize) -> &'static str {
        match self.entrant(bot).build {
            BuildStatus::Ok => "finished no game because of its own faults",
            _ if self.entrant(bot).host_lacks => "could not be run on the course's machine",
            _ => "did not build",
        }
    }

    fn host_lacks(&self, bot: usize) -> Measurement {
        let detail = self.entrant(bot).build_detail.as_deref().unwrap_or_default();
        Measurement::untested(format!(
            "their bot has not played in {}, for something that the machine lacked ({}). Mend that and repeat the tournament's command",
            self.run.folder().display(),
            detail.lines().next().unwrap_or_default().trim_end_matches(['.', ':'])
        ))
    }

    pub fn measure(&self, part: &Part, bot: usize, opponent: Option<Opponent>) -> Measurement {
        if self.entrant(bot).host_lacks {
            return self.host_lacks(bot);
        } else if self.entrant(bot).build != BuildStatus::Ok {
            return Measurement::zero("could not play");
        } else if self.is_broken(bot) {
            return Measurement::zero(self.why_broken(bot));
        }
        let is_itself = opponent.is_some_and(|it| it.entrant == bot);
        if is_itself && part.measure != Measure::FaultFree {
            let did = "is this part's opponent, and would win half of its games against itself";
            return Measurement::of(1.0, 2.0, did.into());
        }
        let opponent = opponent.filter(|_| !is_itself);
        let (mut games, mut left_out) = (Vec::new(), BTreeMap::<LeftOut, usize>::new());
        for game in self.games_of(bot) {
            match self.left_out(part.measure, &game) {
                _ if opponent.is_some_and(|it| it.entrant != game.opponent) => {}
                Some(why) => *left_out.entry(why).or_default() += 1,
                None => games.push(game),
            }
        }
        let against = opponent.map(|it| format!(" against {}", it.name)).unwrap_or_default();
        let byes = if opponent.is_none() { self.bye_games(bot) } else { 0 };
        let distinct: HashSet<_> =
            games.iter().map(|it| (it.opponent, it.seat, it.outcome.fingerprint)).collect();
        let samples = Some(distinct.len() as u64);
        let mut found = match part.measure {
            _ if games.is_empty() => self.nothing_counts(&left_out),
            Measure::MoveQuality => move_quality(&games),
            Measure::FaultFree => Measurement { samples, ..fault_free(&games, &against) },
            Measure::Rank => Measurement { samples, ..self.rank(bot, &games, byes) },
            Measure::Points => Measurement { samples, ..points(&games, byes, &against) },
            _ => Measurement { samples, ..wins(&games, part.draw.unwrap_or(0.0), &against) },
        };
        found.notes.extend(left_out.into_iter().map(|(why, count)| {
            let verb = if count == 1 { "is" } else { "are" };
            format!("{} {verb} left out, because {}.", counted(count, "game"), why.reason())
        }));
        found
    }

    /// A working bot that has had no chance to show anything has not earned a zero.
    fn nothing_counts(&self, left_out: &BTreeMap<LeftOut, usize>) -> Measurement {
        let doubt = match left_out.keys().last() {
            _ if !self.run.is_finished() => {
                return Measurement::zero("has no game that counts for this part yet");
            }
            Some(LeftOut::NothingJudged) => {
                "the review judged no move exactly. Review the run again with more --nodes"
            }
            Some(_) => {
                "no game counts, since every opponent forfeited. Play against a bot that works, such as house:random"
            }
            None => "no such game was played. Name an opponent that every student meets",
        };
        Measurement::in_doubt(doubt.into())
    }

    fn rank(&self, bot: usize, games: &[Game], byes: u32) -> Measurement {
        let (rank, count) = self.place(bot);
        let scored = points(games, byes, "");
        let (score, possible) = if count > 1 { (count - rank, count - 1) } else { (1, 1) };
        let (score, possible) = (f64::from(score), f64::from(possible));
        let share = percent(score / possible);
        let measured =
            format!("ranked {rank} of {count}, above or level with {share} of the others");
        let standing = Some(Standing { rank, point_share: scored.share() });
        let mut notes = vec![format!(
            "The students' working bots are ranked by their share of the game points, and yours {}. \
             Bots that are level are ordered by the tournament's tie-breaks, and share the better rank if those are level too.",
            scored.measured
        )];
        notes.extend(scored.notes);
        Measurement { measured, score, possible, standing, notes, ..Measurement::default() }
    }
}

fn wins_and_draws(games: &[Game]) -> (usize, usize) {
    let won = games.iter().filter(|game| game.outcome.result.winner() == Some(game.seat));
    (won.count(), games.iter().filter(|game| game.outcome.result == GameResult::Draw).count())
}

fn wins(games: &[Game], draw: f64, against: &str) -> Measurement {
    let (wins, draws) = wins_and_draws(games);
    let drew = if draws > 0 { format!(" and drew {draws}") } else { String::new() };
    let did = format!("won {wins}{drew} of {}{against}", counted(games.len(), "game"));
    let note = match draw {
        0.0 => "Only wins count here: a draw counts for 0, like a loss.".into(),
        _ => format!("A win counts for 1, a draw for {}, and a loss for 0.", precise(draw)),
    };
    let score = wins as f64 + draw * draws as f64;
    Measurement { notes: vec![note], ..Measurement::of(score, games.len() as f64, did) }
}

fn points(games: &[Game], byes: u32, against: &str) -> Measurement {
    let ((wins, draws), byes) = (wins_and_draws(games), byes as usize);
    let (score, possible) = ((wins + byes) as f64 + draws as f64 / 2.0, games.len() + byes);
    let did = format!("scored {score} of {}{against}", counted(possible, "game point"));
    let mut notes = vec![format!(
        "It won {wins}, drew {draws} and lost {}. A win counts for 1, a draw for 0.5, and a loss for 0.",
        games.len() - wins - draws
    )];
    if byes > 0 {
        let wins = counted(byes, "win");
        notes.push(format!("It also sat out for lack of an opponent, which counts as {wins}."));
    }
    Measurement { notes, ..Measurement::of(score, possible as f64, did) }
}

fn fault_free(games: &[Game], against: &str) -> Measurement {
    let clean = games.iter().filter(|game| !game.has_own_fault()).count();
    let all = counted(games.len(), "game");
    let did = match games.len() - clean {
        0 => format!("played all {all}{against} without a fault"),
        _ if clean == 0 => format!("had a fault in all {all}{against}, so none was fault-free"),
        faulty => {
            format!("had a fault in {faulty} of {all}{against}, which leaves {clean} without")
        }
    };
    let note =
        "A fault is a crash, a late or illegal move, or breaking a limit. Losing is no fault.";
    Measurement {
        notes: vec![note.into()],
        ..Measurement::of(clean as f64, games.len() as f64, did)
    }
}

/// The mean of the games' shares, so that ending a game early cannot hide its bad moves.
fn move_quality(games: &[Game]) -> Measurement {
    let (forfeited, played): (Vec<&Game>, Vec<&Game>) =
        games.iter().partition(|game| game.outcome.forfeited[game.seat]);
    let mut alike = BTreeMap::<_, u32>::new();
    for JudgedMoves { best, all } in played.iter().map(|game| game.moves) {
        *alike.entry(Reverse((all, best))).or_default() += 1;
    }
    let (mut sum, mut judged, mut shares) = (0.0, 0, Vec::new());
    for (Reverse((all, best)), count) in alike {
        sum += f64::from(count) * f64::from(best) / f64::from(all);
        judged += u64::from(count) * u64::from(all);
        let times = if count > 1 { format!(" ({count} games)") } else { String::new() };
        shares.push(format!("{best}/{all}{times}"));
    }
    if !forfeited.is_empty() {
        shares.push(format!("0 ({})", counted(forfeited.len(), "forfeited game")));
    }
    let (score, possible) = (sum, games.len() as f64);
    let measured = format!(
        "chose a best move {} of the time, on average over {}",
        percent(score / possible),
        counted(games.len(), "game")
    );
    let notes = vec![
        "Each game has a share: your best moves, out of your moves that could be compared with perfect play. \
         A move with no choice is left out. A random move that stood in for a fault counts as a bad one, \
         and a game that your bot forfeited has a share of 0."
            .into(),
        format!("Your games' shares are {}. They add up to {}.", shares.join(", "), precise(sum)),
    ];
    Measurement {
        measured,
        score,
        possible,
        samples: Some(judged),
        notes,
        ..Measurement::default()
    }
}
