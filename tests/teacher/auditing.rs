//! `kalah audit`, on generated classes with planted offenders.

use std::collections::BTreeSet;
use std::fs;
use std::io::Write;

use mancala_referee::record::{GameResult, Reason};
use mancala_referee::rules::{BySide, Game, Move, Side};

use crate::downloads::{file, zip};
use crate::runs::PATIENT;
use crate::sample_bots::{Pick, python};
use crate::support::{KALAH, Workspace, installed, project};

/// What the bots of a class have in common, with blanks for what each student chose.
const SEARCH: &str = r#"DEPTH = #depth

def worth(board):
    return #worth

def search(board, depth):
    if depth == 0 or board.is_over():
        return worth(board)
    values = [search(board.play(move), depth - 1) for move in board.legal_moves()]
    return max(values) if board.my_turn else min(values)

def choose_move(board):
    return max(board.legal_moves(), key=lambda move: search(board.play(move), DEPTH))

run(choose_move)
"#;

/// Many differ from another in one number or one name only.
fn honest(number: usize) -> String {
    let term =
        ["sum(board.my_pits)", "sum(board.their_pits)", "max(board.my_pits)", "board.my_turn"];
    let worth = format!("{} * board.lead() + {}", 5 + number / 8, term[number % 4]);
    let code =
        SEARCH.replace("#depth", &(1 + number / 4 % 2).to_string()).replace("#worth", &worth);
    format!("from kalah import run\n{code}")
}

impl Workspace {
    fn kit_bot(&self, name: &str, code: impl AsRef<[u8]>) {
        let library = fs::read(project("agents/python/kalah.py")).unwrap();
        self.write(&format!("class/{name}/kalah.py"), library);
        self.write(&format!("class/{name}/bot.py"), code);
    }

    /// Writes one part of a language's kit as release 1 had it.
    fn released_kit(&self, name: &str, language: &str, part: &str) {
        let archive = fs::File::open(project("src/course/kits/release-1.zip")).unwrap();
        zip::ZipArchive::new(archive).unwrap().extract(self.path("release-1")).unwrap();
        for part in [part, "library"] {
            for entry in self.path(&format!("release-1/{language}/{part}")).read_dir().unwrap() {
                let entry = entry.unwrap();
                let place = format!("class/{name}/{}", entry.file_name().display());
                self.write(&place, fs::read(entry.path()).unwrap());
            }
        }
    }

    /// Enters the class in a run, and plays next to none of its games.
    fn enter_class(&self) {
        let flags = format!("--against house:first --games 2 --shard 1/1000 {PATIENT}");
        self.kalah(&format!("tournament --bots class {flags} --out run")).succeeds();
    }

    /// Rewrites the games of two bots, so that the first makes the move that looks worst.
    fn throw_games(&self, thrower: &str, friend: &str) {
        let mut log = Vec::new();
        for mut record in self.records("run") {
            let seats = Side::BOTH.map(|side| record.name(side));
            if seats == [thrower, friend] || seats == [friend, thrower] {
                let loser = if record.south == thrower { Side::South } else { Side::North };
                let mut game = record.first_position().unwrap();
                record.moves.clear();
                while !game.is_over() {
                    let moves = game.legal_moves();
                    let chosen = moves.min_by_key(|&it| lead(after(game, it), loser, 3)).unwrap();
                    record.moves.push(chosen);
                    game = after(game, chosen);
                }
                record.times_us = vec![1; record.moves.len()];
                record.scores = BySide::from_fn(|side| game.position().store(side));
                (record.result, record.reason) =
                    (GameResult::win_for(loser.other()), Reason::Finished);
            }
            log.extend(record.to_line());
        }
        self.write("run/games.jsonl", log);
    }

    fn findings(&self) -> Vec<String> {
        self.columns("run/audit.csv", &["finding", "bot", "other"])
    }
}

fn after(mut game: Game, played: Move) -> Game {
    game.play(played).unwrap();
    game
}

/// A player's lead after a few more good moves.
fn lead(game: Game, player: Side, depth: u32) -> i32 {
    let store = |side| i32::from(game.position().store(side));
    if depth == 0 || game.is_over() {
        return store(player) - store(player.other());
    }
    let leads = game.legal_moves().map(|it| lead(after(game, it), player, depth - 1));
    if game.player_to_move() == player { leads.max() } else { leads.min() }.unwrap()
}

