//! `kalah check`: taking a bot through what a tournament will ask of it.
//!
//! Rulings come from the tournament's own engine. After a fault, further processes of the bot are
//! experimented on to find the cause. Its source is never read.

mod class;
mod diagnosis;
mod manners;
mod numbering;
mod probe;
pub mod report;
mod scenes;
mod silence;
mod subject;
pub mod suite;
mod trial;

pub use class::check_class;
pub use report::Report;
pub use subject::Setup;
pub use suite::{Progress, check_bot};
