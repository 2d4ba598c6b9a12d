//! What a browser shows: `report.html`, students' feedback pages, and `kalah serve`.
//!
//! All three are one page with the same script (`assets/`), which draws what `data/` computed.

mod bracket;
mod data;
mod editing;
mod embedded_games;
mod feedback;
mod page;
mod report;
mod selection;
mod server;
#[cfg(test)]
mod typescript;

pub use editing::edit_page;
pub use feedback::{feedback_page, is_feedback_page};
pub use report::{DEFAULT_REPORT_BYTES, write_full_report, write_report, write_report_within};
pub use server::{Access, Lobby, Server};
