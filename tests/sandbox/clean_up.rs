//! No process outlives its game, or the referee.

use std::collections::BTreeMap;
use std::time::Duration;

use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};
use serde_json::Value;

use crate::probe::{FULL, Fixture, LANDLOCK_ONLY, PATIENT, Running, processes};
use crate::support::eventually;

/// Four processes in all, each deaf to SIGTERM. They end by themselves after two minutes.
const LITTER: &str = "
import signal
signal.signal(signal.SIGTERM, signal.SIG_IGN)
signal.signal(signal.SIGHUP, signal.SIG_IGN)
def linger():
    time.sleep(120)
child(linger)
child(lambda: os.setpgid(0, 0) or linger())
os.waitpid(child(lambda: os.setsid() or child(linger)), 0)
";

fn each_mode() -> impl Iterator<Item = (Fixture, &'static str)> {
    let modes = [(FULL, ""), (LANDLOCK_ONLY, ""), (FULL, "--sandbox off")];
    modes.into_iter().filter_map(|(without, flags)| Some((Fixture::without(without)?, flags)))
}

#[test]
fn scenario_16_children_are_gone_after_the_game() {
    for (fixture, flags) in each_mode() {
        fixture.bot("bot", &format!("{LITTER}\nplay()\nlinger()"));
        fixture.finished_game(flags);
        assert_eq!(fixture.survivors(), [0; 0]);
    }
}

#[test]
fn scenario_16_they_are_gone_before_the_next_game() {
    let Some(fixture) = Fixture::without(FULL) else { return };
    let count = r#"
def marked(pid):
    try:
        return sys.argv[1].encode() in read(f"/proc/{pid}/cmdline")
    except OSError:
        return False
assert sum(map(marked, filter(str.isdigit, os.listdir("/proc")))) == 1
"#;
    fixture.bot("bot", &format!("{count}{LITTER}\nplay()"));
    for mode in ["auto", "off"] {
        let flags = format!("--games 3 --jobs 1 --out {mode} --sandbox {mode} {PATIENT}");
        fixture.kalah(&format!("match bot house:first {flags}")).succeeds();
        assert!(fixture.workspace.games(mode).iter().all(|game| game["reason"] == "finished"));
    }
}

#[test]
fn scenario_29_no_bot_survives_a_killed_referee() {
    for (fixture, flags) in each_mode() {
        fixture
            .bot("bot", &format!("{LITTER}\nwrite(os.environ['TMPDIR'] + '/file')\nplay(linger)"));
        let referee = Running::start(&mut fixture.one_game(flags));
        eventually("the bot has its children", || fixture.survivors().len() >= 4);
        drop(referee);
        eventually("all are gone", || fixture.survivors().is_empty());
        eventually("the scratch folders are gone", || fixture.scratch_folders_left() == 0);
    }
}

#[test]
fn without_a_sandbox_a_bot_that_kills_or_stops_its_supervisor_only_hurts_itself() {
    let Some(fixture) = Fixture::without(FULL) else { return };
    for signal in ["SIGKILL", "SIGSTOP"] {
        let act = format!("os.kill(os.getppid(), signal.{signal}) or linger()");
        fixture.bot("bot", &format!("{LITTER}\nplay(lambda: time.sleep(0.1) or {act})"));
        assert_eq!(fixture.game("--sandbox off --move-time 1s")["result"], "north");
        eventually("all are gone", || fixture.survivors().is_empty());
    }
}

#[test]
fn a_supervisor_that_the_host_kills_is_no_bots_fault() {
    let Some(fixture) = Fixture::without(FULL) else { return };
    fixture.bot("bot", "play(lambda: time.sleep(60))");
    let mut referee = Running::start(&mut fixture.one_game(""));
    let mut supervisors = std::iter::repeat_n((), 6_000).map(|()| {
        std::thread::sleep(Duration::from_millis(10));
        fixture.survivors().into_iter().find_map(parent_of)
    });
    let supervisor = supervisors.find_map(|found| found).unwrap();
    assert_eq!(parent_of(supervisor), Some(referee.0.id()));
    let supervisor = rustix::process::Pid::from_raw(supervisor.cast_signed()).unwrap();
    rustix::process::kill_process(supervisor, rustix::process::Signal::KILL).unwrap();
    assert_eq!(referee.0.wait().unwrap().code(), Some(3));
    assert!(fixture.workspace.games("run").is_empty());
}

