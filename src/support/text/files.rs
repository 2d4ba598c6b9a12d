//! Text files as editors and spreadsheets save them.

use std::collections::BTreeSet;
use std::fmt::Display;
use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::sync::Mutex;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8};
use serde::de::DeserializeOwned;

use super::{did_you_mean, format_size};
use crate::support::error::{Error, IoContext, Result};

/// Reads a text file of at most `max_bytes`, in any encoding, with every line ending in LF.
pub fn read_text(path: &Path, max_bytes: u64) -> Result<String> {
    let bytes = read_start(path, max_bytes + 1)?;
    if bytes.len() as u64 > max_bytes {
        return Err(Error::input(format!(
            "{} is larger than {}, the limit for such a file; check that it is the right one",
            path.display(),
            format_size(max_bytes)
        )));
    }
    Ok(decode_text(path.display(), &bytes).0.replace("\r\n", "\n").replace('\r', "\n"))
}

/// The first `limit` bytes of a file, or all of a shorter one.
pub fn read_start(path: &Path, limit: u64) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    File::open(path).and_then(|file| file.take(limit).read_to_end(&mut bytes)).reading(path)?;
    Ok(bytes)
}

/// Rows as a UTF-8 CSV file.
pub fn to_csv(rows: impl IntoIterator<Item = Vec<String>>) -> Result<Vec<u8>> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    for row in rows {
        writer.write_record(row).map_err(Error::host)?;
    }
    writer.into_inner().map_err(Error::host)
}

/// Serde's own way fails on a name that is not UTF-8.
pub fn serialize_path<S: serde::Serializer>(path: &Path, to: S) -> Result<S::Ok, S::Error> {
    to.serialize_str(&path.to_string_lossy())
}

/// Turns bytes into text, and says which encoding they were in: that of their byte order mark, or
/// UTF-8, or else `chardetng`'s guess. A warning gives `name` and the guess.
pub fn decode_text(name: impl Display, bytes: &[u8]) -> (String, &'static Encoding) {
    let (mut text, mut encoding, is_malformed) = UTF_8.decode(bytes);
    if is_malformed && Encoding::for_bom(bytes).is_none() {
        let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
        detector.feed(bytes, true);
        (text, encoding, _) = detector.guess(None, Utf8Detection::Deny).decode(bytes);
        warn_once(format!(
            "{name} is not Unicode, so it is read as {}; if its letters look wrong, save it as UTF-8",
            encoding.name()
        ));
    }
    (text.into_owned(), encoding)
}

/// One command may read a file several times.
fn warn_once(warning: String) {
    static GIVEN: Mutex<BTreeSet<String>> = Mutex::new(BTreeSet::new());
    if GIVEN.lock().is_ok_and(|mut given| given.insert(warning.clone())) {
        log::warn!("{warning}");
    }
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
