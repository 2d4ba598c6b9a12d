//! The test's cases: random moves, sorted by the situation that each one shows.

use std::collections::BTreeMap;

use mancala_referee::rules::{BySide, Pie, Place, Position, Rules, Side};
use strum::VariantArray;

use super::situation::{Rule, Situation};
use crate::engine::seeded::Seeded;

const DRAWS: usize = 20_000;
/// Spread over the pits in which the last stone can fall.
const CASES_PER_SITUATION: usize = 12;

/// South sows. Every board holds as many stones as a game under its rules.
#[derive(Clone, Copy, Debug)]
pub struct Case {
    pub before: Position,
    pub pit: u8,
    pub situation: Situation,
    path: Path,
}

/// What a move leaves.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Outcome {
    pub board: Position,
    /// Nothing if the game is over.
    pub again: Option<bool>,
}

/// Where a move's stones go, whatever the rules make of that.
#[derive(Clone, Copy, Debug)]
struct Path {
    stones: u16,
    /// The last stone's place, counted along the sowing from the mover's pit 1.
    reach: u16,
    last: Place,
    /// Whether the last stone is alone in its place.
    lands_alone: bool,
}

/// Every situation that these rules allow, from easy to hard.
pub fn choose_cases(rules: &Rules, seed: u64) -> Vec<Case> {
    let (mut random, mut found) = (Seeded::new(seed), BTreeMap::<_, Vec<Case>>::new());
    for _ in 0..DRAWS {
        let Some(case) = draw(rules, &mut random) else { continue };
        let pit = if let Place::Pit(_, landing) = case.path.last { landing } else { case.pit };
        let alike = found.entry((case.situation, pit)).or_default();
        if alike.len() < CASES_PER_SITUATION.div_ceil(rules.pits().into())
            && alike.iter().all(|it| (it.before, it.pit) != (case.before, case.pit))
        {
            alike.push(case);
        }
    }
    let mut cases: Vec<Case> = found.into_values().flatten().collect();
    cases.sort_by_key(|case| (case.situation, case.path.stones));
    cases
}

/// A board with South to move, if these numbers make one.
pub fn board(rows: [&[u16]; 2], stores: [u16; 2]) -> Option<Position> {
    Position::new(BySide::new(rows[0], rows[1]), BySide::new(stores[0], stores[1]), Side::South)
        .ok()
}

pub fn outcome(before: &Position, pit: u8, rules: &Rules) -> Option<Outcome> {
    let mut after = *before;
    let effect = after.sow(rules, pit).ok()?;
    Some(Outcome {
        board: board(Side::BOTH.map(|it| after.row(it)), Side::BOTH.map(|it| after.store(it)))?,
        again: (!after.is_over(rules)).then_some(effect.extra_turn),
    })
}

impl Case {
    /// Whether it shows the other's situation, and involves every rule that the other does.
    pub fn is_as_hard_as(&self, other: &Case) -> bool {
        self.situation == other.situation
            && Rule::VARIANTS.iter().all(|&rule| self.involves(rule) || !other.involves(rule))
    }

    /// Whether a mistake in this earlier rule would spoil the answer too.
    pub fn involves(&self, rule: Rule) -> bool {
        let (pits, Path { stones, reach, last, lands_alone }) =
            (u16::from(self.before.pits()), self.path);
        match rule {
            // A mistake within the mover's own row is too basic to excuse anything.
            Rule::Sowing => matches!(last, Place::Pit(Side::North, _)),
            Rule::OwnStore => reach > pits,
            Rule::OtherStore => reach > 2 * pits + 1,
            Rule::Lap => stones > 2 * pits,
            Rule::Captures => lands_alone,
            Rule::ExtraTurn | Rule::End => false,
        }
    }
}

