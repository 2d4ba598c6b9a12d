//! `kalah standings`.

use std::path::PathBuf;

use serde_json::{Value, json};

use crate::cli::output;
use crate::cli::terminal::table::{self, Column};
use crate::support::error::{Exit, Result};
use crate::tournament::manifest::{BuildStatus, Role};
use crate::tournament::results;
use crate::tournament::scoring::{MatchSummary, Row, Standings};
use crate::tournament::store::folder::RunLock;
use crate::tournament::store::run::Run;
use crate::web;

#[derive(clap::Args)]
pub struct Args {
    /// The run folder
    run: PathBuf,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Result<Exit> {
    let was_playing = RunLock::is_held(&args.run);
    let run = Run::open(&args.run)?;
    let standings = Standings::of(&run);
    print(&run, &standings, args.json)?;
    results::write_files(&run, &standings)?;
    if RunLock::is_held(&args.run) {
        noteln!("The run is still being played, so these are the standings so far.");
    } else if was_playing {
        // It ended meanwhile, and our files may have replaced its final ones.
        drop(run);
        let run = Run::open(&args.run)?;
        results::write_files(&run, &Standings::of(&run))?;
    } else if !run.is_finished() {
        noteln!(
            "To play the rest, repeat the command that started the run, or merge its other shards."
        );
    }
    Ok(Exit::Done)
}

/// Prints a tournament's table, or a match's summary.
pub fn print(run: &Run, standings: &Standings, json: bool) -> Result<()> {
    if json {
        return output::json(&to_json(run, standings));
    }
    let mut remarks = results::remarks(run, standings);
    if run.manifest().format.is_match() {
        let bold = anstyle::Style::new().bold();
        let verdict = remarks.pop().unwrap_or_default();
        outln!("{}\n\n{bold}{verdict}{bold:#}", remarks.join("\n"));
    } else {
        outln!("{}\n\n{}", table(standings), remarks.join("\n"));
    }
    Ok(())
}

pub fn to_json(run: &Run, standings: &Standings) -> Value {
    let mut fields = json!({
        "run": run.folder().to_string_lossy(),
        "format": run.manifest().format.name(),
        "finished": run.is_finished(),
        "games_played": run.played(),
        "games_planned": run.manifest().total_games(),
        "distinct_games": standings.distinct_games,
        "standings": standings.rows,
    });
    if run.manifest().format.is_match() {
        fields["match"] = json!(MatchSummary::of(run));
    }
    fields
}

/// Writes the CSV files, and the report once the run is finished.
pub fn write_results(run: &Run) -> Result<Standings> {
    let standings = Standings::of(run);
    results::write_files(run, &standings)?;
    if run.is_finished() {
        web::write_report(run)?;
    }
    Ok(standings)
}

type ToText = fn(&Row) -> String;

fn table(standings: &Standings) -> String {
    let rows = &standings.rows;
    let mut columns: Vec<(Column, ToText)> = vec![
        (Column::Right("#"), |row| row.rank.to_string()),
        (Column::Left("Bot"), name),
        (Column::Right("Points"), |row| row.points.to_string()),
        (Column::Right("Games"), |row| row.games.to_string()),
        (Column::Right("W"), |row| row.wins.to_string()),
        (Column::Right("D"), |row| row.draws.to_string()),
        (Column::Right("L"), |row| row.losses.to_string()),
        (Column::Right("Forfeits"), |row| row.forfeits.to_string()),
    ];
    if rows.iter().any(|row| row.substituted_moves > 0) {
        columns.push((Column::Right("Random moves"), |row| row.substituted_moves.to_string()));
    }
    if rows.iter().any(|row| row.byes > 0) {
        columns.push((Column::Right("Byes"), |row| row.byes.to_string()));
    }
    if rows.iter().any(|row| row.buchholz.is_some()) {
        columns
            .push((Column::Right("Buchholz"), |row| row.buchholz.unwrap_or_default().to_string()));
    }
    columns.push((Column::Right("Elo"), |row| {
        row.rating.map_or_else(String::new, |rating| rating.elo.to_string())
    }));
    columns.push((Column::Right("95% interval"), |row| {
        row.rating.map_or_else(String::new, |rating| format!("{} to {}", rating.low, rating.high))
    }));

    let headings: Vec<Column> = columns.iter().map(|&(heading, _)| heading).collect();
    let cells = rows.iter().map(|row| columns.iter().map(move |(_, cell)| cell(row)));
    table::render(&headings, cells)
}

fn name(row: &Row) -> String {
    match (row.build, row.role) {
        _ if row.host_lacks => format!("{} (cannot play here)", row.bot),
        (BuildStatus::Failed, _) => format!("{} (build failed)", row.bot),
        (_, Role::Opponent) => format!("{} (opponent)", row.bot),
        _ => row.bot.clone(),
    }
}
