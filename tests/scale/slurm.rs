//! `--slurm`, against a real Slurm of one node.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process};

use crate::support::{self, Finished, Workspace};
use crate::{EASY, assert_same_results};

const INSIDE: &str = "KALAH_TEST_HAS_SLURM";

/// Whether this process has a Slurm of its own. If not, the test is run again in one that has.
fn has_own_slurm() -> bool {
    if std::env::var_os(INSIDE).is_some() {
        return true;
    }
    if !support::installed(&["sbatch", "/usr/sbin/slurmctld", "/usr/sbin/slurmd", "unshare", "ip"])
    {
        return false;
    }
    let unshare = || {
        let mut command = Command::new("unshare");
        if !rustix::process::geteuid().is_root() {
            command.args(["--map-current-user", "--keep-caps"]);
        }
        command.args(["--net", "--pid", "--fork", "--mount-proc", "--kill-child"]);
        command
    };
    if !unshare().args(["ip", "link", "set", "lo", "up"]).output().unwrap().status.success() {
        return support::skip("this system allows no private network namespace");
    }
    let state = tempfile::tempdir().unwrap();
    let mut again = unshare();
    again.arg("sh").arg(support::project("tests/scale/one-node-slurm.sh")).arg(state.path());
    again.arg(std::env::current_exe().unwrap()).args(["--exact", "--include-ignored"]);
    again.arg(std::thread::current().name().unwrap()).env(INSIDE, "1");
    Finished::from(again.output().unwrap()).succeeds().says("1 passed");
    false
}

fn slurm(line: &str) -> String {
    let words: Vec<&str> = line.split(' ').collect();
    Finished::from(Command::new(words[0]).args(&words[1..]).output().unwrap()).succeeds().stdout
}

fn wait_until(what: &str, is_so: impl Fn() -> bool) {
    let began = Instant::now();
    while !is_so() {
        assert!(began.elapsed() < Duration::from_secs(180), "waited in vain until {what}");
        std::thread::sleep(Duration::from_millis(50));
    }
}

/// 36 games, of which 24 are slow.
struct SlowRun(Workspace);

impl SlowRun {
    fn new() -> SlowRun {
        let workspace = Workspace::new();
        workspace.write("dawdler.sh", include_str!("dawdler.sh"));
        SlowRun(workspace)
    }

    fn start(&self, flags: &str) -> Child {
        let line =
            format!("tournament dawdler.sh house:first house:greedy {EASY} --games 12 {flags}");
        let mut command = self.0.command(line.split(' '));
        command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
    }

    /// Starts two tasks, and waits until the first has finished a game.
    fn start_on_slurm(&self) -> Child {
        let child = self.start("--slurm --tasks 2 --out run");
        wait_until("a game is finished", || !self.lines_of("task-0-1").is_empty());
        child
    }

    fn lines_of(&self, attempt: &str) -> Vec<String> {
        let log =
            std::fs::read_to_string(self.0.path(&format!("run/slurm/1/{attempt}/games.jsonl")));
        let log = log.unwrap_or_default();
        log.split_inclusive('\n').filter(|line| line.ends_with('\n')).map(Into::into).collect()
    }

    fn assert_complete_with(&self, early_lines: &[String]) {
        let (log, games) = (self.0.read("run/games.jsonl"), self.0.games("run"));
        assert!(early_lines.iter().all(|line| log.contains(line)));
        assert_eq!(games.len(), 36);
        assert!(
            games.iter().all(|game| game["reason"] == "finished" && game["host"] != ""),
            "{log}"
        );
        assert!(!self.0.path("run/logs/conflicts.jsonl").exists());
        assert_eq!(self.0.path("run/logs").read_dir().unwrap().count(), 24);
        self.0.kalah("verify run").succeeds();
    }
}

fn finish(child: Child) -> Finished {
    child.wait_with_output().unwrap().into()
}