#[test]
fn ten_offenders_are_found_among_sixty_honest_bots() {
    if !installed(&["python3"]) {
        return;
    }
    let work = Workspace::new();
    for number in 0..66 {
        let name = match number {
            0..50 => format!("honest-{number}"),
            50..54 => format!("honest-alone-{number}"),
            54..60 => format!("honest-lent-{number}"),
            60..63 => format!("thrower-{number}"),
            _ => format!("carrier-{number}"),
        };
        match number {
            50..54 => {
                let pick = format!("[{number} % len(message[\"legal\"])]");
                work.write(
                    &format!("class/{name}/bot.py"),
                    python(Pick::First).replace("[0]", &pick),
                );
            }
            65 => {}
            _ => work.kit_bot(&name, honest(number)),
        }
    }
    let renamed = honest(54).replace("worth", "h").replace("search", "ab").replace("board", "b");
    work.kit_bot("copy-renamed", renamed.replace(":\n", ":  # mine\n\n").replace('\n', "\r\n"));
    work.kit_bot("copy-padded", honest(55).replace("    ", "\t") + "def unused():\n    return 7\n");
    work.write("class/copy-padded/notes.py", "IDEAS = ['go deeper']\n");
    let whole = honest(56);
    let (helpers, main) = whole.split_at(whole.find("def choose_move").unwrap());
    let (constants, helpers) = helpers.split_at(helpers.find("def worth").unwrap());
    work.kit_bot("copy-split", format!("from ai import *\n{constants}{main}"));
    work.write("class/copy-split/ai.py", helpers);
    work.kalah("new python class/starter-new").succeeds();
    work.write("class/starter-new/junk.py", "def think(depth):\n    return depth + 1\n");
    work.released_kit("starter-sample", "python", "sample");
    let binary = fs::read(KALAH).unwrap();
    work.write("class/carrier-63/data/weights.dat", &binary);
    let mut packed = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    packed.write_all(&binary).unwrap();
    work.write("class/carrier-64/book.bin", packed.finish().unwrap());
    work.write("class/honest-0/manual.md", fs::read(project("docs/bots.md")).unwrap());

    let format = "--format swiss --rounds 3 --games 4 --pits 5 --stones 3";
    work.kalah(&format!("tournament --bots class {format} {PATIENT} --out run")).succeeds();
    work.kalah("audit run").succeeds().says("the run has no review");

    let mut planted: Vec<String> = [
        "copy|copy-padded|honest-lent-55",
        "copy|copy-renamed|honest-lent-54",
        "copy|copy-split|honest-lent-56",
        "copy|honest-lent-54|copy-renamed",
        "copy|honest-lent-55|copy-padded",
        "copy|honest-lent-56|copy-split",
        "starter|starter-new|",
        "starter|starter-sample|",
        "carries-referee|carrier-63|",
        "carries-referee|carrier-64|",
    ]
    .map(String::from)
    .into();
    assert_eq!(work.findings(), planted);

    let records = work.records("run");
    for thrower in ["thrower-60", "thrower-61", "thrower-62"] {
        let game = records.iter().find(|it| it.south == thrower && it.north.starts_with("honest"));
        work.throw_games(thrower, &game.unwrap().north);
        planted.push(format!("thrown-games|{thrower}|{}", game.unwrap().north));
    }
    work.kalah("standings run").succeeds();
    work.kalah("review run").succeeds();
    work.kalah("audit run").succeeds().says("13 findings in 70 bots");
    assert_eq!(work.findings(), planted);

    work.write("rubric.toml", "[[part]]\nmeasure = 'points'\npoints = 10\n");
    work.kalah("grade run --rubric rubric.toml")
        .succeeds()
        .says("`kalah audit run` has 13 findings");
}

#[test]
fn the_export_has_each_tools_layout_and_replaces_only_an_export() {
    if !installed(&["python3"]) {
        return;
    }
    let work = Workspace::new();
    work.kit_bot("aa", honest(0));
    work.kit_bot("bb", honest(1));
    work.write("class/bb/extra.zip", zip(&[file("a.txt", "nothing")]));
    work.released_kit("cc", "python", "starter");
    work.enter_class();
    work.kalah("audit run --export out").succeeds().says("-bc jplag/python3/base-code");
    assert_eq!(work.findings(), ["starter|cc|"]);

    let files: BTreeSet<String> = work.files_in("out").into_iter().collect();
    for expected in [
        "jplag/python3/submissions/aa/bot.py",
        "jplag/python3/base-code/current/library/kalah.py",
        "jplag/python3/base-code/current/starter/bot.py",
        "dolos/python/base-code.py",
    ] {
        assert!(files.contains(expected), "{expected} is not in {files:?}");
    }
    assert!(!files.iter().any(|name| name.ends_with(".zip")));
    let listed = work.columns("out/dolos/python/info.csv", &["filename", "full_name"]);
    assert_eq!(listed, ["aa", "bb", "cc"].map(|bot| format!("submissions/{bot}.py|{bot}")));
    assert!(work.read("out/dolos/python/submissions/bb.py").contains(&honest(1)));

    fs::remove_dir_all(work.path("class/cc")).unwrap();
    work.enter_class();
    work.kalah("audit run --export out").succeeds().says("Nothing was found in 2 bots");
    assert!(!work.files_in("out").iter().any(|name| name.contains("cc")));
    work.kalah("audit run --export class").exits(2).says("holds other files");

    fs::remove_dir_all(work.path("run/bots")).unwrap();
    work.kalah("audit run")
        .succeeds()
        .says("no copy of these bots, so their files were not checked: aa, bb");
    work.kalah("publish run").succeeds();
    work.kalah("audit run/published").exits(2).says("published copy");
}
