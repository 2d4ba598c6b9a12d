//! Comparing moves with perfect play: the value of a position, and the review of a run's games.
//! `docs/solver.md` and `docs/review.md` are the manual.

mod analysis;
mod blunders;
mod cause;
mod csv_file;
mod evaluate;
mod exact;
mod method;
mod resources;
mod run;
mod stored;
mod summary;
mod verdict;

pub use analysis::{Analyser, Analysis, Bounds, SearchLimits};
pub use blunders::write_blunders;
pub use cause::Cause;
pub use csv_file::{CSV_FILE, CSV_FILES, MOVES_FILE};
pub use method::NodeLimit;
pub use resources::Resources;
pub use run::{Wanted, review};
pub use stored::FILE;
pub use summary::{BadMove, BotReview, MoveCounts, Reviews, keep_if_worst};
pub use verdict::{Blunder, Choice, Verdict, move_name, seen_from};
