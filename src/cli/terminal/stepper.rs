//! Stepping through a replay: by key in a terminal, and otherwise line by line.

use std::io::{self, BufRead, IsTerminal, Write};

use crossterm::event::{self, Event, KeyCode, KeyEvent, KeyModifiers};
use crossterm::{cursor, execute, terminal};

use super::replay::Replay;
use super::style::{self, paint};
use crate::cli::output;
use crate::support::error::{Error, IoContext, Result};

const KEYS: &str = "→ or Space: next   ←: back   Home, End   number, Enter: that move   q: quit";
const LINES: &str = "Enter: next   b: back   a number: that move   q: quit";

pub fn step_through(replay: &Replay, from: usize) -> Result<()> {
    let capable = std::env::var_os("TERM").is_none_or(|name| name != "dumb");
    if capable && io::stdin().is_terminal() && io::stdout().is_terminal() {
        match by_key(replay, from) {
            Err(error) if error.kind() == io::ErrorKind::Interrupted => Err(Error::Interrupted),
            other => other.trying_to("use the terminal"),
        }
    } else {
        by_line(replay, from).trying_to("read the keyboard")
    }
}

fn by_line(replay: &Replay, mut shown: usize) -> io::Result<()> {
    outln!("{}\n\n{}", replay.heading(), replay.frame(shown));
    noteln!("{LINES}");
    for line in io::stdin().lock().split(b'\n') {
        let line = String::from_utf8_lossy(&line?).trim().to_owned();
        let wanted = match (line.parse(), line.chars().next()) {
            (Ok(number), _) => Some(replay.move_count().min(number)),
            (_, letter) => after_letter(letter.unwrap_or(' '), shown),
        };
        match wanted {
            Some(next) if next <= replay.move_count() && !output::stdout_is_closed() => {
                shown = next
            }
            _ => break,
        }
        outln!("\n{}", replay.frame(shown));
    }
    Ok(())
}

fn by_key(replay: &Replay, mut shown: usize) -> io::Result<()> {
    let screen = Screen::enter()?;
    let mut typed = None;
    loop {
        let keys = match typed {
            Some(number) => format!("Go to move {number} (Enter)"),
            None => paint(style::FAINT, KEYS),
        };
        screen.show(&format!("{}\n{keys}\n\n{}", replay.title(), replay.frame(shown)))?;
        let Event::Key(key) = event::read()? else { continue };
        if key.is_release() {
            continue;
        }
        if key.code == KeyCode::Char('c') && key.modifiers.contains(KeyModifiers::CONTROL) {
            return Err(io::ErrorKind::Interrupted.into());
        }
        match after_key(key, shown, &mut typed) {
            Some(next) => shown = next.min(replay.move_count()),
            None => return Ok(()),
        }
    }
}

/// The move to show next, or `None` to quit. `typed` gathers a move's number until Enter.
fn after_key(key: KeyEvent, shown: usize, typed: &mut Option<usize>) -> Option<usize> {
    match (key.code, typed.take()) {
        (KeyCode::Char(digit @ '0'..='9'), number) => {
            *typed = Some(number.unwrap_or(0) % 100_000 * 10 + usize::from(digit as u8 - b'0'));
            Some(shown)
        }
        (KeyCode::Enter, Some(number)) => Some(number),
        (KeyCode::Esc | KeyCode::Backspace, Some(_)) => Some(shown),
        (KeyCode::Right | KeyCode::Down | KeyCode::Enter, _) => Some(shown + 1),
        (KeyCode::Left | KeyCode::Up | KeyCode::Backspace, _) => Some(shown.saturating_sub(1)),
        (KeyCode::Home, _) => Some(0),
        (KeyCode::End, _) => Some(usize::MAX),
        (KeyCode::Esc, _) => None,
        (KeyCode::Char(letter), _) => after_letter(letter, shown),
        _ => Some(shown),
    }
}

fn after_letter(letter: char, shown: usize) -> Option<usize> {
    match letter.to_ascii_lowercase() {
        'n' | 'l' | 'j' | ' ' => Some(shown + 1),
        'b' | 'p' | 'h' | 'k' => Some(shown.saturating_sub(1)),
        'q' => None,
        _ => Some(shown),
    }
}

/// The terminal's second screen, reading single keys. Dropping it puts the terminal back.
struct Screen;

impl Screen {
    fn enter() -> io::Result<Screen> {
        terminal::enable_raw_mode()?;
        let screen = Screen;
        execute!(io::stdout(), terminal::EnterAlternateScreen, cursor::Hide)?;
        Ok(screen)
    }

    /// Text that is too tall loses its end, so that the board stays in view.
    fn show(&self, text: &str) -> io::Result<()> {
        let (columns, rows) = match terminal::size()? {
            (0, _) | (_, 0) => (80, 24),
            size => size,
        };
        let mut used = 0;
        let fits = |line: &&str| {
            let plain = anstream::adapter::strip_str(line).to_string();
            used += plain.chars().count().div_ceil(columns.into()).max(1);
            used <= usize::from(rows)
        };
        let lines: Vec<&str> = text.lines().take_while(fits).collect();
        execute!(io::stdout(), cursor::MoveTo(0, 0), terminal::Clear(terminal::ClearType::All))?;
        let mut out = anstream::stdout().lock();
        out.write_all(lines.join("\r\n").as_bytes())?;
        out.flush()
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        let _ = execute!(io::stdout(), cursor::Show, terminal::LeaveAlternateScreen);
        let _ = terminal::disable_raw_mode();
    }
}
