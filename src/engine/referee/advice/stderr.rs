//! Picking out what a failed bot's stderr says.

use super::{Mistake, clip};

const STDERR_LINES: usize = 6;

/// The text without the middle of long traces, so that an error's name stays near the end.
pub fn without_long_traces(stderr: &str) -> String {
    const KEPT_FRAMES: usize = 10;
    // A sanitizer ends its report with a map of memory and that map's legend.
    let stderr = stderr.split("\nShadow bytes around the buggy address:").next().unwrap_or(stderr);
    let lines: Vec<&str> = stderr.split_inclusive('\n').collect();
    let is_indented = |line: &str| line.starts_with([' ', '\t']);
    let blocks = lines.chunk_by(|a, b| is_indented(a) && is_indented(b));
    let shortened = blocks.map(|block| match block.len().checked_sub(KEPT_FRAMES) {
        Some(end) if end > KEPT_FRAMES => block[..KEPT_FRAMES].concat() + &block[end..].concat(),
        _ => block.concat(),
    });
    shortened.collect()
}

/// The end of a bot's stderr, under a heading.
pub fn last_words(stderr: &str) -> Vec<String> {
    let stderr = without_long_traces(stderr);
    let is_telling = |line: &&str| !line.trim().is_empty() && !is_library_frame(line);
    let said: Vec<&str> = stderr.lines().filter(is_telling).collect();
    if said.is_empty() {
        return Vec::new();
    }
    // Python names the error last. Other runtimes name it first, above a trace of any length.
    let tail = said.len().saturating_sub(STDERR_LINES);
    let headline = said.iter().rposition(|line| names_an_error(line)).filter(|&at| at < tail);
    let shown = match headline {
        Some(at) => &said[at..at + STDERR_LINES],
        None => &said[tail..],
    };
    let heading = if headline.is_some() { "From its stderr:" } else { "The end of its stderr:" };
    let quoted = shown.iter().map(|line| format!("  {}", clip(line)));
    std::iter::once(heading.to_owned()).chain(quoted).collect()
}

pub(super) fn names_an_error(line: &str) -> bool {
    let is_finding = line.contains("Sanitizer: ") && !line.starts_with("SUMMARY");
    let words = ["Exception", "Error", "panic", ": runtime error: "];
    !line.starts_with([' ', '\t']) && (is_finding || words.iter().any(|word| line.contains(word)))
}

/// The text from the last error on. The bot lived through any that came before.
pub fn last_error(stderr: &str) -> &str {
    let last = stderr.lines().rfind(|line| names_an_error(line));
    &stderr[last.and_then(|line| stderr.rfind(line)).unwrap_or(0)..]
}

/// Such frames would crowd out the first one in the student's own code.
fn is_library_frame(line: &str) -> bool {
    let place = line.trim_start().strip_prefix("at ");
    place.is_some_and(|place| place.starts_with("java.base/") || place.contains("node:internal"))
}

/// The mistake that a runtime's own words show.
pub(super) fn mistake_in(stderr: &str) -> Option<Mistake> {
    const SIGNS: [(&str, Mistake); 8] = [
        ("StackOverflowError", Mistake::EndlessRecursion),
        ("RecursionError", Mistake::EndlessRecursion),
        ("Maximum call stack size", Mistake::EndlessRecursion),
        ("overflowed its stack", Mistake::EndlessRecursion),
        ("Sanitizer: stack-overflow", Mistake::EndlessRecursion),
        ("ModuleNotFoundError", Mistake::MissingModule),
        ("java.awt.HeadlessException", Mistake::OpensWindow),
        ("TclError: no display name", Mistake::OpensWindow),
    ];
    let error = last_error(stderr);
    SIGNS.iter().find(|(sign, _)| error.contains(sign)).map(|&(_, mistake)| mistake)
}
