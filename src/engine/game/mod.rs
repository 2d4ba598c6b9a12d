//! Playing one game: the referee joined to two processes.

mod admission;
mod arena;
mod capped;
mod contestant;
mod link;
mod meter;
mod session;
mod watch;

pub use admission::admit;
pub use arena::{Arena, ArenaOptions, Played, TRIES, Try, play_one};
pub use contestant::Answer;
pub use session::Session;
