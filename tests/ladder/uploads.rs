//! From an upload to its verdict and its rating.

use crate::site::{Site, bot, slowly, zip, zipped_bot};
use crate::support::Workspace;

#[test]
fn a_failed_upload_says_why_and_leaves_the_last_good_one_playing() {
    let workspace = Workspace::new();
    let Some(site) = Site::first(&workspace, "") else { return };
    let good = site.enter("Chen", "");
    assert!(site.submission("Dara", good)["report"]["slowest_move"]["time_us"].is_u64());
    let bomb = vec![0; 41 << 20];
    let crates = b"[package]\nname = 'a'\nversion = '0.1.0'\n[dependencies]\nrand = '0.8'\n";
    for (upload, why) in [
        (zipped_bot("echo '<b>my mistake' >&2; exit 3"), "<b>my mistake"),
        (zip(&[("report.pdf", b"%PDF")]), "no program was handed in"),
        (zipped_bot("")[..90].to_vec(), "damaged"),
        (zip(&[("bot.sh", bot("").as_bytes()), ("book", &bomb)]), "more than the limit of 40 MiB"),
        (
            zip(&[("Cargo.toml", crates), ("src/main.rs", b"fn main() {}")]),
            "a ladder fetches nothing",
        ),
    ] {
        let verdict = site.judged("Dara", &upload);
        assert!(verdict["status"] == "failed" && verdict.to_string().contains(why), "{verdict:#}");
        let page = site.page("Chen", &format!("/versions/{}", verdict["id"]));
        assert!(page.contains(&why.replace('<', "&lt;").replace('>', "&gt;")), "{page}");
        site.ask("Chen", &format!("POST /versions/{}/choose", verdict["id"]), b"").is(409);
    }
    assert_eq!(site.submission("Chen", good)["counts"], true);
}

#[test]
fn a_version_is_rated_from_both_seats_and_then_the_machine_rests() {
    let workspace = Workspace::new();
    let Some(site) = Site::first(&workspace, "") else { return };
    let first = site.enter("Ada", "");
    slowly("all is settled", || {
        site.page("Teacher", "/teacher").contains("being rated</dt><dd>0<")
    });
    let board = site.get("Bob", "/api/v1/leaderboard").json();
    assert!(board[0]["rank"] == 1 && board[0]["games"].as_u64() >= Some(100), "{board}");
    assert!(board[0]["rating"].as_i64().unwrap() < 1200 && board[1].is_null(), "{board}");
    assert!(site.page("Bob", "/").contains(">1000<"));

    // The same files again are no second draw at a rating.
    let again = site.enter("Ada", "");
    assert!(site.page("Ada", &format!("/versions/{again}")).contains("the same files"));
    let second = site.enter("Ada", ": another");
    let counts = |id| site.submission("Ada", id)["counts"] == true;
    assert!(counts(second) && !counts(first));
    site.ask("Ada", &format!("POST /versions/{first}/choose"), b"").is(303);
    assert!(counts(first) && !counts(second));
    drop(site);

    let games = workspace.records("ladder");
    for pair in games.chunks_exact(2) {
        assert_eq!((&pair[0].south, pair[0].start), (&pair[1].north, pair[1].start));
    }
    drop(Site::start(&workspace, ""));
    workspace.kalah("verify ladder").succeeds().says("none is doubled");
    workspace.kalah(&format!("replay ladder {:.8}", games[0].id)).succeeds().says(&games[0].south);
    workspace.kalah("review ladder").succeeds().says("house:minimax:4");
    let log = workspace.read("ladder/games.jsonl");
    workspace.write("ladder/games.jsonl", log.split_inclusive('\n').skip(2).collect::<String>());
    workspace.kalah("verify ladder").exits(1).says("the log lacks 2 rated games");
}

#[test]
fn the_settings_file_plays_as_the_ladder_does_and_holds_no_seed() {
    let workspace = Workspace::new();
    let flags = "--capture always --game-time 90s --memory 300MiB --on-fault random-move";
    let Some(site) = Site::first(&workspace, flags) else { return };
    workspace.write("kalah.toml", site.get("Ada", "/kalah.toml").is(200).body);
    workspace
        .kalah("match house:first house:greedy --config kalah.toml --games 2 --out run")
        .succeeds();
    let plan = |run| serde_json::from_str::<serde_json::Value>(&workspace.read(run)).unwrap();
    let (own, ladders) = (plan("run/run.json"), plan("ladder/run.json"));
    for key in ["rules", "limits", "on_fault"] {
        assert!(own[key] == ladders[key] && !own[key].is_null(), "{key}");
    }
    assert!(ladders["seed"].as_u64() > Some(1 << 32) && own["seed"] == 1);
    assert_eq!(site.get("Ada", "/api/v1/course").json()["seed"], 0);
}
