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
    /// It plays the same pits, whatever boards it is shown.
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
    let pits = checked.setup.settings.rules.pits();
    // On a smaller board the patterns coincide.
    if !checked.bot.protocol.is_stateless() || pits < 3 {
        return Ok(Numbering::Unknown);
    }
    // With fewer boards, a bot that picks at random would fit some pattern too often.
    let mut boards = [(2, 1, pits), (pits, 3, 2), (1, 2, 3), (3, 2, 1), (1, 4, 2)];
    let Some(cases) = replies(checked, seat, &boards)? else { return Ok(Numbering::Unknown) };
    let fits = |(_, pattern): &&(Numbering, Pattern)| cases.iter().copied().all(pattern);
    if let Some(&(numbering, _)) = PATTERNS.iter().find(fits) {
        return Ok(numbering);
    }
    boards.rotate_left(1);
    let played = |cases: &[Case]| Vec::from_iter(cases.iter().map(|case| case.played));
    let is_blind = replies(checked, seat, &boards)?.is_some_and(|it| played(&it) == played(&cases));
    Ok(if is_blind { Numbering::Blind } else { Numbering::Unknown })
}

/// What one process plays on these boards, each given by its own pit, that pit's stones and the
/// opponent's pit. `None` if it does not move on all of them.
fn replies(
    checked: CheckedBot<'_>,
    seat: Side,
    boards: &[(u8, u16, u8)],
) -> Result<Option<Vec<Case>>> {
    let rules = checked.setup.settings.rules;
    let start = checked.transcript(Game::new(rules), seat).requests;
    let Some(mut probe) = Probe::after(checked, &start, false)? else { return Ok(None) };
    let case = |(turn, &(mine, stones, theirs)): (u32, &(u8, u16, u8))| {
        let game = single_move(rules, seat, (mine, stones), Some(theirs))?;
        let Ok(Reply::Move { pit: played, .. }) = probe.ask(&checked.lone_turn(&game, turn))?
        else {
            return None;
        };
        let [mine, theirs, pits] = [mine, theirs, rules.pits()].map(i64::from);
        Some(Case { mine, stones: stones.into(), theirs, pits, played })
    };
    Ok((1..).zip(boards).map(case).collect())
}
