//! Comparing moves with perfect play: the value of a position, and the review of a run's games.
//! `docs/solver.md` and `docs/review.md` are the manual.

mod analysis;
mod csv_file;
mod evaluate;
mod run;
mod stored;
mod summary;
mod verdict;

pub use analysis::{Analyser, Analysis, Bounds, SearchLimits};
pub use csv_file::CSV_FILE;
pub use run::{NodeLimit, review_run};
pub use stored::FILE;
pub use summary::{BadMove, BotReview, MoveCounts, Reviews, keep_if_worst};
pub use verdict::{Blunder, Choice, Verdict, move_name, seen_from};
