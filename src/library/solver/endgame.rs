//! The value of every position with few stones in play, and its stored form.

use std::fmt;
use std::sync::Arc;

use super::numbering::positions_up_to;
use super::{Budget, memory, retrograde};
use crate::rules::{Capture, Leftovers, Rules};

const MAGIC: &[u8; 16] = b"kalah endgame 1\n";
const MAX_PITS: u8 = 8;
const MAX_STONES: u16 = 120;
/// The magic and the rules come first, then a CRC-32 of the cells of each number of stones.
const CHECKS_AT: usize = 28;
const HEADER_BYTES: usize = 512;

/// The value of every position with up to some number of stones in play.
///
/// It serves all rules with the same pits, capture and leftovers, on boards of up to 8 pits. A
/// clone shares the cells. The bytes of a table begin with those of every smaller one, but for the
/// header's unused checks, so a prefix of them can be opened as that table.
#[derive(Clone)]
pub struct Endgame {
    bytes: Arc<dyn AsRef<[u8]> + Send + Sync>,
    label: [u8; 3],
    stones: u16,
}

/// Why there is no endgame table.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum EndgameError {
    /// The board or the number of stones is too large, or the memory was refused.
    #[error("an endgame table of this size cannot be built here")]
    TooLarge,
    /// The budget's stop signal came first.
    #[error("the endgame table's build was stopped")]
    Stopped,
    /// The bytes are not a table for these rules in this version, or have been changed.
    #[error("the endgame table is damaged, or is for other rules")]
    Damaged,
}

impl Endgame {
    /// The bytes that a table with this many stones takes, if there can be one.
    pub fn size(rules: &Rules, stones: u16) -> Option<usize> {
        let cells = positions_up_to(rules.pits().into(), stones.into());
        usize::try_from(cells)
            .ok()
            .filter(|&cells| {
                rules.pits() <= MAX_PITS && stones <= MAX_STONES && u32::try_from(cells).is_ok()
            })
            .map(|cells| HEADER_BYTES + cells)
    }

    /// Works out every value, with the budget's threads. Its stop signal is told the bytes done.
    pub fn build(rules: &Rules, stones: u16, budget: &Budget<'_>) -> Result<Endgame, EndgameError> {
        let size = Endgame::size(rules, stones).ok_or(EndgameError::TooLarge)?;
        let mut bytes = memory::zeroed(size).ok_or(EndgameError::TooLarge)?;
        let (header, cells) = bytes.split_at_mut(HEADER_BYTES);
        retrograde::fill(rules, stones.into(), cells, budget)?;
        let label = label(rules);
        header[..MAGIC.len()].copy_from_slice(MAGIC);
        header[MAGIC.len()..][..label.len()].copy_from_slice(&label);
        for level in 0..=usize::from(stones) {
            header[CHECKS_AT + 4 * level..][..4].copy_from_slice(&check(cells, label, level));
        }
        Ok(Endgame { bytes: Arc::new(bytes), label, stones })
    }

    /// The largest table that these stored bytes hold in full. Only their header is read; until
    /// [`verify`](Self::verify) has passed, the values are as good as the storage.
    pub fn from_bytes(
        rules: &Rules,
        bytes: impl AsRef<[u8]> + Send + Sync + 'static,
    ) -> Result<Endgame, EndgameError> {
        let (label, stored) = (label(rules), bytes.as_ref());
        let fits =
            |&stones: &u16| Endgame::size(rules, stones).is_some_and(|size| size <= stored.len());
        let stones = (0..).take_while(fits).last().ok_or(EndgameError::Damaged)?;
        if !stored.strip_prefix(MAGIC).is_some_and(|rest| rest.starts_with(&label)) {
            return Err(EndgameError::Damaged);
        }
        Ok(Endgame { bytes: Arc::new(bytes), label, stones })
    }

    /// Reads every cell, and compares them with the stored checks.
    pub fn verify(&self) -> Result<(), EndgameError> {
        let intact = (0..=usize::from(self.stones)).all(|level| {
            self.as_bytes()[CHECKS_AT + 4 * level..][..4] == check(self.cells(), self.label, level)
        });
        if intact { Ok(()) } else { Err(EndgameError::Damaged) }
    }

    /// The stored form.
    pub fn as_bytes(&self) -> &[u8] {
        let cells = positions_up_to(self.label[0].into(), self.stones.into());
        &(*self.bytes).as_ref()[..HEADER_BYTES + cells as usize]
    }

    /// The most stones in play that it covers.
    pub fn stones(&self) -> u16 {
        self.stones
    }

    /// Whether it holds for these rules.
    pub fn serves(&self, rules: &Rules) -> bool {
        self.label == label(rules)
    }

    /// By each position's number, how many of its stones the mover gets.
    pub(super) fn cells(&self) -> &[u8] {
        &self.as_bytes()[HEADER_BYTES..]
    }
}

impl fmt::Debug for Endgame {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Endgame").field("stones", &self.stones).finish_non_exhaustive()
    }
}

fn label(rules: &Rules) -> [u8; 3] {
    let capture = match rules.capture {
        Capture::NeedsOpposite => 0,
        Capture::Always => 1,
        Capture::Never => 2,
    };
    let leftovers = match rules.leftovers {
        Leftovers::Owner => 0,
        Leftovers::Finisher => 1,
    };
    [rules.pits(), capture, leftovers]
}

fn check(cells: &[u8], label: [u8; 3], level: usize) -> [u8; 4] {
    let end_of = |level| positions_up_to(label[0].into(), level) as usize;
    let mut crc = crc32fast::Hasher::new();
    crc.update(&label);
    crc.update(&cells[level.checked_sub(1).map_or(0, end_of)..end_of(level)]);
    crc.finalize().to_le_bytes()
}
