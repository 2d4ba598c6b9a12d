//! The roster, the deadline, and the way from a ladder to grades.

use crate::site::{ROSTER, Site, slowly, zipped_bot};
use crate::support::{Workspace, project};

#[test]
fn a_changed_roster_adds_and_removes_students_and_loses_no_upload() {
    let workspace = Workspace::new();
    let Some(site) = Site::first(&workspace, "") else { return };
    let (bobs, owls) = (site.enter("Bob", ""), site.enter("Chen", ""));
    let (adas, ended) = (site.token("Ada"), format!("Authorization: Bearer {}", site.token("Bob")));
    let changed = ROSTER.replace("Bob Noyce,1002", "Eve <i>Young,1005").replace("owls", "larks");
    workspace.write("roster.csv", changed.replace(',', ";"));
    let page = site.ask("Teacher", "POST /teacher/roster", b"").is(200).body;
    assert!(page.contains("Added 1 student") && page.contains("Bob Noyce (1002)"));
    site.send("GET /", &[&ended], b"").is(401);
    assert!(site.page("Teacher", "/teacher").contains("Eve &lt;i&gt;Young"));
    assert_eq!((site.token("Ada"), &site.submission("Dara", owls)["counts"]), (adas, &true.into()));
    slowly("only the group is ranked", || {
        site.get("Eve", "/api/v1/leaderboard").json().as_array().unwrap().len() == 1
    });
    drop(site);

    workspace.write("roster.csv", ROSTER);
    assert_eq!(Site::start(&workspace, "").submission("Bob", bobs)["counts"], true);
}

#[test]
fn the_chosen_versions_go_with_their_lateness_into_a_class_that_is_graded() {
    let workspace = Workspace::new();
    let Some(site) = Site::first(&workspace, "") else { return };
    let first = site.enter("Ada", ": first");
    site.enter("Ada", ": second");
    site.ask("Ada", &format!("POST /versions/{first}/choose"), b"").is(303);
    site.enter("Dara", ": group");
    workspace.kalah("import ladder --out class").succeeds().says("3 submissions");
    assert!(workspace.read("class/ada-lovelace/bot.sh").contains(": first"));
    drop(site);

    let due = (jiff::Timestamp::now() - jiff::SignedDuration::from_hours(30)).strftime("%F %T UTC");
    let site = Site::start(&workspace, &format!("--due '{due}'"));
    let late = site.judged("Bob", &zipped_bot("exit 1"));
    assert_eq!(late["days_late"], 2);
    drop(site);
    let site = Site::start(&workspace, "--late refuse");
    site.upload("Bob", &zipped_bot("")).refuses(403, "too late");
    site.ask("Ada", &format!("POST /versions/{first}/choose"), b"").is(403);

    workspace.kalah("import ladder --out class").succeeds().says("no upload passed");
    let rows = workspace.csv("class/roster.csv");
    let mut rows =
        Vec::from_iter(rows.iter().map(|it| [&*it["id"], &it["bot"], &it["days_late"]].join(" ")));
    rows.sort();
    assert_eq!(rows, ["1001 ada-lovelace 2", "1002 bob-noyce 2", "1003 owls 2", "1004 owls 2"]);
    workspace.kalah("import ladder --out class --due 2999-01-01").succeeds();
    assert!(workspace.csv("class/roster.csv").iter().all(|row| row["days_late"] == "0"));

    workspace.write("rubric.toml", "[[part]]\nmeasure = 'points'\npoints = 10\n");
    workspace
        .kalah("tournament --bots class --pits 4 --games 2 --move-time 30s --out final")
        .succeeds();
    workspace.kalah("grade final --rubric rubric.toml").succeeds();
    assert_eq!(workspace.csv("final/grades.csv").len(), 4);
    workspace.kalah("grade ladder --rubric rubric.toml").exits(2).says("kalah import");
}

#[test]
fn a_forgotten_student_is_in_no_file_and_the_ladder_goes_on() {
    let workspace = Workspace::new();
    let Some(site) = Site::first(&workspace, "") else { return };
    let adas = site.enter("Ada", "note=Lovelace; echo Lovelace >&2");
    site.link("Ada", &format!("/versions/{adas}"), &format!("/versions/{adas}/games/"));
    let bobs = site.enter("Bob", "");
    workspace.kalah("forget 1001 ladder --yes").exits(2).says("stop it first");
    drop(site);
    workspace.kalah("forget 999 ladder --yes").exits(2).says("has no student called");
    workspace.kalah("forget 1001 ladder --yes").succeeds().says("Ada Lovelace");
    workspace.kalah("forget 1001 ladder --yes").succeeds().says("any more");
    for folder in [workspace.path("ladder"), workspace.cache()] {
        for file in walkdir::WalkDir::new(folder).into_iter().flatten() {
            let bytes = std::fs::read(file.path()).unwrap_or_default();
            assert_eq!(memchr::memmem::find(&bytes, b"Lovelace"), None, "{file:?}");
        }
    }
    assert!(!workspace.path(&format!("ladder/uploads/{adas}.zip")).exists());
    workspace.write("roster.csv", ROSTER.replace("Ada Lovelace,1001,\n", ""));
    let site = Site::start(&workspace, "");
    site.link("Bob", &format!("/versions/{bobs}"), &format!("/versions/{bobs}/games/"));
    drop(site);
    drop(Site::start(&workspace, ""));
    workspace.kalah("verify ladder").succeeds();
}

#[test]
fn the_frozen_ladder_opens_whole() {
    let (workspace, frozen) = (Workspace::new(), project("tests/frozen/v2/ladder"));
    for file in
        walkdir::WalkDir::new(&frozen).into_iter().flatten().filter(|it| it.path().is_file())
    {
        let name = file.path().strip_prefix(&frozen).unwrap().display();
        workspace.write(&format!("ladder/{name}"), std::fs::read(file.path()).unwrap());
    }
    workspace.kalah("verify ladder").succeeds();
    workspace.kalah("import ladder --out class").succeeds();
    assert!(workspace.read("class/ada-lovelace/bot.sh").contains(": second"));
    let Some(site) = Site::first(&workspace, "") else { return };
    assert_eq!(site.submission("Ada", 6)["counts"], true);
    assert_eq!(site.submission("Bob", 7)["status"], "failed");
    site.get("Ada", "/versions/6/challenges/1").is(200);
    assert!(site.page("Teacher", "/").contains("The deadline is 2030-03-01 17:00 Europe/Berlin"));
}
