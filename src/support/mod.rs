//! What every area needs: errors, text, writing and copying files, their names, and progress.

pub mod atomic;
pub mod error;
pub mod layout;
pub mod progress;
pub mod text;
pub mod tree;
