//! Building bots: in a cached copy, inside the sandbox, and under a time limit.

mod crates;
mod go_library;
mod layout;
mod steps;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};

use mancala_referee::record::Digest;

use super::bot::{Bot, Runner};
use super::cache::{Built, Cache};
use super::content::{self, Content, File, Skip};
use super::identify::Identified;
use super::launch::Launch;
use super::plan::{Plan, Work};
use super::problem::{self, Problem};
use super::{Language, detect, parallel};
use crate::sandbox::Launcher;
use crate::support::error::{Error, Result};
use crate::support::progress::{OnProgress, Progress};
use crate::support::text::counted;
use layout::Layout;
use steps::Steps;

/// Builds what is not in the cache, in parallel. A failure is never cached: it may be the host's.
pub fn build(
    bots: Vec<Identified>,
    launcher: &Launcher,
    on_progress: OnProgress<'_>,
) -> Result<Vec<Bot>> {
    bots.iter().flat_map(|bot| &bot.place).for_each(|place| launcher.hide(place));
    let keys: Vec<Option<Digest>> = bots.iter().map(|bot| bot.work().map(key)).collect();
    let mut distinct = BTreeMap::new();
    for (bot, key) in bots.iter().zip(&keys) {
        if let (Some(work), Some(key)) = (bot.work(), key) {
            distinct.entry(*key).or_insert((bot, work));
        }
    }
    let distinct = Vec::from_iter(distinct);
    // Nothing is reported unless something has to be compiled.
    let (task, done) = (OnceLock::new(), AtomicU64::new(0));
    let outcomes = parallel::try_map(&distinct, |&(key, (bot, work))| {
        let cache = Cache::open()?;
        launcher.hide(cache.folder());
        let content = bot.content.below(&work.folder);
        let made = cache.find(key).map(Ok).unwrap_or_else(|| {
            if !work.recipe.steps.is_empty() {
                task.get_or_init(|| {
                    let task = format!("Building {}", counted(distinct.len(), "bot"));
                    log::info!("{task}...");
                    task
                });
            }
            make(&cache, key, &content, work, launcher)
        });
        let done = done.fetch_add(1, Ordering::Relaxed) + 1;
        if let Some(task) = task.get() {
            on_progress(Progress { task, done, total: distinct.len() as u64 });
        }
        let launch = made.and_then(|(copy, built)| Launch::new(copy, built, work));
        Ok((key, problem::separate(launch.map(Arc::new)).map_err(|error| about(&bot.name, error))?))
    })?;
    let outcomes = BTreeMap::from_iter(outcomes);
    let runner =
        |bot: &Identified, key: Option<Digest>| match (&bot.plan, key.map(|key| &outcomes[&key])) {
            (Plan::House(kind), _) => Runner::house(*kind),
            (Plan::Failed(why), _) | (_, Some(Err(why))) => Ok(Runner::Failed(why.as_str().into())),
            (_, Some(Ok(launch))) => Ok(Runner::Built(Arc::clone(launch))),
            (Plan::Build(_), None) => unreachable!("every plan to build has a key"),
        };
    bots.into_iter().zip(keys).map(|(bot, key)| Ok(Bot::new(runner(&bot, key)?, bot))).collect()
}

fn about(name: &str, error: Error) -> Error {
    match error {
        Error::Input(why) => Error::input(format!("bot {name}: {why}")),
        Error::Host(why) => Error::host(format!("bot {name}: {why}")),
        Error::Interrupted => error,
    }
}

/// All that decides what a build makes.
fn key(work: &Work) -> Digest {
    let tools: Vec<String> = work.tools.iter().map(|tool| tool.identity()).collect();
    let system = (env!("CARGO_PKG_VERSION"), std::env::consts::OS, std::env::consts::ARCH);
    Digest::of(&[&work.files.0, format!("{system:?} {tools:?} {:?}", work.recipe).as_bytes()])
}

fn make(
    cache: &Cache,
    key: Digest,
    content: &Content,
    work: &Work,
    launcher: &Launcher,
) -> Result<(PathBuf, Built), Problem> {
    let attempt = cache.begin(key)?;
    let copy = attempt.copy();
    let layout = Layout::create(cache, content, &work.recipe, &copy)?;
    let mut steps = Steps::new(launcher, &attempt, work, launcher.build_time());
    let mut recipe = work.recipe.clone();
    steps.use_go_library()?;
    if recipe.writes_anywhere {
        steps.use_crates_of(&content.tree)?;
        steps.run(&recipe, &layout.large_objects())?;
        layout.settle()?;
    } else {
        steps.run(&recipe, &[])?;
    }
    if recipe.run.is_none() {
        let tree = content::list(&copy, Skip::Litter).map_err(Problem::in_files)?;
        recipe = detect::after_build(&tree, |file| layout.is_new(&file.path))
            .map_err(|why| Problem::Bot(format!("after its build, {why}")))?;
        layout.generate(&recipe)?;
        steps.run(&recipe, &[])?;
    }
    // Every other compiler reports this itself.
    if recipe.lacks_main && recipe.language == Some(Language::Java) {
        return Err(Problem::Bot(format!("it compiles, but {}", detect::NO_MAIN)));
    }
    // Go makes a library of any other package, and reports no error.
    if recipe.language == Some(Language::Go)
        && let Some(name) = recipe.run.iter().flatten().next()
        && let Ok(product) = File::on_disk(name, &copy.join(name))
        && product.head(7) == b"!<arch>"
    {
        return Err(Problem::Bot(
            "it is no program: its files must begin with `package main`".into(),
        ));
    }
    let built = Built {
        language: work.recipe.language.or(recipe.language),
        run: recipe.run.unwrap_or_default(),
        env: recipe.env,
    };
    // A build that made nothing to run is a failed one.
    Launch::new(copy, built.clone(), work)?;
    Ok(attempt.finish(built)?)
}
