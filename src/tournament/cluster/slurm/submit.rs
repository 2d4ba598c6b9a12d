//! Handing games to `sbatch`.

use std::ffi::OsString;
use std::path::Path;

use super::batch::Batch;
use super::commands::{self, Cluster};
use crate::support::error::{Error, IoContext, Result};
use crate::support::text::{counted, printable};
use crate::tournament::store::run::Run;

const GAMES_PER_TASK: usize = 10;
const DEFAULT_MOST_TASKS: usize = 100;
const REFEREE_MEBIBYTES: u64 = 256;

/// What to ask of Slurm. Where nothing is given, the cluster's default or ours holds.
pub struct SlurmSettings {
    pub partition: Option<String>,
    pub account: Option<String>,
    /// In the notation of `sbatch`.
    pub time: Option<String>,
    pub tasks: Option<u32>,
    pub cpus_per_task: Option<u16>,
    /// Further options for `sbatch`.
    pub sbatch: Vec<String>,
    /// The flags for each `kalah slurm-task`.
    pub task_flags: Vec<OsString>,
}

impl SlurmSettings {
    /// The clusters among which `sbatch` is told to choose, by our flags or by the environment.
    fn clusters(&self) -> Option<String> {
        let option = self.sbatch.iter().rev().find_map(|option| {
            let (name, value) = option.split_once('=')?;
            matches!(name, "--clusters" | "--cluster").then(|| value.to_owned())
        });
        let variables = ["SBATCH_CLUSTERS", "SLURM_CLUSTERS"].into_iter().flat_map(std::env::var);
        option.into_iter().chain(variables).find(|names| !names.is_empty())
    }
}

pub fn submit(run: &Run, games: &[usize], settings: &SlurmSettings) -> Result<Batch> {
    let clusters = settings.clusters();
    let cluster = Cluster::ask(clusters.as_deref());
    let default_tasks = games.len().div_ceil(GAMES_PER_TASK).min(DEFAULT_MOST_TASKS);
    let tasks = settings.tasks.map_or(default_tasks, |tasks| tasks as usize);
    if settings.tasks.is_some() && tasks > cluster.most_tasks {
        log::info!("This cluster's arrays hold at most {}.", counted(cluster.most_tasks, "task"));
    }
    let mut batch = Batch::create(run, games, tasks.min(cluster.most_tasks), clusters)?;
    let folder = dunce::canonicalize(&batch.folder).reading(&batch.folder)?;

    let mut arguments: Vec<OsString> =
        options(run, &batch, settings, cluster).into_iter().map(OsString::from).collect();
    arguments.extend([
        output_option(&folder)?.into(),
        std::path::absolute(batch.script()).reading(&folder)?.into(),
        std::env::current_exe().trying_to("find the kalah program")?.into(),
        "slurm-task".into(),
        folder.into(),
    ]);
    arguments.extend_from_slice(&settings.task_flags);
    let job = match commands::submit(&arguments) {
        // A cluster that cannot be found would fail every later look at the queue too.
        Err(error) if batch.clusters.is_some() && error.to_string().contains("cluster") => {
            return batch.close().and(Err(with_advice(error)));
        }
        submitted => submitted.map_err(with_advice)?,
    };
    if batch.clusters != job.cluster {
        batch.clusters = job.cluster;
        batch.save()?;
    }
    log::info!(
        "Submitted {} as Slurm job {}{}, in {}.",
        counted(games.len(), "game"),
        printable(&job.job_id),
        batch.clusters.as_deref().map(|it| format!(" on {}", printable(it))).unwrap_or_default(),
        counted(batch.shares.len(), "task")
    );
    Ok(batch)
}

fn options(run: &Run, batch: &Batch, settings: &SlurmSettings, cluster: Cluster) -> Vec<String> {
    // The tasks find the bots' languages through our PATH.
    let mut options = vec!["--export=ALL".to_owned(), "--open-mode=append".into()];
    let passed_on = [
        ("partition", &settings.partition),
        ("account", &settings.account),
        ("time", &settings.time),
    ];
    options.extend(
        passed_on.iter().filter_map(|(name, value)| Some(format!("--{name}={}", value.as_ref()?))),
    );
    // With the cluster's default, a bot within its own limit could be killed for lack of memory.
    if let Some(bytes) = run.manifest().settings.limits.memory_bytes
        && cluster.shares_out_memory
        && !settings
            .sbatch
            .iter()
            .any(|option| option.starts_with("--mem=") || option.starts_with("--mem-per-"))
    {
        options.push(format!("--mem-per-cpu={}M", 2 * bytes.div_ceil(1 << 20) + REFEREE_MEBIBYTES));
    }
    options.extend_from_slice(&settings.sbatch);
    options.extend([
        format!("--job-name={}", batch.job_name),
        format!("--array=0-{}", batch.shares.len() - 1),
        format!("--cpus-per-task={}", settings.cpus_per_task.unwrap_or(1)),
        "--ntasks=1".into(),
    ]);
    options
}

/// Slurm reads the whole path as a pattern, in which `%` has an escape and a backslash has none.
fn output_option(folder: &Path) -> Result<String> {
    match folder.to_str().filter(|path| !path.contains('\\')) {
        Some(path) => Ok(format!("--output={}/task-%a.out", path.replace('%', "%%"))),
        None => Err(Error::input(format!(
            "Slurm cannot write to {}; choose an --out whose path is UTF-8 and has no backslash",
            folder.display()
        ))),
    }
}

/// Tells a mistake in the flags from a failure of the cluster, by `sbatch`'s words.
fn with_advice(error: Error) -> Error {
    const ADVICE: [(&str, &str); 8] = [
        ("submitjob", "Lower --tasks."),
        ("job array", "Lower --tasks."),
        ("account", "Check --account and --partition."),
        ("invalid partition", "Check --partition; `sinfo` lists the partitions."),
        ("time limit", "Check --time."),
        ("memory", "Lower --memory, or set --sbatch=--mem-per-cpu=SIZE."),
        ("node configuration", "Lower --cpus-per-task or --memory."),
        ("unrecognized option", "Check --sbatch."),
    ];
    let words = error.to_string().to_lowercase();
    match ADVICE.iter().find(|(clue, _)| words.contains(clue)) {
        Some((_, advice)) => Error::input(format!("{error}\n{advice}")),
        None => error,
    }
}
