//! Reports as text.

use std::path::Path;
use std::time::Duration;

use indicatif::ProgressBar;
use tabled::grid::util::string::get_string_width;

use crate::cli::terminal::style::{self, indented, paint};
use crate::cli::terminal::table::{self, Column};
use crate::course::check::report::{Check, Problem, SlowestMove, Status};
use crate::course::check::suite::against;
use crate::course::check::{CheckEvent, Report, Setup, check_bot};
use crate::engine::bots::Bot;
use crate::support::error::Result;
use crate::support::text::{counted, format_duration, printable, rules_sentence, shell_word};

const NAME_WIDTH: usize = 18;

/// Checks a bot, and prints the report as it comes.
pub fn check_aloud(bot: &Bot, setup: &Setup) -> Result<Report> {
    let live = Live::start(bot, setup);
    let report = check_bot(bot, setup, &mut |event| live.show(event))?;
    drop(live);
    conclusion(&report);
    Ok(report)
}

/// Prints each check as it ends, with a spinner for the one under way.
pub struct Live(ProgressBar);

impl Live {
    pub fn start(bot: &Bot, setup: &Setup) -> Live {
        let language = bot.language.map_or_else(String::new, |language| format!(" ({language})"));
        let rules = rules_sentence(&setup.settings.rules);
        outln!("Checking {}{language}. {rules}\n", printable(&bot.name));
        let spinner = if setup.trace { ProgressBar::hidden() } else { ProgressBar::new_spinner() };
        spinner.enable_steady_tick(Duration::from_millis(120));
        Live(spinner)
    }

    pub fn show(&self, event: CheckEvent<'_>) {
        match event {
            CheckEvent::Began(name) => self.0.set_message(name),
            CheckEvent::Diagnosing => self.0.set_message("found a fault; looking for its cause"),
            CheckEvent::Done(check) => self.0.suspend(|| outln!("{}", row(check))),
        }
    }
}

impl Drop for Live {
    fn drop(&mut self) {
        self.0.finish_and_clear();
    }
}

fn label(status: Status) -> (&'static str, anstyle::Style) {
    match status {
        Status::Ok => ("ok", style::GOOD),
        Status::Skipped => ("skip", style::FAINT),
        Status::Warning => ("warn", style::DOUBTFUL),
        Status::Slow => ("SLOW", style::BAD),
        Status::Wrong => ("FAIL", style::BAD),
    }
}

fn row(check: &Check) -> String {
    let (word, colour) = label(check.status);
    let rest = format!("{:NAME_WIDTH$}  {}", check.name, printable(&check.summary));
    format!("  {}  {}", paint(colour, format!("{word:4}")), rest.trim_end())
}

/// What follows the rows: the slowest move, each problem once, and the verdict.
pub fn conclusion(report: &Report) {
    if let Some(slowest) = &report.slowest_move {
        outln!("\nSlowest move: {} (turn {}, {}).", timing(slowest), slowest.turn, slowest.check);
    }
    let mut told = Vec::new();
    for (check, problem) in report.checks.iter().filter_map(|it| Some((it, it.problem.as_ref()?))) {
        let kind = problem.mistake.ok_or(problem.reason);
        if !told.contains(&kind) {
            told.push(kind);
            explain(check, problem);
        }
    }
    let count = |status| report.checks.iter().filter(|check| check.status == status).count();
    let name = printable(&report.bot);
    let verdict = match (count(Status::Wrong), count(Status::Slow), count(Status::Warning)) {
        (0, 0, 0) => paint(style::GOOD, format!("{name} passed.")),
        (0, 0, warnings) => format!("{name} passed, with {}.", counted(warnings, "warning")),
        (0, slow, _) => {
            paint(style::BAD, format!("{name} was too slow in {}.", counted(slow, "check")))
        }
        (wrong, slow, _) => {
            paint(style::BAD, format!("{name} failed {}.", counted(wrong + slow, "check")))
        }
    };
    outln!("\n{verdict}");
}

fn explain(check: &Check, problem: &Problem) {
    let (word, colour) = label(check.status);
    outln!("\n{} {}:\n{}", paint(colour, word), check.name, indented("  ", &problem.detail));
    if let Some(input) = &problem.last_input {
        outln!("  Its last input: {}", paint(style::FAINT, input));
    }
    if let Some(cause) = problem.cause {
        outln!("\n  {}\n{}", paint(style::STRONG, cause), indented("  ", &problem.fix.join("\n")));
    }
    if let Some(file) = &problem.input_file {
        outln!("\n{}", debugger_hint(file));
    }
}

pub fn debugger_hint(file: &Path) -> String {
    format!(
        "  To see this in a debugger, give the bot this file as its input. A bot from\n  \
         `kalah new` takes it as an argument.\n    {}",
        shell_word(&file.to_string_lossy())
    )
}

fn timing(slowest: &SlowestMove) -> String {
    let (time, limit) = (Duration::from_micros(slowest.time_us), slowest.limit_us);
    let over = if slowest.answered { "" } else { "over " };
    format!("{over}{}", against(time, limit.map(Duration::from_micros)))
}

/// One row per bot, printed as its check ends.
pub struct ClassTable {
    /// Padded to their columns' widths, since the rows are not known yet.
    headings: [String; 3],
    /// Stdout is kept for JSON.
    on_stderr: bool,
}

impl ClassTable {
    pub fn start(bots: &[Bot], on_stderr: bool) -> ClassTable {
        let widths = bots.iter().map(|bot| get_string_width(&printable(&bot.name)));
        let width = widths.max().unwrap_or_default();
        let headings = [format!("{:width$}", "Bot"), "Language  ".into(), "Result".into()];
        let table = ClassTable { headings, on_stderr };
        table.render(Default::default()).lines().take(2).for_each(|line| table.print(line));
        table
    }

    pub fn add(&self, report: &Report) {
        let worst = report.worst();
        let slowest = report.slowest_move.map(|slowest| {
            let time = format_duration(Duration::from_micros(slowest.time_us));
            if slowest.answered { time } else { format!("over {time}") }
        });
        let table = self.render([
            report.bot.clone(),
            report.language.unwrap_or("-").into(),
            label(worst.map_or(Status::Skipped, |check| check.status)).0.into(),
            slowest.unwrap_or("-".into()),
            worst.and_then(reason).unwrap_or_default(),
        ]);
        self.print(table.lines().last().unwrap_or_default());
    }

    fn render(&self, row: [String; 5]) -> String {
        let [bot, language, result] = self.headings.each_ref().map(|it| Column::Left(it));
        let columns =
            [bot, language, result, Column::Right("Slowest move"), Column::Left("Reason")];
        table::render(&columns, [row])
    }

    fn print(&self, line: &str) {
        if self.on_stderr { noteln!("{line}") } else { outln!("{line}") }
    }
}

pub fn class_total(reports: &[Report]) {
    let passed = reports.iter().filter(|report| report.passed).count();
    outln!("\n{passed} of {} passed.", counted(reports.len(), "bot"));
}

fn reason(check: &Check) -> Option<String> {
    const CHARACTERS: usize = 160;
    let problem = check.problem.as_ref()?;
    // A compiler or a runtime says more in its line about the error than our first sentence can.
    let mut lines = problem.detail.lines().map(str::trim);
    let first = lines.next();
    let error = lines.rfind(|line| {
        ["error:", "Error:", "ERROR:", "Exception"].iter().any(|it| line.contains(it))
    });
    let why: String = problem.cause.or(error).or(first)?.chars().take(CHARACTERS).collect();
    Some(problem.reason.map_or(why.clone(), |reason| format!("{reason}: {why}")))
}
