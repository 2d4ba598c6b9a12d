//! A student's page: sections of text and tables, and the student's own games to replay.

use mancala_referee::rules::BySide;
use maud::{Markup, html};

use super::data::{self, GameRow};
use super::embedded_games::EmbeddedGames;
use super::page::{DataPart, Page, PageKind, heading, table};
use super::report::DEFAULT_REPORT_BYTES;
use crate::course::grade::page::{Block, Feedback, OwnGame, Section};
use crate::support::error::Result;
use crate::support::text::{counted, printable_lines};
use crate::tournament::review::Reviews;
use crate::tournament::store::run::Outcome;

const WITHHELD: &str = "The details are for that bot's author.";

pub fn feedback_page(feedback: &Feedback, reviews: Option<&Reviews>) -> Result<Vec<u8>> {
    own_games_page(feedback, reviews).map(|page| page.render().into_bytes())
}

/// The page holds nothing that an opponent wrote, and of its name only [`OwnGame::opponent`].
pub fn own_games_page(feedback: &Feedback, reviews: Option<&Reviews>) -> Result<Page> {
    let body = html! {
        div.prose {
            (heading(&feedback.title, &feedback.subtitle))
            @for one in &feedback.sections { (section(one)) }
        }
    };
    let mut page = Page::new(PageKind::Feedback, &feedback.title, body);

    let mut opponents: Vec<&str> = feedback.games.iter().map(|game| &*game.opponent).collect();
    opponents.sort_unstable();
    opponents.dedup();
    let rows: Vec<GameRow> = (feedback.games.iter().enumerate())
        .map(|(number, OwnGame { record, player, opponent, shown_id })| {
            let other = 1 + opponents.partition_point(|name| *name < opponent.as_str());
            let bots = BySide::from_fn(|side| if side == *player { 0 } else { other });
            GameRow::new(number, bots, &Outcome { id: *shown_id, ..Outcome::of(record, 0) })
        })
        .collect();
    let names = std::iter::once(feedback.bot.as_str()).chain(opponents);
    let bots: Vec<String> = names.map(data::shown).collect();
    page.add(DataPart::new("bots", &bots)?);

    let mut embedded = EmbeddedGames::new(&mut page, &rows, DEFAULT_REPORT_BYTES)?;
    for OwnGame { record, player, .. } in &feedback.games {
        if embedded.is_full() {
            break;
        }
        let steps = data::steps_of(record)?;
        let mut own = record.clone();
        own.replaced_because = None;
        own.notes.retain(|note| {
            let step = steps.get((note.turn as usize).wrapping_sub(1));
            step.is_some_and(|step| step.before.player_to_move() == *player)
        });
        for fault in own.faults.iter_mut().filter(|fault| fault.player != *player) {
            fault.detail = WITHHELD.into();
        }
        embedded.add(&own, &steps, reviews)?;
    }
    embedded.finish(&mut page, DEFAULT_REPORT_BYTES, |held| {
        (held < rows.len())
            .then(|| format!("This page has room for the first {}.", counted(held, "replay")))
    })?;
    Ok(page)
}

pub fn is_feedback_page(file: &[u8]) -> bool {
    ["<div class=\"prose\">", "id=\"data-bots\""]
        .iter()
        .all(|mark| memchr::memmem::find(file, mark.as_bytes()).is_some())
}

fn section(Section { heading, blocks }: &Section) -> Markup {
    let blocks = html! { @for one in blocks { (block(one)) } };
    match heading.as_str() {
        "" => blocks,
        _ => html! { section { h2 { (printable_lines(heading)) } (blocks) } },
    }
}

fn block(block: &Block) -> Markup {
    match block {
        Block::Text(text) => html! { p { (printable_lines(text)) } },
        Block::List(items) => {
            html! { ul { @for item in items { li { (printable_lines(item)) } } } }
        }
        Block::Notice(text) => html! { div.notice { p { (printable_lines(text)) } } },
        Block::Output(text) => html! { pre.notice { (printable_lines(text)) } },
        Block::Figure { value, label } => html! {
            dl.figures.large { div { dt { (printable_lines(label)) } dd { (printable_lines(value)) } } }
        },
        Block::Table { columns, rows } => table(columns, rows),
    }
}
