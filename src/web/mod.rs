//! The browser's side: `report.html`, students' feedback pages, and `kalah serve`.
//!
//! All three are one page with the same scripts (`assets/`), which draw what `data/` computed.

mod assets;
mod data;
mod feedback;
mod html;
mod page;
mod report;
mod selection;
mod server;
mod shelf;

pub use feedback::{feedback_page, is_feedback_page};
pub use report::{DEFAULT_REPORT_BYTES, write_full_report, write_report, write_report_within};
pub use server::{Access, Lobby, Server};
