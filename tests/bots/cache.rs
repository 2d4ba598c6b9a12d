//! The build cache.

#![cfg(unix)]

use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;
use std::process::Stdio;

use crate::made::{Entering, Played, QUICK, SH, sh};
use crate::support::Workspace;

const BOOK: usize = 3 << 20;

fn cached(workspace: &Workspace, name: &str) -> Vec<PathBuf> {
    let entries = walkdir::WalkDir::new(workspace.cache()).into_iter().flatten();
    entries.map(|entry| entry.path().to_owned()).filter(|path| path.ends_with(name)).collect()
}

fn built_by(workspace: &Workspace, folder: &str, build: &str) {
    workspace.files(
        folder,
        &[("bot.sh", SH), ("bot.toml", &format!("build = ['sh', '-c', '{build}']"))],
    );
}

#[test]
fn a_bot_is_built_once_until_it_changes_or_the_cache_is_cleared() {
    let workspace = Workspace::new();
    built_by(&workspace, "ada", "touch made");
    workspace.plays("ada").said.says("Building");
    assert!(!workspace.plays("ada").said.stderr.contains("Building"));
    assert_eq!(cached(&workspace, "made").len(), 1);
    workspace.write("ada/more", "");
    workspace.plays("ada");
    assert_eq!(workspace.kalah("cache --json").json()["builds"], 2);
    assert!(!workspace.path("ada/made").exists());

    let bystander = workspace.write("../cache/builds/mine.txt", "");
    workspace.kalah("cache clear").succeeds().says("Deleted 2 builds");
    assert!(cached(&workspace, "made").is_empty() && bystander.exists());
    workspace.plays("ada").said.says("Building");
}

#[test]
fn a_book_is_stored_once_for_all_bots_builds_and_runs() {
    let workspace = Workspace::new();
    built_by(&workspace, "class/built", "test -s book");
    workspace.write("class/plain/bot.sh", sh("test -s book"));
    for folder in ["built", "plain"] {
        workspace.write(&format!("class/{folder}/book"), vec![7; BOOK]);
    }
    let played = workspace.play_class().all_finish();
    let mut books = cached(&workspace, "book");
    books.push(workspace.path(&format!("{}/bots/{}/book", played.folder, played.hash("plain"))));
    let files: Vec<u64> = books.iter().map(|book| book.symlink_metadata().unwrap().ino()).collect();
    assert_eq!(files, [files[0]; 3]);
    let bytes = workspace.kalah("cache show --json").json()["build_bytes"].as_u64().unwrap();
    assert_eq!(bytes / BOOK as u64, 1);
}

#[cfg(target_os = "linux")]
#[test]
fn a_build_cannot_change_the_files_that_it_shares_with_another_bot() {
    let workspace = Workspace::new();
    built_by(
        &workspace,
        "class/a-vandal",
        "for f in book small; do chmod u+w $f; echo x > $f; done; true",
    );
    workspace.write("class/victim/bot.sh", sh("! grep -q x book small"));
    for folder in ["a-vandal", "victim"] {
        workspace.write(&format!("class/{folder}/book"), vec![7; BOOK]);
        workspace.write(&format!("class/{folder}/small"), "1");
    }
    workspace.play_class().all_finish();
    assert!(
        !crate::made::snapshot(&workspace.cache().join("builds/objects"))
            .values()
            .any(|it| it == b"x\n")
    );
}

#[test]
fn a_damaged_cache_is_mended() {
    let workspace = Workspace::new();
    workspace.files("ada", &[("bot.sh", &sh("grep -q whole book")), ("book", "whole")]);
    workspace.plays("ada");
    let book = &cached(&workspace, "book")[0];
    std::fs::set_permissions(book, std::os::unix::fs::PermissionsExt::from_mode(0o644)).unwrap();
    std::fs::write(book, "wrong").unwrap();
    workspace.plays("ada");
    cached(&workspace, "build.json").iter().for_each(|it| std::fs::write(it, "{").unwrap());
    workspace.plays("ada");
}

#[test]
fn a_build_that_ran_out_of_time_is_tried_again() {
    let workspace = Workspace::new();
    built_by(&workspace, "ada", "echo working; sleep 2");
    workspace
        .play("match ada house:first --build-time 100ms")
        .fails_to_build("ada", "did not finish within 100ms");
    workspace.plays("ada");
}

#[test]
fn referees_may_race_for_one_build_or_be_killed_in_it() {
    let workspace = Workspace::new();
    built_by(&workspace, "ada", "touch begun; sleep 1; touch done");
    workspace.write("ada/bot.sh", sh("test -e done"));
    workspace.write("ada/book", vec![7; BOOK]);
    let start = |out: &str| {
        let mut command =
            workspace.command(format!("match ada house:first {QUICK} --out {out}").split(' '));
        command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
    };
    let mut killed = start("killed");
    while cached(&workspace, "begun").is_empty() {
        assert!(killed.try_wait().unwrap().is_none(), "it ended before its build began");
        std::thread::sleep(std::time::Duration::from_millis(10));
    }
    killed.kill().unwrap();
    killed.wait().unwrap();
    for (out, racer) in ["a", "b", "c"].map(|out| (out, start(out))) {
        let said = crate::support::Finished::from(racer.wait_with_output().unwrap()).succeeds();
        Played::read(&workspace, out.into(), said).all_finish();
    }
}

#[test]
fn a_cache_that_cannot_be_written_blames_no_bot() {
    let workspace = Workspace::new();
    workspace.write("ada/bot.sh", SH);
    workspace.write("../cache", "a file");
    workspace.kalah("match ada house:first").exits(3).says("Set KALAH_CACHE");
}

#[test]
fn in_a_build_a_large_file_is_a_plain_file_of_its_own() {
    let workspace = Workspace::new();
    built_by(&workspace, "ada", "test ! -L book && echo more >> book");
    workspace.write("ada/bot.sh", sh("grep -q more book"));
    workspace.write("ada/book", vec![7; BOOK]);
    workspace.plays("ada");
}

#[test]
fn links_stay_links_in_a_build_a_game_and_a_rerun() {
    const SEEN: &str = "test $(readlink bin/tool):$(readlink data):$(readlink lib/top) = ../lib/tool:lib:.. && test -f data/tool -a -f kept";
    let workspace = Workspace::new();
    built_by(&workspace, "wrapper/ada", SEEN);
    workspace.files(
        "wrapper/ada",
        &[("bot.sh", &sh(SEEN)), ("lib/tool", "1"), ("bin/a", ""), (".git/kept", "2")],
    );
    // The last one leads to what is no part of a bot, so it can only be a copy.
    for (link, target) in
        [("bin/tool", "../lib/tool"), ("data", "lib"), ("lib/top", ".."), ("kept", ".git/kept")]
    {
        std::os::unix::fs::symlink(target, workspace.path("wrapper/ada").join(link)).unwrap();
    }
    let run = workspace.plays("wrapper").folder;
    workspace.kalah("cache clear").succeeds();
    let id = workspace.games(&run)[0]["id"].as_str().unwrap().to_owned();
    assert_eq!(
        workspace.kalah(&format!("rerun {run} {id} --json")).succeeds().json()["same"],
        true
    );
}
