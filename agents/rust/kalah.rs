//! The board, and the talk with the referee. There is no need to change this file.

#![allow(dead_code, reason = "a bot need not use all of the kit")]

use std::cell::Cell;
use std::fmt;
use std::fs::File;
use std::hash::{Hash, Hasher};
use std::io::{self, BufRead, BufReader, Read};

/// The move that changes seats. It exists only under a pie rule.
pub const SWAP: i32 = -1;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Capture {
    #[default]
    NeedsOpposite,
    Always,
    Never,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Pie {
    #[default]
    Off,
    AfterTurn,
    AfterMove,
}

/// The rules in force. The default is the standard game.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Rules {
    pub pits: usize,
    pub stones: i32,
    pub capture: Capture,
    pub leftovers_to_finisher: bool,
    pub pie: Pie,
    pub end_at_majority: bool,
}

impl Default for Rules {
    fn default() -> Rules {
        Rules {
            pits: 6,
            stones: 4,
            capture: Capture::NeedsOpposite,
            leftovers_to_finisher: false,
            pie: Pie::Off,
            end_at_majority: false,
        }
    }
}

/// One side's pits. Only the first `rules.pits` places are in use; the rest hold 0.
pub type Row = [i32; 16];

/// A position. "My" always means your bot, whoever is to move.
/// Pits are numbered from 1, so the stones in pit 1 are `my_pits[0]`.
/// Boards can be compared with `==`, printed with `{}`, and used as the keys of a `HashMap`.
#[derive(Clone, Copy, Default)]
pub struct Board {
    pub rules: Rules,
    pub my_pits: Row,
    pub my_store: i32,
    pub their_pits: Row,
    pub their_store: i32,
    pub my_turn: bool,
    pub can_swap: bool,
    /// The most milliseconds that this move may take.
    pub time_ms: i32,
    before_swap: bool,
    is_north: bool,
}

impl Board {
    /// The board on which a game begins, with you to move.
    pub fn start(rules: Rules) -> Board {
        let mut board = Board { rules, my_turn: true, time_ms: 1000, ..Board::default() };
        board.my_pits[..rules.pits].fill(rules.stones);
        Board { their_pits: board.my_pits, before_swap: rules.pie != Pie::Off, ..board }
    }

    /// The board for a text such as `4,4,4/0/4,4,4/0/s`. You are the side that is to move.
    pub fn from_text(text: &str, rules: Rules) -> Board {
        Board::parse(text, rules)
            .unwrap_or_else(|| panic!("{text:?} is not a position such as 4,4,4/0/4,4,4/0/s"))
    }

    /// The pits that the side to move may play, and then `SWAP` if it is on offer.
    pub fn legal_moves(&self) -> Vec<i32> {
        let mut moves = Vec::with_capacity(self.rules.pits + 1);
        if !self.is_over() {
            let pits = (1..=self.rules.pits as i32).chain([SWAP]);
            moves.extend(pits.filter(|&chosen| self.offers(chosen)));
        }
        moves
    }

    /// The board after a move by the side to move. This board stays as it is.
    pub fn play(&self, chosen: i32) -> Board {
        let is_legal = !self.is_over() && self.offers(chosen);
        assert!(
            is_legal,
            "{chosen} is not among the legal moves {:?} of {self}",
            self.legal_moves()
        );
        let mut after = *self;
        let mut again = false;
        if chosen == SWAP {
            after.change_sides();
        } else if self.my_turn {
            again = after.sow(chosen);
        } else {
            after.change_sides();
            again = after.sow(chosen);
            after.change_sides();
        }
        again &= !(self.before_swap && self.rules.pie == Pie::AfterMove);
        after.my_turn = self.my_turn == again;
        after.can_swap = self.before_swap && !again && !after.is_over();
        after.before_swap = self.before_swap && again && !after.is_over();
        after
    }

    /// Whether the game has ended. The stores are then the final score.
    pub fn is_over(&self) -> bool {
        let (mine, theirs) = self.stones_in_rows();
        mine == 0 || theirs == 0 || self.rules.end_at_majority && self.lead().abs() > mine + theirs
    }

    /// How many more stones my store holds than theirs.
    pub fn lead(&self) -> i32 {
        self.my_store - self.their_store
    }

    /// The stones in my pits, and those in theirs.
    pub fn stones_in_rows(&self) -> (i32, i32) {
        (self.my_pits.iter().sum(), self.their_pits.iter().sum())
    }

