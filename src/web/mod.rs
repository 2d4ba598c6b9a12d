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

pub use data::rules_in_words;
pub use editing::edit_page;
pub use feedback::{feedback_page, is_feedback_page, own_games_page};
pub use page::{Page, PageKind, heading};
pub use report::{
    DEFAULT_REPORT_BYTES, write_full_report, write_report, write_report_with, write_report_within,
};
pub use server::connections::{Capacity, Connection, listen, serve, urls_of};
pub use server::refusal::{Refusal, Reply};
pub use server::routes::add_fixed_headers;
pub use server::{Access, Lobby, Server};
