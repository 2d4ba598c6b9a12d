//! What every area needs: errors, text, atomic files, the names of stored files, and progress.

pub mod atomic;
pub mod error;
pub mod layout;
pub mod progress;
pub mod text;
