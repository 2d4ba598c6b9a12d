//! Each kit's board against the perft data and the referee's own rules.
//!
//! A driver takes the place of the student's file. For each turn it walks the tree as deep as
//! `time_ms` says, and notes its count of leaves, a checksum of every board that it met, and how many
//! of them differ. It adds whether the board is the start, whether it equals the board of its own
//! text, and the text after its move. With a `time_ms` of 0 it just returns -1.

use std::collections::HashSet;
use std::process::Command;

use mancala_referee::protocol::{Reply, Request, Start, Turn};
use mancala_referee::rules::{Capture, Game, Leftovers, Move, Pie, Position, Rules, Side};
use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};

use crate::support::{Finished, Workspace, installed, project};

const QUICK_NODES: u64 = 2_000;
/// A note with all that JSON must escape. The drivers put it in front of their figures.
const AWKWARD: &str = "\"é\\ ";

struct Case {
    game: Game,
    turn_id: u32,
    depth: u32,
    /// From `perft.csv`.
    leaves: Option<u64>,
}

#[derive(Default)]
struct Script {
    lines: Vec<u8>,
    cases: Vec<Case>,
}

impl Script {
    fn start(&mut self, rules: Rules) {
        Request::Start(Start::new(rules, 1)).write_line(&mut self.lines);
    }

    fn ask(&mut self, case: Case, their_moves: Vec<u8>) {
        let mut turn = Turn::new(&case.game, case.turn_id);
        (turn.time_ms, turn.their_moves) = (case.depth, their_moves);
        turn.write_line(&mut self.lines);
        self.cases.push(case);
    }

    fn add_perft_rows(&mut self) {
        let mut rows = csv::Reader::from_path(project("tests/data/perft.csv")).unwrap();
        for row in rows.deserialize::<(u8, u8, Capture, Leftovers, u32, u64)>() {
            let (pits, stones, capture, leftovers, depth, nodes) = row.unwrap();
            let mut rules = Rules::default().with_board(pits, stones).unwrap();
            (rules.capture, rules.leftovers) = (capture, leftovers);
            if nodes <= QUICK_NODES {
                self.start(rules);
                self.ask(
                    Case { game: Game::new(rules), turn_id: 1, depth, leaves: Some(nodes) },
                    Vec::new(),
                );
            }
        }
    }

    /// A random game, as one of its players is told it.
    fn add_game(&mut self, mut game: Game, player: Side, depth: u32, random: &mut ChaCha8Rng) {
        self.start(*game.rules());
        self.lines.extend(b"{\"type\":\"later\",\"pits\":1}\n");
        let mut their_moves = Vec::new();
        for turn_id in 1..80 {
            let moves: Vec<Move> = game.legal_moves().collect();
            let Some(&last) = moves.last() else { break };
            let draw = random.next_u32() as usize;
            let chosen = if game.can_swap() && draw.is_multiple_of(3) {
                last
            } else {
                moves[draw % moves.len()]
            };
            if game.player_to_move() == player {
                self.ask(
                    Case { game, turn_id, depth, leaves: None },
                    std::mem::take(&mut their_moves),
                );
            } else if let Move::Pit(pit) = chosen {
                their_moves.push(pit);
            }
            game.play(chosen).unwrap();
        }
    }
}

fn script() -> Script {
    let mut script = Script::default();
    script.add_perft_rows();
    assert!(script.cases.len() > 100);
    let mut random = ChaCha8Rng::seed_from_u64(1);
    for (pits, stones, depth) in
        [(1, 1, 4), (2, 2, 4), (3, 3, 3), (3, 9, 2), (6, 4, 2), (16, 64, 1)]
    {
        let mut rules = Rules::default().with_board(pits, stones).unwrap();
        for setting in 0..36 {
            rules.capture = Capture::ALL[setting % 3];
            rules.pie = Pie::ALL[setting / 3 % 3];
            rules.leftovers = Leftovers::ALL[setting / 9 % 2];
            rules.end_at_majority = setting >= 18;
            if pits < 16 || setting % 7 == 0 {
                let player = if pits == 3 || random.next_u32().is_multiple_of(2) {
                    Side::South
                } else {
                    Side::North
                };
                script.add_game(Game::new(rules), player, depth, &mut random);
            }
        }
    }
    // The pie rule does not hold in a game from any other position.
    let mut rules = Rules::default().with_board(3, 3).unwrap();
    rules.pie = Pie::AfterMove;
    for start in ["3,3,3/0/3,3,3/0/n", "3,3,3/1/3,3,3/0/s", "3,3,3/0/3,3,4/0/s"] {
        let start: Position = start.parse().unwrap();
        script.add_game(Game::from_position(rules, start).unwrap(), start.mover(), 3, &mut random);
    }
    script.start(rules);
    script.ask(Case { game: Game::new(rules), turn_id: 1, depth: 0, leaves: None }, Vec::new());
    script
}

