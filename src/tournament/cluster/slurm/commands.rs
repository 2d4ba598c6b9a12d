//! Slurm's own commands: `scontrol`, `sbatch` and `squeue`. Many clusters have no `sacct`.

use std::ffi::OsString;
use std::io::ErrorKind;
use std::process::{Command, Stdio};

use crate::support::error::{Error, Result};

/// What a cluster's configuration says about the jobs that we may submit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cluster {
    pub most_tasks: usize,
    /// Whether a job must ask for the memory that it uses.
    pub shares_out_memory: bool,
}

impl Cluster {
    /// Slurm's defaults stand in if the cluster does not tell.
    pub fn ask(clusters: Option<&str>) -> Cluster {
        // `scontrol` takes only one cluster.
        let first = clusters.and_then(|names| names.split(',').next());
        let mut scontrol = Command::new("scontrol");
        scontrol.args(clusters_option(first)).args(["show", "config"]);
        Cluster::from_config(&output(&mut scontrol).unwrap_or_default())
    }

    fn from_config(config: &str) -> Cluster {
        let setting = |wanted: &str| {
            let mut settings = config.lines().filter_map(|line| line.split_once('='));
            settings.find(|(key, _)| key.trim() == wanted).map_or("", |(_, value)| value.trim())
        };
        let tasks = setting("SchedulerParameters")
            .split(',')
            .find_map(|parameter| parameter.strip_prefix("max_array_tasks=")?.parse().ok());
        let size: usize = setting("MaxArraySize").parse().unwrap_or(1_001);
        Cluster {
            most_tasks: size.min(tasks.unwrap_or(size)).max(1),
            shares_out_memory: setting("SelectTypeParameters").to_uppercase().contains("MEMORY"),
        }
    }
}

/// The option that sends one of Slurm's commands to these clusters, and not to the local one.
pub fn clusters_option(clusters: Option<&str>) -> Option<String> {
    clusters.map(|names| format!("--clusters={names}"))
}

pub struct Submitted {
    pub job_id: String,
    /// `sbatch` names the cluster only if it was told to choose one.
    pub cluster: Option<String>,
}

pub fn submit(arguments: &[OsString]) -> Result<Submitted> {
    let mut sbatch = Command::new("sbatch");
    let answer = output(sbatch.arg("--parsable").args(arguments).env_remove("SBATCH_WAIT"))?;
    let line = answer.trim().lines().last().unwrap_or_default();
    let mut fields = line.split(';').map(|field| field.trim().to_owned());
    let job_id = fields.next().unwrap_or_default();
    Ok(Submitted { job_id, cluster: fields.next().filter(|name| !name.is_empty()) })
}

/// One task of an array, as the queue shows it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Queued {
    pub job_name: String,
    pub job_id: String,
    /// Nothing if the line stands for several tasks.
    pub task: Option<usize>,
    pub state: String,
    pub reason: String,
}

impl Queued {
    /// A state that this release does not know counts as alive, so that no game is played twice.
    pub fn is_alive(&self) -> bool {
        const ENDED: [&str; 10] = [
            "BOOT_FAIL",
            "CANCELLED",
            "COMPLETED",
            "DEADLINE",
            "FAILED",
            "NODE_FAIL",
            "OUT_OF_MEMORY",
            "PREEMPTED",
            "REVOKED",
            "TIMEOUT",
        ];
        !ENDED.contains(&self.state.as_str())
    }

    fn parse(line: &str) -> Option<Queued> {
        let mut fields = line.splitn(5, '|').map(|field| field.trim().to_owned());
        Some(Queued {
            job_name: fields.next()?,
            job_id: fields.next()?,
            task: fields.next()?.parse().ok(),
            state: fields.next()?,
            reason: fields.next()?,
        })
    }
}

/// The tasks of the jobs with these names. Slurm forgets a task some minutes after its end, and
/// asking for a forgotten id is an error, whereas asking for a name is not.
pub fn queue(job_names: &[&str], clusters: Option<&str>) -> Result<Vec<Queued>> {
    let mut squeue = Command::new("squeue");
    squeue.args(["--noheader", "--all", "--array", "--states=all", "--format=%j|%F|%K|%T|%r"]);
    squeue.arg(format!("--name={}", job_names.join(","))).args(clusters_option(clusters));
    // A user's own filters and formats must not hide our tasks.
    for (variable, _) in std::env::vars_os() {
        if variable.as_encoded_bytes().starts_with(b"SQUEUE_") {
            squeue.env_remove(variable);
        }
    }
    Ok(output(&mut squeue)?.lines().filter_map(Queued::parse).collect())
}

fn output(command: &mut Command) -> Result<String> {
    let program = command.get_program().to_string_lossy().into_owned();
    let output = command.stdin(Stdio::null()).output().map_err(|error| match error.kind() {
        ErrorKind::NotFound => Error::host(format!(
            "--slurm needs {program}, which is not on the PATH. Run this on the cluster's login \
             node, or leave out --slurm to play here."
        )),
        _ => Error::host(format!("cannot run {program}: {error}")),
    })?;
    if !output.status.success() {
        let words = String::from_utf8_lossy(&output.stderr);
        return Err(Error::host(format!(
            "{program} failed ({}):\n{}",
            output.status,
            words.trim()
        )));
    }
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_smaller_array_limit_holds() {
        let config = "MaxArraySize            = 5000\nSelectTypeParameters    = CR_CORE_MEMORY\n\
                      SchedulerParameters     = bf_continue,max_array_tasks=300\n";
        assert_eq!(
            Cluster::from_config(config),
            Cluster { most_tasks: 300, shares_out_memory: true }
        );
        assert_eq!(
            Cluster::from_config(""),
            Cluster { most_tasks: 1_001, shares_out_memory: false }
        );
    }
}
