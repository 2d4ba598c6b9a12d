//! Starts the tests in `pages/`, which drive a real browser.

use std::process::Command;

use crate::support::{self, Finished, KALAH, Workspace};

/// The names under which each browser is installed.
const CHROMIUM: &[&str] = &["chromium", "chromium-browser", "google-chrome"];
const FIREFOX: &[&str] = &["firefox", "firefox-esr"];

fn run_in(names: &[&str], file: &str) {
    let (kind, variable) = (names[0], names[0].to_uppercase());
    if !support::installed(&["node", "sh"]) {
        return;
    }
    let on_path = || names.iter().find_map(|name| which::which(name).ok());
    let Some(browser) = std::env::var_os(&variable).map(Into::into).or_else(on_path) else {
        support::skip(&format!("{kind} is not installed"));
        return;
    };
    let mut find_packages = Command::new("node");
    find_packages
        .args(["--eval", "require.resolve('playwright-core'); require.resolve('axe-core'); require.resolve('puppeteer-core')"])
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
        .env(variable, browser);
    Finished::from(node.output().unwrap()).succeeds().says("fail 0");
}

#[test]
fn the_report_works_from_a_file() {
    run_in(CHROMIUM, "report.mjs");
}

#[test]
fn people_play_by_clicks_and_by_keys() {
    run_in(CHROMIUM, "play.mjs");
}

#[test]
fn the_live_page_follows_a_run() {
    run_in(CHROMIUM, "live.mjs");
}

#[test]
fn positions_are_analysed_and_rules_are_taught() {
    run_in(CHROMIUM, "analysis.mjs");
}

#[test]
fn a_reader_finds_what_is_true_and_keeps_their_place() {
    run_in(CHROMIUM, "reading.mjs");
}

#[test]
fn the_pages_work_in_firefox() {
    run_in(FIREFOX, "firefox.mjs");
}

#[test]
fn a_bracket_is_revealed_one_match_at_a_time() {
    run_in(CHROMIUM, "bracket.mjs");
}

#[test]
fn a_student_and_a_teacher_use_a_ladder() {
    let refusal = Workspace::new().kalah("ladder nowhere --roster missing.csv").stderr;
    let has_sandbox =
        !refusal.contains("whole sandbox") || support::skip("the sandbox is not whole");
    if has_sandbox && support::installed(&["python3"]) {
        run_in(CHROMIUM, "ladder.mjs");
    }
}
