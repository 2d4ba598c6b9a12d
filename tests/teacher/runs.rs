//! Runs to grade.

use mancala_referee::record::{Fault, GameRecord, GameResult, Reason};
use mancala_referee::rules::{BySide, Move, Side};

use crate::support::Workspace;

/// Time enough for a machine that is busy.
pub const PATIENT: &str = "--move-time 20s --start-time 60s";

/// How a dictated game ends.
#[derive(Clone, Copy)]
pub enum Ending {
    /// On the board, with this result.
    Played(GameResult),
    /// This player does not start.
    ForfeitBy(Side),
}

pub fn win_for(side: Side) -> Ending {
    Ending::Played(GameResult::win_for(side))
}

/// Plays arbitrary moves from the game's start, again and again, until they give this result.
fn play_out(record: &mut GameRecord, wanted: GameResult) {
    let mut dice = 1_u64;
    for _ in 0..100_000 {
        let mut game = record.first_position().unwrap();
        record.moves.clear();
        while !game.is_over() {
            let legal: Vec<Move> = game.legal_moves().collect();
            dice = dice.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
            record.moves.push(legal[(dice >> 33) as usize % legal.len()]);
            game.play(*record.moves.last().unwrap()).unwrap();
        }
        record.scores = BySide::from_fn(|side| game.position().store(side));
        let result = match record.scores.south.cmp(&record.scores.north) {
            std::cmp::Ordering::Greater => GameResult::South,
            std::cmp::Ordering::Less => GameResult::North,
            std::cmp::Ordering::Equal => GameResult::Draw,
        };
        if result == wanted {
            (record.result, record.reason) = (result, Reason::Finished);
            record.times_us = vec![1; record.moves.len()];
            return;
        }
    }
    panic!("no game from {} ends in {wanted:?}", record.start);
}

impl Workspace {
    /// Rewrites every game of a run to end as it is told, in a way that `verify` accepts.
    pub fn dictate(&self, run: &str, mut ending: impl FnMut(&GameRecord) -> Ending) {
        let mut log = Vec::new();
        for mut record in self.records(run) {
            let ending = ending(&record);
            (record.moves, record.times_us, record.notes, record.faults) = Default::default();
            match ending {
                Ending::Played(result) => play_out(&mut record, result),
                Ending::ForfeitBy(loser) => {
                    record.scores = BySide::from_fn(|side| record.start.store(side));
                    record.result = GameResult::win_for(loser.other());
                    record.reason = Reason::NoStart;
                    record.faults.push(Fault::new(
                        loser,
                        0,
                        Reason::NoStart,
                        "It overslept.".into(),
                    ));
                }
            }
            log.extend(record.to_line());
        }
        self.write(&format!("{run}/games.jsonl"), log);
        self.kalah(&format!("standings {run}")).succeeds();
    }

    /// A run in which `aa` and `bb` beat `cc` twice, and `bb` forfeits twice to `aa`; and its roster.
    pub fn three_students(roster: &str) -> Workspace {
        let work = Workspace::new();
        work.kalah(&format!(
            "tournament aa=house:first bb=house:first cc=house:first --games 2 {PATIENT} --out run"
        ))
        .succeeds();
        work.dictate("run", |game| {
            let loser = if game.south < game.north { Side::North } else { Side::South };
            if game.name(loser) == "bb" { Ending::ForfeitBy(loser) } else { win_for(loser.other()) }
        });
        work.write("roster.csv", roster);
        work
    }
}
