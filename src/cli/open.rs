//! `--open`: reviewing what is needed, and showing a game or a whole run in a browser.

use std::path::Path;

use mancala_referee::record::Digest;
use url::Url;

use super::progress;
use super::terminal::replay::Replay;
use crate::sandbox::{Interrupts, physical_cores};
use crate::support::error::{Error, IoContext, Result};
use crate::support::text::shell_word;
use crate::tournament::review::{Resources, Wanted, review};
use crate::tournament::store::run::Run;
use crate::web;

/// So many games take a few seconds to review. Of a longer run, only the game that is shown is reviewed.
const MOST_REVIEWED: usize = 24;

/// Opens the game at the move that lost it, or at `at_move`. With no game, it opens the standings.
pub fn open(folder: &Path, game: Option<Digest>, at_move: Option<usize>) -> Result<()> {
    if folder.is_file() {
        return Err(Error::input(format!(
            "--open needs a run folder, and {} is a file. Leave out --open to see its games here.",
            folder.display()
        )));
    }
    let run = Run::open(folder)?;
    let only = game.filter(|_| run.played() > MOST_REVIEWED);
    if run.played() <= MOST_REVIEWED || only.is_some() {
        let (jobs, memory, interrupts) =
            (physical_cores(), Resources::DEFAULT_MEMORY, Interrupts::install());
        let resources = Resources { jobs, memory, interrupts, on_progress: &progress::show };
        let reviews = review(&run, Wanted::ToShow(only), &resources)?;
        if !reviews.method().is_current() && reviews.unreviewed() > 0 {
            let folder = folder.to_string_lossy();
            noteln!(
                "Another release of kalah reviewed only some of these games. To review them all anew: kalah review {}",
                shell_word(&folder)
            );
        }
    }
    let report = web::write_report_with(&run, game.and_then(|id| run.index_of(id)))?;
    let mut address = Url::from_file_path(dunce::canonicalize(&report).reading(&report)?)
        .map_err(|()| Error::host(format!("{} has no address in a browser", report.display())))?;
    if let Some(id) = game {
        let replay = Replay::open(folder, &id.to_string(), None)?;
        noteln!("\n{}{}", replay.title(), replay.ruling());
        replay.cause().inspect(|cause| noteln!("\n{cause}"));
        let shown = at_move.unwrap_or(replay.telling_move());
        address.set_fragment(Some(&format!("/game/{id}/{shown}")));
    }
    match webbrowser::open(address.as_str()) {
        Ok(()) => noteln!("\nOpened {address}"),
        Err(_) => noteln!("\nNo browser could be started. Open this address in one:\n{address}"),
    }
    Ok(())
}
