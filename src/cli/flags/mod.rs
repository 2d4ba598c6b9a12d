//! Settings from flags and from a TOML file, checked once.

mod choice;
mod conditions;
mod file;
mod limits;
mod rules;
mod sandbox;

pub use choice::one_of;
pub use conditions::Conditions;
pub use file::{ConfigFile, with_settings_file};
pub use limits::LimitArgs;
pub use rules::RulesArgs;
pub use sandbox::SandboxArgs;
