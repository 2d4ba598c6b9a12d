//! `kalah forget`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crate::cli::output;
use crate::course::forget::{Action, Change, Leftover, Pages, Removal, Summary};
use crate::ladder::forget::{self as on_ladder, Found};
use crate::support::error::{Error, Exit, IoContext, Result};
use crate::support::layout::FORGET_NOTES;
use crate::support::text::{counted, printable};
use crate::tournament::store::run::is_ladder;
use crate::web;

/// More files than this with one fate in one folder are counted, not listed.
const MOST_LISTED: usize = 12;

#[derive(clap::Args)]
pub struct Args {
    /// The student's id in the roster, or else their email address, name or bot
    id: String,
    /// Class folders, run folders and ladders' folders
    #[arg(required = true, value_name = "FOLDER")]
    folders: Vec<PathBuf>,
    /// Do not ask first
    #[arg(long)]
    yes: bool,
    /// Print JSON
    #[arg(long, requires = "yes")]
    json: bool,
}

pub fn run(args: Args) -> Result<Exit> {
    let pages = Pages { edit: web::edit_page, write_report: web::write_report };
    let (ladders, folders): (Vec<PathBuf>, Vec<_>) =
        args.folders.iter().cloned().partition(|folder| is_ladder(folder));
    let mut on_ladders = Vec::new();
    for ladder in &ladders {
        match on_ladder::find(&args.id, ladder)? {
            Found::Student(removal) => on_ladders.push(removal),
            Found::Forgotten => {}
            Found::Nobody => {
                return Err(Error::input(format!(
                    "the ladder in {} has no student called `{}`, so nothing was removed. Check the id, or leave that folder out.",
                    ladder.display(),
                    args.id
                )));
            }
        }
    }
    let removal = (!folders.is_empty()).then(|| Removal::prepare(&args.id, &folders, pages));
    let removal = removal.transpose()?.flatten();
    let mut summary = removal.as_ref().map(Removal::summary).transpose()?.unwrap_or_default();
    on_ladders.iter().try_for_each(|it| it.add_to(&mut summary))?;
    let is_found = removal.is_some() || !on_ladders.is_empty();
    if is_found && !args.json {
        print_summary(&summary);
        if !args.yes && !is_confirmed()? {
            return Err(Error::input("nothing was removed. Answer yes, or add --yes."));
        }
    }
    on_ladders.iter().try_for_each(|it| it.carry_out())?;
    let leftovers = removal.as_ref().map(Removal::carry_out).transpose()?.unwrap_or_default();
    if args.json {
        output::json(&serde_json::json!({
            "complete": leftovers.is_empty(),
            "aliases": summary.aliases,
            "changes": summary.changes,
            "leftovers": leftovers,
        }))?;
    } else if !is_found {
        outln!("No student in these folders is called `{}` any more.", printable(&args.id));
    } else if leftovers.is_empty() {
        match ladders.is_empty() {
            true => outln!(
                "\nDone. A search of every file in these folders no longer finds the student."
            ),
            false => outln!(
                "\nDone. Take them off the ladder's roster too, or its next start adds them again."
            ),
        }
        outln!("Your download, gradebook, rubric, marks and backups elsewhere are as they were.");
    } else {
        print_leftovers(&leftovers);
    }
    Ok(if leftovers.is_empty() { Exit::Done } else { Exit::FaultFound })
}

fn print_summary(summary: &Summary) {
    outln!("To forget {}:", printable(&summary.student));
    let mut groups = BTreeMap::<_, Vec<&Path>>::new();
    for Change { path, action, .. } in &summary.changes {
        groups.entry((*action, path.parent().unwrap_or(path))).or_default().push(path);
    }
    for ((action, folder), paths) in groups {
        let verb = match action {
            Action::Delete => "delete",
            Action::Edit => "edit  ",
            Action::Rename => "rename",
        };
        if paths.len() > MOST_LISTED {
            outln!("  {verb}  {} in {}", counted(paths.len(), "file"), shown(folder));
        } else {
            paths.iter().for_each(|path| outln!("  {verb}  {}", shown(path)));
        }
    }
    outln!("  delete  the cache's builds; those of other students are made again when needed");
    if !summary.aliases.is_empty() {
        outln!("The games stay, under the name {}.", summary.aliases.join(" and "));
    }
    if summary.in_group {
        outln!(
            "The group's bot keeps its source and output, since the partners' grades rest on it."
        );
    }
}

fn is_confirmed() -> Result<bool> {
    noteln!("This cannot be undone. Go on? [y/N]");
    let mut answer = String::new();
    std::io::stdin().read_line(&mut answer).trying_to("read the answer")?;
    Ok(["y", "yes"].contains(&answer.trim().to_lowercase().as_str()))
}

fn print_leftovers(leftovers: &[Leftover]) {
    outln!(
        "\nNot finished: the student can still be found in {}.",
        counted(leftovers.len(), "file")
    );
    for Leftover { path, found } in leftovers {
        outln!("  {} {}", shown(path), printable(found));
    }
    outln!(
        "\nkalah edits no workbook, and no source of a classmate or a group, since that would make it another bot. \
         Edit or delete these files, and repeat this command. Until then each folder's {FORGET_NOTES} \
         keeps the name and id to search for; if the mentions are to stay, delete that file."
    );
}

fn shown(path: &Path) -> String {
    printable(&path.to_string_lossy()).into_owned()
}
