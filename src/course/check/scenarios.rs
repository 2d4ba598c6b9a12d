//! The situations that a bot must handle, and short games that force them.

use mancala_referee::rules::{BySide, Game, Move, Position, Rules, Side};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Situation {
    ExtraTurn,
    Lap,
    SingleMove,
}

/// A game, or the start of one, between the bot and us.
#[derive(Clone, Copy, Debug)]
pub struct Scenario {
    pub first: Game,
    /// The seat in which the bot begins.
    pub player: Side,
    /// How many moves we want of the bot, if not the whole game.
    pub length: Option<usize>,
    /// Whether we swap when we may.
    pub we_swap: bool,
}

impl Scenario {
    pub fn whole_game(rules: Rules, player: Side) -> Scenario {
        Scenario { first: Game::new(rules), player, length: None, we_swap: false }
    }

    pub fn short(first: Game, player: Side) -> Scenario {
        Scenario { first, player, length: Some(2), we_swap: false }
    }

    /// The bot is offered a swap as North, or is swapped against as South.
    pub fn swap(rules: Rules, player: Side) -> Scenario {
        Scenario { length: Some(4), we_swap: true, ..Scenario::whole_game(rules, player) }
    }
}

impl Situation {
    pub const ALL: [Situation; 3] = [Situation::ExtraTurn, Situation::Lap, Situation::SingleMove];

    pub fn name(self) -> &'static str {
        match self {
            Situation::ExtraTurn => "extra turn",
            Situation::Lap => "lap",
            Situation::SingleMove => "single legal move",
        }
    }

    /// Whether the mover faces it. `after_extra_turn` says if either side has just had one.
    pub fn holds(self, game: &Game, after_extra_turn: bool) -> bool {
        let position = game.position();
        let lap = 2 * u16::from(position.pits()) + 1;
        match self {
            Situation::ExtraTurn => after_extra_turn,
            Situation::Lap => position.row(position.mover()).iter().any(|&stones| stones >= lap),
            Situation::SingleMove => position.sowable_pits().count() == 1,
        }
    }

    /// Scenarios in which the bot cannot avoid it. There are none if the board is too small.
    pub fn scenarios(self, rules: Rules) -> Vec<Scenario> {
        let (pits, stones) = (rules.pits(), u16::from(rules.pits()));
        let only = |pit, stones| single_move(rules, Side::South, (pit, stones), None);
        let as_south = |game| Scenario::short(game, Side::South);
        match self {
            Situation::ExtraTurn => only(1, stones)
                .filter(|game| { *game }.play(Move::Pit(1)).is_ok_and(|effect| effect.extra_turn))
                .map(|game| Side::BOTH.map(|player| Scenario::short(game, player)).to_vec())
                .unwrap_or_default(),
            Situation::Lap => {
                let longest = only(pits.div_ceil(2), 2 * stones + 2);
                longest.or_else(|| only(1, 2 * stones + 1)).map(as_south).into_iter().collect()
            }
            Situation::SingleMove => {
                [only(1, 1), only(pits, 2)].into_iter().flatten().map(as_south).collect()
            }
        }
    }
}

/// A game in which the mover has stones in just one pit. The opponent has one in `their_pit`, or
/// else in every pit that it can, and the stores share the rest.
pub fn single_move(
    rules: Rules,
    mover: Side,
    (pit, stones): (u8, u16),
    their_pit: Option<u8>,
) -> Option<Game> {
    let mut spare = Position::start(&rules).total_stones().checked_sub(stones)?;
    let mut rows = BySide::from_fn(|_| vec![0; rules.pits().into()]);
    rows[mover][usize::from(pit - 1)] = stones;
    for (number, theirs) in (1..).zip(&mut rows[mover.other()]) {
        *theirs = u16::from(spare > 0 && their_pit.is_none_or(|only| only == number));
        spare -= *theirs;
    }
    let stores = BySide::new(spare / 2, spare - spare / 2);
    let position = Position::new(BySide::new(&rows.south, &rows.north), stores, mover).ok()?;
    Game::from_position(rules, position).ok().filter(|game| !game.is_over())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn scenarios_force_their_situation_on_every_board_that_has_room() {
        for (pits, stones) in [(2, 2), (3, 3), (6, 4), (7, 7), (16, 2), (16, 64)] {
            let rules = Rules::default().with_board(pits, stones).unwrap();
            for situation in Situation::ALL {
                let scenarios = situation.scenarios(rules);
                assert!(!scenarios.is_empty(), "{situation:?} on {rules}");
                for Scenario { first, .. } in scenarios {
                    let only_move = first.legal_moves().next().unwrap();
                    assert_eq!(first.legal_moves().count(), 1);
                    assert!(situation.holds(&first, { first }.play(only_move).unwrap().extra_turn));
                    assert_eq!(
                        first.position().total_stones(),
                        2 * u16::from(pits) * u16::from(stones)
                    );
                }
            }
        }
    }

    #[test]
    fn a_board_too_small_for_a_lap_has_no_such_scenario() {
        assert!(Situation::Lap.scenarios(Rules::default().with_board(6, 1).unwrap()).is_empty());
    }
}
