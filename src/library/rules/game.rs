//! A game in progress: a position, and the pie rule's memory of how it was reached.

use super::{BySide, Effect, IllegalMove, Move, Pie, Position, PositionError, Rules, Side};

/// A game in progress. It is small and `Copy`, so a search can keep one for each node.
///
/// A *seat* is a side of the board. A *player* is named by the seat in which it started, and
/// keeps that name through a swap.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Game {
    rules: Rules,
    position: Position,
    pie: PieStage,
    swapped: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum PieStage {
    FirstTurn,
    Offered,
    Closed,
}

impl Game {
    /// A game from the start position.
    pub fn new(rules: Rules) -> Game {
        let pie = match rules.pie {
            Pie::Off => PieStage::Closed,
            Pie::AfterTurn | Pie::AfterMove => PieStage::FirstTurn,
        };
        Game { rules, position: Position::start(&rules), pie, swapped: false }
    }

    /// A game from any position with the rules' number of pits.
    ///
    /// A position with an empty row is swept at once. The pie rule applies only if `start` is the
    /// start position.
    pub fn from_position(rules: Rules, mut start: Position) -> Result<Game, PositionError> {
        if start.pits() != rules.pits() {
            return Err(PositionError(format!(
                "the position has {} pits a side, but the rules have {}",
                start.pits(),
                rules.pits()
            )));
        }
        if start == Position::start(&rules) {
            return Ok(Game::new(rules));
        }
        start.sweep(rules.leftovers);
        Ok(Game { rules, position: start, pie: PieStage::Closed, swapped: false })
    }

    /// The rules in force.
    pub fn rules(&self) -> &Rules {
        &self.rules
    }

    /// The board, by seat.
    pub fn position(&self) -> &Position {
        &self.position
    }

    /// Whether the game has ended.
    pub fn is_over(&self) -> bool {
        self.position.is_over(&self.rules)
    }

    /// Whether the side to move may swap.
    pub fn can_swap(&self) -> bool {
        self.pie == PieStage::Offered && !self.is_over()
    }

    /// Whether the pie rule still matters: a swap is on offer, or will be when this turn ends.
    pub fn swap_pending(&self) -> bool {
        self.pie != PieStage::Closed && !self.is_over()
    }

    /// Whether the players have changed seats.
    pub fn swapped(&self) -> bool {
        self.swapped
    }

    /// The seat that a player has now. It also gives the player in a seat.
    pub fn seat_of(&self, player: Side) -> Side {
        if self.swapped { player.other() } else { player }
    }

    /// The player whose move it is.
    pub fn player_to_move(&self) -> Side {
        self.seat_of(self.position.mover())
    }

    /// Each player's store.
    pub fn scores(&self) -> BySide<u16> {
        BySide::from_fn(|player| self.position.store(self.seat_of(player)))
    }

    /// The legal pits, lowest first, then the swap if it is on offer.
    pub fn legal_moves(&self) -> impl DoubleEndedIterator<Item = Move> + '_ {
        let open = !self.is_over();
        let pits = self.position.sowable_pits().filter(move |_| open).map(Move::Pit);
        pits.chain((open && self.pie == PieStage::Offered).then_some(Move::Swap))
    }

    /// Plays a move. An illegal one changes nothing.
    pub fn play(&mut self, chosen: Move) -> Result<Effect, IllegalMove> {
        match chosen {
            Move::Pit(pit) => self.sow(pit),
            Move::Swap if self.is_over() => Err(IllegalMove::GameOver),
            Move::Swap if !self.can_swap() => Err(IllegalMove::NoSwap),
            Move::Swap => {
                self.swapped = true;
                self.pie = PieStage::Closed;
                Ok(Effect::default())
            }
        }
    }

    fn sow(&mut self, pit: u8) -> Result<Effect, IllegalMove> {
        let mut effect = self.position.sow(&self.rules, pit)?;
        if self.pie == PieStage::FirstTurn && self.rules.pie == Pie::AfterMove {
            effect.extra_turn = false;
            self.position.set_mover(Side::North);
        }
        self.pie = match self.pie {
            PieStage::FirstTurn if effect.extra_turn => PieStage::FirstTurn,
            PieStage::FirstTurn => PieStage::Offered,
            PieStage::Offered | PieStage::Closed => PieStage::Closed,
        };
        Ok(effect)
    }
}
