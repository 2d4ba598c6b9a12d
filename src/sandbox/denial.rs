//! Telling from a crash whether the sandbox was its likely cause.

use super::isolation::Protection;
use super::{Ending, Isolation};
use crate::support::text::format_size;

const REFUSALS: &[&str] =
    &["permission denied", "operation not permitted", "eacces", "eperm", "accessdenied"];
const NETWORK_WORDS: &[&str] = &["socket", "connect", "urlopen", "dial tcp", "dial udp", "listen"];
const NO_NETWORK: &[&str] = &[
    "network is unreachable",
    "enetunreach",
    "name resolution",
    "unknownhostexception",
    "eai_again",
    "gaierror",
];
const READ_ONLY: &[&str] =
    &["read-only file system", "erofs", "unable to open database file", "readonly database"];
const NO_ROOM: &[&str] = &["no space left on device", "enospc", "file too large", "efbig"];
const NO_PROCESS: &[&str] = &[
    "resource temporarily unavailable",
    "can't start new thread",
    "unable to create native thread",
    "failed to create new os thread",
    "cannot fork",
    "eagain",
];
const WRITABLE: &str = "in its own folder, but for its largest files, and in the folder that the variable KALAH_SCRATCH names";
const NO_FILE: &[&str] = &["no such file", "nosuchfile", "enoent", "not found", "cannot open"];

pub fn explain(isolation: &Isolation, ending: &Ending, stderr: &str) -> Option<String> {
    let lowered = stderr.to_lowercase();
    let words: Vec<_> = lowered.split(|c: char| !c.is_alphanumeric() && c != '_').collect();
    // An error code such as EPERM must stand alone, or `FilePermission` would match it.
    let says = |signs: &[&str]| {
        signs.iter().any(|sign| match sign.starts_with('e') {
            true => words.contains(sign),
            false => lowered.contains(sign),
        })
    };
    let files = isolation.holds(Protection::Files);
    let rule = if files && ending.to_string().contains("SIGSYS") {
        "32-bit programs cannot run in it".to_owned()
    } else if isolation.holds(Protection::Network)
        && (says(NO_NETWORK) || says(REFUSALS) && says(NETWORK_WORDS))
    {
        "bots have no network".to_owned()
    } else if files && (says(NO_ROOM) || ending.to_string().contains("SIGXFSZ")) {
        let size = format_size(isolation.quota.scratch_bytes);
        format!("a bot may write {size} in all (--scratch-size changes that)")
    } else if isolation.holds(Protection::Processes) && says(NO_PROCESS) {
        let limit = isolation.quota.max_processes;
        format!("a bot may have {limit} processes and threads (--max-processes changes that)")
    } else if files && says(READ_ONLY) {
        format!("a bot may write only {WRITABLE}")
    } else if files && (says(REFUSALS) || names_a_file_that_we_can_see(stderr)) {
        format!(
            "a bot may read only its own folder (--allow-read shares another), and write only {WRITABLE}"
        )
    } else {
        return None;
    };
    Some(format!("The sandbox is the likely cause: {rule}."))
}

/// Inside the sandbox, a file that is not the bot's seems not to exist.
fn names_a_file_that_we_can_see(stderr: &str) -> bool {
    let about_a_file = |line: &&str| NO_FILE.iter().any(|sign| line.to_lowercase().contains(sign));
    stderr.lines().filter(about_a_file).any(|line| {
        // The path that failed comes last; an earlier one is the program that reports it.
        let quoted =
            line.rsplit(['\'', '"']).find(|part| part.starts_with('/') && !part.contains(": "));
        let bare = || line.rsplit([' ', ':']).find(|part| part.starts_with('/'));
        let reporter =
            |path: &&str| line.starts_with(&format!("{path}: ")) && line.matches(": ").count() > 1;
        let path = quoted.map(|path| path.split(" (").next().unwrap_or(path)).or_else(bare);
        path.filter(|path| !reporter(path)).is_some_and(|path| std::path::Path::new(path).exists())
    })
}

#[cfg(all(test, unix))]
mod tests {
    use strum::VariantArray;

    use super::*;
    use crate::sandbox::SandboxSettings;
    use crate::sandbox::isolation::Available;
    use crate::sandbox::settings::Mode;

    fn explained(protections: &[Protection], stderr: &str) -> Option<String> {
        let available = Available { protections: protections.to_vec(), ..Available::default() };
        let isolation = Isolation::new(Mode::Auto, available, SandboxSettings::default().quota);
        explain(&isolation, &Ending::Status(1), stderr)
    }

    #[test]
    fn each_kind_of_refusal_names_its_rule_but_only_under_a_sandbox() {
        for (stderr, rule) in [
            ("java.net.SocketException: Permission denied", "no network"),
            ("Error: connect EACCES 127.0.0.1:80", "no network"),
            ("OSError: [Errno 30] Read-only file system: '../log.txt'", "may write only"),
            ("sqlite3.OperationalError: unable to open database file", "may write only"),
            ("OSError: [Errno 28] No space left on device", "256 MiB"),
            ("RuntimeError: can't start new thread", "256 processes"),
            ("FileNotFoundError: [Errno 2] No such file or directory: '/etc'", "--allow-read"),
            ("java.io.FileNotFoundException: /etc (No such file or directory)", "--allow-read"),
        ] {
            assert!(explained(Protection::VARIANTS, stderr).unwrap().contains(rule), "{stderr}");
            assert_eq!(explained(&[], stderr), None);
        }
    }

    #[test]
    fn a_bots_own_mistake_is_not_put_down_to_the_sandbox() {
        for stderr in [
            "IndexError: list index out of range",
            "at Bot.makeAgain(Bot.java:3)\nat FilePermutation.next",
            "FileNotFoundError: [Errno 2] No such file or directory: '/no/such/book.txt'",
            "/bin/sh: 1: mistyped: not found",
        ] {
            assert_eq!(explained(Protection::VARIANTS, stderr), None, "{stderr}");
        }
    }
}
