//! `kalah import`.

use std::path::PathBuf;

use strum::VariantArray;

use crate::cli::flags::one_of;
use crate::cli::output;
use crate::cli::terminal::table::{self, Column};
use crate::course::import::{self, Change, Due, Layout, REPLACED, Row, Sender, Status, Summary};
use crate::course::{format_number, listed, parse_number};
use crate::ladder;
use crate::support::error::{Exit, Result};
use crate::support::text::{counted, parse_size, printable, shell_word};
use crate::tournament::store::run::is_ladder;

#[derive(clap::Args)]
pub struct Args {
    /// The class's download (a zip, a tar.gz or a folder), or a ladder's folder
    #[arg(value_name = "ARCHIVE")]
    source: PathBuf,
    /// The class folder, which gets one folder per bot and roster.csv
    #[arg(long, value_name = "FOLDER")]
    out: PathBuf,
    /// A class list or gradebook, for full names, groups, and those who handed nothing in
    #[arg(long, value_name = "FILE", conflicts_with = "sender")]
    roster: Option<PathBuf>,
    /// The deadline, for days late: 2026-03-01, or "2026-03-01 17:00 America/New_York"
    #[arg(long, value_name = "TIME", conflicts_with = "sender")]
    due: Option<Due>,
    /// Where the download comes from [default: recognised by its names]
    #[arg(long, value_name = "SYSTEM", ignore_case = true, conflicts_with = "sender")]
    #[arg(value_parser = one_of(Layout::VARIANTS, Into::into))]
    layout: Option<Layout>,
    /// The most that one submission may unpack to [default: 256MiB]
    #[arg(long, value_name = "SIZE", value_parser = size)]
    max_size: Option<u64>,
    /// Import although students and submissions do not match up
    #[arg(long, conflicts_with = "sender")]
    allow_unmatched: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    sender: SenderArgs,
    /// How late that submission is [default: 0]
    #[arg(long, value_name = "DAYS", value_parser = days, requires = "sender")]
    days_late: Option<f64>,
}

#[derive(clap::Args)]
#[group(id = "sender")]
#[command(next_help_heading = "One submission, such as one that came by mail")]
struct SenderArgs {
    /// Import ARCHIVE, or any file, as the work of this student: a name, a bot or an id
    #[arg(long, value_name = "NAME")]
    student: Option<String>,
    /// That student's id; a student who is not in the roster yet needs it
    #[arg(long, value_name = "ID")]
    id: Option<String>,
}

fn size(text: &str) -> Result<u64, String> {
    parse_size(text)?
        .ok_or_else(|| "a submission is held in memory, so give a size such as 1GiB".into())
}

fn days(text: &str) -> Result<f64, &'static str> {
    parse_number(text)
        .filter(|days| (0.0..=10_000.0).contains(days))
        .ok_or("write a number such as 2")
}

pub fn run(args: Args) -> Result<Exit> {
    let options = import::Options {
        layout: args.layout,
        due: args.due,
        class_list: args.roster.as_deref(),
        max_bytes: args.max_size,
        allow_unmatched: args.allow_unmatched,
    };
    let (name, id) = (args.sender.student.as_deref(), args.sender.id.as_deref());
    let summary = match name.or(id) {
        Some(_) => {
            let sender = Sender { name, id, days_late: args.days_late };
            import::import_one(&args.source, &args.out, &sender, &options)?
        }
        None if is_ladder(&args.source) => {
            ladder::import_ladder(&args.source, &args.out, &options)?
        }
        None => import::import_class(&args.source, &args.out, &options)?,
    };
    if args.json {
        output::json(&summary)?;
        return Ok(Exit::Done);
    }
    print(&summary);
    if summary.submissions.iter().any(|row| row.change == Change::Updated) {
        noteln!("The folders that were replaced are in {}", shown(&args.out.join(REPLACED)));
    }
    noteln!(
        "Check {}, then: kalah check --bots {}",
        shown(&args.out.join("roster.csv")),
        shown(&args.out)
    );
    Ok(Exit::Done)
}

