//! Settings from flags and from a TOML file, checked once.

mod file;
mod limits;
mod rules;
mod run;
mod sandbox;
mod slurm;
mod sprt;

use clap::builder::{PossibleValuesParser, TypedValueParser};
pub use file::{ConfigFile, with_settings_file};
pub use limits::LimitArgs;
use mancala_referee::record::FaultPolicy;
use mancala_referee::rules::Rules;
pub use rules::RulesArgs;
pub use run::RunArgs;
pub use sandbox::{LibraryArgs, SandboxArgs};
use strum::VariantArray;

use crate::engine::bots::ProtocolRule;
use crate::engine::dialect::Protocol;
use crate::engine::planned_game::GameSettings;
use crate::support::error::Result;

/// The flags of every command that plays games.
#[derive(clap::Args)]
pub struct Conditions {
    #[command(flatten)]
    pub file: ConfigFile,
    #[command(flatten)]
    pub rules: RulesArgs,
    #[command(flatten)]
    pub limits: LimitArgs,
    #[command(flatten)]
    pub sandbox: SandboxArgs,
    #[command(flatten)]
    pub protocol: ProtocolArg,
}

#[derive(clap::Args)]
pub struct ProtocolArg {
    /// The protocol of every bot whose bot.toml names none [default: detected for each]
    #[arg(id = "protocol", long = "protocol", value_name = "NAME", ignore_case = true, help_heading = None::<&str>, value_parser = one_of(Protocol::VARIANTS, Protocol::name))]
    pub given: Option<Protocol>,
}

impl Conditions {
    pub fn protocol_rule(&self) -> Result<ProtocolRule> {
        Ok(ProtocolRule { given: self.protocol.given, limits: self.limits.resolve()? })
    }

    /// No move is substituted for a faulty one, unless a run then asks for that.
    pub fn settings(&self, rules: Rules, seed: u64) -> Result<GameSettings> {
        Ok(GameSettings {
            rules,
            limits: self.limits.resolve()?,
            on_fault: FaultPolicy::Forfeit,
            seed,
        })
    }
}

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
