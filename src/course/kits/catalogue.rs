//! The files of each kit, and the code examples in its README.

use crate::engine::bots::Language;

pub struct Kit {
    /// The file that the student edits.
    pub file: &'static str,
    pub starter: &'static str,
    /// The same file in `agents/`.
    pub sample: &'static str,
    /// What the sample does, for its name.
    pub strategy: &'static str,
    /// The board and the protocol: names and text.
    pub library: &'static [(&'static str, &'static str)],
    pub function: &'static str,
    pub swap: &'static str,
    /// The code for each of [`MEANINGS`].
    pub examples: [&'static str; MEANINGS.len()],
    /// The commands that run it on a file named `input.txt`.
    pub debug: &'static str,
}

pub const MEANINGS: [&str; 14] = [
    "the stones in each pit; pit 1 is at index 0",
    "the stones in each store",
    "the moves that the side to move may play",
    "a new board, after that move",
    "whether your bot is to move",
    "whether the game has ended",
    "your store minus theirs",
    "the milliseconds that you have for this move",
    "a remark on your move, which replays show",
    "a random choice that is the same when a game is played again",
    "the board on which a game begins, for your own experiments",
    "the board for a position's text; you are the side that is to move",
    "the board as such a text, which `kalah solve` takes",
    "comparing boards, and remembering them in a table",
];

macro_rules! agent {
    ($folder:literal, $name:literal) => {
        include_str!(concat!("../../../agents/", $folder, "/", $name))
    };
}

macro_rules! library {
    ($folder:literal: $($name:literal),+) => { &[$(($name, agent!($folder, $name))),+] };
}

pub fn kit(language: Language) -> &'static Kit {
    match language {
        Language::Python => &PYTHON,
        Language::Java => &JAVA,
        Language::JavaScript => &JAVASCRIPT,
        Language::C => &C,
        Language::Cpp => &CPP,
        Language::Go => &GO,
        Language::Rust => &RUST,
    }
}

const PYTHON: Kit = Kit {
    file: "bot.py",
    starter: include_str!("starters/bot.py"),
    sample: agent!("python", "bot.py"),
    strategy: "greedy",
    library: library!("python": "kalah.py"),
    function: "choose_move",
    swap: "kalah.SWAP",
    examples: [
        "board.my_pits`, `board.their_pits",
        "board.my_store`, `board.their_store",
        "board.legal_moves()",
        "board.play(move)",
        "board.my_turn",
        "board.is_over()",
        "board.lead()",
        "board.time_ms",
        "kalah.note(\"text\")",
        "random.choice(moves)",
        "kalah.Board.start()",
        "kalah.Board.from_text(\"4,4,4/0/4,4,4/0/s\")",
        "str(board)",
        "board == other`, `table[board]",
    ],
    debug: if cfg!(windows) { "py bot.py input.txt" } else { "python3 bot.py input.txt" },
};

const JAVA: Kit = Kit {
    file: "Bot.java",
    starter: include_str!("starters/Bot.java"),
    sample: agent!("java", "Bot.java"),
    strategy: "minimax",
    library: library!("java": "Board.java", "Kalah.java"),
    function: "chooseMove",
    swap: "Board.SWAP",
    examples: [
        "board.myPits`, `board.theirPits",
        "board.myStore`, `board.theirStore",
        "board.legalMoves()",
        "board.play(move)",
        "board.myTurn",
        "board.isOver()",
        "board.lead()",
        "board.timeMs",
        "Kalah.note(\"text\")",
        "Kalah.RANDOM.nextInt(count)",
        "Board.start()",
        "Board.fromText(\"4,4,4/0/4,4,4/0/s\")",
        "board.toString()",
        "board.equals(other)`, `HashMap<Board, Integer>",
    ],
    debug: "javac -g Bot.java\njava Bot input.txt",
};

const JAVASCRIPT: Kit = Kit {
    file: "bot.js",
    starter: include_str!("starters/bot.js"),
    sample: agent!("javascript", "bot.js"),
    strategy: "playouts",
    library: library!("javascript": "kalah.js"),
    function: "chooseMove",
    swap: "kalah.SWAP",
    examples: [
        "board.myPits`, `board.theirPits",
        "board.myStore`, `board.theirStore",
        "board.legalMoves()",
        "board.play(move)",
        "board.myTurn",
        "board.isOver()",
        "board.lead()",
        "board.timeMs",
        "kalah.note(\"text\")",
        "kalah.pick(moves)",
        "kalah.Board.start()",
        "kalah.Board.fromText(\"4,4,4/0/4,4,4/0/s\")",
        "board.toString()",
        "board.equals(other)`, `table.get(board.key())",
    ],
    debug: "node bot.js input.txt",
};

