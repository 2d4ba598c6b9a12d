//! What every area needs: errors, text, files and their names, parallel work and progress.

pub mod atomic;
pub mod capped;
pub mod contents;
pub mod error;
pub mod layout;
pub mod parallel;
pub mod progress;
pub mod room;
pub mod text;
pub mod tree;
