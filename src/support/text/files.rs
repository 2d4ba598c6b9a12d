//! Text files as editors and spreadsheets save them.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use encoding_rs::{Encoding, UTF_16BE, UTF_16LE, WINDOWS_1252};
use serde::de::DeserializeOwned;

use super::{did_you_mean, format_size};
use crate::support::error::{Error, IoContext, Result};

/// Reads a text file of at most `max_bytes`, in any encoding that [`decode`] knows, with every
/// line ending in LF.
pub fn read_text(path: &Path, max_bytes: u64) -> Result<String> {
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(max_bytes + 1).read_to_end(&mut bytes))
        .reading(path)?;
    if bytes.len() as u64 > max_bytes {
        return Err(Error::input(format!(
            "{} is larger than {}, the limit for such a file; check that it is the right one",
            path.display(),
            format_size(max_bytes)
        )));
    }
    Ok(decode(&bytes).replace("\r\n", "\n").replace('\r', "\n"))
}

/// Serde's own way fails on a name that is not UTF-8.
pub fn serialize_path<S: serde::Serializer>(path: &Path, to: S) -> Result<S::Ok, S::Error> {
    to.serialize_str(&path.to_string_lossy())
}

/// Decodes text in the encoding that [`encoding_of`] finds.
pub fn decode(bytes: &[u8]) -> String {
    let (encoding, mark) = encoding_of(bytes);
    encoding.decode_without_bom_handling(&bytes[mark..]).0.into_owned()
}

/// UTF-8 or UTF-16, and otherwise Windows-1252; and the length of the byte order mark.
pub fn encoding_of(bytes: &[u8]) -> (&'static Encoding, usize) {
    Encoding::for_bom(bytes).unwrap_or_else(|| match bytes {
        [1..=255, 0, ..] => (UTF_16LE, 0),
        [0, 1..=255, ..] => (UTF_16BE, 0),
        _ if std::str::from_utf8(bytes).is_ok() => (encoding_rs::UTF_8, 0),
        _ => (WINDOWS_1252, 0),
    })
}

/// Parses TOML. An error names the file and the line, and the nearest valid key or value.
pub fn parse_toml<T: DeserializeOwned>(path: &Path, text: &str) -> Result<T> {
    toml::from_str(text).map_err(|error| {
        let message = error.message().trim_end().replace('\n', "; ");
        let Some(span) = error.span().filter(|span| span.end > 0) else {
            return Error::input(format!("{}: {message}", path.display()));
        };
        let number = text.as_bytes()[..span.start.min(text.len())]
            .iter()
            .filter(|&&byte| byte == b'\n')
            .count();
        let line: String =
            text.lines().nth(number).unwrap_or_default().trim().chars().take(120).collect();
        let advice = toml_advice(&message, &line);
        Error::input(format!(
            "{}, line {}: {message}.{advice}\n  {line}",
            path.display(),
            number + 1
        ))
    })
}

fn toml_advice(message: &str, line: &str) -> String {
    if message.starts_with("unknown field") || message.starts_with("unknown variant") {
        let mut quoted = message.split('`').skip(1).step_by(2);
        let typed = quoted.next().unwrap_or_default();
        did_you_mean(typed, quoted)
    } else if line.contains(['\u{201c}', '\u{201d}', '\u{2018}', '\u{2019}']) {
        " Replace the curly quotes with straight ones (\").".into()
    } else if line.contains('\u{a0}') {
        " The line holds a no-break space, as text pasted from a page may; type its spaces again."
            .into()
    } else if line.contains('\\') && line.contains('"') {
        " Put a Windows path in single quotes, or write it with /.".into()
    } else if !message.starts_with("invalid type")
        && line.contains('=')
        && !line.contains(['"', '\''])
    {
        " Text and durations need quotes, as in \"250ms\".".into()
    } else {
        String::new()
    }
}
