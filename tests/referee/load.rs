//! Fairness on a busy machine, and among misbehaving bots. The ignored tests give the figures in
//! `docs/measurements.md`.

use std::process::{Child, Command};

use serde_json::Value;

use crate::puppet::{essence, launch, puppet, stage};
use crate::support::{Workspace, installed};

/// Four busy processes for each core, for at most half an hour.
struct BusyProcesses(Vec<Child>);

impl BusyProcesses {
    fn start() -> BusyProcesses {
        let busy = "import time\nend = time.time() + 1800\nwhile time.time() < end: pass";
        let cores = std::thread::available_parallelism().unwrap().get();
        BusyProcesses(
            (0..4 * cores)
                .map(|_| Command::new("python3").args(["-c", busy]).spawn().unwrap())
                .collect(),
        )
    }
}

impl Drop for BusyProcesses {
    fn drop(&mut self) {
        for child in &mut self.0 {
            child.kill().unwrap();
            child.wait().unwrap();
        }
    }
}

/// Each uses 50 ms of CPU for a move, in its own way.
const THINKERS: [(&str, &str); 5] = [
    ("one-thread", "def think(): work(50)"),
    (
        "short-threads",
        "import threading\ndef think():\n    for _ in range(20):\n        thread = threading.Thread(target=work, args=[2.5])\n        thread.start()\n        thread.join()",
    ),
    (
        "thread-pool",
        "import concurrent.futures\npool = concurrent.futures.ThreadPoolExecutor(4)\ndef think(): list(pool.map(work, [5] * 10))",
    ),
    (
        "process-pool",
        "import multiprocessing\npool = multiprocessing.get_context('fork').Pool(3)\ndef think(): pool.map(work, [5] * 10)",
    ),
    ("sleeper", "def think(): time.sleep(0.05)"),
];

const COLLECTOR: &str = r#"
import java.lang.management.ManagementFactory;
public class Bot {
    static Object[] kept = new Object[20_000];
    public static void main(String[] args) {
        var clock = ManagementFactory.getThreadMXBean();
        var input = new java.util.Scanner(System.in);
        while (input.hasNextLine()) {
            String line = input.nextLine();
            if (line.contains("\"end\"")) continue;
            long until = clock.getCurrentThreadCpuTime() + 40_000_000;
            while (clock.getCurrentThreadCpuTime() < until)
                for (int i = 0; i < kept.length; i++) kept[i] = new int[8];
            System.out.println(line.contains("\"start\"") ? "{\"type\":\"ready\",\"reuse\":true}" : line.replaceAll(
                ".*\"turn_id\":(\\d+).*\"legal\":\\[(\\d+).*", "{\"type\":\"move\",\"turn_id\":$1,\"pit\":$2,\"note\":\"x\"}"));
        }
    }
}"#;

fn thinker(workspace: &Workspace, name: &str, code: &str) -> String {
    let work = "def work(ms):\n    until = time.thread_time() + ms / 1000\n    while time.thread_time() < until: pass";
    let turn = "def turn(m):\n    think()\n    move(m, pit=m['legal'][-1], note='x')";
    puppet(workspace, name, &format!("{work}\n{code}\n{turn}"));
    format!("{name}.py")
}

/// A match at 100 ms a move, which must be played to its end.
fn play(workspace: &Workspace, bot: &str, clock: &str, games: u32) -> Vec<Value> {
    let run = format!("run-{bot}-{clock}");
    let flags = format!("--move-time 100ms --clock {clock} --games {games} --out {run}");
    workspace.kalah(&format!("match {bot} house:random {flags}")).succeeds();
    workspace.games(&run)
}

#[test]
#[ignore = "loads every core for many minutes"]
fn a_busy_machine_makes_no_forfeit() {
    let Some(workspace) = stage().filter(|_| installed(&["javac"])) else { return };
    workspace.write("collector/Bot.java", COLLECTOR);
    let python = THINKERS.map(|(name, code)| (thinker(&workspace, name, code), "wall"));
    let others = [("collector".to_owned(), "wall"), ("short-threads.py".to_owned(), "cpu")];
    let (_busy, workspace) = (BusyProcesses::start(), &workspace);
    std::thread::scope(|threads| {
        for (bot, clock) in python.into_iter().chain(others) {
            threads.spawn(move || {
                let games = play(workspace, &bot, clock, 66);
                let [moves, faults, voids] = ["notes", "faults", "stalls"].map(|field| {
                    Vec::from_iter(games.iter().filter_map(|game| game[field].as_array()).flatten())
                });
                let (moves, voids) = (moves.len(), voids.len());
                println!(
                    "{bot}, {clock} clock: {moves} moves, {voids} void tries, faults {faults:?}"
                );
                assert!(moves >= 1_000 && faults.is_empty());
            });
        }
    });
}