fn shown(path: &std::path::Path) -> String {
    shell_word(&path.to_string_lossy())
}

fn print(summary: &Summary) {
    // Those who need a person come last, where the eye is when the table has scrolled by.
    let mut rows: Vec<&Row> = summary.submissions.iter().collect();
    rows.sort_by_key(|row| row.status);
    let columns = ["Bot", "Student", "Status", "Notes"].map(Column::Left);
    outln!("{}\n", table::render(&columns, rows.iter().flat_map(|row| lines(row))));

    let with = |status| rows.iter().filter(|row| row.status == status).count();
    let origin = match summary.layout {
        Some(Layout::Plain) | None => String::new(),
        Some(layout) => format!(" from {}", layout.title()),
    };
    let unready = with(Status::NeedsAPerson);
    outln!(
        "{}{origin}: {} ready, {} repaired, {unready} {} a person.",
        counted(rows.len(), "submission"),
        with(Status::Ready),
        with(Status::Repaired),
        if unready == 1 { "needs" } else { "need" }
    );
    let changed = |change| rows.iter().filter(|row| row.change == change).count();
    let (added, updated) = (changed(Change::Added), changed(Change::Updated));
    if added < rows.len() {
        outln!(
            "{added} added, {updated} updated, {} left as they were.",
            rows.len() - added - updated
        );
    }
    if !summary.kept.is_empty() {
        outln!("Not in this download, and kept: {}", printable(&listed(&summary.kept, 20)));
    }
    if !summary.retired.is_empty() {
        let bots = listed(&summary.retired, usize::MAX);
        outln!("Moved to {REPLACED}, as their students have other bots now: {}", printable(&bots));
    }
    if !summary.skipped.is_empty() {
        outln!("Not part of any submission: {}", printable(&listed(&summary.skipped, usize::MAX)));
    }
}

/// A row takes as many lines as it has students or notes.
fn lines(row: &Row) -> Vec<[String; 4]> {
    let status = match row.status {
        Status::Ready => "ready",
        Status::Repaired => "repaired",
        Status::NeedsAPerson => "needs a person",
    };
    let change = match row.change {
        Change::Added | Change::Unchanged => None,
        Change::Updated => Some("updated with a new submission"),
        Change::KeptFix => Some("kept your changes"),
        Change::KeptLater => Some("kept the submission that was imported later"),
    };
    let late =
        (row.days_late > 0.0).then(|| format!("days late: {}", format_number(row.days_late)));
    let notes = row
        .problems
        .iter()
        .chain(&row.program)
        .cloned()
        .chain(change.map(String::from))
        .chain(late);
    let notes: Vec<String> =
        notes.chain(row.repairs.iter().cloned()).flat_map(|note| wrapped(&note)).collect();
    let student = |at: usize| {
        row.students.get(at).map(|it| {
            if it.student == it.id { it.id.clone() } else { format!("{} ({})", it.student, it.id) }
        })
    };
    let line = |at: usize| {
        let once = |text: &str| if at == 0 { text.to_owned() } else { String::new() };
        [
            once(&row.bot),
            student(at).unwrap_or_default(),
            once(status),
            notes.get(at).cloned().unwrap_or_default(),
        ]
    };
    (0..notes.len().max(row.students.len()).max(1)).map(line).collect()
}

fn wrapped(note: &str) -> Vec<String> {
    const WIDTH: usize = 52;
    let mut lines: Vec<String> = Vec::new();
    for word in note.split_whitespace() {
        let word: String = word.chars().take(2 * WIDTH).collect();
        match lines.last_mut() {
            Some(line) if line.chars().count() + word.chars().count() < WIDTH => {
                *line += &format!(" {word}")
            }
            Some(_) => lines.push(format!("  {word}")),
            None => lines.push(word),
        }
    }
    lines
}
