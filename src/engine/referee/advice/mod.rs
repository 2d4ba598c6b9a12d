//! The evidence and advice that follow a ruling's first sentence. `kalah check` shares them.

mod fixes;
mod kgp;
mod mistake;
mod near_reply;
mod recognise;
mod snippets;
mod stderr;
mod syntax;

use mancala_referee::record::Reason;

pub use mistake::Mistake;
pub use recognise::recognise;
pub use stderr::{last_error, last_words, without_long_traces};
pub use syntax::syntax_error;

use crate::engine::dialect::Protocol;
use crate::sandbox::Ending;

const LINE_CHARACTERS: usize = 200;
/// Tens of thousands of lines for one move. Less than this takes no time worth naming.
pub const MUCH_OUTPUT: u64 = 512 << 10;

/// How a bot is made, which decides the words of its advice.
#[derive(Clone, Copy, Debug, Default)]
pub struct BotTraits {
    /// In lower case, as `kalah new` spells it.
    pub language: Option<&'static str>,
    pub protocol: Protocol,
    /// Whether a kit from `kalah new` does its talking.
    pub has_kit: bool,
}

/// What a bot did around its fault. Each text is only the end of what was printed.
#[derive(Clone, Debug, Default)]
pub struct Evidence<'a> {
    pub reason: Reason,
    pub traits: BotTraits,
    /// Pits per side.
    pub pits: u8,
    /// The turn that was open; 0 at start-up.
    pub turn: u32,
    /// How many moves the bot had made in this game.
    pub moves_made: u32,
    /// Whether it did reply, but too late.
    pub replied_late: bool,
    /// Whether the process had ended by itself.
    pub exited: bool,
    /// Whether it had ended with status 0.
    pub clean_exit: bool,
    /// Its whole lines on stdout since the request, dropped and faulty replies included.
    pub lines: &'a str,
    /// Text on stdout that no newline had followed.
    pub unfinished_line: &'a str,
    /// What it printed on stdout only after its input was closed.
    pub after_close: &'a str,
    pub stderr: &'a str,
    /// How many bytes it printed since the request, on both streams.
    pub printed: u64,
}

/// What a player adds to the referee's part of the [`Evidence`], whose fields these are.
#[derive(Debug, Default)]
pub struct Output {
    pub lines: String,
    pub unfinished_line: String,
    pub after_close: String,
    pub stderr: String,
    pub printed: u64,
    /// How its process had ended by the time of the fault.
    pub ending: Option<Ending>,
    /// A sentence on the file, the library or the sandbox's rule that probably caused a crash.
    pub cause: Option<String>,
}

impl Evidence<'_> {
    /// Whether we waited in vain for a reply, as opposed to getting a wrong or a late one.
    fn is_unanswered(&self) -> bool {
        matches!(self.reason, Reason::NoStart | Reason::Timeout | Reason::Crash)
            && !self.replied_late
    }
}

/// The lines to add below the ruling: what the bot printed, then its mistake and the fix.
pub(super) fn explain(known: Evidence<'_>, output: &Output) -> Vec<String> {
    let evidence = &Evidence {
        exited: output.ending.is_some(),
        clean_exit: output.ending.as_ref().is_some_and(Ending::success),
        lines: &output.lines,
        unfinished_line: &output.unfinished_line,
        after_close: &output.after_close,
        stderr: &output.stderr,
        printed: output.printed,
        ..known
    };
    let mut lines = Vec::from_iter(output.cause.clone());
    if evidence.is_unanswered() || evidence.reason == Reason::BadMessage {
        lines.extend(telling_output(evidence).map(|text| format!("It printed: {}", clip(&text))));
    }
    // A KGP library says `goodbye` or `yield` for a search that has failed.
    if evidence.is_unanswered() || evidence.exited || evidence.traits.protocol == Protocol::Kgp {
        lines.extend(last_words(evidence.stderr));
    }
    if let Some(mistake) = recognise(evidence) {
        lines.extend(mistake.advice(evidence.traits));
    }
    lines
}

/// A ruling without its advice, and the mistake that the advice named.
pub fn split(detail: &str) -> (String, Option<Mistake>) {
    // A bot's own words are never alone on a line, so they cannot pass for advice.
    let named = |line: &str| Mistake::ALL.iter().copied().find(|it| it.sentence() == line);
    let facts: Vec<&str> = detail.lines().take_while(|line| named(line).is_none()).collect();
    (facts.join("\n"), detail.lines().find_map(named))
}

/// The output that looks most like a try at a reply, or else the last line.
fn telling_output(evidence: &Evidence<'_>) -> Option<String> {
    let printed = format!("{}{}", evidence.lines, evidence.unfinished_line);
    let attempt = near_reply::find(&printed, evidence).map(|(text, _)| text);
    attempt.or_else(|| printed.lines().rfind(|line| !line.trim().is_empty()).map(str::to_owned))
}

fn clip(line: &str) -> String {
    line.trim_end().chars().take(LINE_CHARACTERS).collect()
}
