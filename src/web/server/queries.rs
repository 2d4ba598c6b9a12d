//! What a page may ask about a run. Each answer reads a bounded number of games from the log.

use mancala_referee::record::{GameResult, Reason};
use mancala_referee::rules::Side;
use serde::{Deserialize, Serialize};

use super::refusal::{Refusal, Reply};
use crate::tournament::plan::Slot;
use crate::tournament::review::Reviews;
use crate::tournament::store::run::{Outcome, Run};
use crate::web::data::{BotProfile, GameRow, Pack, record_reader};
use crate::web::selection::FORFEITS_PER_BOT;

const MOST_ROWS: usize = 200;
const GAMES_READ_PER_PROFILE: usize = 2_000;

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct GameQuery {
    bot: Option<usize>,
    opponent: Option<usize>,
    only: ResultFilter,
    offset: usize,
    limit: Option<usize>,
}

/// Wins and losses are those of the query's bot. So are forfeits, unless an opponent is named too.
#[derive(Clone, Copy, Default, Deserialize)]
#[serde(rename_all = "lowercase")]
enum ResultFilter {
    #[default]
    All,
    Win,
    Draw,
    Loss,
    Forfeit,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct GameList {
    total: usize,
    rows: Vec<GameRow>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct GameReplay {
    row: GameRow,
    pack: Pack,
}

impl GameQuery {
    fn matches(&self, slot: &Slot, outcome: &Outcome) -> bool {
        let plays = |bot: Option<usize>| bot.is_none_or(|bot| player_of(slot, bot).is_some());
        let own = self.bot.and_then(|bot| player_of(slot, bot));
        let half_points = outcome.result.half_points(own.unwrap_or(Side::South));
        plays(self.bot)
            && plays(self.opponent)
            && match self.only {
                ResultFilter::All => true,
                ResultFilter::Win => half_points == 2,
                ResultFilter::Draw => outcome.result == GameResult::Draw,
                ResultFilter::Loss => half_points == 0,
                ResultFilter::Forfeit => match own.filter(|_| self.opponent.is_none()) {
                    Some(own) => outcome.forfeited[own],
                    None => outcome.reason != Reason::Finished,
                },
            }
    }
}

fn player_of(slot: &Slot, bot: usize) -> Option<Side> {
    Side::BOTH.into_iter().find(|&player| slot.players[player] == bot)
}

pub fn games(run: &Run, query: &GameQuery) -> GameList {
    let wanted = || run.games().filter(|(slot, outcome)| query.matches(slot, outcome));
    let page = wanted().skip(query.offset).take(query.limit.unwrap_or(MOST_ROWS).min(MOST_ROWS));
    GameList {
        total: wanted().count(),
        rows: page.map(|(slot, outcome)| GameRow::new(slot.index, slot.players, outcome)).collect(),
    }
}

/// The game whose id begins with these digits.
pub fn game(run: &Run, reviews: Option<&Reviews>, digits: &str) -> Reply<GameReplay> {
    let unknown = || Refusal::not_found("This run has no game with that id.");
    let number = u128::from_str_radix(digits, 16).ok().filter(|_| digits.len() <= 32);
    let wanted = number.ok_or_else(unknown)?;
    let mut found = run.games().filter(|(_, outcome)| {
        u128::from_be_bytes(outcome.id.0) >> (128 - 4 * digits.len()) == wanted
    });
    let (slot, outcome) = found.next().ok_or_else(unknown)?;
    if found.next().is_some() {
        return Err(Refusal::not_found("Several games begin with that id. Give more digits."));
    }
    let (record, steps) = record_reader(run)(slot.index)?;
    let mut pack = Pack::default();
    pack.add(&record, &steps, reviews)?;
    Ok(GameReplay { row: GameRow::new(slot.index, slot.players, outcome), pack })
}

/// Of a bot with very many games, it reads the first forfeits and evenly spaced pairs.
pub fn profile(run: &Run, reviews: Option<&Reviews>, bot: usize) -> Reply<BotProfile> {
    if bot >= run.manifest().entrants.len() {
        return Err(Refusal::not_found("This run has no such bot."));
    }
    let own_games = || {
        run.games()
            .filter_map(|(slot, outcome)| Some((slot.index, player_of(&slot, bot)?, outcome)))
    };
    let spacing = own_games().count().div_ceil(GAMES_READ_PER_PROFILE);
    let (mut profile, mut read_record) = (BotProfile::new(run, bot, reviews), record_reader(run));
    let mut forfeits = 0;
    for (place, (game, player, outcome)) in own_games().enumerate() {
        forfeits += usize::from(outcome.forfeited[player]);
        if place / 2 % spacing == 0 || outcome.forfeited[player] && forfeits <= FORFEITS_PER_BOT {
            let (record, steps) = read_record(game)?;
            profile.add(&record, &steps, player);
        }
    }
    Ok(profile)
}
