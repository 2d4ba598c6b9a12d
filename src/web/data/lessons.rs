//! The rules of the game for someone who has never played: each in words, and as a move to watch.

use mancala_referee::record::GameRecord;
use mancala_referee::rules::{
    BySide, Capture, Effect, Game, Leftovers, Move, Pie, Place, Position, Rules, Side,
};
use serde::Serialize;

use super::{Pack, steps_of};
use crate::engine::seeded::Seeded;
use crate::support::error::Result;
use crate::support::text::counted;

/// Examples are taken from this many random moves, so they are true under any rules.
const MOVES_SEARCHED: usize = 10_000;
/// A move with about this many stones is easy to follow.
const CLEAREST_STONES: usize = 4;

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Lessons {
    #[cfg_attr(test, ts(type = "Rules"))]
    rules: Rules,
    topics: Vec<Lesson>,
    pack: Pack,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
struct Lesson {
    topic: Topic,
    title: &'static str,
    text: String,
    /// The game in the pack whose last move shows it. A tiny board may have no such move.
    example: Option<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "kebab-case")]
enum Topic {
    Board,
    Sowing,
    ExtraTurn,
    OtherStore,
    Capture,
    EmptyFacingPit,
    End,
    Majority,
    Swap,
}

/// A move of South's that may serve as an example.
struct Example {
    topic: Topic,
    before: Position,
    pit: u8,
    stones: usize,
}

impl Lessons {
    pub fn new(rules: Rules) -> Result<Lessons> {
        let (examples, mut pack, mut topics) = (examples(rules), Pack::default(), Vec::new());
        for (topic, title, text) in texts(&rules) {
            let shown = match topic {
                Topic::Board => Some((Position::start(&rules), Vec::new())),
                Topic::Swap => moves_to_swap(rules).map(|moves| (Position::start(&rules), moves)),
                _ => (examples.iter().filter(|it| it.topic == topic))
                    .min_by_key(|it| it.stones.abs_diff(CLEAREST_STONES))
                    .map(|it| (it.before, vec![Move::Pit(it.pit)])),
            };
            let example = shown.is_some().then(|| pack.game_count());
            if let Some((start, moves)) = shown {
                let mut record = GameRecord::new(BySide::default(), rules, start);
                record.moves = moves;
                pack.add(&record, &steps_of(&record)?, None)?;
            }
            topics.push(Lesson { topic, title, text, example });
        }
        Ok(Lessons { rules, topics, pack })
    }
}

fn texts(rules: &Rules) -> Vec<(Topic, &'static str, String)> {
    let board = format!(
        "Each player has a row of {}, and a large store at its right-hand end. Pit 1 is the \
         furthest from its owner's store. Every pit starts with {}. The players take turns, South \
         first. Whoever has more stones in their store at the end wins.",
        counted(rules.pits(), "pit"),
        counted(rules.stones(), "stone")
    );
    let sowing = "Choose one of your own pits, and pick up all its stones. Drop them one by one \
                  into the next holes, the way the arrows point: along your row, into your store, \
                  and on along the other row. This is called sowing.";
    let again = "If your last stone falls into your own store, you move again.";
    let skipping = "You never drop a stone into the other player's store. With enough stones, you \
                    pass over it and go on in your own row.";
    let capture = match rules.capture {
        Capture::Never => {
            "Under these rules nothing is captured. A last stone that falls into an empty pit \
             of your own stays there."
        }
        _ => {
            "If your last stone falls into an empty pit of your own, it captures the stones in \
             the pit that faces it. They all go to your store, and so does your stone."
        }
    };
    let empty_facing = match rules.capture {
        Capture::Never => None,
        Capture::Always => {
            Some("If the facing pit is empty too, your last stone still goes to your store.")
        }
        _ => Some("If the facing pit is empty too, there is no capture, and your stone stays."),
    };
    let taker = match rules.leftovers {
        Leftovers::Finisher => "the player who ran out of stones",
        _ => "that row's owner",
    };
    let end = format!(
        "The game ends as soon as either row is empty. The stones that are left in the other row \
         go to the store of {taker}. Then the fuller store wins."
    );
    let majority = "The game also ends as soon as one store holds more than half of all stones.";
    let swap = match rules.pie {
        Pie::Off => None,
        Pie::AfterMove => Some("After South's first move, which never earns an extra turn"),
        _ => Some("After South's first turn, with any extra turns"),
    };
    let swap = swap.map(|when| {
        format!(
            "{when}, North may swap seats instead of moving. North's player then takes over \
             South's row and store, and the other player moves next, as North. So a first move \
             that is too good does not pay."
        )
    });
    let topics = [
        (Topic::Board, "The board", Some(board)),
        (Topic::Sowing, "A move", Some(sowing.into())),
        (Topic::ExtraTurn, "An extra turn", Some(again.into())),
        (Topic::OtherStore, "The other store", Some(skipping.into())),
        (Topic::Capture, "A capture", Some(capture.into())),
        (Topic::EmptyFacingPit, "An empty facing pit", empty_facing.map(String::from)),
        (Topic::End, "The end", Some(end)),
        (Topic::Majority, "An early end", rules.end_at_majority.then(|| majority.into())),
        (Topic::Swap, "Swapping seats", swap),
    ];
    topics.into_iter().filter_map(|(topic, title, text)| Some((topic, title, text?))).collect()
}

