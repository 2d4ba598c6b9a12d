//! Which games come first when a page cannot take them all.

use std::collections::BTreeSet;

use mancala_referee::rules::Side;

use crate::support::text::counted;
use crate::tournament::scoring::Standings;
use crate::tournament::store::run::Run;

pub const FORFEITS_PER_BOT: usize = 20;

/// Each bot's first forfeits, since those are appealed. Then every pairing's first two games, its
/// next two, and so on, each time with the best-ranked pairings first.
pub struct GameSelection<'a> {
    run: &'a Run,
    /// A game that was asked for, which comes before all others.
    wanted: Option<usize>,
    forfeits: BTreeSet<usize>,
    /// The number of each pairing's first game.
    pairings: Vec<usize>,
}

impl<'a> GameSelection<'a> {
    pub fn new(run: &'a Run, standings: &Standings, wanted: Option<usize>) -> GameSelection<'a> {
        let mut taken = vec![0; standings.rows.len()];
        let mut forfeits = BTreeSet::new();
        for (slot, outcome) in run.games() {
            for player in Side::BOTH.into_iter().filter(|&player| outcome.forfeited[player]) {
                taken[slot.players[player]] += 1;
                if taken[slot.players[player]] <= FORFEITS_PER_BOT {
                    forfeits.insert(slot.index);
                }
            }
        }
        let mut places = vec![0; standings.rows.len()];
        standings.rows.iter().enumerate().for_each(|(place, row)| places[row.entrant] = place);
        let plan = run.plan();
        let mut pairings: Vec<usize> =
            (0..plan.game_count()).step_by(run.manifest().games as usize).collect();
        pairings.sort_by_cached_key(|&first| {
            let players = plan.slot(first).players;
            places[players.south] + places[players.north]
        });
        GameSelection { run, wanted, forfeits, pairings }
    }

    /// The numbers of all games that have a result, the most important first.
    pub fn games(&self) -> impl Iterator<Item = usize> {
        let games = self.games_per_pairing();
        let by_pairs = (0..games).step_by(2).flat_map(move |pair| {
            let end = games.min(pair + 2);
            self.pairings.iter().flat_map(move |first| first + pair..first + end)
        });
        let played = by_pairs.filter(|&game| self.run.outcome(game).is_some());
        let others = played.filter(|game| !self.forfeits.contains(game));
        let all = self.forfeits.iter().copied().chain(others);
        self.wanted.into_iter().chain(all.filter(|&game| Some(game) != self.wanted))
    }

    /// Whether a game is a chosen forfeit, or among this many first games of its pairing.
    pub fn is_early(&self, game: usize, per_pairing: usize) -> bool {
        game % self.games_per_pairing() < per_pairing
            || self.forfeits.contains(&game)
            || Some(game) == self.wanted
    }

    /// Says which games the first `count` are, unless they are all.
    pub fn describe(&self, count: usize) -> Option<String> {
        let left_out = self.games().nth(count)?;
        if count == 0 {
            return Some("none fits".into());
        }
        if count < self.forfeits.len() {
            return Some("some of the forfeits".into());
        }
        let pair_of = |game: usize| game % self.games_per_pairing() / 2;
        let last = self.games().nth(count - 1).filter(|last| !self.forfeits.contains(last));
        let whole = 2 * pair_of(left_out);
        let kinds = [
            self.wanted.map(|_| "the game that was asked for".into()),
            (whole > 0).then(|| format!("the first {} of every pairing", counted(whole, "game"))),
            (!self.forfeits.is_empty())
                .then(|| format!("up to {FORFEITS_PER_BOT} forfeits of each bot")),
            last.is_some_and(|last| pair_of(last) == pair_of(left_out)).then(|| {
                let further = if whole > 0 { "two more" } else { "two" };
                format!("{further} games of the pairings between the best-ranked bots")
            }),
        ];
        Some(kinds.into_iter().flatten().collect::<Vec<_>>().join(", and "))
    }

    fn games_per_pairing(&self) -> usize {
        self.run.manifest().games as usize
    }
}
