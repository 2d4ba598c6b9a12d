//! Go's standard library, compiled once for all bots.
//!
//! Since Go 1.20 it comes as source, and compiling it takes many times as long as a bot does. Bots
//! cannot share a build cache, since one could poison it, so each build gets a copy of ours.

use std::path::Path;
use std::sync::{Mutex, PoisonError};

use mancala_referee::record::Digest;

use crate::engine::bots::cache::{Built, Cache};
use crate::sandbox::{Launcher, Program};
use crate::support::error::Result;
use crate::support::tree::copy_tree;

const PACKAGES: &str = "bufio encoding/json fmt log math/rand os sort strings sync time";

/// Fills the build cache `target`. `go` runs that tool, with the settings of a bot's build.
pub fn copy_to(target: &Path, mut go: Program, identity: &str, launcher: &Launcher) -> Result<()> {
    static COMPILING: Mutex<()> = Mutex::new(());
    let (cache, key) = (Cache::open()?, Digest::of(&[b"go library", identity.as_bytes()]));
    let alone = COMPILING.lock().unwrap_or_else(PoisonError::into_inner);
    let library = match cache.find(key) {
        Some((library, _)) => library,
        None => {
            let attempt = cache.begin(key)?;
            go.argv.extend(["build"].into_iter().chain(PACKAGES.split(' ')).map(Into::into));
            go.env.push(("GOCACHE".into(), attempt.copy().into()));
            (go.folder, go.writable) =
                (attempt.temporary(), vec![attempt.copy(), attempt.temporary()]);
            if !launcher
                .run(&go, launcher.build_time())?
                .ending
                .is_some_and(|ending| ending.success())
            {
                // The bot's own build then does without, or says what is wrong.
                return Ok(());
            }
            attempt.finish(Built::default())?.0
        }
    };
    drop(alone);
    copy_tree(&library, target)
}
