//! The flags that choose the rules.

use mancala_referee::rules::{
    Capture, Game, Leftovers, MAX_PITS, MAX_STONES, Pie, Position, Rules, Side,
};

use super::one_of;
use crate::support::error::{Error, Result};

#[derive(Clone, Debug, Default, clap::Args)]
#[command(next_help_heading = "Rules")]
pub struct RulesArgs {
    /// A preset, which the flags below override [default: standard]
    #[arg(long, value_name = "NAME", ignore_case = true, value_parser = one_of(Rules::PRESETS, |name| name))]
    pub rules: Option<&'static str>,
    /// Pits per side, 1 to 16 [default: 6]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(1..=i64::from(MAX_PITS)))]
    pub pits: Option<u8>,
    /// Stones per pit at the start, 1 to 64 [default: 4]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(1..=i64::from(MAX_STONES)))]
    pub stones: Option<u8>,
    /// When a last stone in an empty own pit captures [default: needs-opposite]
    #[arg(long, value_name = "WHEN", ignore_case = true, value_parser = one_of(Capture::ALL, Capture::name))]
    pub capture: Option<Capture>,
    /// Who banks the stones left at the end [default: owner]
    #[arg(long, value_name = "WHO", ignore_case = true, value_parser = one_of(Leftovers::ALL, Leftovers::name))]
    pub leftovers: Option<Leftovers>,
    /// When North may swap seats [default: off]
    #[arg(long, value_name = "WHEN", ignore_case = true, value_parser = one_of(Pie::ALL, Pie::name))]
    pub pie: Option<Pie>,
    /// End the game once a store holds more than half of all stones
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    pub end_at_majority: Option<bool>,
}

impl RulesArgs {
    pub fn resolve(&self) -> Result<Rules> {
        let preset = self.rules.and_then(Rules::preset).unwrap_or_default();
        let (pits, stones) =
            (self.pits.unwrap_or(preset.pits()), self.stones.unwrap_or(preset.stones()));
        let mut rules = preset.with_board(pits, stones).map_err(Error::input)?;
        rules.capture = self.capture.unwrap_or(rules.capture);
        rules.leftovers = self.leftovers.unwrap_or(rules.leftovers);
        rules.pie = self.pie.unwrap_or(rules.pie);
        rules.end_at_majority = self.end_at_majority.unwrap_or(rules.end_at_majority);
        Ok(rules)
    }

    /// The game from a written position, or from the start. The position's own number of pits
    /// holds unless `--pits` was given, and likewise the stones of one that looks like a start.
    pub fn game_from(&self, position: Option<&str>) -> Result<Game> {
        let Some(text) = position else {
            return Ok(Game::new(self.resolve()?));
        };
        let shown: String = text.chars().take(200).collect();
        let refusal = |why| Error::input(format!("position `{shown}`: {why}"));
        let position: Position = text.parse().map_err(refusal)?;
        let own = RulesArgs { pits: self.pits.or(Some(position.pits())), ..self.clone() };
        let with_stones = |stones| RulesArgs { stones: Some(stones), ..own.clone() }.resolve().ok();
        let stones = self.stones.or(position.row(Side::South)[0].try_into().ok());
        let as_start =
            stones.and_then(with_stones).filter(|&it| *Game::new(it).position() == position);
        let rules = as_start.map_or_else(|| own.resolve(), Ok)?;
        Game::from_position(rules, position).map_err(refusal)
    }
}
