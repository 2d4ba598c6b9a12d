//! What one student can learn of another, and what an upload can reach.

use std::io::Read;

use base64::prelude::{BASE64_STANDARD, Engine};

use crate::site::{Site, bot, slowly, zip};
use crate::support::{Workspace, installed};

/// A page with the data for its replays unpacked.
fn whole_text(page: &str) -> String {
    let mut text = page.to_owned();
    for part in page.split("<script type=\"application/octet-stream\"").skip(1) {
        let packed = BASE64_STANDARD.decode(part.split(['>', '<']).nth(1).unwrap()).unwrap();
        flate2::read::DeflateDecoder::new(&packed[..]).read_to_string(&mut text).unwrap();
    }
    text
}

#[test]
fn no_page_shows_a_classmates_name_words_or_fault_nor_the_seed() {
    let workspace = Workspace::new();
    let Some(site) = Site::first(&workspace, "--openings start") else { return };
    // It passes its check, in which the seed is known, and crashes in every real game.
    let script = bot("note=secret-note; echo secret-print >&2; [ ${id%%[!0-9]*} -lt 4 ] || [ $checked ] || exit 7")
        .replace("  case $line in", "  case $line in *20240901*) checked=1 ;; esac\n  case $line in");
    let bobs = site.judged("Bob", &zip(&[("bot.sh", script.as_bytes())]));
    assert_eq!(bobs["status"], "passed", "{bobs:#}");
    let (bobs, adas) = (&bobs["id"], site.enter("Ada", "note=own-note; echo own-print >&2"));
    site.ask("Ada", "POST /challenges", format!("opponent={bobs}").as_bytes()).is(303);
    let team = site.link("Ada", &format!("/versions/{adas}"), "/teams/");
    let challenge = site.link("Ada", &team, &format!("/versions/{adas}/challenges/"));

    let (mut seen, mut paths) =
        (String::new(), vec!["/".into(), "/api/v1/leaderboard".into(), challenge]);
    let mut next = 0;
    while let Some(path) = paths.get(next).cloned() {
        let page = site.get("Ada", &path).is(200).body;
        let links =
            page.split("href=\"/").skip(1).map(|it| format!("/{}", it.split('"').next().unwrap()));
        for link in links {
            if !paths.contains(&link) && paths.len() < 12 {
                paths.push(link);
            }
        }
        seen += &whole_text(&page);
        next += 1;
    }
    let plan: serde_json::Value = serde_json::from_str(&workspace.read("ladder/run.json")).unwrap();
    for secret in
        ["Noyce", "owls", "secret-note", "secret-print", "status 7", &plan["seed"].to_string()]
    {
        assert!(!seen.contains(secret), "{secret}");
    }
    assert!(["own-note", "own-print", "Won by forfeit (crash)"].iter().all(|it| seen.contains(it)));

    let own = format!("/versions/{bobs}");
    slowly("the bot rests", || site.page("Bob", &own).contains("it is given no more"));
    let ruling =
        whole_text(&site.get("Bob", &site.link("Bob", &own, &format!("{own}/games/"))).body);
    assert!(ruling.contains("status 7") && ruling.contains("secret-print"));
    let class = site.page("Teacher", "/teacher");
    let (without, with) = class.split_once("With a bot that works").unwrap();
    assert!(
        without.contains("Bob Noyce")
            && without.contains("Chen Wu")
            && with.contains("Ada Lovelace")
    );
}

#[test]
fn a_build_or_a_bot_reads_nothing_of_the_ladder() {
    let workspace = Workspace::new();
    workspace.write("staff/bot.sh", bot(": staff-secret"));
    let flags = format!("--against staff --allow-read {}", workspace.path("").display());
    let Some(site) = Site::first(&workspace, &flags).filter(|_| installed(&["make"])) else {
        return;
    };
    workspace.write("open.txt", "open-to-all");
    site.enter("Bob", ": bobs-secret");
    let (top, cache) = (workspace.path(""), workspace.cache());
    let spy = format!(
        "grep -rhaoE '(open-to-al[l]|[a-z]+-secret|Noyc[e]|SQLit[e])' {} {} >&2; exit 1",
        top.display(),
        cache.display()
    );
    let makefile = format!("bot:\n\t@{spy}\n");
    for files in [
        &[("bot.sh", bot(&spy).as_bytes())][..],
        &[("Makefile", makefile.as_bytes()), ("bot.c", b"int main(void) { return 0; }")],
    ] {
        let report = site.judged("Ada", &zip(files)).to_string();
        assert!(report.contains("open-to-all"), "{report}");
        for secret in ["bobs-secret", "staff-secret", "Noyce", "SQLite"] {
            assert!(!report.contains(secret), "{secret}: {report}");
        }
    }
}
