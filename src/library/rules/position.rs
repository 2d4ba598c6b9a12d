//! The board, and what one sowing does to it.

use super::{BySide, Capture, Effect, IllegalMove, Leftovers, MAX_PITS, Place, Rules, Side};

/// Twice the largest start position, which keeps every count and difference within 16 bits.
pub(super) const MAX_TOTAL: u32 = 4096;

/// The stones in every pit and store, and the side to move.
///
/// It is written `south pits/south store/north pits/north store/mover`:
///
/// ```
/// use mancala_referee::rules::{Position, Side};
///
/// let position: Position = "1,0,4/7/4,4,4/0/s".parse()?;
/// assert_eq!(position.row(Side::South), [1, 0, 4]);
/// assert_eq!(position.store(Side::South), 7);
/// # Ok::<(), mancala_referee::rules::PositionError>(())
/// ```
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Position {
    rows: BySide<[u16; MAX_PITS as usize]>,
    stores: BySide<u16>,
    pits: u8,
    mover: Side,
}

/// Why some text or numbers are not a position.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct PositionError(pub(super) String);

impl Position {
    /// The position in which a game under these rules begins.
    pub fn start(rules: &Rules) -> Position {
        let mut row = [0; MAX_PITS as usize];
        row[..usize::from(rules.pits())].fill(u16::from(rules.stones()));
        Position {
            rows: BySide::new(row, row),
            stores: BySide::default(),
            pits: rules.pits(),
            mover: Side::South,
        }
    }

    /// A position from its rows, each in its owner's numbering.
    pub fn new(
        rows: BySide<&[u16]>,
        stores: BySide<u16>,
        mover: Side,
    ) -> Result<Position, PositionError> {
        let pits = rows.south.len();
        if rows.north.len() != pits {
            return Err(PositionError(format!(
                "South has {pits} pits and North has {}; give both the same number",
                rows.north.len()
            )));
        }
        if !(1..=usize::from(MAX_PITS)).contains(&pits) {
            return Err(PositionError(format!("a side has from 1 to {MAX_PITS} pits, not {pits}")));
        }
        let counts = rows.south.iter().chain(rows.north).chain([&stores.south, &stores.north]);
        let total: u32 = counts.map(|&stones| u32::from(stones)).sum();
        if total > MAX_TOTAL {
            return Err(PositionError(format!(
                "a position holds at most {MAX_TOTAL} stones, not {total}"
            )));
        }
        let rows = rows.map(|row| {
            let mut padded = [0; MAX_PITS as usize];
            padded[..pits].copy_from_slice(row);
            padded
        });
        Ok(Position { rows, stores, pits: pits as u8, mover })
    }

    /// Pits per side.
    pub fn pits(&self) -> u8 {
        self.pits
    }

    /// The stones in a side's pits, pit 1 first.
    pub fn row(&self, side: Side) -> &[u16] {
        &self.rows[side][..usize::from(self.pits)]
    }

    /// The stones in a side's store.
    pub fn store(&self, side: Side) -> u16 {
        self.stores[side]
    }

    /// The side to move.
    pub fn mover(&self) -> Side {
        self.mover
    }

    /// The stones that are still in pits.
    pub fn stones_in_play(&self) -> u16 {
        self.rows.south.iter().chain(&self.rows.north).sum()
    }

    /// All stones, the stores included.
    pub fn total_stones(&self) -> u16 {
        self.stones_in_play() + self.stores.south + self.stores.north
    }

    /// Whether a row is empty, or a store has a majority that ends the game.
    pub fn is_over(&self, rules: &Rules) -> bool {
        self.empty_row().is_some()
            || rules.end_at_majority
                && 2 * self.stores.south.max(self.stores.north) > self.total_stones()
    }

