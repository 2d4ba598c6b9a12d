//! The flags of a sequential test.

use crate::support::error::{Error, Result};
use crate::tournament::formats::Sprt;

#[derive(Clone, Debug, Default, clap::Args)]
#[command(next_help_heading = "Sequential test")]
pub struct SprtArgs {
    /// Play until it is clear whether the first bot is better, or until --games
    #[arg(long)]
    sprt: bool,
    /// The Elo gain that counts as none [default: 0]
    #[arg(long, value_name = "ELO", allow_negative_numbers = true, value_parser = elo_bound)]
    elo0: Option<f64>,
    /// The Elo gain that the test should find [default: 30]
    #[arg(long, value_name = "ELO", allow_negative_numbers = true, value_parser = elo_bound)]
    elo1: Option<f64>,
    /// The chance of finding a gain that is not there [default: 0.05]
    #[arg(long, value_name = "CHANCE", value_parser = error_rate)]
    alpha: Option<f64>,
    /// The chance of missing a gain of --elo1 [default: 0.05]
    #[arg(long, value_name = "CHANCE", value_parser = error_rate)]
    beta: Option<f64>,
}

impl SprtArgs {
    pub fn resolve(&self) -> Result<Option<Sprt>> {
        if !self.sprt {
            return match self.elo0.or(self.elo1).or(self.alpha).or(self.beta) {
                Some(_) => Err(Error::input(
                    "--elo0, --elo1, --alpha and --beta set up a sequential test; add --sprt",
                )),
                None => Ok(None),
            };
        }
        let (elo0, elo1) = (self.elo0.unwrap_or(0.0), self.elo1.unwrap_or(30.0));
        if elo0 >= elo1 {
            return Err(Error::input(format!("--elo1 ({elo1}) must be above --elo0 ({elo0})")));
        }
        let (alpha, beta) = (self.alpha.unwrap_or(0.05), self.beta.unwrap_or(0.05));
        Ok(Some(Sprt { elo0, elo1, alpha, beta }))
    }
}

fn elo_bound(text: &str) -> Result<f64, &'static str> {
    let elo = text.trim().parse().ok().filter(|elo| (-1000.0..=1000.0).contains(elo));
    elo.ok_or("write a number from -1000 to 1000, such as 30")
}

fn error_rate(text: &str) -> Result<f64, &'static str> {
    let rate = text.trim().parse().ok().filter(|rate| (1e-9..0.5).contains(rate));
    rate.ok_or("write a chance above 0 and below 0.5, such as 0.05")
}
