//! Starts the tests in `pages/`, which drive Chromium.

use std::process::Command;

use crate::support::{self, Finished, KALAH, Workspace};

const BROWSERS: [&str; 3] = ["chromium", "chromium-browser", "google-chrome"];

fn run_in_chromium(file: &str) {
    if !support::installed(&["node"]) {
        return;
    }
    let on_path = || BROWSERS.iter().find_map(|name| which::which(name).ok());
    let Some(browser) = std::env::var_os("CHROMIUM").map(Into::into).or_else(on_path) else {
        support::skip("chromium is not installed");
        return;
    };
    let mut find_packages = Command::new("node");
    find_packages
        .args(["--eval", "require.resolve('playwright-core'); require.resolve('axe-core')"])
        .current_dir(support::project(".config"));
    // A published crate has no `.config` to start in.
    if !find_packages.output().is_ok_and(|output| output.status.success()) {
        support::skip("the npm packages are missing; run `npm --prefix .config ci`");
        return;
    }
    let workspace = Workspace::new();
    let mut node = Command::new("node");
    node.arg(support::project("tests/browser/pages").join(file))
        .current_dir(workspace.path(""))
        .env("KALAH", KALAH)
        .env("KALAH_CACHE", workspace.cache())
        .env("CHROMIUM", browser);
    Finished::from(node.output().unwrap()).succeeds().says("fail 0");
}

#[test]
fn the_report_works_from_a_file() {
    run_in_chromium("report.mjs");
}

#[test]
fn people_play_by_clicks_and_by_keys() {
    run_in_chromium("play.mjs");
}

#[test]
fn the_live_page_follows_a_run() {
    run_in_chromium("live.mjs");
}

#[test]
fn a_bracket_is_revealed_one_match_at_a_time() {
    run_in_chromium("bracket.mjs");
}

#[test]
fn a_student_and_a_teacher_use_a_ladder() {
    let refusal = Workspace::new().kalah("ladder nowhere --roster missing.csv").stderr;
    let has_sandbox =
        !refusal.contains("whole sandbox") || support::skip("the sandbox is not whole");
    if has_sandbox && support::installed(&["python3"]) {
        run_in_chromium("ladder.mjs");
    }
}