    /// The mover's pits that hold stones, lowest first. It does not ask whether the game is over.
    pub fn sowable_pits(&self) -> impl DoubleEndedIterator<Item = u8> + '_ {
        let pits = self.row(self.mover).iter().enumerate();
        pits.filter(|&(_, &stones)| stones > 0).map(|(index, _)| index as u8 + 1)
    }

    /// Where each stone of the mover's pit would fall, in order.
    pub fn sowing_path(&self, pit: u8) -> impl Iterator<Item = Place> + use<> {
        let (pits, mover) = (self.pits, self.mover);
        let stones = self.stones_in(pit).unwrap_or(0);
        let mut step = pit.saturating_sub(1);
        (0..stones).map(move |_| {
            step = if step == 2 * pits { 0 } else { step + 1 };
            match step {
                _ if step < pits => Place::Pit(mover, step + 1),
                _ if step == pits => Place::Store(mover),
                _ => Place::Pit(mover.other(), step - pits),
            }
        })
    }

    /// Plays one of the mover's pits: sowing, capture, then the end of the game.
    ///
    /// The pie rule needs a game's history, so it belongs to [`Game`](super::Game).
    pub fn sow(&mut self, rules: &Rules, pit: u8) -> Result<Effect, IllegalMove> {
        if self.is_over(rules) {
            return Err(IllegalMove::GameOver);
        }
        match self.stones_in(pit) {
            None => return Err(IllegalMove::NoSuchPit(pit)),
            Some(0) => return Err(IllegalMove::EmptyPit(pit)),
            Some(_) => {}
        }
        let mover = self.mover;
        let path = self.sowing_path(pit);
        *self.at(Place::Pit(mover, pit)) = 0;
        let mut last = Place::Store(mover);
        for place in path {
            *self.at(place) += 1;
            last = place;
        }

        let mut effect = Effect::default();
        if let Place::Pit(side, landing) = last {
            self.mover = mover.other();
            if side == mover {
                effect.captured = self.capture(rules.capture, mover, landing);
                effect.capture_pit = (effect.captured > 0).then_some(landing);
            }
        }
        effect.swept = self.sweep(rules.leftovers);
        effect.extra_turn = self.mover == mover && !self.is_over(rules);
        Ok(effect)
    }

    /// Banks the leftovers if a row is empty, and returns what each store gained.
    pub(super) fn sweep(&mut self, leftovers: Leftovers) -> BySide<u16> {
        let mut gained = BySide::default();
        if let Some(finisher) = self.empty_row() {
            let owner = finisher.other();
            let taker = match leftovers {
                Leftovers::Owner => owner,
                Leftovers::Finisher => finisher,
            };
            gained[taker] = std::mem::take(&mut self.rows[owner]).iter().sum();
            self.stores[taker] += gained[taker];
        }
        gained
    }

    pub(super) fn set_mover(&mut self, mover: Side) {
        self.mover = mover;
    }

    fn capture(&mut self, rule: Capture, mover: Side, landing: u8) -> u16 {
        let own = Place::Pit(mover, landing);
        let facing = Place::Pit(mover.other(), self.pits + 1 - landing);
        let allowed = match rule {
            Capture::NeedsOpposite => *self.at(facing) > 0,
            Capture::Always => true,
            Capture::Never => false,
        };
        if !allowed || *self.at(own) != 1 {
            return 0;
        }
        let captured = std::mem::take(self.at(own)) + std::mem::take(self.at(facing));
        self.stores[mover] += captured;
        captured
    }

    fn empty_row(&self) -> Option<Side> {
        Side::BOTH.into_iter().find(|&side| self.rows[side] == [0; MAX_PITS as usize])
    }

    fn stones_in(&self, pit: u8) -> Option<u16> {
        self.row(self.mover).get(usize::from(pit).checked_sub(1)?).copied()
    }

    fn at(&mut self, place: Place) -> &mut u16 {
        match place {
            Place::Pit(side, pit) => &mut self.rows[side][usize::from(pit - 1)],
            Place::Store(side) => &mut self.stores[side],
        }
    }
}
