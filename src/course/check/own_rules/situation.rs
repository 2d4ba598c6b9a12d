//! The rules that are tested, and the kinds of move that show each one.

use mancala_referee::rules::{Capture, Leftovers, Rules};
use serde::Serialize;

/// In the order in which a student would write them.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    strum::Display,
    strum::VariantArray,
)]
#[serde(rename_all = "kebab-case")]
pub enum Rule {
    #[strum(to_string = "sowing")]
    Sowing,
    #[strum(to_string = "own store")]
    OwnStore,
    #[strum(to_string = "skipping the other store")]
    OtherStore,
    #[strum(to_string = "a lap")]
    Lap,
    #[strum(to_string = "the extra turn")]
    ExtraTurn,
    #[strum(to_string = "captures")]
    Captures,
    #[strum(to_string = "the end")]
    End,
}

/// By rule, and within a rule from easy to hard.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Situation {
    OneStone,
    OwnRow,
    PastStore,
    RoundTheEnd,
    Lap,
    TwoLaps,
    InStore,
    InStoreAfterLap,
    Capture,
    FacingEmpty,
    TheirEmptyPit,
    EmptyStore,
    CaptureAfterRound,
    CaptureInSownPit,
    OwnRowEmptied,
    EndInStore,
    CaptureEmptiesTheirs,
    CaptureEmptiesMine,
    Majority,
}

impl Rule {
    /// The rule, as it is told to the side that moves.
    pub fn statement(self, rules: &Rules) -> String {
        let text = match self {
            Rule::Sowing => {
                "Take all the stones from the pit, and drop one into each place that follows: your higher pits, your store, then the opponent's pits from 1 upward."
            }
            Rule::OwnStore => "Your store gets one stone whenever the sowing passes it.",
            Rule::OtherStore => {
                "The opponent's store gets no stone. After the opponent's last pit comes your pit 1."
            }
            Rule::Lap => {
                "With enough stones the sowing goes all the way round. The pit that was emptied gets a stone too."
            }
            Rule::ExtraTurn => {
                "You move again if the last stone falls in your store, and only then."
            }
            Rule::Captures => match rules.capture {
                Capture::Never => "Under these rules nothing is ever captured.",
                Capture::Always => {
                    "If the last stone falls in an empty pit of yours, it goes to your store with the stones of the facing pit, even if that pit is empty."
                }
                _ => {
                    "If the last stone falls in an empty pit of yours, and the facing pit holds stones, then that stone and those stones all go to your store."
                }
            },
            Rule::End => match rules.leftovers {
                Leftovers::Finisher => {
                    "If either row is empty after the move, the game is over. The stones that are left go to the store of the side whose row is empty."
                }
                _ => {
                    "If either row is empty after the move, the game is over. Each side puts the stones that are left in its row into its own store."
                }
            },
        };
        match self == Rule::End && rules.end_at_majority {
            true => {
                format!("{text} It is also over once a store holds more than half of all stones.")
            }
            false => text.into(),
        }
    }
}

impl Situation {
    pub fn rule(self) -> Rule {
        use Situation::*;
        match self {
            OneStone | OwnRow => Rule::Sowing,
            PastStore => Rule::OwnStore,
            RoundTheEnd => Rule::OtherStore,
            Lap | TwoLaps => Rule::Lap,
            InStore | InStoreAfterLap => Rule::ExtraTurn,
            Capture | FacingEmpty | TheirEmptyPit | EmptyStore | CaptureAfterRound
            | CaptureInSownPit => Rule::Captures,
            OwnRowEmptied | EndInStore | CaptureEmptiesTheirs | CaptureEmptiesMine | Majority => {
                Rule::End
            }
        }
    }

    /// What follows "In this move,".
    pub fn description(self) -> &'static str {
        use Situation::*;
        match self {
            OneStone => "one stone goes to the next pit, which is not empty",
            OwnRow => "the stones stay in your own row, and the last one's pit is not empty",
            PastStore => "the stones pass your store, and end in the opponent's row",
            RoundTheEnd => "the stones pass the opponent's store, and end in your row",
            Lap => "the stones go all the way round",
            TwoLaps => "the stones go all the way round twice",
            InStore => "the last stone falls in your store",
            InStoreAfterLap => "the last stone falls in your store after a lap",
            Capture => "the last stone falls in an empty pit of yours, which faces stones",
            FacingEmpty => "the last stone falls in an empty pit of yours, which faces no stones",
            TheirEmptyPit => "the last stone falls in an empty pit, but it is the opponent's",
            EmptyStore => "the last stone falls in your empty store, which is not a pit",
            CaptureAfterRound => "the last stone comes round into an empty pit of yours",
            CaptureInSownPit => "the last stone comes round into the very pit that was emptied",
            OwnRowEmptied => "your row becomes empty",
            EndInStore => "your row's last stone falls in your store",
            CaptureEmptiesTheirs => "a capture empties the opponent's row",
            CaptureEmptiesMine => "a capture empties your own row",
            Majority => "your store gets more than half of all stones, and no row is empty",
        }
    }
}
