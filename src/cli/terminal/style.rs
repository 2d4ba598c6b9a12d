//! The few colours in use, and padding that counts a name's width on screen.

use std::fmt::Display;

use anstyle::{AnsiColor, Style};
use mancala_referee::rules::Side;
use unicode_width::UnicodeWidthStr;

use crate::support::text::{counted, printable_lines};

pub const STRONG: Style = Style::new().bold();
pub const FAINT: Style = Style::new().dimmed();
pub const GOOD: Style = AnsiColor::Green.on_default();
pub const DOUBTFUL: Style = AnsiColor::Yellow.on_default().bold();
pub const BAD: Style = AnsiColor::Red.on_default().bold();

/// A player keeps its colour through a swap.
pub fn of_player(player: Side) -> Style {
    match player {
        Side::South => AnsiColor::Cyan.on_default(),
        Side::North => AnsiColor::Magenta.on_default(),
    }
}

pub fn paint(style: Style, text: impl Display) -> String {
    format!("{style}{text}{style:#}")
}

pub fn pad(text: &str, width: usize) -> String {
    format!("{text}{}", " ".repeat(width.saturating_sub(text.width())))
}

/// Each line of untrusted text, escaped and put behind `margin`.
pub fn indented(margin: &str, text: &str) -> String {
    let text = text.replace("\r\n", "\n");
    let escaped = printable_lines(&text);
    let lines: Vec<String> =
        escaped.lines().map(|line| format!("{margin}{line}").trim_end().to_owned()).collect();
    lines.join("\n")
}

/// Our own sentences, in lines that fit a narrow terminal.
pub fn wrapped(margin: &str, text: &str) -> String {
    const COLUMNS: usize = 80;
    let mut lines = Vec::<String>::new();
    for word in text.split(' ') {
        match lines.last_mut() {
            Some(line) if line.width() + word.width() < COLUMNS => *line += &format!(" {word}"),
            _ => lines.push(format!("{margin}{word}")),
        }
    }
    lines.join("\n")
}

/// At most about `most` lines from a text's start and end, each cut to a readable length.
pub fn excerpt(text: &str, most: usize) -> String {
    const LINE_CHARACTERS: usize = 300;
    let (count, head) = (text.lines().count(), most / 4);
    let left_out = head..count.saturating_sub(most - head);
    let mut shown = String::new();
    for (index, line) in text.lines().enumerate() {
        if !left_out.contains(&index) {
            let cut = line.char_indices().nth(LINE_CHARACTERS).map_or(line.len(), |(at, _)| at);
            shown += &format!("{}{}\n", &line[..cut], if cut < line.len() { " [...]" } else { "" });
        } else if index == head {
            shown += &format!("[... {} left out]\n", counted(left_out.len(), "line"));
        }
    }
    shown
}