#[test]
fn local_sharded_and_slurm_with_a_cancelled_task_give_the_same_bytes() {
    if !has_own_slurm() {
        return;
    }
    let run = SlowRun::new();
    let submitter = run.start_on_slurm();
    slurm("scancel 1_0");
    finish(submitter).exits(3).says("unplayed").says("1 task: CANCELLED");
    let saved = run.lines_of("task-0-1");
    assert_eq!(run.0.games("run").len(), 18 + saved.len());
    assert_eq!(run.0.csv("run/games.csv").len(), 18 + saved.len());

    let elsewhere = [
        "--jobs 2 --out local",
        "--shard 1/3 --out a",
        "--shard 2/3 --out b",
        "--shard 3/3 --out c",
    ];
    let elsewhere = elsewhere.map(|flags| run.start(flags));
    finish(run.start("--slurm --tasks 2 --out run"))
        .succeeds()
        .says(&format!("Submitted {} game", 18 - saved.len()));
    run.assert_complete_with(&saved);
    for child in elsewhere {
        finish(child).succeeds();
    }
    run.0.kalah("merge a b c --out shards").succeeds();
    assert_same_results(&run.0, "local", "shards");
    assert_same_results(&run.0, "local", "run");
}

#[test]
fn tasks_outlive_the_terminal_and_a_requeued_one_repeats_no_game() {
    if !has_own_slurm() {
        return;
    }
    let run = SlowRun::new();
    let submitter = run.start_on_slurm();
    slurm("scontrol requeuehold 1_0");
    kill_process(Pid::from_child(&submitter), Signal::HUP).unwrap();
    finish(submitter).exits(130).says("scancel --name=kalah-");
    let saved = run.lines_of("task-0-1");

    let mut watcher = run.start("--slurm --tasks 2 --out run");
    let mut notes = BufReader::new(watcher.stderr.take().unwrap()).lines().map(Result::unwrap);
    assert!(notes.any(|note| note.contains("job 1 is still at work")));
    slurm("scontrol release 1_0");
    assert!(notes.all(|note| !note.contains("Submitted")));
    finish(watcher).succeeds();
    run.assert_complete_with(&saved);
    assert_eq!(run.0.read("run/slurm/1/task-0.out").matches("Playing").count(), 2);
}

#[test]
fn flags_reach_slurm_and_its_limits_are_kept() {
    if !has_own_slurm() {
        return;
    }
    let workspace = Workspace::new();
    let command =
        format!("tournament house:first house:greedy house:random {EASY} --memory 100MiB");
    let flags = "--partition other --account class --time 2h --tasks 9 --sbatch=--comment=hello";
    workspace
        .kalah(&format!("{command} --slurm {flags} --out 'it is 100%a é'"))
        .succeeds()
        .says("in 4 tasks");
    let jobs = slurm("squeue --noheader --array --states=all --format=%P,%a,%l,%k,%m,%C,%T");
    assert_eq!(jobs, "other,class,2:00:00,hello,456M,1,COMPLETED\n".repeat(4));
    assert!(workspace.read("it is 100%a é/slurm/1/task-3.out").contains("1 at a time"));

    workspace
        .kalah(&format!("{command} --slurm --partition nowhere --out run"))
        .exits(2)
        .says("Check --partition");
    let swiss = format!("{command} house:minimax:2 --format swiss --rounds 2 --games 2");
    workspace.kalah(&format!("{swiss} --slurm --out swiss")).succeeds();
    workspace.kalah(&format!("{swiss} --out local")).succeeds();
    assert_same_results(&workspace, "local", "swiss");
}

#[test]
fn a_task_that_cannot_play_blames_no_bot_and_its_words_are_shown() {
    if !has_own_slurm() {
        return;
    }
    let run = SlowRun::new();
    let submitter = run.start("--slurm --tasks 1 --sbatch=--hold --out run");
    wait_until("the job is queued", || !slurm("squeue --noheader").is_empty());
    std::fs::remove_dir_all(run.0.path("run/bots")).unwrap();
    slurm("scontrol release 1");
    finish(submitter).exits(3).says("36 games unplayed").says("FAILED").says("is missing");
    assert!(run.0.csv("run/games.csv").is_empty());
}