#[test]
fn scenario_29_a_killed_run_resumes_with_no_game_lost_or_doubled() {
    kill_and_resume(6, 12);
}

#[test]
#[ignore = "takes a few minutes"]
fn a_hundred_kills_change_no_game() {
    kill_and_resume(100, 100);
}

/// Cheap to start, slow enough that kills find games under way, and with a child in a new session.
const DAWDLER: &str = r#"
setsid sh -c 'sleep 120; :' "$1" &
while read -r line; do
    case $line in
    *'"start"'*) sleep 0.2; echo '{"type":"ready"}' ;;
    *'"turn"'*)
        turn=${line#*turn_id?:} pit=${line#*legal?:?}
        echo "{\"type\":\"move\",\"turn_id\":${turn%%,*},\"pit\":${pit%%[!0-9]*}}" ;;
    esac
done"#;

fn kill_and_resume(kills: u32, games_per_pairing: u32) {
    let Some(fixture) = Fixture::without(FULL) else { return };
    fixture.workspace.write("bot/bot.sh", DAWDLER);
    fixture
        .workspace
        .write("bot/bot.toml", format!("run = ['sh', 'bot.sh', '{}']", fixture.mark()));
    let field = "bot --against house:random --against house:greedy --against house:first";
    let flags = format!("--games {games_per_pairing} --jobs 2 --move-time 60s --start-time 60s");
    let line = |out| format!("tournament {field} {flags} --out {out}");
    fixture.kalah(&line("calm")).succeeds();

    let logged =
        || fixture.workspace.path("killed/games.jsonl").metadata().map_or(0, |it| it.len());
    let mut random = ChaCha8Rng::seed_from_u64(29);
    let mut hits = 0;
    for kill in 0..kills {
        let before = logged();
        let mut referee = Running::start(&mut fixture.command(&line("killed")));
        // On a busy machine, the clock alone would hit nothing but the start-up.
        if kill % 2 == 0 {
            eventually("another game is logged", || logged() != before);
        }
        std::thread::sleep(Duration::from_millis(random.next_u64() % 300));
        let helpers = children_of(referee.0.id());
        hits += u32::from(referee.0.try_wait().unwrap().is_none());
        drop(referee);
        eventually("no bot is left", || fixture.survivors().is_empty());
        eventually("no supervisor is left", || helpers.iter().all(|&pid| parent_of(pid).is_none()));
    }
    assert_eq!(hits, kills, "the run ended too soon for this test");
    fixture.kalah(&line("killed")).succeeds();
    fixture.kalah("verify killed").succeeds();

    let [calm, killed] = ["calm", "killed"].map(|run| fixture.workspace.games(run));
    assert_eq!(killed.len(), 3 * games_per_pairing as usize);
    assert!(killed.iter().all(|game| game["reason"] == "finished"));
    assert!(by_id(&calm) == by_id(&killed), "the games differ");
    let [calm, killed] =
        ["calm", "killed"].map(|run| fixture.workspace.read(&format!("{run}/standings.csv")));
    assert_eq!(calm, killed);
}

fn by_id(games: &[Value]) -> BTreeMap<String, [&Value; 3]> {
    let entries = games
        .iter()
        .map(|game| (game["id"].to_string(), [&game["moves"], &game["result"], &game["reason"]]));
    entries.collect()
}

/// `None` once the process is dead, whether or not anybody has waited for it.
fn parent_of(pid: u32) -> Option<u32> {
    let stat = std::fs::read_to_string(format!("/proc/{pid}/stat")).ok()?;
    let mut fields = stat.rsplit_once(") ")?.1.split(' ');
    fields.next().filter(|&state| state != "Z")?;
    fields.next()?.parse().ok()
}

fn children_of(parent: u32) -> Vec<u32> {
    processes().filter(|&pid| parent_of(pid) == Some(parent)).collect()
}
