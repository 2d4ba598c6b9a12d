//! Choosing a run's folder.

use std::path::{Path, PathBuf};

use mancala_referee::record::Digest;

use super::{Field, RunArgs};
use crate::support::error::{IoContext, Result};
use crate::tournament::schedule::manifest::{Format, Manifest};

const RESULTS: &str = "results";

/// The folder that `--out` names, or else one under `results/`: a new one for each match, and for
/// a tournament the one that the same command had before.
pub fn choose(args: &RunArgs, field: &Field, manifest: &Manifest) -> Result<PathBuf> {
    if let Some(out) = &args.out {
        return Ok(out.clone());
    }
    let shard = args
        .shard
        .map(|shard| format!("-part-{}-of-{}", shard.number, shard.count))
        .unwrap_or_default();
    if manifest.format == Format::Match && !args.slurm.slurm {
        let name = format!("match-{}{shard}", jiff::Timestamp::now().strftime("%Y%m%d-%H%M%S"));
        return if args.dry_run { Ok(Path::new(RESULTS).join(name)) } else { create_new(&name) };
    }
    // The number of games and the bots' content are left out: changing those extends the same run.
    let openings = args.openings.as_ref().map(|openings| openings.to_string_lossy());
    let command = serde_json::json!([manifest.settings, manifest.format, openings, field.as_typed])
        .to_string();
    Ok(Path::new(RESULTS)
        .join(format!("tournament-{:.6}{shard}", Digest::of(&[command.as_bytes()]))))
}

/// Creating the folder reserves its name against a match that starts in the same second.
fn create_new(name: &str) -> Result<PathBuf> {
    std::fs::create_dir_all(RESULTS).writing(Path::new(RESULTS))?;
    let (mut folder, mut number) = (Path::new(RESULTS).join(name), 1);
    loop {
        match std::fs::create_dir(&folder) {
            Err(error) if error.kind() == std::io::ErrorKind::AlreadyExists => number += 1,
            created => return created.writing(&folder).map(|()| folder),
        }
        folder.set_file_name(format!("{name}-{number}"));
    }
}
