//! Which protocol a bot speaks, as far as can be told without running it, and whether this system
//! can speak it.

use std::io::Read;
use std::sync::Once;

use mancala_referee::record::Limits;
use memchr::memmem;
use strum::VariantArray;

use super::content::{File, Tree};
use super::{Bot, Failure, Identified, Protocol, detect, paths};
use crate::engine::dialect::kgp;
use crate::sandbox::{Address, Launcher, Reach};
use crate::support::error::{Error, Result};
use crate::support::parallel;

/// How much is searched of one file, and of one bot. What lies beyond is left to the handshake.
const FILE_BYTES: u64 = 8 << 20;
const BOT_BYTES: u64 = 64 << 20;
/// A report or a log may quote any protocol.
const PROSE: [&str; 10] = ["md", "txt", "rst", "tex", "pdf", "html", "log", "out", "csv", "jsonl"];

/// What the user says about bots whose `bot.toml` names no protocol.
#[derive(Clone, Copy, Debug, Default)]
pub struct ProtocolRule {
    /// Without one, each bot's is detected.
    pub given: Option<Protocol>,
    /// The limits under which a handshake is tried.
    pub limits: Limits,
}

/// How a bot's protocol has been chosen.
#[derive(Clone, Copy, Debug)]
pub enum Choice {
    /// Its `bot.toml` names it, or it is a house bot.
    Own(Protocol),
    /// By the user, by the bot's files or by its handshake.
    Found(Protocol),
    /// The handshakes are still to be tried, under these limits.
    Open(Limits),
}

impl Choice {
    /// Until a rule is applied, a bot that names no protocol speaks JSON.
    pub(super) fn named(own: Option<Protocol>) -> Choice {
        own.map_or(Choice::Found(Protocol::Json), Choice::Own)
    }

    /// Settles on this protocol, unless the bot names its own.
    pub fn settle(&mut self, protocol: Protocol) {
        if !matches!(self, Choice::Own(_)) {
            *self = Choice::Found(protocol);
        }
    }

    pub fn known(self) -> Option<Protocol> {
        match self {
            Choice::Own(protocol) | Choice::Found(protocol) => Some(protocol),
            Choice::Open(_) => None,
        }
    }
}

impl ProtocolRule {
    pub fn apply(&self, bots: &mut [Identified]) -> Result<()> {
        let detect = |bot: &Identified| bot.job().and_then(|_| only_protocol_in(&bot.content.tree));
        let choices = parallel::try_map(bots, |bot| {
            Ok(match bot.protocol {
                own @ Choice::Own(_) => own,
                _ => (self.given.or_else(|| detect(bot)))
                    .map_or(Choice::Open(self.limits), Choice::Found),
            })
        })?;
        bots.iter_mut().zip(choices).for_each(|(bot, choice)| bot.protocol = choice);
        Ok(())
    }
}

/// Says before any game if this system cannot give a bot a connection of its own.
pub fn check_reach(bot: Bot, is_submission: bool, launcher: &Launcher) -> Result<Bot> {
    static WARNED: Once = Once::new();
    if bot.protocol != Protocol::Kgp || bot.failure().is_some() {
        return Ok(bot);
    }
    match launcher.reach()? {
        Reach::Private => {}
        Reach::Loopback => WARNED.call_once(|| {
            log::warn!(
                "without a sandbox, any program on this machine could connect in a KGP bot's place while that starts."
            );
        }),
        Reach::Blocked(cause) => {
            let why = format!(
                "speaks KGP, and the sandbox cannot give it a connection here ({cause}). Use another Linux machine, or --sandbox off if you trust the bots."
            );
            if !is_submission {
                return Err(Error::input(format!("{} {why}", bot.name)));
            }
            return Ok(bot.failing(Failure::of_host(format!("it {why}"))));
        }
    }
    Ok(bot)
}

/// Where a KGP bot with these files looks for the referee.
pub(super) fn kgp_address(tree: &Tree) -> Address {
    let mut reads_variable = false;
    search(tree, |bytes| reads_variable |= contains(bytes, kgp::PORT_VARIABLE));
    Address {
        host_variable: kgp::HOST_VARIABLE,
        port_variable: kgp::PORT_VARIABLE,
        usual_port: kgp::PORT,
        is_fixed: !reads_variable,
    }
}

