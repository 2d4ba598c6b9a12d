//! How to mend each mistake, with a line of code in the bot's language.

use super::snippets::*;
use super::{BotTraits, Mistake, kgp};
use crate::engine::dialect::Protocol;

impl Mistake {
    /// The mistake's sentence, then the lines of its fix.
    pub fn advice(self, traits: BotTraits) -> Vec<String> {
        std::iter::once(self.sentence().to_owned()).chain(self.fix(traits)).collect()
    }

    /// What to do, and then how in this language, if we know it.
    pub fn fix(self, BotTraits { language, protocol, has_kit }: BotTraits) -> Vec<String> {
        let (words, code) = match protocol {
            Protocol::Manchester => self.manchester_remedy().unwrap_or_else(|| self.remedy()),
            Protocol::Kgp => kgp::remedy(self).map_or_else(|| self.remedy(), |it| (it, &[])),
            Protocol::Json => {
                self.kit_remedy().filter(|_| has_kit).unwrap_or_else(|| self.remedy())
            }
        };
        let known = LANGUAGES.iter().position(|&(name, _)| Some(name) == language);
        let examples = known.into_iter().flat_map(|index| {
            code.iter().map(move |code| format!("In {}: {}", LANGUAGES[index].1, code[index]))
        });
        std::iter::once(format!("Fix: {words}")).chain(examples).collect()
    }