const C: Kit = Kit {
    file: "bot.c",
    starter: include_str!("starters/bot.c"),
    sample: agent!("c", "bot.c"),
    strategy: "alphabeta",
    library: library!("c": "kalah.c", "kalah.h"),
    function: "choose_move",
    swap: "SWAP",
    examples: [
        "board->my_pits`, `board->their_pits",
        "board->my_store`, `board->their_store",
        "count = legal_moves(board, moves)",
        "play(board, move)",
        "board->my_turn",
        "is_over(board)",
        "lead(board)",
        "board->time_ms",
        "note(\"depth %d\", depth)",
        "rand() % count",
        "board_start(NULL)",
        "board_from_text(\"4,4,4/0/4,4,4/0/s\", NULL)",
        "char text[MAX_BOARD_\"4,4,4/0/4,4,4/0/s\"]; board_to_text(board, text)",
        "board_equals(board, &other)`, `board_hash(board)",
    ],
    debug: "cc -g -o bot bot.c kalah.c\n./bot input.txt",
};

const CPP: Kit = Kit {
    file: "bot.cpp",
    starter: include_str!("starters/bot.cpp"),
    sample: agent!("cpp", "bot.cpp"),
    strategy: "ordered",
    library: library!("cpp": "kalah.hpp"),
    function: "choose_move",
    swap: "kalah::SWAP",
    examples: [
        "board.my_pits`, `board.their_pits",
        "board.my_store`, `board.their_store",
        "board.legal_moves()",
        "board.play(move)",
        "board.my_turn",
        "board.is_over()",
        "board.lead()",
        "board.time_ms",
        "kalah::note(\"text\")",
        "std::rand() % count",
        "kalah::Board::start()",
        "kalah::Board::from_text(\"4,4,4/0/4,4,4/0/s\")",
        "board.to_text()",
        "board == other`, `std::unordered_map<kalah::Board, int>",
    ],
    debug: "c++ -std=c++17 -g -o bot bot.cpp\n./bot input.txt",
};

const GO: Kit = Kit {
    file: "bot.go",
    starter: include_str!("starters/bot.go"),
    sample: agent!("go", "bot.go"),
    strategy: "chains",
    library: library!("go": "kalah.go", "go.mod"),
    function: "chooseMove",
    swap: "Swap",
    examples: [
        "board.MyPits`, `board.TheirPits",
        "board.MyStore`, `board.TheirStore",
        "board.LegalMoves()",
        "board.Play(move)",
        "board.MyTurn",
        "board.IsOver()",
        "board.Lead()",
        "board.TimeMs",
        "Note(\"text\")",
        "Random.Intn(count)",
        "StartBoard(StandardRules())",
        "BoardFromText(\"4,4,4/0/4,4,4/0/s\", StandardRules())",
        "board.String()",
        "board.Equals(other)`, `table[board.Key()]",
    ],
    debug: "go run . input.txt",
};

const RUST: Kit = Kit {
    file: "bot.rs",
    starter: include_str!("starters/bot.rs"),
    sample: agent!("rust", "bot.rs"),
    strategy: "deepening",
    library: library!("rust": "kalah.rs"),
    function: "choose_move",
    swap: "kalah::SWAP",
    examples: [
        "board.my_pits`, `board.their_pits",
        "board.my_store`, `board.their_store",
        "board.legal_moves()",
        "board.play(chosen)",
        "board.my_turn",
        "board.is_over()",
        "board.lead()",
        "board.time_ms",
        "kalah::note(\"text\")",
        "kalah::pick(&moves)",
        "Board::start(kalah::Rules::default())",
        "Board::from_text(\"4,4,4/0/4,4,4/0/s\", kalah::Rules::default())",
        "board.to_string()",
        "board == other`, `HashMap<Board, i32>",
    ],
    debug: "rustc --edition 2021 -g bot.rs\n./bot input.txt",
};
