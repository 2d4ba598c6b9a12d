//! Repairs to how a source file was saved. `import` makes them to a submission, and a build makes
//! them to its cached copy. Each returns the new bytes, or `None` if nothing changes.

use super::paths;
use crate::support::text::decode_text;

/// The file as UTF-8 without a byte order mark.
pub fn to_utf8(name: &str, bytes: &[u8]) -> Option<Vec<u8>> {
    if paths::extension(name) == "py" && declares_encoding(bytes) {
        return None;
    }
    Some(decode_text(name, bytes).0.into_bytes()).filter(|converted| converted != bytes)
}

/// Python reads a file in the encoding that it declares. One that claims UTF-8 may still be wrong.
fn declares_encoding(python: &[u8]) -> bool {
    let mut lines = python.split(|&byte| byte == b'\n').take(2).map(String::from_utf8_lossy);
    lines.any(|line| {
        line.starts_with('#') && line.contains("coding") && !line.to_lowercase().contains("utf")
    })
}

/// The file with LF for each CRLF, if its first line ends in one.
pub fn to_unix_lines(bytes: &[u8]) -> Option<Vec<u8>> {
    let first_line = bytes.split(|&byte| byte == b'\n').next()?;
    let remaining = (0..bytes.len()).filter(|&at| !bytes[at..].starts_with(b"\r\n"));
    first_line.ends_with(b"\r").then(|| remaining.map(|at| bytes[at]).collect())
}
