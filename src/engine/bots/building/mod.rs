//! Building bots: in a cached copy, inside the sandbox, and under a time limit.

mod crates;
mod files;
mod go_library;
mod missing_tools;
mod steps;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};

use super::bot::{Bot, Failure, Runner};
use super::cache::{Attempt, Built, Cache};
use super::content::{self, Content, File, Skip};
use super::footprint::Footprint;
use super::identify::Identified;
use super::job::{BuildError, BuildJob, Preparation};
use super::launch::Launch;
use super::{Language, Libraries, causes, check_reach, detect, paths};
use crate::sandbox::{Launcher, LibraryFiles, OwnFolder};
use crate::support::error::{Error, Result};
use crate::support::progress::{OnProgress, Progress};
use crate::support::text::counted;
use crate::support::{parallel, room};
use files::BuildFiles;
use steps::Steps;

/// Builds what is not in the cache, in parallel. A failure is never cached: it may be the host's.
pub fn build(
    bots: Vec<Identified>,
    launcher: &Launcher,
    on_progress: OnProgress<'_>,
) -> Result<Vec<Bot>> {
    build_with(launcher.libraries(), bots, launcher, on_progress)
}

pub(super) fn build_with(
    libraries: &LibraryFiles,
    mut bots: Vec<Identified>,
    launcher: &Launcher,
    on_progress: OnProgress<'_>,
) -> Result<Vec<Bot>> {
    let libraries = Arc::new(Libraries::read(libraries)?);
    let needs_python =
        bots.iter().filter_map(Identified::job).any(|job| job.uses(Language::Python));
    let provided = Arc::new(libraries.provide(needs_python)?);
    for bot in &mut bots {
        bot.libraries = Arc::clone(&libraries);
        if let Preparation::Build(job) = &mut bot.preparation {
            job.give(&provided);
        }
    }
    bots.iter().flat_map(|bot| &bot.place).for_each(|place| launcher.hide(place));
    // Of equal bots, one that was named stands for all, since a failure of the host's stops its run.
    let mut distinct = BTreeMap::new();
    for (bot, job) in bots.iter().filter_map(|bot| Some((bot, bot.job()?))) {
        let chosen = distinct.entry(job.key).or_insert((bot, job));
        if chosen.0.is_submission && !bot.is_submission {
            *chosen = (bot, job);
        }
    }
    let distinct = Vec::from_iter(distinct.into_values());
    // Nothing is reported unless something has to be compiled.
    let (task, done) = (OnceLock::new(), AtomicU64::new(0));
    let announce = || {
        task.get_or_init(|| {
            let task = format!("Building {}", counted(distinct.len(), "bot"));
            log::info!("{task}...");
            task
        });
    };
    let tries = parallel::try_map(&distinct, |&(bot, job)| {
        let outcome = find_or_make(bot, job, launcher, &announce);
        let done = done.fetch_add(1, Ordering::Relaxed) + 1;
        if let Some(task) = task.get() {
            on_progress(Progress { task, done, total: distinct.len() as u64 });
        }
        Ok(outcome)
    })?;
    // One build that takes the whole disk or all memory makes others fail too.
    let were_crowded = tries.iter().any(|it| it.as_ref().is_err_and(speaks_of_shortage));
    let mut runners = BTreeMap::new();
    for (&(bot, job), mut outcome) in distinct.iter().zip(tries) {
        if outcome.is_err() && were_crowded && distinct.len() > 1 {
            outcome = find_or_make(bot, job, launcher, &announce);
        }
        let failed = |error| failure(bot, error).map(|it| Runner::Failed(it.into()));
        runners.insert(job.key, outcome.or_else(failed)?);
    }
    let runner = |bot: &Identified| match &bot.preparation {
        Preparation::House(kind) => Runner::house(*kind),
        Preparation::Failed(failure) => Ok(Runner::Failed(failure.clone().into())),
        Preparation::Build(job) => Ok(runners[&job.key].clone()),
    };
    let built = |bot: Identified| {
        let is_submission = bot.is_submission;
        check_reach(Bot::new(runner(&bot)?, bot), is_submission, launcher)
    };
    bots.into_iter().map(built).collect()
}

