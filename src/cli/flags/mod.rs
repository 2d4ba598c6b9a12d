//! Settings from flags and from a TOML file, checked once.

mod conditions;
mod file;
mod limits;
mod rules;
mod run;
mod sandbox;
mod slurm;
mod sprt;

use clap::builder::{PossibleValuesParser, TypedValueParser};
pub use conditions::Conditions;
pub use file::{ConfigFile, with_settings_file};
pub use limits::LimitArgs;
pub use rules::RulesArgs;
pub use run::RunArgs;
pub use sandbox::SandboxArgs;

/// A parser for one of these values, so that help, completions and suggestions know their names.
pub fn one_of<T: Copy + Send + Sync + 'static>(
    values: &'static [T],
    name_of: fn(T) -> &'static str,
) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(values.iter().map(|&value| name_of(value))).try_map(move |typed| {
        values
            .iter()
            .copied()
            .find(|&value| name_of(value).eq_ignore_ascii_case(&typed))
            .ok_or("unknown value")
    })
}
