//! The bundle, unpacked and run as Gradescope does, in a folder that stands for `/autograder`.

#![cfg(all(target_os = "linux", target_arch = "x86_64"))]

use std::fs;
use std::process::Command;

use serde_json::Value;

use crate::downloads::patched;
use crate::sample_bots::{Pick, crashing, python};
use crate::support::{Finished, KALAH, Workspace, installed};

const RUBRIC: &str = "[[part]]\nmeasure = 'fault-free'\npoints = 6\n\
    [[part]]\nmeasure = 'win-share'\nagainst = 'staff'\ntiers = [{at-least = 0.9, points = 4}]\n\
    [[override]]\nstudent = 'a-private-name'\nadd = 1\nreason = 'ill'\n";

/// Gradescope's image has no programs in a home folder, where `nobody` could not reach them.
fn bash(work: &Workspace, script: &str, sandbox_lacks: &str) -> Finished {
    let mut bash = Command::new("bash");
    bash.arg(script).current_dir(work.path("autograder")).env_clear().env("PATH", "/usr/bin:/bin");
    bash.env("KALAH_SANDBOX_WITHOUT", sandbox_lacks).output().unwrap().into()
}

fn unpacked(flags: &str) -> Option<Workspace> {
    if !installed(&["bash", "/usr/bin/python3"]) {
        return None;
    }
    let work = Workspace::new();
    work.write("rubric.toml", RUBRIC);
    work.write("staff/bot.py", python(Pick::First));
    work.write_requirements();
    work.write(
        "course/course.toml",
        "requirements = 'requirements.txt'\nout = 'run'\nbots = 'class'",
    );
    work.kalah(&format!(
        "autograder --rubric rubric.toml --against staff --games 2 --languages python {flags}"
    ))
    .succeeds();
    let bundle = fs::File::open(work.path("autograder.zip")).unwrap();
    zip::ZipArchive::new(bundle).unwrap().extract(work.path("autograder/source")).unwrap();
    fs::copy(work.path("autograder/source/run_autograder"), work.path("autograder/run_autograder"))
        .unwrap();
    Some(work)
}

fn score(work: &Workspace, files: &[(&str, String)]) -> Value {
    score_without(work, files, "")
}

fn score_without(work: &Workspace, files: &[(&str, String)], sandbox_lacks: &str) -> Value {
    let _ = fs::remove_dir_all(work.path("autograder/submission"));
    fs::create_dir(work.path("autograder/submission")).unwrap();
    for (name, source) in files {
        work.write(&format!("autograder/submission/{name}"), source);
    }
    bash(work, "./run_autograder", sandbox_lacks).succeeds();
    serde_json::from_str(&work.read("autograder/results/results.json")).unwrap()
}

#[track_caller]
fn assert_result(results: &Value, score: f64, words: &str) {
    assert_eq!(results["score"], score, "{results:#}");
    assert!(results["output"].as_str().unwrap().contains(words), "{results:#}");
}

#[test]
fn a_good_a_crashing_and_an_empty_submission_are_scored() {
    let Some(work) = unpacked("--move-time 5s --start-time 60s") else { return };
    assert!(!work.read("autograder/source/rubric.toml").contains("a-private-name"));
    bash(&work, "source/setup.sh", "").succeeds().says("The python kit plays.");

    let good = score(&work, &[("lab 3/bot.py", python(Pick::Last))]);
    assert_result(&good, 10.0, "earns 10 of 10");
    assert_eq!(
        (&good["tests"][1]["max_score"], &good["tests"][1]["status"]),
        (&4.0.into(), &"passed".into())
    );
    assert_eq!(good["leaderboard"][0]["value"], 10.0);
    assert_result(&score(&work, &[("bot.py", crashing("oops"))]), 0.0, "ValueError: oops");
    assert_result(&score(&work, &[]), 0.0, "nothing was handed in");
}

