//! Why a bot plays illegal pits. Shown boards with one legal move, it gives its numbering away.

use mancala_referee::protocol::Reply;
use mancala_referee::rules::{Game, Side};

use super::checked::CheckedBot;
use super::probe::Probe;
use super::scenarios::single_move;
use crate::engine::referee::advice::Mistake;
use crate::support::error::Result;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Numbering {
    Right,
    Wrong(Mistake),
    /// It sends 0 or less: a placeholder, or else an index into the legal moves.
    NoPit,
    /// It plays the right pit on some boards, and 0 or less on the others.
    GivesUp,
    /// Its replies follow no pattern in the boards.
    Blind,
    Unknown,
}

/// A board with one pit in use on each side, and the pit that the bot played.
#[derive(Clone, Copy)]
struct Case {
    mine: i64,
    stones: i64,
    theirs: i64,
    pits: i64,
    played: i64,
}

type Pattern = fn(Case) -> bool;

const PATTERNS: [(Numbering, Pattern); 9] = [
    (Numbering::Right, |it| it.played == it.mine),
    (Numbering::Wrong(Mistake::CountsFromZero), |it| it.played == it.mine - 1),
    (Numbering::Wrong(Mistake::OneTooHigh), |it| it.played == it.mine + 1),
    (Numbering::Wrong(Mistake::OpponentsRow), |it| it.played == it.theirs),
    (Numbering::Wrong(Mistake::ReversedRow), |it| it.played == it.pits + 1 - it.mine),
    (Numbering::Wrong(Mistake::StonesForPit), |it| it.played == it.stones),
    (Numbering::Wrong(Mistake::BeyondOwnRow), |it| it.played > it.pits),
    (Numbering::NoPit, |it| it.played <= 0),
    (Numbering::GivesUp, |it| it.played == it.mine || it.played <= 0),
];

pub fn find(checked: CheckedBot<'_>, seat: Side) -> Result<Numbering> {
    let rules = checked.setup.settings.rules;
    let pits = rules.pits();
    // On a smaller board the patterns coincide.
    if !checked.bot.protocol.is_stateless() || pits < 3 {
        return Ok(Numbering::Unknown);
    }
    let start = checked.transcript(Game::new(rules), seat).requests;
    let Some(mut probe) = Probe::after(checked, &start, false)? else {
        return Ok(Numbering::Unknown);
    };
    let mut cases = Vec::new();
    for (turn, (mine, stones, theirs)) in (1..).zip([(2, 1, pits), (pits, 3, 2), (1, 2, 3)]) {
        let reply = single_move(rules, seat, (mine, stones), Some(theirs))
            .and_then(|game| probe.ask(&checked.lone_turn(&game, turn)));
        let Some(Ok(Reply::Move { pit: played, .. })) = reply else {
            return Ok(Numbering::Unknown);
        };
        let (mine, theirs) = (mine.into(), theirs.into());
        cases.push(Case { mine, stones: stones.into(), theirs, pits: pits.into(), played });
    }
    let fits = |(_, pattern): &&(Numbering, Pattern)| cases.iter().copied().all(pattern);
    Ok(PATTERNS.iter().find(fits).map_or(Numbering::Blind, |&(numbering, _)| numbering))
}