pub(super) fn has_kgp_code(tree: &Tree) -> bool {
    let mut found = false;
    search(tree, |bytes| found |= has_code_for(Protocol::Kgp, bytes));
    found
}

/// Whether a file holds all the words of one of the protocol's lists.
fn has_code_for(protocol: Protocol, bytes: &[u8]) -> bool {
    let lists: &[&[&str]] = match protocol {
        Protocol::Json => &[&["turn_id", "ready"], &["mancala_referee"]],
        Protocol::Manchester => &[&["MOVE;", "CHANGE", "START"], &["MOVE;", "YOU"]],
        Protocol::Kgp => &[&["freeplay", "kgp"], &["import kgp"], &["import info.kwarc.kalah"]],
    };
    lists.iter().any(|words| words.iter().all(|word| contains(bytes, word)))
}

fn only_protocol_in(tree: &Tree) -> Option<Protocol> {
    let (mut found, mut may_be_json) = (Vec::new(), false);
    search(tree, |bytes| {
        // A JSON bot may spread its words over several files, and keep another course's jar.
        may_be_json |= contains(bytes, "turn_id");
        for &protocol in Protocol::VARIANTS {
            if !found.contains(&protocol) && has_code_for(protocol, bytes) {
                found.push(protocol);
            }
        }
    });
    found.pop().filter(|&only| found.is_empty() && (only == Protocol::Json || !may_be_json))
}

/// The end of a longer name, as in `best = NO_MOVE;`, does not count.
fn contains(bytes: &[u8], word: &str) -> bool {
    let is_in_name = |byte: &u8| byte.is_ascii_uppercase() || *byte == b'_';
    memmem::find_iter(bytes, word).any(|at| !bytes[..at].last().is_some_and(is_in_name))
}

/// Shows each file that may hold code, the smallest first, and each entry of a jar.
fn search(tree: &Tree, mut look: impl FnMut(&[u8])) {
    let is_prose = |file: &&File| PROSE.contains(&paths::extension(&file.name).as_str());
    let mut files: Vec<&File> = tree.files.iter().filter(|file| !is_prose(file)).collect();
    files.sort_by_key(|file| file.size);
    let (mut left, mut bytes) = (BOT_BYTES, Vec::new());
    // Hashing reports a file that cannot be read.
    let mut show = |source: &mut dyn Read| {
        bytes.clear();
        let _ = source.take(FILE_BYTES.min(left)).read_to_end(&mut bytes);
        look(&bytes);
        left = left.saturating_sub(bytes.len().max(1024) as u64);
        left > 0
    };
    files.into_iter().all(|file| {
        match (paths::extension(&file.name) == "jar").then(|| detect::open_jar(file)).flatten() {
            Some(mut jar) => {
                (0..jar.len()).all(|at| jar.by_index(at).map_or(true, |mut it| show(&mut it)))
            }
            None => file.open().map_or(true, |mut opened| show(&mut opened)),
        }
    });
}

#[cfg(test)]
mod tests {
    use super::*;

    const JSON: &str = r#"print(json.dumps({"type": "move", "turn_id": 1} if turn else "ready"))"#;
    const MANCHESTER: &str = r#"if line.endswith("YOU"): print("MOVE;1")"#;

    fn detected(files: &[(&str, &str)]) -> Option<Protocol> {
        let files = files.iter().map(|(name, text)| File::in_memory(name, text.as_bytes()));
        only_protocol_in(&Tree::of(files.collect()))
    }

    #[test]
    fn only_the_code_of_exactly_one_protocol_decides() {
        assert_eq!(detected(&[("a.py", MANCHESTER)]), Some(Protocol::Manchester));
        assert_eq!(detected(&[("a.py", JSON), ("README.md", MANCHESTER)]), Some(Protocol::Json));
        assert_eq!(detected(&[("a.py", "import kgp")]), Some(Protocol::Kgp));
        assert_eq!(detected(&[("a.py", JSON), ("old.py", MANCHESTER)]), None);
        assert_eq!(detected(&[("a.c", "int turn_id;"), ("old.py", MANCHESTER)]), None);
        assert_eq!(detected(&[("a.c", "int turn_id; puts(MOVE);")]), None);
        assert_eq!(detected(&[("a.c", "int best = NO_MOVE; int turn = YOU;")]), None);
    }
}