#[test]
#[ignore = "loads every core for a minute"]
fn a_busy_machine_excuses_no_slow_bot() {
    let Some(workspace) = stage() else { return };
    let _busy = BusyProcesses::start();
    let worker = thinker(&workspace, "worker", "def think(): work(150)");
    let sleeper = thinker(&workspace, "sleeper", "def think(): time.sleep(0.15)");
    for (bot, clock) in [(&worker, "wall"), (&sleeper, "wall"), (&worker, "cpu")] {
        let games = play(&workspace, bot, clock, 20);
        let is_lost = |game: &&Value| {
            game["reason"] == "timeout" && game[game["result"].as_str().unwrap()] == "house:random"
        };
        assert_eq!(games.iter().filter(is_lost).count(), 20, "{bot}, {clock} clock");
    }
}

const ROGUES: [(&str, &str); 14] = [
    ("chatty", "def turn(m):\n    sys.stderr.write('x' * 5_000_000)\n    move(m)"),
    ("flood", "def turn(m):\n    while True: raw(b'{}\\n' * 9999)"),
    ("endless-line", "def turn(m):\n    while True: raw(b'x' * 99999)"),
    ("unflushed", "def say(reply):\n    print(json.dumps(reply))"),
    ("sleeper", "def turn(m):\n    time.sleep(60)"),
    ("spinner", "def turn(m):\n    burn(60)"),
    ("cheat", "def turn(m):\n    move(m, pit=0)"),
    ("garbler", "def turn(m):\n    raw(b'\\xff\\x1b[2J')\n    move(m, pit='3')"),
    ("crasher", "def turn(m):\n    os.abort()"),
    ("deaf", "os.close(0)\nstart(None)\ntime.sleep(60)"),
    (
        "daemon",
        "signal.signal(signal.SIGTERM, signal.SIG_IGN)\nif os.fork() == 0:\n    os.setsid()\n    time.sleep(60)",
    ),
    (
        "ponderer",
        "import threading\nthreading.Thread(target=burn, args=(60,), daemon=True).start()",
    ),
    (
        "glutton",
        "def turn(m):\n    kept = [b'x' * 10_000_000 for _ in range(60)]\n    time.sleep(60)",
    ),
    (
        "forker",
        "def turn(m):\n    for _ in range(400):\n        if os.fork() == 0:\n            break\n    time.sleep(60)",
    ),
];

/// Plays honest bots alone and then among the rogues, and returns the referee's peak memory in kB.
fn among_rogues(format: &str) -> Option<u64> {
    let workspace = stage()?;
    let flags = "--games 2 --move-time 400ms --start-time 1500ms --memory 256MiB";
    let honest = format!("tournament {format} {flags}");
    workspace.kalah(&format!("{honest} --out alone")).succeeds();
    ROGUES.iter().for_each(|(name, code)| puppet(&workspace, name, code));
    let rogues = ROGUES.map(|(name, _)| format!("{name}.py")).join(" ");
    let mut kalah = launch(&workspace, &format!("{honest} {rogues} --out mixed"));
    let mut peak = 0;
    while kalah.try_wait().unwrap().is_none() {
        let status =
            std::fs::read_to_string(format!("/proc/{}/status", kalah.id())).unwrap_or_default();
        let high_water = status
            .lines()
            .find_map(|line| line.strip_prefix("VmHWM:")?.trim().strip_suffix(" kB")?.parse().ok());
        peak = high_water.unwrap_or(peak);
        std::thread::sleep(std::time::Duration::from_millis(20));
    }
    assert!(kalah.wait().unwrap().success(), "{}", workspace.read("stderr.txt"));
    workspace.kalah("verify mixed").succeeds();

    let is_honest = |name: &Value| name.as_str().unwrap().starts_with("house:");
    let mut games = workspace.games("mixed");
    for game in &games {
        let blamed = game["faults"]
            .as_array()
            .unwrap()
            .iter()
            .map(|fault| &game[fault["player"].as_str().unwrap()]);
        assert!(!blamed.into_iter().any(is_honest), "{game}");
    }
    games.retain(|game| is_honest(&game["south"]) && is_honest(&game["north"]));
    assert_eq!(essence(&games), essence(&workspace.games("alone")));
    Some(peak)
}

#[test]
fn misbehaving_bots_change_no_honest_game() {
    among_rogues("house:random house:greedy --against house:first");
}

#[test]
#[ignore = "plays every misbehaving bot against every other"]
fn a_round_robin_of_misbehaving_bots_ends_in_little_memory() {
    let Some(peak) = among_rogues("house:random house:greedy house:minimax:4") else { return };
    println!("the referee's peak memory: {peak} kB");
    assert!((1..100_000).contains(&peak));
}