    fn parse(text: &str, rules: Rules) -> Option<Board> {
        let parts: Vec<&str> = text.split('/').map(str::trim).collect();
        let [south, south_store, north, north_store, mover @ ("s" | "n")] = parts[..] else {
            return None;
        };
        let pits = south.split(',').count();
        let count = |number: &str| number.trim().parse::<u16>().ok().map(i32::from);
        let read_row = |part: &str| {
            let mut counts = part.split(',').map(count).collect::<Option<Vec<_>>>()?;
            (counts.len() == pits && pits <= 16).then(|| counts.resize(16, 0))?;
            Row::try_from(counts).ok()
        };
        let mut board = Board::start(Rules { pits: pits.min(16), ..rules });
        (board.my_pits, board.my_store) = (read_row(south)?, count(south_store)?);
        (board.their_pits, board.their_store) = (read_row(north)?, count(north_store)?);
        if mover == "n" {
            board.change_sides();
        }
        board.bank_leftovers();
        Some(Board { before_swap: board.leads_to_swap(), ..board })
    }

    /// All that tells two positions apart, which `time_ms` does not.
    fn key(&self) -> ([&[i32]; 2], [i32; 2], [bool; 4]) {
        let rows = [&self.my_pits[..self.rules.pits], &self.their_pits[..self.rules.pits]];
        let flags = [self.my_turn, self.is_north, self.can_swap, self.before_swap];
        (rows, [self.my_store, self.their_store], flags)
    }

    /// Whether a game that begins with this board has a swap to come.
    fn leads_to_swap(&self) -> bool {
        Board { before_swap: true, ..*self } == Board::start(self.rules)
    }

    fn offers(&self, chosen: i32) -> bool {
        let row = if self.my_turn { &self.my_pits } else { &self.their_pits };
        match chosen {
            SWAP => self.can_swap,
            1..=16 => row[chosen as usize - 1] > 0,
            _ => false,
        }
    }

    fn change_sides(&mut self) {
        std::mem::swap(&mut self.my_pits, &mut self.their_pits);
        std::mem::swap(&mut self.my_store, &mut self.their_store);
        self.is_north = !self.is_north;
    }

    /// Plays one of my pits, and says whether the last stone fell in my store.
    fn sow(&mut self, pit: i32) -> bool {
        let store = self.rules.pits;
        let mut at = pit as usize - 1;
        for _ in 0..std::mem::take(&mut self.my_pits[at]) {
            at = if at == 2 * store { 0 } else { at + 1 };
            match at {
                _ if at < store => self.my_pits[at] += 1,
                _ if at == store => self.my_store += 1,
                _ => self.their_pits[at - store - 1] += 1,
            }
        }

        if at < store && self.my_pits[at] == 1 && self.rules.capture != Capture::Never {
            let facing = &mut self.their_pits[store - 1 - at];
            if *facing > 0 || self.rules.capture == Capture::Always {
                self.my_store += 1 + std::mem::take(facing);
                self.my_pits[at] = 0;
            }
        }
        self.bank_leftovers();
        at == store
    }

    fn bank_leftovers(&mut self) {
        let (mine, theirs) = self.stones_in_rows();
        if mine == 0 || theirs == 0 {
            self.my_store += if self.rules.leftovers_to_finisher { theirs } else { mine };
            self.their_store += if self.rules.leftovers_to_finisher { mine } else { theirs };
            (self.my_pits, self.their_pits) = Default::default();
        }
    }

    fn read_turn(&mut self, line: &str) {
        (self.my_pits, self.my_store) = (row(line, "my_pits"), number(line, "my_store"));
        self.their_pits = row(line, "their_pits");
        self.their_store = number(line, "their_store");
        self.my_turn = true;
        self.can_swap = field(line, "can_swap") == "true";
        self.time_ms = number(line, "time_ms");
        self.is_north = field(line, "side") == "north";

        // Under a pie rule, the swap is offered after South's first turn from the start.
        if number(line, "turn_id") == 1 {
            self.before_swap = self.leads_to_swap();
        }
        self.before_swap &= !self.is_north && field(line, "their_moves").is_empty();
    }
}

impl PartialEq for Board {
    fn eq(&self, other: &Board) -> bool {
        self.key() == other.key()
    }
}

impl Eq for Board {}

impl Hash for Board {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.key().hash(hasher);
    }
}