/// What tells two of a kit's boards apart.
type Key = (Position, [bool; 3]);

fn key(game: &Game) -> Key {
    (*game.position(), [game.can_swap(), game.swap_pending(), game.swapped()])
}

fn expected_reply(Case { game, turn_id, depth, leaves }: Case) -> Reply {
    let turn_id = turn_id.into();
    if depth == 0 {
        return Reply::Move { turn_id, pit: -1, note: None };
    }
    let (mut sum, mut seen, mut after) = (0, HashSet::new(), game);
    let counted = walk(&game, game.player_to_move(), depth, &mut sum, &mut seen);
    let chosen = game.legal_moves().last().unwrap();
    after.play(chosen).unwrap();
    let from_text = Game::from_position(*game.rules(), *game.position()).unwrap();
    let note = Some(format!(
        "{AWKWARD}{} {sum} {} {} {} {}",
        leaves.unwrap_or(counted),
        seen.len(),
        u8::from(game == Game::new(*game.rules())),
        u8::from(key(&game).1[..2] == key(&from_text).1[..2]),
        after.position()
    ));
    match chosen {
        Move::Pit(pit) => Reply::Move { turn_id, pit: pit.into(), note },
        Move::Swap => Reply::Swap { turn_id, note },
    }
}

/// What the drivers compute, by the referee's rules.
fn walk(game: &Game, me: Side, depth: u32, sum: &mut u64, seen: &mut HashSet<Key>) -> u64 {
    seen.insert(key(game));
    let (board, seat) = (game.position(), game.seat_of(me));
    let is_my_turn = !game.is_over() && game.player_to_move() == me;
    let flags = [is_my_turn, game.can_swap(), game.is_over()].map(u16::from);
    let stores = [board.store(seat), board.store(seat.other())];
    for &number in [board.row(seat), board.row(seat.other()), &stores, &flags].concat().iter() {
        *sum = (*sum * 31 + u64::from(number)) % 1_000_003;
    }
    let after = |chosen| {
        let mut next = *game;
        next.play(chosen).unwrap();
        walk(&next, me, depth - 1, sum, seen)
    };
    if depth == 0 { 1 } else { game.legal_moves().map(after).sum() }
}

/// Builds and runs the kit with the very commands that its README gives for debugging, and with
/// arguments of the bot's own.
fn agrees_with_the_rules(language: &str, file: &str, program: &str) {
    if !installed(&[program, "sh"]) {
        return;
    }
    let (workspace, script) = (Workspace::new(), script());
    workspace.kalah(&format!("new {language} .")).succeeds();
    std::fs::copy(project("tests/bots/drivers").join(file), workspace.path(file)).unwrap();
    workspace.write("input.txt", &script.lines);
    let readme = workspace.read("README.md");
    let mut shell = Command::new("sh");
    let commands = readme.rsplit("```").nth(1).unwrap();
    let commands = commands.replace("input.txt", "--depth 8 README.md input.txt");
    shell.args(["-ec", &commands]).current_dir(workspace.path(""));
    let ran = Finished::from(shell.env("GOCACHE", workspace.cache()).output().unwrap()).succeeds();

    let replies =
        ran.stdout.lines().map(|line| Reply::find(line.as_bytes()).unwrap().reply.unwrap());
    let moves: Vec<Reply> =
        replies.filter(|reply| *reply != Reply::Ready { reuse: false }).collect();
    assert_eq!(moves.len(), script.cases.len());
    for (reply, case) in moves.into_iter().zip(script.cases) {
        let game = case.game;
        assert_eq!(reply, expected_reply(case), "{game:?}");
    }
}

macro_rules! boards {
    ($($language:ident: $file:literal $program:literal,)+) => {$(
        #[test]
        fn $language() {
            agrees_with_the_rules(stringify!($language), $file, $program);
        }
    )+};
}

boards! {
    python: "bot.py" "python3",
    java: "Bot.java" "javac",
    javascript: "bot.js" "node",
    c: "bot.c" "cc",
    cpp: "bot.cpp" "c++",
    go: "bot.go" "go",
    rust: "bot.rs" "rustc",
}
