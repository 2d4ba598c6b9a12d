//! The house bots. Each is a subprocess on the public protocol, with no private way in.

mod kind;
pub mod perfect;
mod protocol;
mod strategy;

pub use kind::Kind;
pub use protocol::play;
