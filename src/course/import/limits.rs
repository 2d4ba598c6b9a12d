//! How much an import unpacks before it refuses.

use crate::support::text::{counted, format_size};

const MAX_DOWNLOAD_BYTES: u64 = 16 << 30;
const MAX_DOWNLOAD_ENTRIES: usize = 1_000_000;
pub const MAX_SUBMISSIONS: usize = 10_000;
pub const DEFAULT_SUBMISSION_BYTES: u64 = 256 << 20;
pub const MAX_SUBMISSION_FILES: usize = 5_000;
/// Junk included: a virtualenv alone may have tens of thousands.
pub const MAX_INNER_ENTRIES: usize = 100_000;
/// Archives within one another, the download not counted.
pub const MAX_NESTING: usize = 4;
pub const MAX_PATH_DEPTH: usize = 32;
pub const MAX_PATH_BYTES: usize = 800;

#[derive(Clone, Copy, Debug, Default)]
pub struct UnpackLimits {
    pub bytes: u64,
    pub entries: usize,
    pub largest_file: u64,
}

impl UnpackLimits {
    /// For a whole download, none of whose submissions may unpack to more than `submission` bytes.
    pub fn for_download(submission: u64) -> UnpackLimits {
        let largest_file = submission.max(DEFAULT_SUBMISSION_BYTES);
        UnpackLimits { bytes: MAX_DOWNLOAD_BYTES, entries: MAX_DOWNLOAD_ENTRIES, largest_file }
    }

    pub fn too_large(&self) -> String {
        format!("unpacks to more than the limit of {}", format_size(self.bytes))
    }

    pub fn too_many(&self) -> String {
        format!("holds more than the limit of {}", counted(self.entries, "file"))
    }
}
