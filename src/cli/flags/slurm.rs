//! The flags for Slurm.

use std::ffi::OsString;

use crate::support::text::parse_duration_ms;
use crate::tournament::cluster::SlurmSettings;

#[derive(Clone, Debug, Default, clap::Args)]
#[command(next_help_heading = "Slurm")]
pub struct SlurmArgs {
    /// Play the games as a Slurm job array, and wait for it
    #[arg(long)]
    slurm: bool,
    /// The partition to submit to [default: the cluster's]
    #[arg(long, value_name = "NAME", requires = "slurm")]
    partition: Option<String>,
    /// The account to charge [default: yours]
    #[arg(long, value_name = "NAME", requires = "slurm")]
    account: Option<String>,
    /// The time limit of each task: 4h or 04:00:00 [default: the partition's]
    #[arg(long, value_name = "TIME", requires = "slurm", value_parser = time_limit)]
    time: Option<String>,
    /// Tasks in the array [default: one for every 10 games, up to 100]
    #[arg(long, value_name = "N", requires = "slurm", value_parser = clap::value_parser!(u32).range(1..))]
    tasks: Option<u32>,
    /// CPUs for each task, which plays one game on each core [default: 1]
    #[arg(long, value_name = "N", requires = "slurm", value_parser = clap::value_parser!(u16).range(1..=1024))]
    cpus_per_task: Option<u16>,
    /// Another option for sbatch, as in --sbatch=--qos=long; may be repeated
    #[arg(long, value_name = "OPTION", requires = "slurm", allow_hyphen_values = true, value_parser = sbatch_option)]
    sbatch: Vec<String>,
}

impl SlurmArgs {
    pub fn resolve(self, task_flags: Vec<OsString>) -> Option<SlurmSettings> {
        let SlurmArgs { slurm, partition, account, time, tasks, cpus_per_task, sbatch } = self;
        slurm.then_some(SlurmSettings {
            partition,
            account,
            time,
            tasks,
            cpus_per_task,
            sbatch,
            task_flags,
        })
    }
}

/// A time as `sbatch` takes it, from its own notation or from ours.
fn time_limit(text: &str) -> Result<String, String> {
    let text = text.trim();
    let is_number = |part: &str| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_digit());
    let (days, clock) = text.split_once('-').unwrap_or(("0", text));
    if is_number(days) && clock.split(':').all(is_number) && clock.split(':').count() <= 3 {
        return Ok(text.to_owned());
    }
    match parse_duration_ms(text) {
        // To Slurm, 0 is no limit.
        Ok(ms) => Ok(ms.map_or(0, |ms| ms.div_ceil(60_000).max(1)).to_string()),
        Err(_) => Err("write a time such as 4h, 90m, 04:00:00 or 1-12:00:00".into()),
    }
}

fn sbatch_option(text: &str) -> Result<String, String> {
    const OURS: [&str; 8] =
        ["array", "job-name", "chdir", "output", "wait", "wrap", "ntasks", "cpus-per-task"];
    let Some(option) = text.strip_prefix("--").filter(|option| !option.is_empty()) else {
        return Err("write a long option with its value, as in --sbatch=--qos=long".into());
    };
    match option.split('=').next().unwrap_or_default() {
        name if OURS.contains(&name) => Err(format!("kalah decides --{name} itself")),
        _ => Ok(text.to_owned()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn times_are_taken_in_either_notation() {
        for (text, passed) in [
            ("30", "30"),
            ("04:00:00", "04:00:00"),
            ("1-12", "1-12"),
            ("4h", "240"),
            ("61s", "2"),
            ("none", "0"),
        ] {
            assert_eq!(time_limit(text).as_deref(), Ok(passed));
        }
        for text in ["", "soon", "1:2:3:4", "-5", "1-", "4:"] {
            assert!(time_limit(text).is_err(), "{text}");
        }
    }
}
