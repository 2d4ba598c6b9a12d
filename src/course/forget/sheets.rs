//! A CSV file without a person's rows. Rows that do not mention them keep their text.

use super::editor::Editor;
use super::mentions::{Certainty, replaced};
use crate::course::names::squashed;
use crate::course::student_sheet::{BOT, EMAIL, ID, NAME};
use crate::course::worksheet::participant;

/// Enough rows to tell the separator by.
const SAMPLE_ROWS: usize = 40;

pub fn without_person(text: &str, editor: &Editor) -> String {
    let reader = |separator: u8| {
        let mut builder = csv::ReaderBuilder::new();
        builder.has_headers(false).flexible(true).delimiter(separator);
        builder.from_reader(text.as_bytes()).into_records().flatten()
    };
    let width = |&it: &u8| reader(it).take(SAMPLE_ROWS).map(|row| row.len()).sum::<usize>();
    let separator = [b'\t', b';', b','].into_iter().max_by_key(width).unwrap_or(b',');
    // A position may be that of the line break before the row.
    let start_of = |row: &csv::StringRecord| {
        let at = row.position().map_or(0, |it| it.byte() as usize);
        text.len() - text[at..].trim_start_matches(['\r', '\n']).len()
    };

    let (mut headings, mut edits) = (Vec::new(), Vec::new());
    let mut rows = reader(separator).peekable();
    while let Some(row) = rows.next() {
        let range = start_of(&row)..rows.peek().map_or(text.len(), start_of);
        let cells: Vec<&str> = row.iter().map(bare).collect();
        let is_heading = |cell: &&str| [BOT, ID, EMAIL, NAME].concat().contains(&&*squashed(cell));
        let is_header = headings.is_empty() && cells.iter().any(is_heading);
        if !is_header && is_own_row(&cells, &headings, editor) {
            edits.push((range, String::new()));
            continue;
        }
        let edit = |(at, cell): (usize, &str)| {
            let names_bot = headings.get(at).is_some_and(|it: &String| BOT.contains(&&**it));
            match editor.person.bots.get(bare(cell)).filter(|_| names_bot) {
                Some(bot) => bot.alias.clone(),
                None => editor.text(cell),
            }
        };
        let edited: Vec<String> = row.iter().enumerate().map(edit).collect();
        if !row.iter().eq(&edited) {
            let old = &text[range.clone()];
            let ending = &old[old.trim_end_matches(['\r', '\n']).len()..];
            edits.push((range, line_of(&edited, separator) + ending));
        }
        if is_header {
            headings = cells.iter().map(|cell| squashed(cell)).collect();
        }
    }
    // Without this mark, a spreadsheet would take the edited file for its old encoding.
    let mark = if edits.is_empty() || text.is_ascii() { "" } else { "\u{feff}" };
    mark.to_owned() + &replaced(text, edits)
}

/// Without what keeps a cell text in a spreadsheet.
fn bare(cell: &str) -> &str {
    cell.trim().trim_start_matches(['\'', '=']).trim_matches('"')
}

fn is_own_row(cells: &[&str], headings: &[String], editor: &Editor) -> bool {
    let under = |wanted: &[&str]| -> Vec<&str> {
        let named = cells.iter().zip(headings).filter(|(_, it)| wanted.contains(&it.as_str()));
        named.map(|(cell, _)| *cell).collect()
    };
    // Moodle translates its headings, but always begins with the participant.
    let participant = cells.first().and_then(|cell| participant(cell)).map(|(_, number)| number);
    let is_whole = |cell: &&str| {
        editor.person.has_id(cell) && !editor.mentions.find(cell, Certainty::Distinct).is_empty()
    };
    let mut ids = [under(ID), under(EMAIL)].concat();
    ids.extend(participant.filter(|_| under(BOT).first() != cells.first()));
    ids.extend(cells.iter().copied().filter(is_whole));
    let [name, bot] = [NAME, BOT].map(|it| under(it).first().copied().unwrap_or_default());
    editor.is_own_row(&ids, name, bot)
}

fn line_of(cells: &[String], separator: u8) -> String {
    let quoted = cells.iter().map(|cell| match cell.contains([',', ';', '\t', '"', '\r', '\n']) {
        true => format!("\"{}\"", cell.replace('"', "\"\"")),
        false => cell.clone(),
    });
    quoted.collect::<Vec<_>>().join(&char::from(separator).to_string())
}
