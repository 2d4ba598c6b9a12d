//! One HTML file with everything in it: styles, a script, and compressed data.

use std::io::{self, Write};

use base64::prelude::{BASE64_STANDARD, Engine};
use flate2::Compression;
use flate2::write::DeflateEncoder;
use serde::Serialize;
use sha2::{Digest, Sha256};

use super::assets::{self, Kind};
use super::html::Escaped;
use crate::support::error::{Error, IoContext, Result};

/// More than the fixed markup of a page, with its policy and its notice.
const FRAME_BYTES: u64 = 4096;
/// More than the tags around one part.
const PART_TAG_BYTES: u64 = 96;

/// A pit with three stones.
const EMBLEM: &str = "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 32 32' aria-hidden='true'>\
    <rect width='32' height='32' rx='9' fill='rgb(134,84,46)'/>\
    <circle cx='16' cy='16' r='12' fill='rgb(66,36,16)'/>\
    <circle cx='15.5' cy='11.5' r='4' fill='rgb(232,221,196)'/>\
    <circle cx='11.5' cy='19' r='4' fill='rgb(98,166,190)'/>\
    <circle cx='20.5' cy='18.5' r='4' fill='rgb(228,176,78)'/></svg>";

pub struct Page {
    kind: Kind,
    title: String,
    style: String,
    script: String,
    /// HTML that can be read without the script.
    pub body: String,
    parts: Vec<Part>,
}

/// A named value that the script unpacks when it needs it.
pub struct Part {
    name: String,
    deflated: Vec<u8>,
}

impl Part {
    pub fn new(name: impl Into<String>, value: &impl Serialize) -> Result<Part> {
        let mut encoder = DeflateEncoder::new(Vec::new(), Compression::new(2));
        let json = serde_json::to_vec(value).map_err(Error::host)?;
        let deflated = encoder.write_all(&json).and_then(|()| encoder.finish());
        Ok(Part { name: name.into(), deflated: deflated.trying_to("compress the page's data")? })
    }

    /// What it adds to a page.
    pub fn bytes(&self) -> u64 {
        self.deflated.len().div_ceil(3) as u64 * 4 + PART_TAG_BYTES
    }
}

impl Page {
    pub fn new(kind: Kind, title: &str) -> Page {
        let (style, script) = (assets::style(), assets::script(kind));
        Page {
            kind,
            title: title.to_owned(),
            style,
            script,
            body: String::new(),
            parts: Vec::new(),
        }
    }

    pub fn add(&mut self, part: Part) {
        self.parts.push(part);
    }

    /// At least the size of the file.
    pub fn bytes(&self) -> u64 {
        let text = self.style.len() + self.script.len() + self.body.len() + 12 * self.title.len();
        FRAME_BYTES + text as u64 + self.parts.iter().map(Part::bytes).sum::<u64>()
    }

    /// Allows our own style and script, no markup made from strings, and no network but our server.
    pub fn security_policy(&self) -> String {
        let hash = |text: &str| BASE64_STANDARD.encode(Sha256::digest(text));
        format!(
            "default-src 'none'; script-src 'sha256-{}'; style-src 'sha256-{}'; img-src data:; \
             connect-src '{}'; base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'",
            hash(&self.script),
            hash(&self.style),
            if self.kind == Kind::Served { "self" } else { "none" }
        )
    }

    pub fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        write!(
            out,
            include_str!("assets/page.html"),
            policy = self.security_policy(),
            title = Escaped(&self.title),
            icon = BASE64_STANDARD.encode(EMBLEM),
            emblem = EMBLEM.replace(" xmlns='http://www.w3.org/2000/svg'", ""),
            style = self.style,
            body = self.body,
        )?;
        for Part { name, deflated } in &self.parts {
            let text = BASE64_STANDARD.encode(deflated);
            writeln!(
                out,
                "<script type=\"application/octet-stream\" id=\"data-{name}\">{text}</script>"
            )?;
        }
        writeln!(out, "<script type=\"module\">{}</script>\n</body>\n</html>", self.script)
    }

    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.write(&mut bytes).trying_to("put the page together")?;
        Ok(bytes)
    }
}
