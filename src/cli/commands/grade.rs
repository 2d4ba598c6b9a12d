//! `kalah grade`.

use std::path::{Path, PathBuf};

use crate::cli::output;
use crate::cli::terminal::table::{self, Column};
use crate::course::grade::gradebook::{FillSummary, GradebookOptions, System};
use crate::course::grade::page::PageFormat;
use crate::course::grade::{self, FEEDBACK, FeedbackZip, GRADES, Grade, GradeChange, Graded};
use crate::course::{format_number, listed};
use crate::support::error::{Exit, Result};
use crate::support::text::{counted, printable, shell_word};
use crate::web;

const NOTE_CHARACTERS: usize = 60;
const EXAMPLE: &str = r#"A small rubric; docs/grading.md has every key:

  [[part]]
  measure = "win-share"    # or points, rank, fault-free, move-quality, exam
  against = "house:random"
  tiers = [{ at-least = 0.9, points = 25 }, { at-least = 0.7, times = 15 }]

  [[part]]
  measure = "fault-free"
  points = 10

  [[part]]
  measure = "marks"        # a column of your own sheet, matched by id
  file = "reports.xlsx"
  column = "Report"
  out-of = 20
  points = 30

  [late]
  percent-per-day = 10

  [[override]]
  student = "4711"
  add = 2
  reason = "Found a fault in the starter kit""#;

