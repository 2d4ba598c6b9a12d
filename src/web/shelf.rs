//! The games inside an offline page: a list, and replays for as much of its beginning as fits.

use mancala_referee::record::{GameRecord, Step};

use super::data::{Pack, Row};
use super::page::{Page, Part};
use crate::support::error::Result;
use crate::tournament::review::Reviews;

/// Large enough to compress well, and small enough to unpack in a blink.
const PACK_WEIGHT: usize = 24_000;

pub struct Shelf {
    /// Each with the number of its games.
    packs: Vec<(Part, usize)>,
    open: Pack,
    room: u64,
}

impl Shelf {
    /// Puts the list on the page. Replays must then be added in the list's order.
    pub fn new(page: &mut Page, rows: &[Row], max_bytes: u64) -> Result<Shelf> {
        page.add(Part::new("games", &rows)?);
        let room = max_bytes.saturating_sub(page.bytes());
        Ok(Shelf { packs: Vec::new(), open: Pack::default(), room })
    }

    pub fn is_full(&self) -> bool {
        self.room == 0
    }

    pub fn add(
        &mut self,
        record: &GameRecord,
        steps: &[Step],
        reviews: Option<&Reviews>,
    ) -> Result<()> {
        self.open.add(record, steps, reviews)?;
        if self.open.weight() >= PACK_WEIGHT { self.close_pack() } else { Ok(()) }
    }

    fn close_pack(&mut self) -> Result<()> {
        let pack = std::mem::take(&mut self.open);
        let part = Part::new(format!("pack-{}", self.packs.len()), &pack)?;
        self.room = self.room.saturating_sub(part.bytes());
        self.packs.push((part, pack.game_count()));
        Ok(())
    }

    /// Puts the replays that still fit on the page, and returns their number. Given that number,
    /// `notice` says which are held, unless all are.
    pub fn finish(
        mut self,
        page: &mut Page,
        max_bytes: u64,
        notice: impl FnOnce(usize) -> Option<String>,
    ) -> Result<(usize, Option<String>)> {
        if self.open.game_count() > 0 {
            self.close_pack()?;
        }
        let (mut held, mut starts, mut bytes) = (0, Vec::new(), page.bytes());
        for (part, games) in self.packs {
            bytes += part.bytes();
            if bytes > max_bytes {
                break;
            }
            starts.push(held);
            held += games;
            page.add(part);
        }
        let notice = notice(held);
        let contents = serde_json::json!({"held": held, "packs": starts, "notice": notice});
        page.add(Part::new("shelf", &contents)?);
        Ok((held, notice))
    }
}
