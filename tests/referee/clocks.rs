//! That real processes are measured rightly, with margins that a loaded machine keeps. The rulings
//! on given times are tested in `src/engine/driver/tests.rs`.

use serde_json::json;

use crate::puppet::trial;

/// A board on which South moves once.
const ONE_MOVE: &str = "--pits 1 --stones 1";

#[test]
fn scenario_07_start_up_has_its_own_limit() {
    let Some(trial) = trial("time.sleep(3)", "--move-time 100ms --clock cpu") else { return };
    trial.plays_on();
}

#[test]
fn scenario_08_a_late_reply_is_a_timeout_with_the_time_used() {
    for pit in [1, 9] {
        let code = format!("def turn(m):\n    time.sleep(0.62)\n    move(m, pit={pit})");
        let Some(trial) = trial(&code, "--move-time 500ms") else { return };
        assert_eq!(trial.forfeits("timeout", &["replied after", "500ms"]).game["moves"], json!([]));
    }
}

#[test]
fn scenario_35_with_no_limit_we_wait() {
    let code = "def turn(m):\n    time.sleep(1.5)\n    move(m, note=str(m['time_ms']))";
    let Some(trial) = trial(code, &format!("--move-time none {ONE_MOVE}")) else { return };
    assert_eq!(trial.plays_on().game["notes"][0]["text"], "2147483647");
    assert!(trial.game["times_us"][0].as_u64().unwrap() > 1_400_000);
}

#[test]
fn the_cpu_clock_charges_work_and_has_a_backstop_for_sleep() {
    let flags = format!("--clock cpu --move-time 100ms {ONE_MOVE}");
    let Some(napper) = trial("def turn(m):\n    time.sleep(0.3)\n    move(m)", &flags) else {
        return;
    };
    napper.plays_on();
    let Some(sleeper) = trial("def turn(m):\n    time.sleep(300)", &flags) else { return };
    sleeper.forfeits("timeout", &["the longest that we wait"]);
    let Some(worker) = trial("def turn(m):\n    burn(0.15)\n    move(m)", &flags) else { return };
    worker.forfeits("timeout", &["CPU time"]);
}

#[cfg(target_os = "linux")]
#[test]
fn the_cpu_clock_charges_a_child_that_has_ended() {
    let code = r#"
        def turn(m):
            if os.fork() == 0:
                burn(0.2)
                os._exit(0)
            os.wait()
            move(m)
    "#;
    let Some(trial) = trial(code, &format!("--clock cpu --move-time 100ms {ONE_MOVE}")) else {
        return;
    };
    trial.forfeits("timeout", &["CPU time"]);
}

#[cfg(target_os = "linux")]
#[test]
fn scenario_18_a_waiting_bot_is_paused_and_pays_for_what_it_used() {
    use crate::puppet::{puppet, stage};

    let Some(workspace) = stage() else { return };
    // It works on after each reply, and tells how much it has used by its next one.
    let ponderer = r#"
        import select
        def turn(m):
            move(m, note=str(int(time.process_time() * 1e6)))
            while not select.select([0], [], [], 0)[0]:
                pass
    "#;
    puppet(&workspace, "ponderer", ponderer);
    puppet(&workspace, "slow", "def turn(m):\n    time.sleep(0.5)\n    move(m)");
    workspace
        .kalah("match ponderer.py slow.py --games 1 --pits 3 --stones 2 --clock cpu --out run")
        .succeeds();
    let game = workspace.games("run").remove(0);
    let notes = game["notes"].as_array().unwrap();
    let used_us = |note: &serde_json::Value| note["text"].as_str().unwrap().parse::<u64>().unwrap();
    let (used, mut charged) = (used_us(notes.last().unwrap()) - used_us(&notes[0]), 0);
    for note in &notes[1..] {
        charged += game["times_us"][note["turn"].as_u64().unwrap() as usize - 1].as_u64().unwrap();
    }
    let waits = (game["moves"].as_array().unwrap().len() - notes.len()) as u64;
    assert!(waits >= 2 && used < waits * 100_000, "it used {used} microseconds in {waits} waits");
    assert!(
        charged.abs_diff(used) < 10_000,
        "it used {used} microseconds, and was charged {charged}"
    );
}
