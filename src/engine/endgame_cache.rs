//! Endgame tables in the user's cache: one file for each variant, the largest that was worth keeping.
//!
//! A file is only ever replaced whole, and is checked whenever it is opened, so processes that race
//! or die cost time and nothing else.

use std::fs::File;
use std::io::{self, Read};
use std::path::PathBuf;

use mancala_referee::rules::{Capture, Rules};
use mancala_referee::solver::{Budget, Endgame, EndgameError};
use memmap2::{MmapMut, MmapOptions};

use crate::support::error::{Error, IoContext, Result};
use crate::support::progress::{OnProgress, Progress};
use crate::support::text::format_size;
use crate::support::{atomic, layout};

pub const FILE_PREFIX: &str = "endgame-";
/// A smaller table is built faster than anyone could notice, so it is never stored.
const LEAST_STORED_BYTES: usize = 1 << 20;
/// A larger one is not worth its room on the disk, since building takes only a few times as long as
/// reading.
const MOST_STORED_BYTES: usize = 256 << 20;

pub fn folder() -> Result<PathBuf> {
    Ok(layout::cache_folder()?.join("tables"))
}

pub fn path(rules: &Rules) -> Result<PathBuf> {
    let name = format!("{FILE_PREFIX}1-{}-{}-{}.bin", rules.pits(), rules.capture, rules.leftovers);
    Ok(folder()?.join(name))
}

/// How many positions have up to this many stones in play.
pub fn positions(rules: &Rules, stones: u16) -> u64 {
    let pits = 2 * u32::from(rules.pits());
    (1..=pits).fold(1.0, |count, pit| count * f64::from(u32::from(stones) + pit) / f64::from(pit))
        as u64
}

/// How hard a position with so many stones in play is, as fitted to the solver's nodes. Heaps of
/// stones make long games, and a table helps less without captures or with an early end.
pub fn difficulty(rules: &Rules, stones: u16) -> f64 {
    let heaps = (f64::from(stones) / f64::from(8 * rules.pits())).clamp(1.0, 4.0).powi(3);
    let capture = if rules.capture == Capture::Never { 100.0 } else { 1.0 };
    let ending = if rules.end_at_majority { 3.0 } else { 1.0 };
    positions(rules, stones) as f64 * heaps * capture * ending
}

/// The stones of the largest table that fits in this many bytes, and that a game can use.
pub fn stones_within(rules: &Rules, bytes: u64, in_play: u16) -> Option<u16> {
    let fits =
        |&stones: &u16| Endgame::size(rules, stones).is_some_and(|size| size as u64 <= bytes);
    (1..=in_play).take_while(fits).last()
}

/// The size of the cached table, sound or not.
pub fn cached_bytes(rules: &Rules) -> u64 {
    path(rules).ok().and_then(|path| path.metadata().ok()).map_or(0, |file| file.len())
}

/// The table with exactly this many stones: from the cache, or else built and stored.
pub fn obtain(
    rules: &Rules,
    stones: u16,
    threads: usize,
    stop: &(dyn Fn() -> bool + Sync),
    on_progress: OnProgress<'_>,
) -> Result<Endgame> {
    let size = Endgame::size(rules, stones).ok_or(Error::host(EndgameError::TooLarge))?;
    if size < LEAST_STORED_BYTES {
        return Endgame::build(rules, stones, &Budget::default()).map_err(Error::host);
    }
    if let Ok(bytes) = read(rules, size) {
        match checked(rules, bytes) {
            Some(table) => return Ok(table),
            None => log::warn!("{} is damaged, and will be built again", path(rules)?.display()),
        }
    }
    let task =
        format!("Building the endgame table for {stones} stones ({})", format_size(size as u64));
    let show = |done| on_progress(Progress { task: &task, done, total: size as u64 });
    let report = |done| {
        show(done);
        stop()
    };
    let built = Endgame::build(rules, stones, &Budget::default().threads(threads).until(&report));
    show(size as u64);
    let table = built.map_err(|why| match why {
        EndgameError::Stopped => Error::Interrupted,
        _ => Error::Host(format!("{why}: it needs {} of memory", format_size(size as u64))),
    })?;
    if size <= MOST_STORED_BYTES {
        store("the endgame table", path(rules), table.as_bytes());
    }
    Ok(table)
}

/// The cached table with this many stones, if it is there and sound. It is mapped, not copied, so
/// all bots share one and none is charged for it.
pub fn mapped(rules: &Rules, stones: u16) -> Option<Endgame> {
    let (file, size) = (File::open(path(rules).ok()?).ok()?, Endgame::size(rules, stones)?);
    if file.metadata().ok()?.len() < size as u64 {
        return None;
    }
    // SAFETY: a table's file is replaced by renaming, and never written once it has its name.
    checked(rules, unsafe { MmapOptions::new().len(size).map(&file) }.ok()?)
}

fn checked(rules: &Rules, bytes: impl AsRef<[u8]> + Send + Sync + 'static) -> Option<Endgame> {
    Endgame::from_bytes(rules, bytes).ok().filter(|table| table.verify().is_ok())
}

/// Copies the start of the file into huge pages, in which a long search is much faster.
fn read(rules: &Rules, size: usize) -> io::Result<MmapMut> {
    let mut file = File::open(path(rules).map_err(io::Error::other)?)?;
    if file.metadata()?.len() < size as u64 {
        return Err(io::ErrorKind::UnexpectedEof.into());
    }
    let mut bytes = MmapMut::map_anon(size)?;
    #[cfg(target_os = "linux")]
    let _ = bytes.advise(memmap2::Advice::HugePage);
    file.read_exact(&mut bytes)?;
    Ok(bytes)
}

/// Keeps a file in the folder of the tables. If that fails, it costs only time and a warning.
pub fn store(what: &str, path: Result<PathBuf>, bytes: &[u8]) {
    let write = |path: PathBuf| {
        let folder = folder()?;
        std::fs::create_dir_all(&folder).writing(&folder)?;
        atomic::write_unsynced(&path, bytes)
    };
    if let Err(why) = path.and_then(write) {
        log::warn!(
            "{what} cannot be kept for next time: {why}. Set KALAH_CACHE to a folder that you can write."
        );
    }
}
