//! One HTML file with everything in it: styles, a script, and compressed data.

use std::io::Write;

use base64::prelude::{BASE64_STANDARD, Engine};
use flate2::Compression;
use flate2::write::DeflateEncoder;
use maud::{DOCTYPE, Markup, PreEscaped, html};
use serde::Serialize;
use sha2::{Digest, Sha256};

use super::data::short_id;
use crate::course::grade::page::Cell;
use crate::support::error::{Error, IoContext, Result};
use crate::support::text::printable_lines;

const STYLE: &str = concat!(
    include_str!("assets/css/theme.css"),
    include_str!("assets/css/page.css"),
    include_str!("assets/css/tables.css"),
    include_str!("assets/css/board.css"),
    include_str!("assets/css/bracket.css"),
    include_str!("assets/css/ladder.css"),
    include_str!("assets/css/viewer.css"),
);
const SCRIPT: &str = include_str!("assets/bundle.js");
const LOGO: &str = include_str!("assets/logo.svg");

/// An upper bound on a page's fixed markup, with its policy and its notice.
const FRAME_BYTES: u64 = 4096;
/// An upper bound on the tags around one part.
const PART_TAG_BYTES: u64 = 96;

#[derive(Clone, Copy, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum PageKind {
    Report,
    Feedback,
    Served,
    Bracket,
    Ladder,
}

pub struct Page {
    kind: PageKind,
    title: String,
    /// What can be read without the script.
    pub body: Markup,
    /// The name and the links in the header, for a page that is one of many.
    pub site: Option<(&'static str, Markup)>,
    parts: Vec<DataPart>,
}

/// A named value that the script unpacks when it needs it.
pub struct DataPart {
    name: String,
    deflated: Vec<u8>,
}

impl DataPart {
    pub fn new(name: impl Into<String>, value: &impl Serialize) -> Result<DataPart> {
        let mut encoder = DeflateEncoder::new(Vec::new(), Compression::new(2));
        let json = serde_json::to_vec(value).map_err(Error::host)?;
        let deflated = encoder.write_all(&json).and_then(|()| encoder.finish());
        Ok(DataPart {
            name: name.into(),
            deflated: deflated.trying_to("compress the page's data")?,
        })
    }

    /// What it adds to a page.
    pub fn bytes(&self) -> u64 {
        self.deflated.len().div_ceil(3) as u64 * 4 + PART_TAG_BYTES
    }
}

impl Page {
    pub fn new(kind: PageKind, title: &str, body: Markup) -> Page {
        Page {
            kind,
            title: printable_lines(title).to_string(),
            body,
            site: None,
            parts: Vec::new(),
        }
    }

    pub fn add(&mut self, part: DataPart) {
        self.parts.push(part);
    }

    /// An upper bound on the size of the file.
    pub fn bytes(&self) -> u64 {
        let text = STYLE.len() + SCRIPT.len() + self.body.0.len() + 12 * self.title.len();
        FRAME_BYTES + text as u64 + self.parts.iter().map(DataPart::bytes).sum::<u64>()
    }

    /// Allows our own style and script, no markup made from strings, and no network but our server.
    pub fn security_policy(&self) -> String {
        let hash = |text: &str| BASE64_STANDARD.encode(Sha256::digest(text));
        let own_server_if = |may: bool| if may { "self" } else { "none" };
        format!(
            "default-src 'none'; script-src 'sha256-{}'; style-src 'sha256-{}'; img-src data:; \
             connect-src '{}'; base-uri 'none'; form-action '{}'; require-trusted-types-for 'script'",
            hash(SCRIPT),
            hash(STYLE),
            own_server_if(self.site.is_some() || self.kind == PageKind::Served),
            own_server_if(self.site.is_some()),
        )
    }

    pub fn render(&self) -> String {
        let page = html! {
            (DOCTYPE)
            html lang="en" {
                head {
                    meta charset="utf-8";
                    meta http-equiv="Content-Security-Policy" content=(self.security_policy());
                    meta name="viewport" content="width=device-width, initial-scale=1";
                    title { (self.title) }
                    link rel="icon" href={ "data:image/svg+xml;base64," (BASE64_STANDARD.encode(LOGO)) };
                    style { (PreEscaped(STYLE)) }
                }
                body data-page=(<&str>::from(self.kind)) {
                    header {
                        p.brand {
                            (PreEscaped(LOGO.replace(r#" xmlns="http://www.w3.org/2000/svg""#, "")))
                            span.name { (self.site.as_ref().map_or(&*self.title, |site| site.0)) }
                        }
                        @if let Some((_, links)) = &self.site { (links) }
                    }
                    main { (self.body) }
                    @for DataPart { name, deflated } in &self.parts {
                        script type="application/octet-stream" id={ "data-" (name) } {
                            (BASE64_STANDARD.encode(deflated))
                        }
                    }
                    script type="module" { (PreEscaped(SCRIPT)) }
                }
            }
        };
        page.into_string()
    }
}

pub fn heading(title: &str, subtitle: &str) -> Markup {
    html! {
        div.heading {
            h1 tabindex="-1" { (printable_lines(title)) }
            p.subtitle { (printable_lines(subtitle)) }
        }
    }
}

pub fn table(columns: &[impl AsRef<str>], rows: &[Vec<Cell>]) -> Markup {
    let class = |cell: &Cell| matches!(cell, Cell::Number(_)).then_some("number");
    html! {
        div.scroller tabindex="0" {
            table {
                thead { tr {
                    @for (column, title) in columns.iter().enumerate() {
                        @let first_cell = rows.first().and_then(|row| row.get(column));
                        th scope="col" class=[first_cell.and_then(class)] {
                            (printable_lines(title.as_ref()))
                        }
                    }
                } }
                tbody {
                    @for row in rows {
                        tr { @for cell in row { td class=[class(cell)] { (cell_content(cell)) } } }
                    }
                }
            }
        }
    }
}

fn cell_content(cell: &Cell) -> Markup {
    match cell {
        Cell::Text(text) | Cell::Number(text) => html! { (printable_lines(text)) },
        Cell::Game { text, id, turn } => html! {
            a href={ "#/game/" (short_id(*id)) "/" (turn) } { (printable_lines(text)) }
        },
    }
}