fn find_or_make(
    bot: &Identified,
    job: &BuildJob,
    launcher: &Launcher,
    announce: &(dyn Fn() + Sync),
) -> Result<Runner, BuildError> {
    let cache = Cache::open()?;
    launcher.hide(cache.folder());
    let (copy, built) = cache.find(job.key).map(Ok).unwrap_or_else(|| {
        if !job.recipe.steps.is_empty() {
            announce();
        }
        let content = bot.content.below(&job.folder);
        make(&cache, &content, job, launcher).map_err(|error| match error {
            BuildError::Bot(why) => {
                let cause = causes::explain(&why, &content.tree, &bot.libraries.names());
                BuildError::Bot(cause.into_iter().fold(why, |why, cause| format!("{why}\n{cause}")))
            }
            other => other,
        })
    })?;
    let launch = Launch::new(&copy, &built, job)?.owning(&copy);
    missing_tools::try_start(&launch, job, launcher)?;
    let footprint = Footprint::take(Some(&copy), launch.tools(job));
    Ok(Runner::Built(launch.into(), footprint.into()))
}

fn speaks_of_shortage(error: &BuildError) -> bool {
    const SIGNS: [&str; 4] =
        ["SIGKILL", "Killed", "Cannot allocate memory", "Resource temporarily unavailable"];
    match error {
        BuildError::Bot(why) => {
            room::speaks_of_full_disk(why) || SIGNS.iter().any(|sign| why.contains(sign))
        }
        BuildError::Lack(_) => false,
        BuildError::Run(_) => true,
    }
}

/// What a failed build costs: that bot's games, or else the whole command.
fn failure(bot: &Identified, error: BuildError) -> Result<Failure> {
    let error = match error {
        BuildError::Bot(why) => return Ok(Failure::of_bot(why)),
        BuildError::Lack(why) => Error::Input(why),
        BuildError::Run(error) => error,
    };
    if !bot.is_submission || matches!(error, Error::Interrupted) {
        return Err(error.after(format!("bot {}: ", bot.name)));
    }
    // What the build wrote is deleted by now, so a disk that is still full is full for all.
    room::check(Cache::open()?.folder(), room::LEAST)?;
    Ok(Failure::of_host(error.to_string()))
}

fn make(
    cache: &Cache,
    content: &Content,
    job: &BuildJob,
    launcher: &Launcher,
) -> Result<(PathBuf, Built), BuildError> {
    let attempt = cache.begin(job.key)?;
    let files = BuildFiles::create(cache, content, &job.recipe, &attempt.copy())?;
    let built = run_recipe(&attempt, &files, content, job, launcher);
    if !attempt.exists() || !files.are_stored() {
        return Err(Error::host("its files were deleted from the cache during its build").into());
    }
    let built = built?;
    OwnFolder::at(&attempt.copy()).protect_large_files();
    Ok(attempt.finish(built)?)
}

fn run_recipe(
    attempt: &Attempt,
    files: &BuildFiles,
    content: &Content,
    job: &BuildJob,
    launcher: &Launcher,
) -> Result<Built, BuildError> {
    let copy = attempt.copy();
    let mut steps = Steps::new(launcher, attempt, job);
    let mut recipe = job.recipe.clone();
    steps.use_go_library()?;
    if job.tools.iter().any(|tool| tool.program.ends_with("dotnet")) {
        steps.mark_nuget_as_migrated()?;
    }
    if recipe.writes_anywhere {
        steps.use_crates_of(&content.tree)?;
        steps.run(&recipe, &files.large_objects)?;
        files.relink()?;
    } else {
        steps.run(&recipe, &[])?;
    }
    if recipe.run.is_none() {
        let mut tree = content::list(&copy, Skip::FileManager).map_err(|error| match error {
            Error::Input(why) => BuildError::Bot(why),
            other => BuildError::Run(other),
        })?;
        let aliases = Vec::from_iter(recipe.aliases.keys().filter(|it| copy.join(it).is_symlink()));
        tree.files.retain(|file| !aliases.iter().any(|alias| paths::is_within(&file.name, alias)));
        recipe = detect::after_build(&tree, |file| files.is_new(&file.path))
            .map_err(|why| BuildError::Bot(format!("after its build, {why}")))?;
        files.generate(&recipe)?;
        steps.run(&recipe, &[])?;
    }
    files.add_aliases(&job.recipe.run_aliases);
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
    Ok(built)
}
