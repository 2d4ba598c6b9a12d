//! Keeping up with a run folder that may not exist yet, may grow, and may be replaced.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use axum::body::Bytes;
use serde_json::json;

use super::refusal::{Refusal, Reply};
use crate::support::error::{Error, Result};
use crate::support::layout;
use crate::tournament::review::{self, Reviews};
use crate::tournament::scoring::Standings;
use crate::tournament::store::run::Run;
use crate::web::data::Summary;

const NOT_BEGUN: &str = "The run has not begun. This page will show it when it does.";
const UNREADABLE: &str = "The run folder cannot be read. The terminal of “kalah serve” says why.";

/// A file's length and time, or nothing if it is missing.
type Stamp = Option<(u64, Option<SystemTime>)>;

pub struct Follower {
    folder: PathBuf,
    /// The run, or what to tell a visitor.
    run: Result<Run, &'static str>,
    plan_stamp: Stamp,
    log_stamp: Stamp,
    /// Changes with the run. It starts anywhere, so that a page outlives a restart of the server.
    revision: u64,
    news: Option<Bytes>,
    reviews: Option<(Stamp, Option<Reviews>)>,
}

impl Follower {
    /// A run that is there must be sound. One that is not there yet is waited for.
    pub fn start(folder: &Path) -> Result<Follower> {
        if folder.is_file() {
            let path = folder.display();
            return Err(Error::input(format!("{path} is a file; give the run's folder")));
        }
        let [plan_stamp, log_stamp] = stamps(folder);
        let run = match plan_stamp {
            Some(_) => Ok(Run::open(folder)?),
            None => {
                log::warn!("{} holds no run yet; the page will wait for one", folder.display());
                Err(NOT_BEGUN)
            }
        };
        let revision = getrandom::u32().map_err(Error::host)?.into();
        let folder = folder.to_owned();
        Ok(Follower { folder, run, plan_stamp, log_stamp, revision, news: None, reviews: None })
    }

    /// Reads what has been written since the last time.
    pub fn catch_up(&mut self) {
        let [plan_stamp, log_stamp] = stamps(&self.folder);
        if (plan_stamp, log_stamp) == (self.plan_stamp, self.log_stamp) {
            return;
        }
        let length = |stamp: Stamp| stamp.map_or(0, |(length, _)| length);
        let only_grew = plan_stamp == self.plan_stamp && length(log_stamp) > length(self.log_stamp);
        if !(only_grew && self.run.as_mut().is_ok_and(|run| run.refresh().is_ok())) {
            self.reopen(plan_stamp.is_some());
        }
        (self.plan_stamp, self.log_stamp) = (plan_stamp, log_stamp);
        self.revision += 1;
        self.news = None;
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

    /// The run's summary as JSON, or only its revision if the asker has that one.
    pub fn news(&mut self, known: Option<&str>) -> Bytes {
        let revision = self.revision.to_string();
        if known == Some(&revision) {
            return json!({"revision": revision}).to_string().into();
        }
        let describe = || match &self.run {
            Ok(run) => json!({"revision": revision, "run": Summary::of(run, &Standings::of(run))}),
            Err(why) => json!({"revision": revision, "waiting": why}),
        };
        self.news.get_or_insert_with(|| describe().to_string().into()).clone()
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

fn stamps(folder: &Path) -> [Stamp; 2] {
    [layout::MANIFEST, layout::GAMES].map(|file| stamp(&folder.join(file)))
}

fn stamp(path: &Path) -> Stamp {
    path.metadata().ok().map(|metadata| (metadata.len(), metadata.modified().ok()))
}
