//! `bracket.html`: a knockout, which can be revealed one match at a time on a projector.

use maud::{Markup, html};

use super::page::{Page, PageKind};
use crate::support::error::Result;
use crate::support::text::{counted, printable};
use crate::support::{atomic, layout};
use crate::tournament::formats::Format;
use crate::tournament::formats::knockout::{Knockout, Match};
use crate::tournament::manifest::Manifest;
use crate::tournament::store::run::Run;

/// Does nothing unless the run is a knockout.
pub fn write_bracket(run: &Run) -> Result<()> {
    let manifest = run.manifest();
    let Format::Knockout { knockout } = &manifest.format else { return Ok(()) };
    let bracket = knockout.bracket(manifest, run.games());
    let rounds = bracket.rounds.len();
    let body = html! {
        div.bracket-tools hidden {
            p #caption role="status" {}
            button #back { "Back" }
            button #next .primary { "Next" }
            button #all { "Show all" }
        }
        div.bracket tabindex="0" {
            @for (round, matches) in bracket.rounds.iter().enumerate() {
                section.round {
                    h2 { (round_name(round, rounds)) }
                    ol { @for tie in matches { (one_match(tie, knockout, manifest)) } }
                }
            }
        }
        @if let Some(winner) = bracket.winner() {
            h1 #winner { b { (printable(&manifest.entrants[winner].name)) } " wins the knockout" }
        } @else {
            p.notice { "The knockout is unfinished." }
        }
    };
    let page = Page::new(PageKind::Bracket, &super::data::title_of(run.folder()), body);
    atomic::write(&run.folder().join(layout::BRACKET), page.render().as_bytes())
}

fn round_name(round: usize, rounds: usize) -> String {
    match rounds - round {
        1 => "Final".into(),
        2 => "Semi-finals".into(),
        3 => "Quarter-finals".into(),
        _ => format!("Round {}", round + 1),
    }
}

fn one_match(tie: &Match, knockout: &Knockout, manifest: &Manifest) -> Markup {
    let how = match tie.scores.len() {
        _ if tie.is_won_by_seed() => "as the better seed".into(),
        sets @ 2.. => format!("after {}", counted(sets - 1, "play-off")),
        _ => String::new(),
    };
    html! {
        li.tie.bye[tie.is_bye] {
            div.sides {
                @for (bot, points) in tie.bots.iter().zip(tie.totals()) {
                    p.side.won[bot.is_some() && *bot == tie.winner] {
                        @if let &Some(bot) = bot {
                            span.seed { (knockout.seed_of(bot)) }
                            span.bot { (printable(&manifest.entrants[bot].name)) }
                            @if !tie.scores.is_empty() { span.points { (points) } }
                        } @else if tie.is_bye {
                            span.quiet { "bye" }
                        }
                    }
                }
                @if !how.is_empty() { p.how { (how) } }
            }
        }
    }
}
