//! Keeping up with a run folder that may not exist yet, may grow, and may be replaced.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use axum::body::Bytes;
use serde::Serialize;

use super::refusal::{Refusal, Reply};
use crate::support::error::{Error, Result};
use crate::support::layout;
use crate::tournament::review::{self, Reviews};
use crate::tournament::scoring::Standings;
use crate::tournament::store::folder::RunLock;
use crate::tournament::store::run::Run;
use crate::web::data::RunSummary;

const NOT_BEGUN: &str = "The run has not begun. This page will show it when it does.";
const UNREADABLE: &str = "The run folder cannot be read. The terminal of “kalah serve” says why.";

/// A file's length and time, or nothing if it is missing.
type FileStamp = Option<(u64, Option<SystemTime>)>;

/// With a revision alone, it says that nothing has changed.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields))]
pub struct RunStatus {
    revision: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    run: Option<RunSummary>,
    /// Why there is no run to show.
    #[serde(skip_serializing_if = "Option::is_none")]
    waiting: Option<&'static str>,
    /// Whether the run is unfinished, and nothing is playing it.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    #[cfg_attr(test, ts(as = "Option<_>", optional))]
    stopped: bool,
}

pub struct RunWatcher {
    folder: PathBuf,
    /// The run, or what to tell a visitor.
    run: Result<Run, &'static str>,
    /// The manifest's and the log's.
    stamps: [FileStamp; 2],
    stopped: bool,
    /// Changes with the run. It starts anywhere, so that a page outlives a restart of the server.
    revision: u64,
    cached_status: Option<Bytes>,
    reviews: Option<(FileStamp, Option<Reviews>)>,
}

impl RunWatcher {
    /// Fails on a run that cannot be read, but waits for one that is not there yet.
    pub fn start(folder: &Path) -> Result<RunWatcher> {
        if folder.is_file() {
            let path = folder.display();
            return Err(Error::input(format!("{path} is a file; give the run's folder")));
        }
        let stamps = stamps(folder);
        let run = match stamps[0] {
            Some(_) => Ok(Run::open(folder)?),
            None => {
                log::warn!("{} holds no run yet; the page will wait for one", folder.display());
                Err(NOT_BEGUN)
            }
        };
        let revision = getrandom::u32().map_err(Error::host)?.into();
        let folder = folder.to_owned();
        Ok(RunWatcher {
            folder,
            run,
            stamps,
            stopped: false,
            revision,
            cached_status: None,
            reviews: None,
        })
    }

    /// Reads what has been written since the last time.
    pub fn refresh(&mut self) {
        // Asked first, since a run that ends in between would look as if it had been stopped.
        let is_unfinished = |run: &Result<Run, _>| run.as_ref().is_ok_and(|run| !run.is_finished());
        let is_idle = is_unfinished(&self.run) && !RunLock::is_held(&self.folder);
        let has_changed = self.read_changes();
        let stopped = is_idle && is_unfinished(&self.run);
        if has_changed || stopped != self.stopped {
            (self.stopped, self.cached_status) = (stopped, None);
            self.revision += 1;
        }
    }

    fn read_changes(&mut self) -> bool {
        let [manifest, log] = stamps(&self.folder);
        let [old_manifest, old_log] = std::mem::replace(&mut self.stamps, [manifest, log]);
        if (manifest, log) == (old_manifest, old_log) {
            return false;
        }
        let length = |stamp: FileStamp| stamp.map_or(0, |(length, _)| length);
        let only_grew = manifest == old_manifest && length(log) > length(old_log);
        if !(only_grew && self.run.as_mut().is_ok_and(|run| run.refresh().is_ok())) {
            self.reopen(manifest.is_some());
        }
        true
    }

    fn reopen(&mut self, begun: bool) {
        let warned = std::mem::replace(&mut self.run, Err(NOT_BEGUN)).err() == Some(UNREADABLE);
        self.reviews = None;
        if begun {
            self.run = Run::open(&self.folder).map_err(|error| {
                if !warned {
                    log::warn!("{error}");
                }
                UNREADABLE
            });
        }
    }

    /// A [`RunStatus`] as JSON, for a page that has the `known` revision.
    pub fn status(&mut self, known: Option<&str>) -> Result<Bytes> {
        let revision = self.revision.to_string();
        let json = |status| serde_json::to_vec(&status).map(Bytes::from).map_err(Error::host);
        if known == Some(&revision) {
            return json(RunStatus { revision, run: None, waiting: None, stopped: false });
        }
        if let Some(cached) = &self.cached_status {
            return Ok(cached.clone());
        }
        let run = self.run.as_ref().ok().map(|run| RunSummary::of(run, &Standings::of(run)));
        let waiting = self.run.as_ref().err().copied();
        let status = json(RunStatus { revision, run, waiting, stopped: self.stopped })?;
        Ok(self.cached_status.insert(status).clone())
    }

    pub fn run(&self) -> Reply<&Run> {
        self.run.as_ref().map_err(|why| Refusal::not_found(*why))
    }

    pub fn reviewed_run(&mut self) -> Reply<(&Run, Option<&Reviews>)> {
        let now = stamp(&self.folder.join(review::FILE));
        if self.reviews.as_ref().is_none_or(|(then, _)| *then != now) {
            self.reviews = Some((now, Reviews::load(self.run()?)?));
        }
        Ok((self.run()?, self.reviews.as_ref().and_then(|(_, reviews)| reviews.as_ref())))
    }
}

fn stamps(folder: &Path) -> [FileStamp; 2] {
    [layout::MANIFEST, layout::GAMES].map(|file| stamp(&folder.join(file)))
}

fn stamp(path: &Path) -> FileStamp {
    path.metadata().ok().map(|metadata| (metadata.len(), metadata.modified().ok()))
}