    fn remedy(self) -> (&'static str, &'static [Code]) {
        use Mistake::*;
        const REPLIES: &[Code] = &[SEND_READY, SEND_MOVE];
        match self {
            NoFlush => ("flush after every reply.", &[SEND_LINE]),
            ReadsToEnd | ReadsAhead => {
                ("read one line, answer it, and only then read the next.", &[READ_LINES])
            }
            HeldBack => (
                "answer each line as it comes, and flush. `kalah check` tells which it is.",
                &[SEND_LINE],
            ),
            LateOrUnflushed => (
                "take less time, and flush after every reply. `kalah check` tells which it is.",
                &[SEND_LINE],
            ),
            TakesAllForTurns => {
                (r#"look at each line's type, and move only when it is "turn"."#, &[ONLY_ON_TURN])
            }
            NoNewline => ("end every reply with a newline.", &[SEND_LINE]),
            NeverReady => (
                r#"when a line's type is "start", print {"type":"ready"}. Move only when it is "turn". Ask no person for input: that takes the referee's line."#,
                &[SEND_READY],
            ),
            SilentStart => (
                r#"answer the start line with {"type":"ready"} at once, and flush. `kalah check` finds the cause."#,
                &[SEND_READY],
            ),
            AnswersOnce | QuitsEarly => {
                ("read and answer in a loop; one process plays the whole game.", &[READ_LINES])
            }
            SkipsTurn => (
                "read once per pass of the loop, and print a move for every turn. The opponent's moves get no line of their own, and there is no keyboard to read.",
                &[ONLY_ON_TURN],
            ),
            RepliesOnStderr => {
                ("print replies on stdout, and keep stderr for debugging.", &[SEND_LINE])
            }

            SingleQuotes | MissingQuotes => {
                (r#"use double quotes, as in {"type":"move","turn_id":1,"pit":3}."#, REPLIES)
            }
            CapitalBoolean | BareReply | WrongType | EncodedTwice | InvalidJson => (
                r#"reply exactly like {"type":"ready"} and {"type":"move","turn_id":1,"pit":3}."#,
                REPLIES,
            ),
            SeveralLines => ("turn off indenting, and print each reply as one line.", REPLIES),
            TextAfterReply => {
                (r"put a real newline (\n) right after the closing brace.", &[SEND_LINE])
            }
            NotManchester => (
                "print MOVE;3 to play pit 3, or SWAP. For a JSON bot, put protocol = \"json\" in its bot.toml.",
                &[],
            ),
            SpeaksManchester => (
                r#"put protocol = "manchester" in its bot.toml, and play with --rules manchester."#,
                &[],
            ),
            ExtraReply => (
                "reply once to START;South and once to each CHANGE that ends in YOU, and to nothing else. SWAP is a whole reply, with no MOVE after it.",
                &[],
            ),
            OpensWindow => ("remove the window, even one that is never shown.", &[]),
            UsesWebSocket => {
                ("connect by TCP, to the host and port in KGP_HOST and KGP_PORT.", &[])
            }
            NoMoveInTime => {
                ("send any legal move at once, and then better ones as you find them.", &[])
            }

            NumberAsString => (
                r#"send "pit":3 and "turn_id":1, with no quotes around the numbers."#,
                &[SEND_MOVE],
            ),
            MissingTurnId | WrongTurnId => {
                ("copy turn_id from the turn message into the reply, every time.", &[SEND_MOVE])
            }
            MissingPit | PitNotWhole => (r#"send one number from "legal" as "pit"."#, &[SEND_MOVE]),
            NoMoveChosen => (
                "begin with the first legal pit as the best so far, and return a pit on every path.",
                &[EACH_LEGAL],
            ),

            SentZero => (
                "send only legal pits, and begin with the first as the best so far.",
                &[EACH_LEGAL],
            ),
            NotFinite => ("send the best pit, and leave its score out of the reply.", &[SEND_MOVE]),

            CountsFromZero => (
                r#"add 1 to an index into my_pits, or send a number from "legal" as it is."#,
                &[PIT_OF_INDEX],
            ),
            OneTooHigh => (r#"send a number from "legal" as it is."#, &[EACH_LEGAL]),
            EmptyPit => (
                r#"choose from "legal". If you do, see that your search neither changes that board nor returns a move from a later one."#,
                &[EACH_LEGAL],
            ),
            OpponentsRow | StonesForPit => (
                r#"choose from "legal", the numbers of your own pits that hold stones."#,
                &[EACH_LEGAL],
            ),
            BeyondOwnRow | ReversedRow => (
                r#"choose from "legal". In either seat your pits count from 1, and pit 1 is furthest from your store."#,
                &[EACH_LEGAL],
            ),
            UnofferedSwap => (r#"swap only when the turn's "can_swap" is true."#, &[]),
            AssumesSouth => (
                r#"play the same way as North: in either seat, my_pits is your row and "legal" holds your moves."#,
                &[EACH_LEGAL],
            ),
            AssumesStart | IgnoresBoard => {
                ("take the board from each turn message, which holds all of it.", &[EACH_LEGAL])
            }

            TooSlow => (
                "search less deep, or stop searching well before the turn's time_ms has passed.",
                &[READ_CLOCK],
            ),
            NeverFinishes => (
                "make sure that every loop and recursion ends, and stop searching well before time_ms has passed.",
                &[READ_CLOCK],
            ),
            PrintsTooMuch => (
                "take the prints out of the search, since each one costs time. If it is still late, search less deep.",
                &[],
            ),
            EndlessRecursion => (
                "stop the search when the game is over or its depth is used up, and lower the depth with each call.",
                &[],
            ),
            MissingModule => (
                "check the module's name, and put its file in the bot's folder. To get your class's packages, give kalah the class's settings file. For a package in a virtualenv, activate that first.",
                &[],
            ),
            SlowStart => (
                "do less before saying ready; work out large tables beforehand, and load them from a file.",
                &[],
            ),

            CrashesOnEnd | NeverExits => (
                r#"leave the loop when a line's type is "end", or when no line is left. Neither needs a reply."#,
                &[STOP_AT_END],
            ),
            TripsOnUnknown => (
                "look at each line's type, and pass over types and fields that you do not know.",
                &[ONLY_ON_TURN],
            ),
        }
    }

    /// A kit's user has written no loop and no JSON, only a function that returns a pit.
    fn kit_remedy(self) -> Option<(&'static str, &'static [Code])> {
        use Mistake::*;
        let words = match self {
            NeverReady | SilentStart | AnswersOnce | QuitsEarly => {
                let words = "the program must call the kit's run, and read no input itself. Return from your function; do not exit.";
                return Some((words, &[RUN_KIT]));
            }
            SkipsTurn | ReadsAhead | ReadsToEnd => {
                let words = "read no input in your bot. There is no keyboard, and the kit reads the referee's lines.";
                return Some((words, &[]));
            }
            NoMoveChosen | SentZero => self.remedy().0,
            PitNotWhole | NumberAsString | NotFinite => {
                "return one of the board's legal moves: not its score, a pair or a text."
            }
            EmptyPit => {
                "return one of the legal moves of the board that you were given, and not its place in a list. See that your search neither changes that board nor returns a move from a later one."
            }
            CountsFromZero | OneTooHigh | OpponentsRow | StonesForPit | IgnoresBoard
            | BeyondOwnRow | ReversedRow | AssumesSouth | AssumesStart => {
                "return one of the legal moves of the board that you were given, and not its place in a list."
            }
            _ => return None,
        };
        Some((words, &[EACH_KIT_MOVE]))
    }

    /// Where the usual fix would speak of JSON.
    fn manchester_remedy(self) -> Option<(&'static str, &'static [Code])> {
        use Mistake::*;
        Some(match self {
            CountsFromZero => ("add 1 to an index into your row.", &[PIT_OF_INDEX]),
            EmptyPit | BeyondOwnRow | NoMoveChosen | SentZero | AssumesSouth => (
                "play one of your own pits, 1 to 7, that holds stones. The board lists North first, and a swap changes your side.",
                &[],
            ),
            UnofferedSwap => ("send SWAP only as North's first move.", &[]),
            SkipsTurn => ("move after START;South, and after every CHANGE that ends in YOU.", &[]),
            TooSlow | NeverFinishes => (
                "search less deep, or watch the clock; this protocol does not tell the limit.",
                &[READ_CLOCK],
            ),
            CrashesOnEnd | NeverExits => ("leave the loop on END, or when no line is left.", &[]),
            _ => return None,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn plain(language: Option<&'static str>) -> BotTraits {
        BotTraits { language, ..BotTraits::default() }
    }

    #[test]
    fn each_language_is_told_its_own_way_to_flush() {
        for (language, call) in [
            ("python", "In Python: print(reply, flush=True)"),
            ("java", "System.out.flush()"),
            ("javascript", "console.log"),
            ("c", "fflush(stdout)"),
            ("cpp", "std::endl"),
            ("go", "Flush()"),
            ("rust", "out.flush()"),
        ] {
            assert!(Mistake::NoFlush.fix(plain(Some(language)))[1].contains(call));
        }
        assert_eq!(Mistake::NoFlush.fix(plain(None)), ["Fix: flush after every reply."]);
    }

    #[test]
    fn advice_is_found_again_in_a_ruling() {
        for &mistake in Mistake::ALL {
            let advice = mistake.advice(plain(Some("go"))).join("\n");
            let found = crate::engine::referee::advice::split(&format!("it lost.\n{advice}"));
            assert_eq!(found, ("it lost.".into(), Some(mistake)));
        }
    }
}
