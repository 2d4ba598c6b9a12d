//! A tar can only be read from end to end, so its files are spooled for reading in any order.

use std::cell::Cell;
use std::fs::File;
use std::io::{self, Read};

use super::{Archive, Entry, Failure, Kind, Store, damaged, spool_failure};
use crate::course::import::limits::UnpackLimits;
use crate::course::import::paths::{SafePath, decode_name, junk_in};

/// What a tar may spend on one entry's headers, which its reader holds in memory.
const TAR_HEADER_BYTES: u64 = 1 << 20;
/// Junk in a tar cannot be skipped without inflating it, so it has a limit too.
const TAR_JUNK_FACTOR: u64 = 4;

impl Archive {
    pub(super) fn tar(stream: impl Read, limits: UnpackLimits) -> Result<Archive, Failure> {
        let left = Cell::new(TAR_HEADER_BYTES);
        let mut tar = tar::Archive::new(LimitedReader { stream, left: &left });
        let mut spool = tempfile::tempfile().map_err(spool_failure)?;
        let (mut entries, mut spooled) = (Vec::new(), 0);
        let (mut kept, mut passed) = (0_u64, 0_u64);
        for (count, stored) in tar.entries().map_err(damaged)?.enumerate() {
            let mut stored = stored.map_err(damaged)?;
            let path = SafePath::new(&decode_name(&stored.path_bytes()));
            let is_junk = junk_in(&path.text).is_some();
            let header_bytes = TAR_HEADER_BYTES.saturating_sub(left.get());
            passed = passed.saturating_add(stored.size()).saturating_add(header_bytes);
            if count >= limits.entries {
                return Err(Failure::Refused(limits.too_many()));
            }
            if passed / TAR_JUNK_FACTOR > limits.bytes.max(TAR_HEADER_BYTES)
                || !is_junk && kept.saturating_add(stored.size()) > limits.bytes
            {
                return Err(Failure::Refused(limits.too_large()));
            }
            left.set(stored.size().saturating_add(TAR_HEADER_BYTES));
            let mut target = stored.link_name_bytes().unwrap_or_default().into_owned();
            let kind = match stored.header().entry_type() {
                tar::EntryType::Directory => Kind::Folder,
                tar::EntryType::Symlink => Kind::Link,
                tar::EntryType::Link => {
                    // A hard link names its target from the root.
                    target.splice(..0, "../".repeat(path.text.matches('/').count()).bytes());
                    Kind::Link
                }
                tar::EntryType::Regular | tar::EntryType::GNUSparse => Kind::File,
                _ => continue,
            };
            let place = spooled;
            let size = match kind {
                // No submission may hold it, so it will not be read, and need not fill the disk.
                Kind::File if !is_junk && stored.size() > limits.largest_file => stored.size(),
                Kind::File if !is_junk => match spool_all(&mut stored, &mut spool, &mut spooled)? {
                    size if size == stored.size() => size,
                    _ => return Err(damaged("it is cut short")),
                },
                Kind::Link => spool_all(&mut &target[..], &mut spool, &mut spooled)?,
                _ => 0,
            };
            let executable = stored.header().mode().is_ok_and(|mode| mode & 0o100 != 0);
            entries.push(Entry { path, kind, size, executable, place });
            kept += size;
        }
        entries.retain(|entry| !entry.path.text.is_empty());
        Ok(Archive { entries, store: Store::Spool(spool) })
    }
}

pub fn is_tar(head: &[u8]) -> bool {
    head.get(257..262) == Some(b"ustar")
}

/// As `io::copy`, but it tells a damaged archive from a full disk.
fn spool_all(from: &mut impl Read, spool: &mut File, length: &mut u64) -> Result<u64, Failure> {
    let (mut buffer, start) = ([0; 1 << 14], *length);
    loop {
        match from.read(&mut buffer).map_err(damaged)? {
            0 => return Ok(*length - start),
            count => {
                io::Write::write_all(spool, &buffer[..count]).map_err(spool_failure)?;
                *length += count as u64;
            }
        }
    }
}

/// A stream that fails once it has given more than it was last allowed.
struct LimitedReader<'a, R> {
    stream: R,
    left: &'a Cell<u64>,
}

impl<R: Read> Read for LimitedReader<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.stream.read(buffer)?;
        let left = self.left.get().checked_sub(count as u64);
        self.left.set(left.ok_or_else(|| io::Error::other("a header is too long"))?);
        Ok(count)
    }
}
