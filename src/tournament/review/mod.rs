//! The solver put to use: `solve`, hints, the review of a run and the exam, and the cache of endgame
//! tables that they share. `docs/solver.md` and `docs/review.md` are the manual.

mod analysis;
mod conduct;
mod judge;
mod positions;
mod sheet;
mod stored;
pub mod summary;
pub mod verdict;
pub mod wording;

pub use analysis::{Allowance, Analysis, Analyst, Finding};
pub use conduct::{Effort, conduct};
pub use positions::Positions;
pub use sheet::FILE as SHEET;
pub use stored::FILE;
pub use summary::{BotReview, Mistake, Reviews, Tally};
pub use verdict::{Choice, Verdict};
