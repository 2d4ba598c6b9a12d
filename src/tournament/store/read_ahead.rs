//! Reading the bulk of a long log on several cores, since parsing is most of the cost of a run.

use std::fs::File;
use std::io::{BufRead, BufReader, Seek, SeekFrom};
use std::path::Path;

use mancala_referee::record::GameRecord;
use rayon::prelude::*;

use super::reader::{Bookmark, LogReader};

const CHUNK_BYTES: u64 = 4 << 20;
/// Only the summaries of so many chunks are held at once.
const CHUNKS_AT_ONCE: usize = 8;

/// Hands over a summary of each game, in the log's order, and returns how far it came. It stops
/// short of the end and of anything unusual, so a [`LogReader`] must read on from there.
pub fn read_ahead<T: Send>(
    path: &Path,
    mut from: Bookmark,
    summarise: fn(&GameRecord, u64) -> T,
    mut take: impl FnMut(T),
) -> Bookmark {
    loop {
        let next_cut = |&cut: &u64| line_end_after(path, cut + CHUNK_BYTES);
        let cuts = std::iter::successors(Some(from.offset), next_cut);
        let cuts: Vec<u64> = cuts.take(CHUNKS_AT_ONCE + 1).collect();
        if cuts.len() < 3 {
            return from;
        }
        let chunks: Vec<_> =
            cuts.par_windows(2).map(|cut| read_chunk(path, cut[0], cut[1], summarise)).collect();
        for chunk in chunks {
            let Some((summaries, end)) = chunk else { return from };
            summaries.into_iter().for_each(&mut take);
            from = Bookmark { offset: end.offset, lines: from.lines + end.lines };
        }
    }
}

fn line_end_after(path: &Path, offset: u64) -> Option<u64> {
    let mut file = BufReader::new(File::open(path).ok()?);
    file.seek(SeekFrom::Start(offset)).ok()?;
    let length = file.skip_until(b'\n').ok()?;
    // The last line may be torn.
    (!file.fill_buf().ok()?.is_empty()).then_some(offset + length as u64)
}

fn read_chunk<T>(
    path: &Path,
    start: u64,
    end: u64,
    summarise: fn(&GameRecord, u64) -> T,
) -> Option<(Vec<T>, Bookmark)> {
    let mut reader = LogReader::open(path, Bookmark { offset: start, lines: 0 }).ok()?;
    let mut summaries = Vec::new();
    while reader.bookmark().offset < end {
        let (offset, record) = reader.next_record().ok()??;
        summaries.push(summarise(&record, offset));
    }
    (reader.bookmark().offset == end).then(|| (summaries, reader.bookmark()))
}

#[cfg(test)]
mod tests {
    use mancala_referee::rules::{BySide, Game, Rules};

    use super::*;

    #[test]
    fn games_come_once_and_in_order_as_far_as_the_chunk_with_damage() {
        let (names, rules) = (BySide::from_fn(|_| "x".repeat(50_000)), Rules::default());
        let line = GameRecord::new(names, rules, *Game::new(rules).position()).to_line();
        let (mut log, length) = (line.repeat(140), line.len() as u64);
        let file = tempfile::NamedTempFile::new().unwrap();
        for (damage, lines) in [(None, 126), (Some(100), 84), (Some(3), 0)] {
            damage.into_iter().for_each(|number| log[number * line.len()] = b'?');
            std::fs::write(file.path(), &log).unwrap();
            let mut offsets = Vec::new();
            let end =
                read_ahead(file.path(), Bookmark::default(), |_, at| at, |at| offsets.push(at));
            assert_eq!(end, Bookmark { offset: lines * length, lines });
            assert!(offsets.into_iter().eq((0..lines).map(|number| number * length)));
        }
    }
}
