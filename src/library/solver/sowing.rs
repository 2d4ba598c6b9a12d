//! What each pit and count of stones adds to the board, worked out once.

use super::row::{PACKED_STONES, Row};

/// Where the last stone falls.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Landing {
    Own(u8),
    Store,
    Other,
}

#[derive(Clone, Copy)]
pub(super) struct Sowing<R> {
    pub own: R,
    pub other: R,
    pub banked: i32,
    pub landing: Landing,
}

impl<R: Row> Sowing<R> {
    pub fn new(pits: usize, pit: usize, stones: usize) -> Self {
        let lap = 2 * pits + 1;
        let dropped = |place: usize| {
            let distance = (place + lap - pit - 1) % lap;
            stones / lap + usize::from(distance < stones % lap)
        };
        let row = |first| (0..pits).fold(R::EMPTY, |row, pit| row.with(pit, dropped(first + pit)));
        Sowing {
            own: row(0),
            other: row(pits + 1),
            banked: dropped(pits) as i32,
            landing: Landing::of(pits, pit, stones),
        }
    }
}

impl Landing {
    pub fn of(pits: usize, pit: usize, stones: usize) -> Landing {
        match (pit + stones) % (2 * pits + 1) {
            place if place < pits => Landing::Own(place as u8),
            place if place == pits => Landing::Store,
            _ => Landing::Other,
        }
    }
}

pub(super) struct Sowings<R> {
    pits: usize,
    by_count: Vec<Sowing<R>>,
}

impl<R: Row> Sowings<R> {
    pub fn new(pits: usize) -> Self {
        let by_count = (0..(PACKED_STONES + 1) * R::SLOTS)
            .map(|index| Sowing::new(pits, (index % R::SLOTS).min(pits - 1), index / R::SLOTS))
            .collect();
        Sowings { pits, by_count }
    }

    #[inline(always)]
    pub fn get(&self, pit: usize, stones: usize) -> Sowing<R> {
        match stones {
            ..=PACKED_STONES => self.by_count[stones * R::SLOTS + pit],
            _ => Sowing::new(self.pits, pit, stones),
        }
    }
}