#[derive(clap::Args)]
#[command(after_help = EXAMPLE)]
pub struct Args {
    /// The run folder
    run: PathBuf,
    /// How points are earned, in TOML [default: the rubric and marks of the last grading]
    #[arg(long, value_name = "FILE")]
    rubric: Option<PathBuf>,
    /// Whose each bot is [default: roster.csv in the run's --bots folder]
    #[arg(long, value_name = "FILE")]
    roster: Option<PathBuf>,
    /// A gradebook export or Moodle worksheet (CSV, .xlsx or .ods), of which a copy is filled in
    #[arg(long, value_name = "FILE")]
    gradebook: Option<PathBuf>,
    /// The gradebook's column, by heading, title or id [default: the one that fits]
    #[arg(long, value_name = "NAME", requires = "gradebook")]
    column: Option<String>,
    /// Where the filled copy goes [default: gradebook.csv in the run folder]
    #[arg(long, value_name = "FILE", requires = "gradebook")]
    gradebook_out: Option<PathBuf>,
    /// Let no grade fall below the one in FILE [default: the run's last grades.csv]
    #[arg(long, value_name = "FILE", num_args = 0..=1, require_equals = true)]
    keep_released: Option<Option<PathBuf>>,
    /// Grade although games are missing
    #[arg(long)]
    allow_unfinished: bool,
    /// Grade although `kalah verify` finds faults
    #[arg(long)]
    allow_unverified: bool,
    /// Grade although students, bots and gradebook rows do not match up
    #[arg(long)]
    allow_unmatched: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Result<Exit> {
    let (column, out) = (args.column.as_deref(), args.gradebook_out.as_deref());
    let options = grade::GradeOptions {
        rubric: args.rubric.as_deref(),
        roster: args.roster.as_deref(),
        gradebook: args.gradebook.as_deref().map(|path| GradebookOptions { path, column, out }),
        released: args.keep_released.map(|file| file.unwrap_or_else(|| args.run.join(GRADES))),
        allow_unfinished: args.allow_unfinished,
        allow_unverified: args.allow_unverified,
        allow_unmatched: args.allow_unmatched,
        page_format: PageFormat { render: web::feedback_page, recognise: web::is_feedback_page },
    };
    let graded = grade::grade(&args.run, &options)?;
    super::audit::warn_of_findings(&args.run);
    if args.json {
        output::json(&graded)?;
        return Ok(Exit::Done);
    }
    print_grades(&graded);
    if let Some(changes) = &graded.changes {
        let unprotected = graded.earlier_grades.as_deref().filter(|_| options.released.is_none());
        print_changes(changes, unprotected);
    }
    if let Some(filled) = &graded.gradebook {
        print_gradebook(filled);
    }
    print_feedback_zip(&graded.feedback_zip);
    let shown = |path: &Path| shell_word(&path.to_string_lossy());
    noteln!(
        "Wrote {}, and a page for each student in {}",
        shown(&args.run.join(GRADES)),
        shown(&args.run.join(FEEDBACK))
    );
    Ok(Exit::Done)
}

fn print_grades(Graded { grades, out_of, waiting, .. }: &Graded) {
    let scores = grades.first().map_or(&[][..], |grade| &grade.parts);
    let mut columns = vec![Column::Left("Student"), Column::Right("Grade")];
    columns.extend(scores.iter().map(|score| Column::Right(&score.name)));
    columns.push(Column::Left("Note"));
    let row = |grade: &Grade| {
        // The flag stands in front, so that the numbers stay aligned.
        let points = grade.parts.iter().map(|score| {
            format!("{}{:.2}", if score.luck.is_some() { "~" } else { "" }, score.points)
        });
        let late = (grade.late_penalty > 0.0)
            .then(|| format!("-{} for being late", format_number(grade.late_penalty)));
        let notes: Vec<String> =
            late.into_iter().chain([grade.note()]).filter(|it| !it.is_empty()).collect();
        let mut note = notes.join("; ");
        if let Some((cut, _)) = note.char_indices().nth(NOTE_CHARACTERS) {
            note.replace_range(cut.., "...");
        }
        [grade.label(), format!("{:.2}", grade.grade)]
            .into_iter()
            .chain(points)
            .chain([note])
            .collect::<Vec<_>>()
    };
    outln!("{}\n", table::render(&columns, grades.iter().map(row)));
    let mean = grades.iter().map(|grade| grade.grade).sum::<f64>() / grades.len().max(1) as f64;
    outln!(
        "{}, with a mean of {} out of {}.",
        counted(grades.len(), "grade"),
        format_number(mean),
        format_number(*out_of)
    );
    if !waiting.is_empty() {
        let who =
            waiting.iter().map(|it| if it.student.is_empty() { &it.bot } else { &it.student });
        let who = listed(&who.collect::<Vec<_>>(), usize::MAX);
        outln!("No grade yet, since their bots could not be tested: {}", printable(&who));
    }
    let uncertain = grades.iter().filter(|grade| !grade.luck().is_empty()).count();
    if uncertain > 0 {
        outln!(
            "~ Luck could have put this into another tier ({}); grades.csv has the chances. More --games settle it.",
            counted(uncertain, "student")
        );
    }
}

fn print_changes(changes: &[GradeChange], earlier: Option<&str>) {
    if changes.is_empty() {
        return outln!("\nNo grade has moved since the last grading.");
    }
    outln!("\n{} moved since the last grading:", counted(changes.len(), "grade"));
    for GradeChange { bot, student, before, after, why, .. } in changes {
        let [before, after] =
            [before, after].map(|grade| grade.map_or("none".into(), format_number));
        let who = if student.is_empty() { bot.clone() } else { format!("{student} ({bot})") };
        outln!("  {}: {before} to {after}", printable(&who));
        why.iter().for_each(|cause| outln!("    {}", printable(cause)));
    }
    let fell = changes.iter().any(|it| it.after.is_some() && it.after < it.before);
    if let Some(earlier) = earlier.filter(|_| fell) {
        outln!(
            "If the earlier grades were released, keep them from falling with --keep-released {}",
            shell_word(earlier)
        );
    }
}

fn print_gradebook(filled: &FillSummary) {
    let column = printable(&filled.column);
    outln!(
        "\nFilled in {} under `{column}`. Upload {}",
        counted(filled.filled, "grade"),
        shell_word(&filled.path.to_string_lossy())
    );
    for (heading, students) in [
        ("Excused or not assigned, and left so", &filled.excused),
        ("Only in the gradebook, and left as they were", &filled.only_in_gradebook),
        ("Graded, but not in the gradebook", &filled.only_in_run),
    ] {
        if !students.is_empty() {
            outln!("{heading}: {}", printable(&listed(students, usize::MAX)));
        }
    }
}

fn print_feedback_zip(zip: &FeedbackZip) {
    let path = shell_word(&zip.path);
    match zip.system {
        System::Canvas => {
            outln!("To return the pages, give {path} to Canvas's Re-Upload Submissions.")
        }
        System::Moodle => outln!(
            "To return the pages, upload the grades first, and then give {path} to Moodle's Upload multiple feedback files in a zip."
        ),
        System::Other => outln!("{path} holds all the pages, under their students' names."),
    }
    if !zip.left_out.is_empty() {
        let students = listed(&zip.left_out, usize::MAX);
        outln!(
            "It cannot take the pages of these, so hand those out yourself: {}",
            printable(&students)
        );
    }
}
