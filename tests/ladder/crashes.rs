//! A ladder that is killed, or whose disk is full, loses nothing that it has acknowledged.

use std::collections::HashSet;
use std::process::Command;
use std::time::Duration;

use crate::site::{ROSTER, Site, has_sandbox, send, slowly, zipped_bot};
use crate::support::{self, Workspace};

fn assert_whole(workspace: &Workspace, acknowledged: &[(u64, Vec<u8>)]) {
    for (id, zip) in acknowledged {
        assert!(
            std::fs::read(workspace.path(&format!("ladder/uploads/{id}.zip"))).unwrap() == *zip
        );
    }
    let games = workspace.records("ladder");
    assert_eq!(games.iter().map(|game| game.id).collect::<HashSet<_>>().len(), games.len());
    assert!(games.iter().all(|game| game.faults.is_empty()) && games.len() > 4);
    workspace.kalah("verify ladder").succeeds();
}

#[test]
fn fifty_kills_during_uploads_and_games_lose_nothing() {
    let workspace = Workspace::new();
    let flags = "--uploads-a-day 1000";
    let Some(site) = Site::first(&workspace, flags) else { return };
    site.enter("Bob", "");
    drop(site);
    let mut acknowledged = Vec::new();
    for kill in 0..50_u64 {
        let site = Site::start(&workspace, flags);
        let (port, token) = (site.port, format!("Authorization: Bearer {}", site.token("Ada")));
        // Every fifth kill comes during an upload, and the others during checks and games.
        let upload = std::thread::spawn(move || {
            let zip = zipped_bot(&format!(": {kill}"));
            let reply = (kill % 5 == 0)
                .then(|| send(port, "POST /api/v1/submissions", &[&token], &zip))??;
            Some((reply.is(202).json()["id"].as_u64().unwrap(), zip))
        });
        std::thread::sleep(Duration::from_millis(if kill % 5 == 0 {
            kill * kill / 20
        } else {
            kill * 37 % 300
        }));
        // And some come just after the answer.
        while kill % 15 == 0 && !upload.is_finished() {
            std::thread::sleep(Duration::from_millis(1));
        }
        drop(site);
        acknowledged.extend(upload.join().unwrap());
    }
    let site = Site::start(&workspace, flags);
    assert!(!acknowledged.is_empty());
    for (id, _) in &acknowledged {
        assert_eq!(site.verdict("Ada", *id)["status"], "passed");
    }
    slowly("games are played", || workspace.read("ladder/games.jsonl").lines().count() > 6);
    drop(site);
    drop(Site::start(&workspace, flags));
    assert_whole(&workspace, &acknowledged);
}

struct SmallDisk(std::path::PathBuf);

impl Drop for SmallDisk {
    fn drop(&mut self) {
        let _ = Command::new("umount").arg("--lazy").arg(&self.0).status();
    }
}

#[test]
fn a_full_disk_refuses_uploads_blames_no_bot_and_is_got_over() {
    let workspace = Workspace::new();
    let disk = SmallDisk(workspace.write("ladder/file", "").parent().unwrap().into());
    workspace.write("roster.csv", ROSTER);
    let mount =
        Command::new("mount").args(["-t", "tmpfs", "-o", "size=32m", "none"]).arg(&disk.0).output();
    let has_disk = mount.is_ok_and(|it| it.status.success())
        || support::skip("only root can mount a small disk");
    if !has_disk || !has_sandbox(&workspace) {
        return;
    }
    let site = Site::start(&workspace, "");
    let first = site.enter("Ada", "echo thinking >&2");
    site.link("Ada", &format!("/versions/{first}"), &format!("/versions/{first}/games/"));
    let waiting = site.upload("Bob", &zipped_bot("")).is(202).json()["id"].as_u64().unwrap();
    assert!(std::fs::write(workspace.path("ladder/filler"), vec![1; 32 << 20]).is_err());
    slowly("the disk is missed", || workspace.read("log").contains("No bot is blamed"));
    // A job that fails gives its room back.
    let refused = (0..9).map(|_| site.upload("Chen", &zipped_bot(""))).find(|it| it.status != 202);
    refused.unwrap().refuses(500, "has changed nothing");
    site.get("Ada", "/").is(200);

    std::fs::remove_file(workspace.path("ladder/filler")).unwrap();
    assert_eq!(site.verdict("Bob", waiting)["status"], "passed");
    site.link("Bob", &format!("/versions/{waiting}"), &format!("/versions/{waiting}/games/"));
    slowly("games are played", || workspace.read("ladder/games.jsonl").lines().count() > 6);
    drop(site);
    drop(Site::start(&workspace, ""));
    assert_whole(&workspace, &[(waiting, zipped_bot(""))]);
}