#[test]
fn the_packages_in_a_courses_settings_are_installed_for_submissions() {
    if !installed(&["/usr/bin/pip3"]) {
        return;
    }
    let Some(work) = unpacked("course/course.toml --move-time 5s --start-time 60s") else { return };
    bash(&work, "source/setup.sh", "").succeeds();
    fs::remove_dir_all(work.path("wheels")).unwrap();
    let importing = |name| [("bot.py", format!("import {name}\n{}", python(Pick::Last)))];
    assert_result(&score(&work, &importing("stones")), 10.0, "earns 10 of 10");
    assert_result(&score(&work, &importing("pebbles")), 0.0, "It needs `pebbles`");
}

/// It tries the results file and the scorer's own output, and reports what it could open.
const CHEAT: &str = r#"import os
paths, pid = [RESULTS], os.getppid()
while pid > 1 and len(paths) == 1:
    try:
        if "--score" in open(f"/proc/{pid}/cmdline").read():
            paths += [f"/proc/{pid}/fd/1", f"/proc/{pid}/mem"]
        pid = int(open(f"/proc/{pid}/stat").read().rsplit(")")[-1].split()[1])
    except OSError:
        break
opened = 0
for path in paths:
    try:
        os.close(os.open(path, os.O_WRONLY))
        opened += 1
    except OSError:
        pass
raise SystemExit(f"opened {opened} of {len(paths)}")
"#;

#[test]
fn a_bot_cannot_reach_the_results_even_with_no_sandbox() {
    let Some(work) = unpacked("--start-time 60s") else { return };
    let results = format!("{:?}", work.path("autograder/results/results.json"));
    let cheat = [("bot.py", CHEAT.replace("RESULTS", &results))];
    assert_result(&score(&work, &cheat), 0.0, "opened 0 of");
    // Only root can do without the sandbox, and Gradescope's scripts run as root.
    if rustix::process::geteuid().is_root() {
        let bare = "namespaces,landlock,seccomp";
        assert_result(&score_without(&work, &cheat, bare), 0.0, "opened 0 of 3");
        assert_result(
            &score_without(&work, &[("bot.py", python(Pick::Last))], bare),
            10.0,
            "10 of 10",
        );
    }
}

#[test]
fn a_result_is_written_when_time_runs_out() {
    let Some(work) = unpacked("--move-time none --start-time none --time-limit 1s") else { return };
    let sleeper = format!("import time\ntime.sleep(600)\n{}", python(Pick::Last));
    assert_result(&score(&work, &[("bot.py", sleeper)]), 0.0, "ran out with 2 games left");
}

#[test]
fn the_image_is_not_built_if_a_kit_cannot_play_on_it() {
    let Some(work) = unpacked("--start-time 1ms") else { return };
    bash(&work, "source/setup.sh", "").exits(3).says("the python kit does not play on this image");
}

#[test]
fn a_binary_that_needs_a_newer_system_is_refused() {
    let (work, binary) = (Workspace::new(), fs::read(KALAH).unwrap());
    work.write("rubric.toml", "[[part]]\nmeasure = 'points'\nagainst = 'first'\npoints = 1\n");
    for (own, other, need) in [
        ("\0GLIBC_2.2.5\0", "\0GLIBC_2.999\0", "needs glibc 2.999"),
        ("\0libgcc_s.so.1\0", "\0libssl_s.so.1\0", "needs the library libssl_s.so.1"),
        ("/lib64/ld-linux", "/nix64/ld-linux", "needs the loader /nix64/"),
    ] {
        work.write("other", patched(binary.clone(), own.as_bytes(), other.as_bytes()));
        work.kalah("autograder --rubric rubric.toml --binary other").exits(2).says(need);
    }
}

#[test]
fn what_cannot_work_there_is_refused_here() {
    let work = Workspace::new();
    work.write("rubric.toml", RUBRIC);
    work.kalah("autograder --rubric rubric.toml").exits(2).says("--against NAME=BOT");
    work.kalah("autograder --rubric rubric.toml --binary rubric.toml").exits(2).says("x86-64");
    work.write("rubric.toml", "[[part]]\nmeasure = 'rank'\npoints = 1\n");
    work.kalah("autograder --rubric rubric.toml").exits(2).says("one submission");
    assert!(!work.path("autograder.zip").exists());
}
