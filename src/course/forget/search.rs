//! The last step: a search of every name and byte in a folder for what should be gone.

use std::path::{Path, PathBuf};

use serde::Serialize;

use super::changes::name_of;
use super::editor::Editor;
use super::mentions::{Certainty, SHORTEST_WORD};
use crate::engine::bots::paths;
use crate::support::contents::for_each_piece;
use crate::support::error::{IoContext, Result};
use crate::support::layout;
use crate::support::text::serialize_path;

/// In these, an edit has looked at every field where a short name or id can stand.
const UNDERSTOOD: &[&str] = &["csv", "tsv", "json", "jsonl", "toml", "html", "log", "out"];

#[derive(Debug, Serialize)]
pub struct Leftover {
    #[serde(serialize_with = "serialize_path")]
    pub path: PathBuf,
    /// What was found there, as the end of a sentence about the file.
    pub found: String,
}

pub fn leftovers(editor: &Editor) -> Result<Vec<Leftover>> {
    let (folder, mut left) = (&editor.place.folder, Vec::new());
    for entry in walkdir::WalkDir::new(folder).min_depth(1).sort_by_file_name() {
        let entry = entry.map_err(std::io::Error::from).reading(folder)?;
        let (path, name) = (entry.path(), name_of(entry.path()));
        if entry.depth() == 1 && [layout::FORGET_NOTES, layout::FORGETTING].contains(&&*name) {
            continue;
        }
        let least =
            if editor.place.is_source(path) { Certainty::Distinct } else { Certainty::Unusual };
        let mut found =
            mention(editor, &name, least, "").map(|it| format!("is named after `{it}`"));
        if found.is_none() && entry.file_type().is_file() {
            found = search_file(editor, path, &name)?;
        }
        left.extend(found.map(|found| Leftover { path: path.into(), found }));
    }
    Ok(left)
}

fn search_file(editor: &Editor, path: &Path, name: &str) -> Result<Option<String>> {
    let (is_source, mut found) = (editor.place.is_source(path), None);
    let is_whole = for_each_piece(path, &mut |inner, bytes| {
        let extension = paths::extension(if inner.is_empty() { name } else { inner });
        let is_understood =
            UNDERSTOOD.contains(&&*extension) && (inner.is_empty() || extension == "html");
        let least = match (is_source, is_understood) {
            (true, _) => Certainty::Distinct,
            (_, true) => Certainty::Unusual,
            _ => Certainty::Possible,
        };
        let format = if is_source { "" } else { &extension };
        let in_bytes = || {
            let text = encoding_rs::UTF_8.decode(bytes);
            let legacy = text.2.then(|| encoding_rs::WINDOWS_1252.decode(bytes).0);
            [text.0].into_iter().chain(legacy).find_map(|it| mention(editor, &it, least, format))
        };
        let place = if inner.is_empty() { String::new() } else { format!(" in {}", &inner[1..]) };
        if found.is_none() {
            let words = mention(editor, inner, Certainty::Distinct, "").or_else(in_bytes);
            found = words.map(|it| format!("has `{it}`{place}"));
        }
    })?;
    let unread = || "is an archive that cannot be read to its end".to_owned();
    // A classmate's own broken archive is no reason to think that the person is in it.
    Ok(found.or_else(|| (!is_whole && !is_source).then(unread)))
}

fn mention(editor: &Editor, text: &str, least: Certainty, format: &str) -> Option<String> {
    let mut ranges = editor.mentions.find(text, least).into_iter().map(|(range, _)| range);
    let found = ranges.find(|range| {
        let (before, after) = (&text[..range.start], &text[range.end..]);
        let is_chance = match format {
            // A move's time in microseconds may happen to be the id.
            "json" | "jsonl" => {
                text[range.clone()].parse::<u64>().is_ok() && before.ends_with([',', '[', ':', '.'])
            }
            // A page's packed data is Base64, and is read by the edits.
            "html" => before.ends_with(['+', '/']) && after.starts_with(['+', '/']),
            _ => false,
        };
        range.len() >= SHORTEST_WORD && !is_chance
    });
    found.map(|range| text[range].to_owned())
}
