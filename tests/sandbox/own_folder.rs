//! Each process may change a copy of its bot's folder, and nothing else sees that.

use serde_json::{Value, json};

use crate::probe::{FULL, Fixture, LANDLOCK_ONLY, NAMESPACES_ONLY, PATIENT, UBUNTU, detail};

const MODES: [(&str, &str); 6] = [
    (FULL, ""),
    (FULL, "--sandbox off"),
    ("overlay", ""),
    (LANDLOCK_ONLY, ""),
    (UBUNTU, ""),
    (NAMESPACES_ONLY, ""),
];

fn each_mode(modes: &[(&'static str, &'static str)]) -> Vec<(Fixture, &'static str)> {
    modes.iter().filter_map(|&(without, flags)| Some((Fixture::without(without)?, flags))).collect()
}

/// What the bot reported in each of these games, which one supervisor runs one after another.
fn reports_of_games(fixture: &Fixture, games: usize, flags: &str) -> Vec<Value> {
    let small = "--pits 2 --stones 1 --jobs 1";
    let line = format!("match bot house:first --games {games} {small} --out run {PATIENT} {flags}");
    fixture.kalah(&line).succeeds();
    for game in fixture.workspace.games("run") {
        assert_eq!(game["reason"], "finished", "{flags}: {}", detail(&game));
    }
    fixture.reports().into_values().collect()
}

#[test]
fn scenario_20_what_a_bot_writes_in_its_folder_is_thrown_away() {
    let code = r#"
here = os.path.dirname(os.path.abspath(__file__))
before = [sorted(os.listdir(".")), sorted(os.listdir("data")), read("data/table").decode()]
write("log.txt")
write(here + "/data/new")
with open("data/table", "a") as table:
    table.write(" learned")
os.mkdir("more")
os.rename("bot.toml", "more/moved")
os.chmod("bot.py", 0o700)
os.remove("bot.py")
report(str(time.time()), [before, read("data/table").decode(), read("link").decode()])
play()"#;
    for (fixture, flags) in each_mode(&MODES) {
        fixture.bot("bot", code);
        fixture.workspace.write("bot/data/table", "given");
        std::os::unix::fs::symlink("data/table", fixture.path("bot/link")).unwrap();
        let fresh = json!([["bot.py", "bot.toml", "data", "link"], ["table"], "given"]);
        let expected = json!([fresh, "given learned", "given learned"]);
        assert_eq!(reports_of_games(&fixture, 3, flags), [(); 3].map(|()| expected.clone()));
        for entry in walkdir::WalkDir::new(fixture.workspace.cache().parent().unwrap()) {
            let path = entry.unwrap().into_path();
            assert!(!path.ends_with("log.txt"), "{path:?}");
            assert!(!path.ends_with("table") || std::fs::read(&path).unwrap() == b"given");
        }
        assert_eq!(fixture.scratch_folders_left(), 0);
    }
}

#[test]
fn a_change_that_keeps_a_files_size_and_date_is_forgotten_too() {
    let code = r#"
report(str(time.time()), read("table").decode())
found = os.stat("table")
write("table", 5)
os.utime("table", ns=(found.st_atime_ns, found.st_mtime_ns))
play()"#;
    for (fixture, flags) in each_mode(&MODES[..4]) {
        fixture.bot("bot", code);
        fixture.workspace.write("bot/table", "given");
        assert_eq!(reports_of_games(&fixture, 3, flags), ["given"; 3]);
    }
}

#[test]
fn a_large_file_is_shared_and_stays_read_only() {
    let code = r#"
attempt("change", lambda: open("book", "r+b").write(b"x"))
attempt("log", lambda: write("log.txt"))
report("size", os.path.getsize("book"))
play()"#;
    for (fixture, flags) in each_mode(&MODES[..4]) {
        fixture.bot("bot", code);
        let settings = fixture.workspace.read("bot/bot.toml");
        fixture.workspace.write("bot/bot.toml", settings + "build = 'truncate -s 40M book'");
        // No copy of the book would fit.
        let flags = format!("--scratch-size 1MiB {flags}");
        let reports = fixture.finished_game(&flags);
        assert_ne!(reports["change"], "done");
        assert_eq!((&reports["log"], &reports["size"]), (&json!("done"), &json!(40 << 20)));
        let again = crate::support::Finished::from(fixture.one_game(&flags).output().unwrap());
        assert!(!again.succeeds().stderr.contains("Building"));
    }
}

#[test]
fn what_it_writes_there_counts_against_the_scratch_size() {
    let code = r#"
def fill():
    for number in range(8):
        write(f"part{number}", 1 << 19)
    time.sleep(30)
play(fill)"#;
    for (fixture, _) in each_mode(&[MODES[0], MODES[2], MODES[3]]) {
        fixture.bot("bot", code);
        let game = fixture.game("--scratch-size 2MiB");
        assert!(detail(&game).contains("2 MiB"), "{game}");
    }
}

#[test]
fn a_crash_names_the_bots_files_as_its_author_does() {
    for (fixture, flags) in each_mode(&MODES[..2]) {
        fixture.bot("bot", "play(lambda: 1 / 0)");
        let game = fixture.game(flags);
        assert!(detail(&game).contains("File \"bot.py\""), "{game}");
    }
}