/// The text that `kalah solve` takes: South's pits and store, North's, and the mover.
impl fmt::Display for Board {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let mut halves = [(self.my_pits, self.my_store), (self.their_pits, self.their_store)];
        if self.is_north {
            halves.reverse();
        }
        for (row, store) in halves {
            let counts: Vec<String> = row[..self.rules.pits].iter().map(i32::to_string).collect();
            write!(f, "{}/{store}/", counts.join(","))?;
        }
        f.write_str(if self.my_turn == self.is_north { "n" } else { "s" })
    }
}

impl fmt::Debug for Board {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

thread_local! {
    static REMARK: Cell<String> = const { Cell::new(String::new()) };
    static RANDOM: Cell<u64> = const { Cell::new(0) };
}

/// Adds a short remark to the move that you are about to return. Replays show it.
pub fn note(text: impl ToString) {
    REMARK.set(text.to_string());
}

/// A random item, which is the same whenever a game is played again.
pub fn pick<T: Copy>(items: &[T]) -> T {
    RANDOM.set(RANDOM.get().wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407));
    items[(RANDOM.get() >> 33) as usize % items.len()]
}

/// Plays a game with the referee, or from saved input if an argument names such a file.
pub fn run(mut choose_move: impl FnMut(&Board) -> i32) -> io::Result<()> {
    let mut board = Board::default();
    for line in BufReader::new(open_input()?).lines() {
        let line = &line?;
        if field(line, "type") == "start" {
            board.rules = read_rules(line);
            RANDOM.set(number(line, "seed") as u64);
            println!(r#"{{"type":"ready"}}"#);
        } else if field(line, "type") == "turn" {
            board.read_turn(line);
            answer(number(line, "turn_id"), choose_move(&board), board.can_swap);
        }
    }
    Ok(())
}

fn open_input() -> io::Result<Box<dyn Read>> {
    for argument in std::env::args_os().skip(1) {
        let mut head = [0; 32];
        let is_file = File::open(&argument).and_then(|mut file| file.read(&mut head)).is_ok();
        if is_file && String::from_utf8_lossy(&head).contains(r#""type":"start""#) {
            return Ok(Box::new(File::open(argument)?));
        }
    }
    if std::env::var_os("KALAH_SCRATCH").is_none() {
        eprintln!("No argument names a saved input file, so the bot reads stdin.");
        eprintln!("To see it play, run `kalah play .` in its folder.");
    }
    Ok(Box::new(io::stdin()))
}

fn read_rules(line: &str) -> Rules {
    Rules {
        pits: number(line, "pits") as usize,
        stones: number(line, "stones"),
        capture: match field(line, "capture") {
            "always" => Capture::Always,
            "never" => Capture::Never,
            _ => Capture::NeedsOpposite,
        },
        leftovers_to_finisher: field(line, "leftovers") == "finisher",
        pie: match field(line, "pie") {
            "after-turn" => Pie::AfterTurn,
            "after-move" => Pie::AfterMove,
            _ => Pie::Off,
        },
        end_at_majority: field(line, "end_at_majority") == "true",
    }
}

fn answer(turn_id: i32, chosen: i32, can_swap: bool) {
    let mut fields = match chosen {
        SWAP if can_swap => format!(r#""type":"swap","turn_id":{turn_id}"#),
        pit => format!(r#""type":"move","turn_id":{turn_id},"pit":{pit}"#),
    };
    let remark = REMARK.take().replace(char::is_control, " ");
    if !remark.is_empty() {
        fields += &format!(r#","note":"{}""#, remark.replace('\\', r"\\").replace('"', "\\\""));
    }
    println!("{{{fields}}}");
}

/// A field's text, without its quotes or brackets. The referee's lines are flat and plain.
fn field<'a>(line: &'a str, name: &str) -> &'a str {
    let value = line.split_once(&format!("\"{name}\":")).map_or("", |(_, value)| value);
    let ends: &[char] = if value.starts_with('[') { &[']'] } else { &[',', '}'] };
    value.split(ends).next().unwrap_or("").trim_matches(['"', '['])
}

fn number(line: &str, name: &str) -> i32 {
    field(line, name).parse().expect("the referee sends whole numbers")
}

fn row(line: &str, name: &str) -> Row {
    let mut counts = field(line, name).split(',').flat_map(str::parse);
    std::array::from_fn(|_| counts.next().unwrap_or(0))
}
