//! The weights of the static evaluation, in 32nds of a stone.
//!
//! Those for values are a least-squares fit to solved 6 x 4 positions. Those for order were tuned
//! by random steps, to shrink the proofs of such positions, and serve where the network does not.
//! A change to any of them changes how far a review gets on its nodes, so it must raise the
//! review's search version.

use crate::rules::{Leftovers, Rules};

pub(super) const FEATURES: usize = 10;

#[derive(Clone, Copy)]
pub(super) struct BoardWeights {
    /// For each feature of a pit, in the mover's row and in the other.
    pub pits: [[i32; FEATURES]; 2],
    /// For each stone that the mover could capture.
    capture: i32,
    /// For each stone that the mover could lose to a capture.
    threat: i32,
    to_move: i32,
}

#[derive(Clone, Copy)]
pub(super) struct Weights {
    pub value: BoardWeights,
    pub order: BoardWeights,
    /// For each stone that a move banks.
    pub gain: i32,
    pub extra_turn: i32,
    /// For each pit nearer the store. Keeping to one order makes more lines meet again.
    pub nearness: i32,
    /// For each move that is left to the opponent.
    pub reply: i32,
    pub reply_stone: i32,
    /// For each move that is left to the side that moved.
    pub own_pit: i32,
}

impl BoardWeights {
    #[inline(always)]
    pub fn tactics(&self, capture: i32, threat: i32) -> i32 {
        self.capture * capture - self.threat * threat + self.to_move
    }
}

static OWNER: Weights = Weights {
    value: BoardWeights {
        pits: [
            [67, 31, 27, 43, 6, 32, -22, 23, -12, 45],
            [43, 29, 13, 30, -10, 29, -24, 20, -17, 40],
        ],
        capture: 33,
        threat: 10,
        to_move: -46,
    },
    order: BoardWeights {
        pits: [
            [82, 24, 36, 46, -10, 40, -11, 17, -25, 50],
            [73, 16, 23, 35, -109, 36, -28, 29, -27, 59],
        ],
        capture: 5,
        threat: 22,
        to_move: 8,
    },
    gain: 135,
    extra_turn: 100,
    nearness: 22,
    reply: -36,
    reply_stone: -9,
    own_pit: -32,
};

static FINISHER: Weights = Weights {
    value: BoardWeights {
        pits: [[-6, 14, 25, 27, -16, 9, 6, -3, -11, 8], [9, 10, 22, 16, -3, 12, 9, -5, -26, -1]],
        capture: 23,
        threat: 4,
        to_move: 76,
    },
    order: BoardWeights {
        pits: [
            [14, 33, 131, 28, -35, 16, 15, 2, -13, 1],
            [17, -2, 16, 41, -116, 1, 1, -14, -30, 26],
        ],
        capture: -6,
        threat: 25,
        to_move: 49,
    },
    gain: 178,
    extra_turn: 255,
    nearness: 3,
    reply: -73,
    reply_stone: -4,
    own_pit: -3,
};

/// Keeping stones at home pays under one rule for the leftovers, and costs under the other.
pub(super) fn of(rules: &Rules) -> &'static Weights {
    match rules.leftovers {
        Leftovers::Owner => &OWNER,
        Leftovers::Finisher => &FINISHER,
    }
}
