//! The house bots. Each is a subprocess on the public protocol, with no private way in.

mod kind;
pub mod perfect;
mod player;
mod strategy;

pub use kind::Kind;
pub use player::play;
