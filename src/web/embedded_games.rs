//! The games inside an offline page: a list, and replays for as much of its beginning as fits.

use mancala_referee::record::{GameRecord, Step};
use serde::Serialize;

use super::data::{GameRow, Pack};
use super::page::{DataPart, Page};
use crate::support::error::Result;
use crate::tournament::review::Reviews;

/// Large enough to compress well, and small enough to unpack quickly.
const MOVES_PER_PACK: usize = 24_000;

/// Where an offline page keeps its replays.
#[derive(Default, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct ReplayIndex {
    /// This many of the listed games, from the first on, have a replay.
    pub held: usize,
    /// The place in the list of each pack's first game.
    packs: Vec<usize>,
    /// Which replays are held, if not all are.
    pub notice: Option<String>,
}

pub struct EmbeddedGames {
    /// Each with the number of its games.
    packs: Vec<(DataPart, usize)>,
    open: Pack,
    bytes_left: u64,
}

impl EmbeddedGames {
    /// Puts the list on the page. Replays must then be added in the list's order.
    pub fn new(page: &mut Page, rows: &[GameRow], max_bytes: u64) -> Result<EmbeddedGames> {
        page.add(DataPart::new("games", &rows)?);
        let bytes_left = max_bytes.saturating_sub(page.bytes());
        Ok(EmbeddedGames { packs: Vec::new(), open: Pack::default(), bytes_left })
    }

    pub fn is_full(&self) -> bool {
        self.bytes_left == 0
    }

    pub fn add(
        &mut self,
        record: &GameRecord,
        steps: &[Step],
        reviews: Option<&Reviews>,
    ) -> Result<()> {
        self.open.add(record, steps, reviews)?;
        if self.open.size_in_moves >= MOVES_PER_PACK { self.close_pack() } else { Ok(()) }
    }

    fn close_pack(&mut self) -> Result<()> {
        let pack = std::mem::take(&mut self.open);
        let part = DataPart::new(format!("pack-{}", self.packs.len()), &pack)?;
        self.bytes_left = self.bytes_left.saturating_sub(part.bytes());
        self.packs.push((part, pack.game_count()));
        Ok(())
    }

    /// Puts the replays that still fit on the page. Given their number, `notice` says which they are.
    pub fn finish(
        mut self,
        page: &mut Page,
        max_bytes: u64,
        notice: impl FnOnce(usize) -> Option<String>,
    ) -> Result<ReplayIndex> {
        if self.open.game_count() > 0 {
            self.close_pack()?;
        }
        let mut index = ReplayIndex::default();
        for (part, games) in self.packs {
            if page.bytes() + part.bytes() > max_bytes {
                break;
            }
            index.packs.push(index.held);
            index.held += games;
            page.add(part);
        }
        index.notice = notice(index.held);
        page.add(DataPart::new("replay-index", &index)?);
        Ok(index)
    }
}
