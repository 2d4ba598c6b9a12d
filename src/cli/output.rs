//! Printing that never panics: results go to stdout, progress and warnings to stderr.
//!
//! Both pass through `anstream`, which drops colour when the stream is not a terminal or
//! `NO_COLOR` is set. Text from bots and users goes through `text::printable` first.

use std::fmt;
use std::io::{self, Write};
use std::sync::OnceLock;

use super::progress;
use crate::support::error::{Error, Result};
use crate::support::text::{escape_json, printable_lines};

/// Prints a line of results on stdout.
macro_rules! outln {
    () => { outln!("") };
    ($($argument:tt)*) => { $crate::cli::output::result_line(format_args!($($argument)*)) };
}

/// Prints a line of progress on stderr.
macro_rules! noteln {
    () => { noteln!("") };
    ($($argument:tt)*) => { $crate::cli::output::note_line(format_args!($($argument)*)) };
}

static STDOUT_FAILURE: OnceLock<io::Error> = OnceLock::new();

pub fn result_line(line: fmt::Arguments<'_>) {
    progress::suspend(|| {
        if !stdout_is_closed()
            && let Err(error) = writeln!(anstream::stdout().lock(), "{line}")
        {
            let _ = STDOUT_FAILURE.set(error);
        }
    });
}

pub fn note_line(line: fmt::Arguments<'_>) {
    // With stderr gone there is nobody left to tell.
    progress::suspend(|| drop(anstream::stderr().write_all(format!("{line}\n").as_bytes())));
}

/// Prints warnings (`log::warn!`) and remarks (`log::info!`), made safe for a terminal.
struct Logger;

impl log::Log for Logger {
    fn enabled(&self, about: &log::Metadata<'_>) -> bool {
        about.target().starts_with(env!("CARGO_CRATE_NAME"))
    }

    fn log(&self, record: &log::Record<'_>) {
        let message = record.args().to_string();
        let message = printable_lines(&message);
        let style = anstyle::AnsiColor::Yellow.on_default().bold();
        match record.level() {
            _ if !self.enabled(record.metadata()) => {}
            log::Level::Warn => noteln!("{style}warning:{style:#} {message}"),
            _ => noteln!("{message}"),
        }
    }

    fn flush(&self) {}
}

pub fn install_logger() {
    if log::set_logger(&Logger).is_ok() {
        log::set_max_level(log::LevelFilter::Info);
    }
}

/// Prints a value as one line of JSON, for `--json`.
pub fn json(value: &impl serde::Serialize) -> Result<()> {
    let text = serde_json::to_string(value).map_err(Error::host)?;
    result_line(format_args!("{}", escape_json(&text)));
    Ok(())
}

/// Whether results can no longer be printed, so that a long listing may stop.
pub fn stdout_is_closed() -> bool {
    STDOUT_FAILURE.get().is_some()
}

/// A closed pipe, as after `| head`, is no failure; a full disk is.
pub fn finish() -> Result<()> {
    match STDOUT_FAILURE.get() {
        Some(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(Error::Host(format!("cannot print the results: {error}")))
        }
        _ => Ok(()),
    }
}
