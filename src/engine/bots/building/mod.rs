//! Building bots: in a cached copy, inside the sandbox, and under a time limit.

mod crates;
mod files;
mod go_library;
mod steps;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};

use super::bot::{Bot, Runner};
use super::cache::{Built, Cache};
use super::content::{self, Content, File, Skip};
use super::identify::Identified;
use super::job::{BuildError, BuildJob, Preparation};
use super::launch::Launch;
use super::{Language, detect};
use crate::sandbox::Launcher;
use crate::support::error::{Error, Result};
use crate::support::parallel;
use crate::support::progress::{OnProgress, Progress};
use crate::support::text::counted;
use files::BuildFiles;
use steps::Steps;

/// Builds what is not in the cache, in parallel. A failure is never cached: it may be the host's.
pub fn build(
    bots: Vec<Identified>,
    launcher: &Launcher,
    on_progress: OnProgress<'_>,
) -> Result<Vec<Bot>> {
    bots.iter().flat_map(|bot| &bot.place).for_each(|place| launcher.hide(place));
    let mut distinct = BTreeMap::new();
    for (bot, job) in bots.iter().filter_map(|bot| Some((bot, bot.job()?))) {
        distinct.entry(job.key).or_insert((bot, job));
    }
    let distinct = Vec::from_iter(distinct.into_values());
    // Nothing is reported unless something has to be compiled.
    let (task, done) = (OnceLock::new(), AtomicU64::new(0));
    let runners = parallel::try_map(&distinct, |&(bot, job)| {
        let cache = Cache::open()?;
        launcher.hide(cache.folder());
        let made = cache.find(job.key).map(Ok).unwrap_or_else(|| {
            if !job.recipe.steps.is_empty() {
                task.get_or_init(|| {
                    let task = format!("Building {}", counted(distinct.len(), "bot"));
                    log::info!("{task}...");
                    task
                });
            }
            make(&cache, &bot.content.below(&job.folder), job, launcher)
        });
        let done = done.fetch_add(1, Ordering::Relaxed) + 1;
        if let Some(task) = task.get() {
            on_progress(Progress { task, done, total: distinct.len() as u64 });
        }
        match made.and_then(|(copy, built)| Launch::new(&copy, &built, job)) {
            Ok(launch) => Ok(Runner::Built(Arc::new(launch))),
            Err(BuildError::Bot(why)) => Ok(Runner::Failed(why.into())),
            Err(BuildError::Run(error)) => Err(error.after(format!("bot {}: ", bot.name))),
        }
    })?;
    let runners: BTreeMap<_, _> = distinct.iter().map(|(_, job)| job.key).zip(runners).collect();
    let runner = |bot: &Identified| match &bot.preparation {
        Preparation::House(kind) => Runner::house(*kind),
        Preparation::Failed(why) => Ok(Runner::Failed(why.as_str().into())),
        Preparation::Build(job) => Ok(runners[&job.key].clone()),
    };
    bots.into_iter().map(|bot| Ok(Bot::new(runner(&bot)?, bot))).collect()
}

fn make(
    cache: &Cache,
    content: &Content,
    job: &BuildJob,
    launcher: &Launcher,
) -> Result<(PathBuf, Built), BuildError> {
    let attempt = cache.begin(job.key)?;
    let copy = attempt.copy();
    let files = BuildFiles::create(cache, content, &job.recipe, &copy)?;
    let mut steps = Steps::new(launcher, &attempt, job);
    let mut recipe = job.recipe.clone();
    steps.use_go_library()?;
    if recipe.writes_anywhere {
        steps.use_crates_of(&content.tree)?;
        steps.run(&recipe, &files.large_objects())?;
        files.relink()?;
    } else {
        steps.run(&recipe, &[])?;
    }
    if recipe.run.is_none() {
        let tree = content::list(&copy, Skip::FileManager).map_err(|error| match error {
            Error::Input(why) => BuildError::Bot(why),
            other => BuildError::Run(other),
        })?;
        recipe = detect::after_build(&tree, |file| files.is_new(&file.path))
            .map_err(|why| BuildError::Bot(format!("after its build, {why}")))?;
        files.generate(&recipe)?;
        steps.run(&recipe, &[])?;
    }
    // Every other compiler reports this itself.
    if recipe.lacks_main && recipe.language == Some(Language::Java) {
        return Err(BuildError::Bot(format!("it compiles, but {}", detect::NO_MAIN)));
    }
    // Go makes a library of any other package, and reports no error.
    if recipe.language == Some(Language::Go)
        && let Some(name) = recipe.run.iter().flatten().next()
        && let Ok(product) = File::on_disk(name, &copy.join(name))
        && product.head(7) == b"!<arch>"
    {
        return Err(BuildError::Bot(
            "it is no program: its files must begin with `package main`".into(),
        ));
    }
    let built = Built {
        language: job.recipe.language.or(recipe.language),
        run: recipe.run.unwrap_or_default(),
        env: recipe.env,
    };
    // A build that made nothing to run is a failed one.
    Launch::new(&copy, &built, job)?;
    Ok(attempt.finish(built)?)
}
