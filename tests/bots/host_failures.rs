//! What is taken from a bot in the middle of a run is never its forfeit.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use crate::made::{PYTHON, QUICK, SH, sh};
use crate::support::{Finished, KALAH, Workspace, eventually, installed, skip};

const RUN: &str = "match ada house:first --games 30 --jobs 1 --pits 2 --stones 1 --move-time 60s \
    --start-time 60s --out run";

/// A bot that takes a moment over each start, and is run by the interpreter `tools/bin/snobol`.
fn stage() -> Workspace {
    let workspace = Workspace::new();
    workspace.write("ada/bot.sh", sh("sleep 0.05"));
    workspace.write("ada/book.txt", "opening moves");
    workspace.write("ada/bot.toml", "run = 'snobol bot.sh'");
    install_interpreter(&workspace);
    workspace
}

fn install_interpreter(workspace: &Workspace) {
    let path = workspace.write("tools/bin/snobol", "#!/bin/sh\nexec sh \"$@\"\n");
    fs::set_permissions(path, PermissionsExt::from_mode(0o755)).unwrap();
}

fn start(workspace: &Workspace, kalah: &Path) -> Child {
    let mut command = Command::new(kalah);
    command.args(RUN.split(' ')).current_dir(workspace.path(""));
    command.env("PATH", format!("{}:/usr/bin:/bin", workspace.path("tools/bin").display()));
    command.env("KALAH_CACHE", workspace.cache()).stdout(Stdio::piped()).stderr(Stdio::piped());
    command.spawn().unwrap()
}

/// Starts the run, and disturbs it once it has logged a game.
fn disturbed(workspace: &Workspace, kalah: &Path, disturb: impl FnOnce()) -> Finished {
    let running = start(workspace, kalah);
    let log = workspace.path("run/games.jsonl");
    eventually("a game is logged", || log.metadata().is_ok_and(|it| it.len() > 0));
    disturb();
    running.wait_with_output().unwrap().into()
}

fn resumes_with_no_forfeit(workspace: &Workspace) {
    Finished::from(start(workspace, KALAH.as_ref()).wait_with_output().unwrap()).succeeds();
    let games = workspace.games("run");
    assert!(games.len() == 30 && games.iter().all(|it| it["reason"] == "finished"), "{games:?}");
    workspace.kalah("verify run").succeeds();
}

fn cached(workspace: &Workspace, name: &str) -> PathBuf {
    let mut entries = walkdir::WalkDir::new(workspace.cache()).into_iter().flatten();
    entries.find(|entry| entry.file_name() == name).unwrap().into_path()
}

#[test]
fn the_cache_is_not_cleared_while_a_run_uses_it() {
    let workspace = stage();
    let clear = || drop(workspace.kalah("cache clear").exits(2).says("nothing was deleted"));
    disturbed(&workspace, KALAH.as_ref(), clear).succeeds();
    resumes_with_no_forfeit(&workspace);
    workspace.kalah("cache clear").succeeds().says("Deleted 1 build");
}

#[test]
fn scenario_38_a_cache_that_is_deleted_or_changed_by_hand_stops_the_run() {
    let mishaps: [fn(&Workspace); 3] = [
        |workspace| fs::remove_dir_all(workspace.cache()).unwrap(),
        |workspace| fs::remove_file(cached(workspace, "book.txt")).unwrap(),
        |workspace| {
            let script = cached(workspace, "bot.sh");
            fs::set_permissions(&script, PermissionsExt::from_mode(0o755)).unwrap();
            fs::write(script, "exit 1").unwrap();
        },
    ];
    for mishap in mishaps {
        let workspace = stage();
        disturbed(&workspace, KALAH.as_ref(), || mishap(&workspace)).exits(3).says("ada needs");
        resumes_with_no_forfeit(&workspace);
    }
}

#[test]
fn scenario_38_an_interpreter_that_is_removed_stops_the_run() {
    let workspace = stage();
    let remove = || fs::remove_file(workspace.path("tools/bin/snobol")).unwrap();
    let stopped = disturbed(&workspace, KALAH.as_ref(), remove);
    // A sandbox that was set up earlier may still hold the file, and then the run goes on.
    assert!(matches!(stopped.status, Some(0 | 3)), "{}", stopped.stderr);
    install_interpreter(&workspace);
    resumes_with_no_forfeit(&workspace);
}

#[test]
fn scenario_38_a_house_bot_loses_nothing_when_kalah_is_replaced() {
    let workspace = stage();
    let kalah = workspace.path("kalah");
    // A child of another test would inherit our own handle, and keep the copy from being run.
    assert!(Command::new("cp").arg(KALAH).arg(&kalah).status().unwrap().success());
    let replace = || fs::rename(workspace.write("new", "half a download"), &kalah).unwrap();
    let stopped = disturbed(&workspace, &kalah, replace);
    assert!(matches!(stopped.status, Some(0 | 3)), "{}", stopped.stderr);
    resumes_with_no_forfeit(&workspace);
}

#[test]
fn scenario_34_a_bot_that_the_machine_has_no_processes_for_is_not_blamed() {
    if !installed(&["prlimit", "setpriv", "/usr/bin/python3"]) {
        return;
    }
    // The limit counts all of a user's processes, so this needs a user who has none.
    if !rustix::process::geteuid().is_root() {
        skip("only root can become another user");
        return;
    }
    let workspace = Workspace::new();
    let threads = "import threading, time\nfor _ in range(40): \
        threading.Thread(target=time.sleep, args=(60,), daemon=True).start()\n";
    workspace.write("ada.py", format!("{threads}{PYTHON}"));
    let home = workspace.path("");
    assert!(Command::new("cp").arg(KALAH).arg(&home).status().unwrap().success());
    for folder in [&home, &workspace.path("..")] {
        fs::set_permissions(folder, PermissionsExt::from_mode(0o777)).unwrap();
    }
    let limited = |processes: u32| -> Finished {
        let line = format!(
            "--reuid 43210 --regid 43210 --clear-groups prlimit --nproc={processes} \
             ./kalah match ada.py house:first {QUICK} --jobs 1 --out run"
        );
        let mut command = Command::new("setpriv");
        command.args(line.split(' ')).current_dir(&home).env("HOME", &home);
        command.env("PATH", "/usr/bin:/bin").env("KALAH_CACHE", "cache").output().unwrap().into()
    };
    limited(30).exits(3).says("ada is not blamed");
    limited(300).succeeds();
    assert!(workspace.games("run").iter().all(|game| game["reason"] == "finished"));
}

#[test]
fn a_bot_cannot_pass_its_own_fault_off_as_the_hosts() {
    let excuses = "echo 'No space left on device. Resource temporarily unavailable' >&2; false";
    for (first, flags) in
        [(excuses, ""), ("chmod u+w bot.sh; echo >> bot.sh; false", "--sandbox off")]
    {
        let workspace = Workspace::new();
        workspace.write("ada/bot.sh", sh(first));
        workspace.write("bob.sh", SH);
        workspace.kalah(&format!("match ada bob.sh --games 2 --out run {flags}")).succeeds();
        assert!(workspace.games("run").iter().all(|game| game["reason"] == "no-start"));
    }
}