fn draw(rules: &Rules, random: &mut Seeded) -> Option<Case> {
    let (pits, stones) = (usize::from(rules.pits()), usize::from(rules.stones()));
    let (total, pit) = (2 * pits * stones, random.below(pits));
    let most = random.pick(&[1, pits, pits, 2 * pits + 1, 3 * pits + 2, 5 * pits + 3])?;
    let mut rows = [vec![0; pits], vec![0; pits]];
    let mut left = total;
    let mut put = |count: &mut u16, wanted: usize| {
        *count = wanted.min(left) as u16;
        left -= usize::from(*count);
    };
    put(&mut rows[0][pit], 1 + random.below(most));
    put(&mut rows[1][random.below(pits)], 1 + random.below(stones));
    for row in &mut rows {
        let (quarters_filled, most) = (random.below(5), 1 + random.below(stones + 2));
        for count in row.iter_mut().filter(|count| **count == 0) {
            if random.below(4) < quarters_filled {
                put(count, 1 + random.below(most));
            }
        }
    }
    // Neither store has a majority yet.
    let (least, most) = (left.saturating_sub(total / 2), left.min(total / 2));
    let any = least + random.below(most - least + 1);
    let mine = random.pick(&[least, most, any, any])?;
    let before = board([&rows[0], &rows[1]], [mine as u16, (left - mine) as u16])?;
    let pit = pit as u8 + 1;
    // This pie rule takes away the first move's extra turn, and is not tested.
    let is_first_move = rules.pie == Pie::AfterMove && before == Position::start(rules);
    if is_first_move && outcome(&before, pit, rules)?.again == Some(true) {
        return None;
    }
    let path = Path::of(&before, pit)?;
    Some(Case { before, pit, situation: situation(&before, pit, path, rules)?, path })
}

impl Path {
    fn of(before: &Position, pit: u8) -> Option<Path> {
        let last = before.sowing_path(pit).last()?;
        let held = match last {
            _ if last == Place::Pit(Side::South, pit) => 0,
            Place::Pit(side, landing) => before.row(side)[usize::from(landing - 1)],
            Place::Store(side) => before.store(side),
        };
        let stones = before.row(Side::South)[usize::from(pit - 1)];
        let lands_alone = held == 0 && stones <= 2 * u16::from(before.pits()) + 1;
        Some(Path { stones, reach: u16::from(pit) + stones, last, lands_alone })
    }
}

fn situation(before: &Position, pit: u8, path: Path, rules: &Rules) -> Option<Situation> {
    use Situation::*;
    let Path { stones, reach, last, lands_alone } = path;
    let (pits, mut after) = (u16::from(before.pits()), *before);
    let (effect, round) = (after.sow(rules, pit).ok()?, 2 * pits + 1);
    let faces = |landing: u8| before.row(Side::North)[usize::from(before.pits() - landing)];
    Some(match last {
        _ if after.stones_in_play() == 0 => match effect.capture_pit {
            Some(landing) if faces(landing) == before.row(Side::North).iter().sum::<u16>() => {
                CaptureEmptiesTheirs
            }
            Some(_) => CaptureEmptiesMine,
            None if reach == pits + 1 => EndInStore,
            None if lands_alone => return None,
            None => OwnRowEmptied,
        },
        _ if 2 * after.store(Side::South) > after.total_stones() => Majority,
        Place::Store(_) if lands_alone => EmptyStore,
        Place::Store(_) if stones > round => InStoreAfterLap,
        Place::Store(_) => InStore,
        Place::Pit(Side::North, _) if lands_alone => TheirEmptyPit,
        Place::Pit(_, landing) if lands_alone => match reach {
            _ if stones == round => CaptureInSownPit,
            _ if reach > round => CaptureAfterRound,
            _ if faces(landing) == 0 => FacingEmpty,
            _ => Capture,
        },
        _ if stones >= 2 * round => TwoLaps,
        _ if stones > round => Lap,
        _ if reach > round => RoundTheEnd,
        _ if reach > pits => PastStore,
        _ if stones > 1 => OwnRow,
        _ => OneStone,
    })
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn the_standard_board_shows_every_situation_under_any_seed() {
        for seed in 0..10 {
            let cases = choose_cases(&Rules::default(), seed);
            let shown: BTreeSet<_> = cases.iter().map(|case| case.situation).collect();
            assert_eq!(shown.len(), Situation::Majority as usize + 1, "{shown:?}");
            assert!(cases.iter().all(|case| case.before.total_stones() == 48));
        }
    }

    #[test]
    fn every_board_has_cases() {
        for (pits, stones) in [(1, 1), (1, 64), (2, 1), (16, 1), (16, 64)] {
            let mut rules = Rules::default().with_board(pits, stones).unwrap();
            rules.pie = Pie::AfterMove;
            let cases = choose_cases(&rules, 1);
            assert!(!cases.is_empty(), "{rules}");
            assert!(cases.iter().all(|it| outcome(&it.before, it.pit, &rules).is_some()));
        }
    }
}
