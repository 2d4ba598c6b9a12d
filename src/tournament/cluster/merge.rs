//! Joining the parts of one run into one folder.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::union::{Changes, Union};
use crate::support::error::{Error, Result};
use crate::support::layout;
use crate::tournament::formats::Format;
use crate::tournament::manifest::{BuildStatus, Entrant, Manifest};
use crate::tournament::plan::Plan;
use crate::tournament::store::artifacts;
use crate::tournament::store::folder::{self, RunLock};
use crate::tournament::store::reader::LogReader;
use crate::tournament::store::run::{Run, read_plan, write_plan};

const BOTS_NAMED: usize = 5;

pub struct Merged {
    pub run: Run,
    pub changes: Changes,
    pub lock: RunLock,
}

/// Makes `out` the union of the parts and of whatever it holds already.
pub fn merge(parts: &[PathBuf], out: &Path) -> Result<Merged> {
    let mut manifest = None;
    for part in parts {
        join_manifest(&mut manifest, part, false)?;
    }
    let union = Union::of(parts, LogReader::next_record)?;
    let lock = folder::claim(out)?;
    if out.join(layout::MANIFEST).exists() {
        join_manifest(&mut manifest, out, true)?;
    }
    let (source, mut manifest) = manifest.ok_or_else(|| Error::input("name the parts to merge"))?;
    for bots in &mut manifest.bot_folders {
        // A part from another machine may name a folder that is not here.
        if let Ok(from_out) = folder::path_from(out, &source.join(&*bots)) {
            *bots = from_out;
        }
    }
    let plan = Plan::new(manifest).map_err(Error::input)?;

    parts.iter().try_for_each(|part| artifacts::copy_bots(part, out))?;
    write_plan(out, &plan)?;
    let changes = union.write_into(out)?;
    Ok(Merged { run: Run::with_plan(out, plan)?, changes, lock })
}

/// Checks that a folder is of the same run as those before it, and keeps one manifest of the two.
fn join_manifest<'a>(
    kept: &mut Option<(&'a Path, Manifest)>,
    folder: &'a Path,
    is_out: bool,
) -> Result<()> {
    let mut this = (folder, read_plan(folder)?.manifest().clone());
    let Some(earlier) = kept else {
        *kept = Some(this);
        return Ok(());
    };
    let differences = differences(&earlier.1, &this.1);
    if !differences.is_empty() {
        return Err(Error::input(format!(
            "{} and {} belong to different runs:\n  {}\nNothing was changed. {}",
            earlier.0.display(),
            folder.display(),
            differences.join("\n  "),
            if is_out {
                "Choose another folder with --out."
            } else {
                "Every part must come from the same command and bots, apart from --shard and --out."
            }
        )));
    }
    // Machines may differ in their isolation, and the order of the parts must not decide.
    let text = |manifest: &Manifest| serde_json::to_string(manifest).unwrap_or_default();
    if is_out || text(&this.1) < text(&earlier.1) {
        std::mem::swap(earlier, &mut this);
    }
    for entrant in &mut earlier.1.entrants {
        let other = this.1.entrant_named(&entrant.name).map(|index| &this.1.entrants[index]);
        // The part that came furthest with a bot knows most about it.
        let progress = |it: &Entrant| (it.build == BuildStatus::Ok, !it.host_lacks);
        if let Some(other) = other.filter(|other| progress(other) > progress(entrant)) {
            entrant.clone_from(other);
        }
    }
    Ok(())
}

fn differences(a: &Manifest, b: &Manifest) -> Vec<String> {
    let settings = |manifest: &Manifest| {
        manifest.fixed_flags().into_iter().chain([("--games", manifest.games.to_string())])
    };
    let mut differences: Vec<String> = settings(a)
        .zip(settings(b))
        .filter(|(a, b)| a != b)
        .map(|((flag, a), (_, b))| format!("{flag} is {a} in one, and {b} in the other"))
        .collect();
    if a.has_seeds_from_names() != b.has_seeds_from_names() {
        differences.push(
            "release 1 of kalah began only one of them, and it gave the bots other seeds".into(),
        );
    }
    if differences.is_empty() && a.openings != b.openings {
        differences.push("the openings differ".into());
    }
    let identity = |entrant: &Entrant| (entrant.hash, entrant.role);
    let in_run = |manifest: &Manifest, name| {
        manifest.entrant_named(name).map(|index| identity(&manifest.entrants[index]))
    };
    let names: BTreeSet<&str> =
        a.entrants.iter().chain(&b.entrants).map(|entrant| entrant.name.as_str()).collect();
    let bots = names.iter().filter_map(|name| match (in_run(a, name), in_run(b, name)) {
        (Some(a), Some(b)) => (a != b).then(|| format!("{name} is not the same bot in both")),
        _ => Some(format!("{name} plays in only one")),
    });
    differences.extend(bots.take(BOTS_NAMED));
    let speaks_otherwise = |ours: &&Entrant| {
        let theirs = b.entrant_named(&ours.name).map(|index| &b.entrants[index]);
        theirs.is_some_and(|theirs| {
            [ours.build, theirs.build] == [BuildStatus::Ok; 2] && ours.protocol != theirs.protocol
        })
    };
    let names = a.entrants.iter().filter(speaks_otherwise).map(|entrant| &entrant.name);
    differences
        .extend(names.take(BOTS_NAMED).map(|it| format!("{it} has another protocol in each")));
    let same_order = a.entrants.iter().zip(&b.entrants).all(|(a, b)| a.name == b.name);
    let order_matters = !matches!(a.format, Format::RoundRobin | Format::Gauntlet);
    if differences.is_empty() && (a.format != b.format || order_matters && !same_order) {
        differences.push("the bots are paired in another order".into());
    }
    differences
}
