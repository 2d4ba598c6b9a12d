//! The mistakes that we can name. A sentence claims no more than the evidence for it shows.

/// Declares each mistake with its name in `--json`, which never changes, and its sentence.
macro_rules! mistakes {
    ($($variant:ident = $name:literal: $sentence:literal,)+) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
        pub enum Mistake {
            $(#[serde(rename = $name)] $variant,)+
        }

        impl Mistake {
            pub const ALL: &[Mistake] = &[$(Mistake::$variant),+];

            /// What the bot does wrong, in one line.
            pub fn sentence(self) -> &'static str {
                match self {
                    $(Mistake::$variant => $sentence,)+
                }
            }
        }
    };
}

mistakes! {
    NoFlush = "no-flush": "It does not flush its output, so its reply stays in a buffer.",
    ReadsToEnd = "reads-to-end": "It reads to the end of input before it answers, but the input stays open for the whole game.",
    ReadsAhead = "reads-ahead": "It waits for more input than one line before it answers.",
    HeldBack = "held-back": "Its reply came only once its input was closed: it does not flush, or it reads to the end of input.",
    LateOrUnflushed = "late-or-unflushed": "Its reply came well after the limit: it is too slow, or it does not flush its moves.",
    NoNewline = "no-newline": "There is no newline after its reply.",
    NeverReady = "never-ready": "It never says ready: it does not answer the start message.",
    TakesAllForTurns = "takes-all-for-turns": "It takes every line for a turn, but the first line is a start message.",
    SilentStart = "silent-start": "No ready reached the referee.",
    AnswersOnce = "answers-once": "It answers only once, and does not go back to read the next line.",
    QuitsEarly = "quits-early": "It ends by itself before the game does.",
    SkipsTurn = "skips-turn": "It reads a turn message without answering it.",
    RepliesOnStderr = "replies-on-stderr": "It prints its reply on stderr, and only stdout is read for replies.",

    SingleQuotes = "single-quotes": "Its reply is not JSON: it has single quotes.",
    MissingQuotes = "missing-quotes": "Its reply is not JSON: its names and words lack their double quotes.",
    CapitalBoolean = "capital-boolean": "Its reply is not JSON: it has True, False or None, where JSON has true, false and null.",
    NotFinite = "not-finite": "Its reply is not JSON: it has Infinity or NaN, which JSON lacks.",
    SeveralLines = "several-lines": "Its reply is pretty-printed over several lines, and must be on one line.",
    BareReply = "bare-reply": "It prints a bare number or word, where a JSON object is needed.",
    WrongType = "wrong-type": "The \"type\" of its reply is missing or misspelt.",
    TextAfterReply = "text-after-reply": "Other text follows its reply, and the reply must end the line.",
    EncodedTwice = "encoded-twice": "Its reply is wrapped in quotes, so it is a string and not a JSON object.",
    InvalidJson = "invalid-json": "Its reply is not valid JSON: look for a missing or extra comma, colon, quote or brace.",
    NotManchester = "not-manchester": "Its reply is not in the Manchester protocol, in which it is spoken to.",
    SpeaksManchester = "speaks-manchester": "It speaks the Manchester protocol, but is entered as a JSON bot.",
    ExtraReply = "extra-reply": "It sends more replies than it is asked for, and an extra one counts for its next turn.",
    UsesWebSocket = "uses-websocket": "It is set to connect by WebSocket, as for a public server.",
    NoMoveInTime = "no-move-in-time": "It had sent no move at all when its time was up.",

    NumberAsString = "number-as-string": "It sends a number as a string, in quotes.",
    MissingTurnId = "missing-turn-id": "Its reply has no turn_id.",
    WrongTurnId = "wrong-turn-id": "Its turn_id is fixed, or its own count, and not the one that it was sent.",
    MissingPit = "missing-pit": "Its reply has no field named pit.",
    PitNotWhole = "pit-not-whole": "Its pit is not one whole number.",
    NoMoveChosen = "no-move-chosen": "It sends a placeholder such as null, 0 or -1: its search chose no move.",

    CountsFromZero = "counts-from-zero": "It counts pits from 0, but pits count from 1.",
    SentZero = "sent-zero": "It sent a 0: it counts pits from 0, or its search chose no move.",
    OneTooHigh = "one-too-high": "It adds 1 to a pit number that already counts from 1.",
    OpponentsRow = "opponents-row": "It chooses from the opponent's row, their_pits.",
    BeyondOwnRow = "beyond-own-row": "It sends a number that lies outside its own row of pits.",
    ReversedRow = "reversed-row": "It numbers its pits backward.",
    StonesForPit = "stones-for-pit": "It sends the number of stones in a pit, and not the pit's number.",
    EmptyPit = "empty-pit": "It chooses a pit that is empty.",
    UnofferedSwap = "unoffered-swap": "It swaps when no swap is on offer.",
    AssumesSouth = "assumes-south": "It assumes that it is always South.",
    IgnoresBoard = "ignores-board": "It does not go by the board that it is sent: on other boards it plays the same pits.",
    AssumesStart = "assumes-start": "It assumes that every game begins at the start position.",

    TooSlow = "too-slow": "It is too slow.",
    SlowStart = "slow-start": "It is too slow to start.",
    NeverFinishes = "never-finishes": "It is far too slow, or stuck in an endless loop or a wait.",
    PrintsTooMuch = "prints-too-much": "It prints a great deal while it thinks, and runs out of time.",
    MissingModule = "missing-module": "It imports a module that is neither in its folder nor installed.",
    OpensWindow = "opens-window": "It opens a window, and bots run without a screen.",
    EndlessRecursion = "endless-recursion": "A function calls itself too deep, and overflows the stack.",

    CrashesOnEnd = "crashes-on-end": "It crashes on the end message, or when its input closes after it.",
    NeverExits = "never-exits": "It keeps running after the end message.",
    TripsOnUnknown = "trips-on-unknown": "It crashes or stops on an unknown message or field.",
}

impl Mistake {
    /// Whether the bot may be right, given time.
    pub fn is_slowness(self) -> bool {
        use Mistake::*;
        matches!(self, TooSlow | SlowStart | NeverFinishes | PrintsTooMuch)
    }

    /// Whether it stands for several causes, which one game could not tell apart.
    pub fn is_vague(self) -> bool {
        matches!(self, Mistake::SilentStart | Mistake::HeldBack | Mistake::LateOrUnflushed)
    }
}
