//! What the scripts are sent. `assets/js/types.d.ts` has the same shapes; neither is a stored
//! format, since a page always carries the script that reads it.

mod judged;
mod listing;
mod pack;
mod profile;
mod records;
mod summary;
mod terms;

use mancala_referee::record::Digest;

pub use listing::{Row, meetings};
pub use pack::{Pack, hole};
pub use profile::Profile;
pub use records::{Records, steps_of};
pub use summary::{Summary, title_of};

const LONGEST_TEXT: usize = 4_000;

/// Enough of an id to tell a run's games apart, for links and for commands.
pub fn short_id(id: Digest) -> String {
    format!("{id:.12}")
}

/// A stranger's text, cut short, and with nothing that could reorder the text around it.
pub fn shown(text: &str) -> String {
    let end = text.floor_char_boundary(LONGEST_TEXT);
    let ellipsis = if end < text.len() { "…" } else { "" };
    format!("{}{ellipsis}", crate::support::text::printable_lines(&text[..end]))
}
