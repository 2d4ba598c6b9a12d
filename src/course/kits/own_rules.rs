//! The kits for students who write the rules themselves. They hold no board.

use super::catalogue::kit;
use crate::engine::bots::Language;

macro_rules! files {
    ($folder:literal: $($name:literal),+) => {
        &[$(($name, include_str!(concat!("own-rules/", $folder, "/", $name)))),+]
    };
}

/// Names and text: the student's file, then the one that talks to the referee.
pub fn files(language: Language) -> &'static [(&'static str, &'static str)] {
    match language {
        Language::Python => files!("python": "bot.py", "kalah_io.py"),
        Language::Java => files!("java": "Bot.java", "KalahIO.java"),
        Language::JavaScript => files!("javascript": "bot.js", "kalah_io.js"),
        Language::C => files!("c": "bot.c", "kalah_io.h"),
        Language::Cpp => files!("cpp": "bot.cpp", "kalah_io.hpp"),
        Language::Go => files!("go": "bot.go", "kalah_io.go", "go.mod"),
        Language::Rust => files!("rust": "bot.rs", "kalah_io.rs"),
    }
}

pub fn readme(language: Language) -> String {
    let kit = kit(language);
    let mut text = include_str!("own-rules/README.md")
        .replace("{file}", kit.file)
        .replace("{library}", files(language)[1].0)
        .replace("{function}", kit.function)
        .replace("{debug}", &kit.debug.replace(" kalah.c", ""));
    for field in ["my_pits", "their_pits", "capture", "leftovers", "end_at_majority", "time_ms"] {
        text = text.replace(&format!("{{{field}}}"), &spelled(field, language));
    }
    text
}

/// A field's name as this language's kit writes it.
fn spelled(field: &str, language: Language) -> String {
    let lower_words = match language {
        Language::Go => 0,
        Language::Java | Language::JavaScript => 1,
        _ => return field.into(),
    };
    let word = |(at, word): (usize, &str)| match at < lower_words {
        true => word.to_owned(),
        false => word[..1].to_uppercase() + &word[1..],
    };
    field.split('_').enumerate().map(word).collect()
}
