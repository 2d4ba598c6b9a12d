//! `kalah check`: taking a bot through what a tournament will ask of it.
//!
//! Rulings come from the tournament's own engine. After a fault, further processes of the bot are
//! experimented on to find the cause. Its source is never read.

mod checked;
mod class;
mod diagnosis;
mod numbering;
pub mod own_rules;
mod probe;
pub mod report;
mod scenarios;
mod silence;
pub mod suite;
mod trial;
mod warnings;

pub use checked::Setup;
pub use class::check_class;
pub use report::Report;
pub use suite::{CheckEvent, check_bot};
