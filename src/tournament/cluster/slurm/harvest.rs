//! Gathering what the tasks have played.

use std::path::PathBuf;

use super::batch::Batch;
use crate::support::error::Result;
use crate::tournament::cluster::union::{Conflict, OnDamage, Union};
use crate::tournament::store::run::Run;

/// Brings the tasks' finished games into the run.
pub fn collect(run: &mut Run, batches: &[Batch]) -> Result<Vec<Conflict>> {
    let parts = attempts(batches)?;
    if parts.is_empty() {
        return Ok(Vec::new());
    }
    let changes = Union::of(&parts, OnDamage::Skip)?.write_into(run.folder())?;
    if changes.rewritten {
        *run = Run::unplayed(run.folder(), run.plan().clone());
    }
    run.refresh()?;
    Ok(changes.conflicts)
}

pub fn attempts(batches: &[Batch]) -> Result<Vec<PathBuf>> {
    let each: Result<Vec<_>> = batches.iter().map(|batch| batch.attempts(None)).collect();
    Ok(each?.concat())
}
