//! A run's rules, limits and scoring, in words.

use std::time::Duration;

use mancala_referee::record::{Clock, FaultPolicy};
use mancala_referee::rules::{Capture, Leftovers, Pie, Rules};
use serde::Serialize;

use crate::engine::planned_game::GameSettings;
use crate::support::text::{counted, format_duration, format_size};
use crate::tournament::formats::Format;
use crate::tournament::formats::knockout::PLAY_OFFS;
use crate::tournament::manifest::Manifest;
use crate::tournament::seed;

type Items = Vec<(&'static str, String)>;

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct RulesSection {
    title: &'static str,
    items: Items,
}

pub fn describe(manifest: &Manifest) -> Vec<RulesSection> {
    let sections = rules_in_words(&manifest.settings).into_iter();
    let sections = sections.chain([("The contest", contest(manifest))]);
    sections.map(|(title, items)| RulesSection { title, items }).collect()
}

/// The sections that need no run.
pub fn rules_in_words(settings: &GameSettings) -> [(&'static str, Items); 2] {
    [("The game", game(&settings.rules)), ("Limits", limits(settings))]
}

pub fn format_name(format: &Format) -> &'static str {
    match format {
        Format::Match { .. } => "Match",
        Format::RoundRobin => "Round robin",
        Format::Gauntlet => "Gauntlet",
        Format::Swiss { .. } => "Swiss",
        Format::Knockout { .. } => "Knockout",
        Format::Ladder { .. } => "Ladder",
    }
}

fn game(rules: &Rules) -> Items {
    let (pits, stones) = (counted(rules.pits(), "pit"), counted(rules.stones(), "stone"));
    let sowing = "A move takes the stones of one own pit and drops them one by one, counter-clockwise, \
                  in every pit and the mover's own store. A last stone in that store earns another move.";
    let landing =
        "A last stone in an empty own pit goes to the store with the stones of the facing pit";
    let capture = match rules.capture {
        Capture::NeedsOpposite => format!("{landing}, if that pit has any."),
        Capture::Always => format!("{landing}, even if that pit is empty."),
        Capture::Never => "Nothing is captured.".into(),
        other => other.to_string(),
    };
    let leftovers = match rules.leftovers {
        Leftovers::Owner => "The stones left in the other row go to that row's owner.",
        Leftovers::Finisher => "The stones left in the other row go to the side that ran out.",
        other => other.name(),
    };
    let majority = match rules.end_at_majority {
        true => " It also ends once a store holds more than half of all stones.",
        false => "",
    };
    let pie = match rules.pie {
        Pie::Off => "The players keep their seats.",
        Pie::AfterTurn => "After South's whole first turn, North may swap seats instead of moving.",
        Pie::AfterMove => {
            "After South's first move, which earns no extra turn, North may swap seats instead of moving."
        }
        other => other.name(),
    };
    let board = format!("{pits} a side, with {stones} in each.");
    let end = format!("The game ends when a row is empty. {leftovers}{majority}");
    vec![
        ("Board", board + " Pit 1 is the furthest from its owner's store."),
        ("Sowing", sowing.into()),
        ("Capture", capture),
        ("The end", end + " The fuller store wins."),
        ("Swap", pie.into()),
    ]
}

fn limits(GameSettings { limits, on_fault, .. }: &GameSettings) -> Items {
    let time = |limit: Option<u64>| {
        limit.map_or("No limit".into(), |millis| format_duration(Duration::from_millis(millis)))
    };
    let increment = match limits.increment_ms {
        0 => String::new(),
        millis => format!(", and {} more after each move", time(Some(millis))),
    };
    let clock = match limits.clock {
        Clock::Cpu => "The processor time of the bot and its children.",
        _ => "The time from the request to the reply.",
    };
    let fault = match on_fault {
        FaultPolicy::RandomMove => {
            "A random move stands in for a late, illegal or malformed one. Any other fault loses the game."
        }
        _ => {
            "A fault, such as a crash or a late or illegal move, loses the game. That is called a forfeit."
        }
    };
    vec![
        ("Time for a move", time(limits.move_time_ms)),
        ("Time for a game", time(limits.game_time_ms) + &increment),
        ("Time to start", time(limits.start_time_ms)),
        ("Clock", clock.into()),
        ("Memory", limits.memory_bytes.map_or("No limit".into(), format_size)),
        ("Faults", fault.into()),
    ]
}

fn contest(manifest: &Manifest) -> Items {
    let games = counted(manifest.games, "game");
    let format = match &manifest.format {
        Format::Swiss { swiss } => format!(
            "Swiss: {} of {games}, between bots with similar scores. A bye counts as winning them all.",
            counted(swiss.rounds, "round")
        ),
        Format::Knockout { .. } => format!(
            "Knockout: the winner of {games} goes on. A level match is played again on further \
             openings, up to {PLAY_OFFS} times, and then goes to the better seed."
        ),
        Format::Ladder { .. } => "Ladder: each bot plays those that are rated near it.".into(),
        Format::Match { .. } => format!("A match of {games}."),
        Format::Gauntlet => format!("Gauntlet: each bot plays {games} against each opponent."),
        Format::RoundRobin => {
            format!("Round robin: each bot plays {games} against each other bot.")
        }
    };
    let buchholz = if manifest.format.uses_buchholz() {
        "the sum of their opponents' points (Buchholz), then by "
    } else {
        ""
    };
    let order = match manifest.format {
        Format::Knockout { .. } => "Bots are ranked by the round that they reached.".into(),
        _ => format!(
            "Bots with equal points are ordered by {buchholz}their points against each other. If that \
             is level too, points that were taken from strong bots count for more \
             (Sonneborn-Berger), and then the number of wins decides."
        ),
    };
    let order = format!("A win is 1 point and a draw half a point. {order}");
    let rating = "An Elo rating, which estimates a bot's strength from all its games. The line beside \
                  it is the range in which the true rating is likely to lie (a 95% interval).";
    let openings = counted(manifest.openings.len(), "starting position");
    vec![
        ("Format", format),
        ("Openings", openings + ", the same for every pairing, each played from both seats."),
        ("Order", order),
        ("Rating", rating.into()),
        ("Seed", seed_text(manifest)),
    ]
}

fn seed_text(manifest: &Manifest) -> String {
    let seed = match crate::course::publish::is_published(manifest) {
        true => "Withheld from this published copy".into(),
        false => seed::shown(manifest.settings.seed),
    };
    seed + ". The seed decides all that is drawn at random."
}
