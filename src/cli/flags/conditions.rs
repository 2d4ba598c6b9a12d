//! The flags of every command that plays games: the rules, the limits and the sandbox.

use mancala_referee::record::FaultPolicy;
use mancala_referee::rules::Rules;

use crate::cli::flags::{ConfigFile, LimitArgs, RulesArgs, SandboxArgs};
use crate::engine::planned_game::GameSettings;
use crate::support::error::Result;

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
}

impl Conditions {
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
