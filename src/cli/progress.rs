//! Showing how far some work is: a bar in a terminal, and a line now and then elsewhere.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressFinish, ProgressStyle};

use crate::support::progress::Progress;
use crate::support::text::{format_duration, printable, with_commas};

const SECONDS_BETWEEN_LINES: u64 = 30;
const GAMES: &str = "games";

/// A terminal has room for one bar, so a new task takes the last one's place.
static SHOWN: Mutex<Option<Bar>> = Mutex::new(None);

struct Bar {
    bar: ProgressBar,
    task: String,
    /// What was done before the first report, as in a resumed run.
    done_before: u64,
    lines: u64,
}

pub fn show(progress: Progress<'_>) {
    update(progress, true);
}

/// Counts games. A bar would break up the lines of `--trace`, so it can be left out.
pub fn show_games(done: u64, total: u64, wants_bar: bool) {
    update(Progress { task: GAMES, done, total }, wants_bar);
}

/// Takes the bar of an unfinished task away.
pub fn clear() {
    *shown() = None;
}

/// Prints above the bar.
pub fn suspend(print: impl FnOnce()) {
    match &*shown() {
        Some(shown) => shown.bar.suspend(print),
        None => print(),
    }
}

fn shown() -> MutexGuard<'static, Option<Bar>> {
    SHOWN.lock().unwrap_or_else(PoisonError::into_inner)
}

fn update(progress: Progress<'_>, wants_bar: bool) {
    let mut slot = shown();
    slot.take_if(|shown| shown.task != progress.task || progress.done >= progress.total);
    if progress.done >= progress.total {
        return;
    }
    let shown = slot.get_or_insert_with(|| {
        let target =
            if wants_bar { ProgressDrawTarget::stderr() } else { ProgressDrawTarget::hidden() };
        let style = ProgressStyle::with_template("{wide_bar} {msg}")
            .unwrap_or_else(|_| ProgressStyle::default_bar());
        let bar = ProgressBar::with_draw_target(None, target)
            .with_style(style)
            .with_finish(ProgressFinish::AndClear);
        Bar { bar, task: progress.task.to_owned(), done_before: progress.done, lines: 0 }
    });
    let elapsed = shown.bar.elapsed();
    let text = describe(progress, shown.done_before, elapsed);
    shown.bar.set_length(progress.total);
    shown.bar.set_position(progress.done);
    shown.bar.set_message(text.clone());
    let due = elapsed.as_secs() / SECONDS_BETWEEN_LINES;
    if shown.bar.is_hidden() && std::mem::replace(&mut shown.lines, due) < due {
        drop(slot);
        noteln!("{text}");
    }
}

fn describe(
    Progress { task, done, total }: Progress<'_>,
    before: u64,
    elapsed: Duration,
) -> String {
    let share = match task {
        GAMES => format!("{} of {} games", with_commas(done), with_commas(total)),
        _ => format!("{}: {}%", printable(task), 100 * done / total),
    };
    if done <= before {
        return share;
    }
    // The mean of all the work so far, since one part may be far slower than the next.
    let left = elapsed.as_secs_f64() * (total - done) as f64 / (done - before) as f64;
    format!("{share}, about {} left", format_duration(Duration::from_secs(left.ceil() as u64)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn time_left_ignores_the_games_of_an_earlier_start() {
        let games = |done| Progress { task: GAMES, done, total: 1_400 };
        assert_eq!(describe(games(1_000), 1_000, Duration::ZERO), "1,000 of 1,400 games");
        assert_eq!(
            describe(games(1_100), 1_000, Duration::from_secs(10)),
            "1,100 of 1,400 games, about 30s left"
        );
    }

    #[test]
    fn a_task_shows_its_share() {
        let task = Progress { task: "Solving", done: 2, total: 8 };
        assert_eq!(describe(task, 0, Duration::from_secs(3)), "Solving: 25%, about 9s left");
    }
}