fn examples(rules: Rules) -> Vec<Example> {
    let (mut game, mut random, mut found) = (Game::new(rules), Seeded::new(1), Vec::new());
    for _ in 0..MOVES_SEARCHED {
        let before = game;
        let position = *before.position();
        let pits: Vec<u8> = position.sowable_pits().collect();
        let Some(pit) = random.pick(&pits) else { break };
        let Ok(effect) = game.play(Move::Pit(pit)) else { break };
        if position.mover() == Side::South
            && let Some(topic) = topic_of(&before, pit, &effect, &game)
        {
            let stones = position.sowing_path(pit).count();
            found.push(Example { topic, before: position, pit, stones });
        }
        if game.is_over() {
            game = Game::new(rules);
        }
    }
    found
}

/// The one rule that a move of South's shows, unless it mixes several.
fn topic_of(before: &Game, pit: u8, effect: &Effect, after: &Game) -> Option<Topic> {
    let mut always = *before.rules();
    always.capture = Capture::Always;
    let could_capture = { *before.position() }.sow(&always, pit).ok()?.captured;
    let path: Vec<Place> = before.position().sowing_path(pit).collect();
    let passes_other_store = path
        .windows(2)
        .any(|it| matches!(it, [Place::Pit(Side::North, _), Place::Pit(Side::South, _)]));
    if after.is_over() {
        let is_plain = could_capture == 0 && !passes_other_store;
        return match after.position().stones_in_play() {
            0 => (is_plain && effect.swept.south + effect.swept.north > 1).then_some(Topic::End),
            _ => Some(Topic::Majority),
        };
    }
    match (could_capture, path.last()?) {
        (0, _) if passes_other_store => (!effect.extra_turn).then_some(Topic::OtherStore),
        (0, Place::Store(_)) => effect.extra_turn.then_some(Topic::ExtraTurn),
        (0, Place::Pit(side, _)) => (*side == Side::North).then_some(Topic::Sowing),
        _ if passes_other_store => None,
        (1, _) => Some(Topic::EmptyFacingPit),
        _ => Some(Topic::Capture),
    }
}

fn moves_to_swap(rules: Rules) -> Option<Vec<Move>> {
    let (mut game, mut moves) = (Game::new(rules), Vec::new());
    while !game.swapped() {
        let chosen = game.legal_moves().next_back()?;
        game.play(chosen).ok()?;
        moves.push(chosen);
    }
    Some(moves)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_rule_of_every_preset_has_an_example() {
        let mut early = Rules::default();
        (early.end_at_majority, early.capture, early.pie) = (true, Capture::Never, Pie::AfterTurn);
        for rules in Rules::PRESETS.iter().filter_map(|name| Rules::preset(name)).chain([early]) {
            for lesson in Lessons::new(rules).unwrap().topics {
                assert!(lesson.example.is_some(), "{rules}: {:?}", lesson.topic);
            }
        }
    }

    #[test]
    fn the_smallest_and_largest_boards_have_lessons() {
        for (pits, stones) in [(1, 1), (2, 64), (16, 1), (16, 64)] {
            let mut rules = Rules::default().with_board(pits, stones).unwrap();
            rules.pie = Pie::AfterTurn;
            assert_eq!(Lessons::new(rules).unwrap().topics.len(), 8);
        }
    }
}