/// A second cluster needs Slurm's database, so these stand in front of the real commands. They pass
/// our one cluster off as `far`, and show the local queue as empty.
const FAR_CLUSTER: [(&str, &str); 2] = [
    (
        "sbatch",
        r#"[ "$SBATCH_CLUSTERS" = near,far ] || { echo "error: No cluster known" >&2; exit 1; }
        echo "$(env -u SBATCH_CLUSTERS PATH="${PATH#*:}" sbatch "$@");far""#,
    ),
    (
        "squeue",
        r#"for word; do
            shift
            case $word in --clusters=*) cluster=${word#*=} ;; *) set -- "$@" "$word" ;; esac
        done
        case $cluster in
            far) echo "CLUSTER: far"; PATH=${PATH#*:} squeue "$@" ;;
            ?*) exit 1 ;;
        esac"#,
    ),
];

#[test]
fn a_job_that_went_to_another_cluster_is_looked_for_there() {
    use std::os::unix::fs::PermissionsExt;
    if !has_own_slurm() {
        return;
    }
    let workspace = Workspace::new();
    for (name, script) in FAR_CLUSTER {
        let path = workspace.write(&format!("bin/{name}"), format!("#!/bin/sh\n{script}\n"));
        std::fs::set_permissions(path, PermissionsExt::from_mode(0o755)).unwrap();
    }
    let start = |clusters: &str| {
        let line = format!(
            "match house:random house:first {EASY} --seed secret --slurm --sbatch=--hold --out run"
        );
        let path =
            format!("{}:{}", workspace.path("bin").display(), std::env::var("PATH").unwrap());
        let mut command = workspace.command(line.split(' '));
        command.env("PATH", path).env("SBATCH_CLUSTERS", clusters);
        command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
    };
    let wait_for = |child: &mut Child, words: &str| {
        let mut lines = BufReader::new(child.stderr.as_mut().unwrap()).lines();
        assert!(lines.any(|line| line.unwrap().contains(words)), "it never said {words}");
    };
    finish(start("nowhere")).exits(3).says("No cluster known");

    let mut first = start("near,far");
    wait_for(&mut first, "Slurm job 1 on far");
    kill_process(Pid::from_child(&first), Signal::INT).unwrap();
    finish(first).exits(130).says("--clusters=far");

    let mut second = start("");
    wait_for(&mut second, "job 1 is still at work");
    slurm("scontrol release 1");
    finish(second).succeeds();
    assert_eq!(workspace.games("run").len(), 10);
    workspace.kalah("verify run").succeeds();
}

#[test]
#[ignore = "Slurm's shortest time limit is a minute"]
fn a_task_that_runs_out_of_time_keeps_its_games() {
    if !has_own_slurm() {
        return;
    }
    let run = SlowRun::new();
    finish(run.start("--games 400 --slurm --tasks 1 --time 1m --out run"))
        .exits(3)
        .says("TIMEOUT (raise --time");
    let games = run.0.games("run");
    assert!(games.len() > 10 && games.len() == run.lines_of("task-0-1").len());
    assert!(games.iter().all(|game| game["reason"] == "finished"));
}

#[test]
fn without_slurm_the_message_says_what_to_do() {
    let workspace = Workspace::new();
    let line = format!("tournament house:first house:greedy {EASY} --slurm");
    let without_path = workspace.command(line.split(' ')).env("PATH", workspace.path("")).output();
    Finished::from(without_path.unwrap()).exits(3).says("needs sbatch").says("login node");
    workspace.kalah("tournament house:first house:greedy --time 1s").exits(2).says("--slurm");
}
