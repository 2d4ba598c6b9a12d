//! The data that the page's script is sent. It is not a stored format, since a page always carries
//! the script that reads it. `web/typescript.rs` writes the same types for TypeScript.

mod board_state;
mod games;
mod lessons;
mod pack;
mod profile;
mod review;
mod rules_text;
mod summary;

use mancala_referee::record::Digest;

pub use board_state::BoardState;
pub use games::{GameRow, pairing_scores, record_reader, steps_of};
pub use lessons::Lessons;
pub use pack::Pack;
pub use profile::BotProfile;
pub use rules_text::rules_in_words;
pub use summary::{RunSummary, title_of};

const LONGEST_TEXT: usize = 4_000;

/// Enough of an id to tell a run's games apart, for links and for commands.
pub fn short_id(id: Digest) -> String {
    format!("{id:.12}")
}

/// Text from a user or a bot, cut short, and with nothing that could reorder the text around it.
pub fn shown(text: &str) -> String {
    let end = text.floor_char_boundary(LONGEST_TEXT);
    let ellipsis = if end < text.len() { "…" } else { "" };
    format!("{}{ellipsis}", crate::support::text::printable_lines(&text[..end]))
}
