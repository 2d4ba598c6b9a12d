//! A round is two runs back to back. Each row is one round: that with the median ratio of wall times.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

use mancala_referee::record::{GameRecord, Reason};
use rustix::thread::{CpuSet, sched_getaffinity, sched_setaffinity};

const ROUNDS: usize = 5;

/// Seconds, of every process that a command started.
#[derive(Clone, Copy)]
struct Cost {
    wall: f64,
    cpu: f64,
}

struct Bench {
    folder: tempfile::TempDir,
    floor: PathBuf,
    bot: PathBuf,
}

pub fn main() {
    let only = std::env::args().skip(1).find(|argument| !argument.starts_with('-'));
    let wanted = |part: &str| only.as_deref().is_none_or(|only| only == part);
    // Helpers that outlive their parent become our children, so their time is counted too.
    rustix::process::set_child_subreaper(Some(rustix::process::getpid())).unwrap();
    let bench = Bench::new();
    let all_cores = sched_getaffinity(None).unwrap();
    let mut one_core = CpuSet::new();
    one_core.set((0..CpuSet::MAX_CPU).rfind(|&core| all_cores.is_set(core)).unwrap());

    println!("{:<44}{:>10}{:>10}{:>7}{:>7}", "", "floor µs", "kalah µs", "wall", "CPU");
    for (place, cores) in [("one core", one_core), ("unpinned", all_cores)] {
        sched_setaffinity(None, &cores).unwrap();
        if wanted("moves") {
            bench.compare(&format!("per move, reused, {place}"), 10_000, false, &[]);
        }
        if wanted("games") {
            bench.compare(
                &format!("per game, fresh, no sandbox, {place}"),
                1_000,
                true,
                &["--sandbox", "off"],
            );
            bench.compare(
                &format!("per game, fresh, sandbox, {place}"),
                1_000,
                true,
                &["--sandbox", "require"],
            );
        }
    }
    if wanted("jobs") {
        let bots = ["a=house:minimax:10", "b=house:minimax:9"].map(Path::new);
        let wall = |jobs| bench.kalah(bots, 120, &["--jobs", jobs]).0.wall;
        println!(
            "two jobs play {:.2} times the games of one",
            median((0..ROUNDS).map(|_| wall("1") / wall("2")))
        );
    }
}

impl Bench {
    fn new() -> Bench {
        let folder = tempfile::tempdir().unwrap();
        let [floor, bot] = ["floor", "instant"].map(|name| {
            let source =
                Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("benches/overhead/{name}.c"));
            let program = folder.path().join(name);
            let compiled =
                Command::new("cc").args(["-O2", "-o"]).args([&program, &source]).status();
            assert!(compiled.expect("this benchmark needs a C compiler").success());
            program
        });
        Bench { folder, floor, bot }
    }

    fn compare(&self, title: &str, games: u64, fresh: bool, flags: &[&str]) {
        let flags =
            [flags, &["--jobs", "1"], if fresh { &["--fresh-processes"] } else { &[] }].concat();
        let mut units = 0;
        let mut rounds = Vec::from_iter((0..ROUNDS).map(|_| {
            let (kalah, moves) = self.kalah([&self.bot, &self.bot], games, &flags);
            let launches = if fresh { games } else { 1 };
            units = if fresh { games } else { moves };
            (
                cost(
                    Command::new(&self.floor)
                        .arg(&self.bot)
                        .args([launches.to_string(), moves.to_string()]),
                ),
                kalah,
            )
        }));
        let ratio = |(floor, kalah): &(Cost, Cost)| kalah.wall / floor.wall;
        rounds.sort_by(|one, other| ratio(one).total_cmp(&ratio(other)));
        let (floor, kalah) = rounds[ROUNDS / 2];
        println!(
            "{title:<44}{:>10.1}{:>10.1}{:>6.2}x{:>6.2}x",
            floor.wall * 1e6 / units as f64,
            kalah.wall * 1e6 / units as f64,
            kalah.wall / floor.wall,
            kalah.cpu / floor.cpu,
        );
    }

    /// The cost of a whole `kalah match`, its files included, and the moves that it played.
    fn kalah(&self, bots: [&Path; 2], games: u64, flags: &[&str]) -> (Cost, u64) {
        let run = self.folder.path().join("run");
        let mut command = Command::new(env!("CARGO_BIN_EXE_kalah"));
        command
            .arg("match")
            .args(bots)
            .args(flags)
            .args(["--games", &games.to_string(), "--out"])
            .arg(&run);
        // Cargo sets this, and only kalah's bots would inherit it and search its folders.
        command.env_remove("LD_LIBRARY_PATH");
        let cost = cost(command.env("KALAH_CACHE", self.folder.path().join("cache")));
        let log = std::fs::read_to_string(run.join("games.jsonl")).unwrap();
        std::fs::remove_dir_all(run).unwrap();
        let moves = log.lines().map(|line| {
            let record = GameRecord::from_line(line.as_bytes()).unwrap();
            assert_eq!(record.reason, Reason::Finished);
            record.moves.len() as u64
        });
        (cost, moves.sum())
    }
}

fn cost(command: &mut Command) -> Cost {
    let (began, cpu_before) = (Instant::now(), children_cpu());
    let output = command.stdout(Stdio::null()).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let wall = began.elapsed().as_secs_f64();
    while rustix::process::wait(rustix::process::WaitOptions::empty()).is_ok() {}
    Cost { wall, cpu: children_cpu() - cpu_before }
}

fn children_cpu() -> f64 {
    // SAFETY: all zeros is a valid `rusage`, and the call writes only within it.
    let usage = unsafe {
        let mut usage = std::mem::zeroed::<libc::rusage>();
        libc::getrusage(libc::RUSAGE_CHILDREN, &mut usage);
        usage
    };
    [usage.ru_utime, usage.ru_stime]
        .iter()
        .map(|time| time.tv_sec as f64 + time.tv_usec as f64 / 1e6)
        .sum()
}

fn median(figures: impl Iterator<Item = f64>) -> f64 {
    let mut figures = Vec::from_iter(figures);
    figures.sort_by(f64::total_cmp);
    figures[figures.len() / 2]
}
