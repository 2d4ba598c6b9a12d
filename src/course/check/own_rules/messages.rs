//! The two lines of the test, which no game ever has.

use mancala_referee::rules::{Position, Side};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::cases::{self, Case};

/// A reply may hold a few objects of its own.
const MOST_BRACES: usize = 8;

/// A line from `kalah check --own-rules`, after `start`.
#[derive(Serialize, JsonSchema)]
#[serde(tag = "type", rename_all = "lowercase")]
pub enum RulesRequest {
    /// Sow a pit, and answer with `board`. The board is seen from the side that sows.
    Sow {
        turn_id: u32,
        my_pits: Vec<u16>,
        my_store: u16,
        their_pits: Vec<u16>,
        their_store: u16,
        pit: u8,
    },
}

/// A program's answer to `kalah check --own-rules`.
#[derive(Deserialize, JsonSchema)]
#[serde(tag = "type", rename_all = "lowercase")]
pub enum RulesReply {
    /// The board after the move, still seen from the side that sowed.
    Board {
        #[schemars(with = "u32")]
        turn_id: f64,
        #[schemars(with = "Vec<u16>")]
        my_pits: Vec<f64>,
        #[schemars(with = "u16")]
        my_store: f64,
        #[schemars(with = "Vec<u16>")]
        their_pits: Vec<f64>,
        #[schemars(with = "u16")]
        their_store: f64,
        /// Whether the same side moves again. It is not checked when the move ends the game.
        #[serde(default)]
        #[schemars(with = "Option<bool>")]
        again: Value,
    },
}

/// A board that a program gave.
#[derive(Clone, Copy, Debug)]
pub struct Given {
    pub board: Position,
    /// Nothing unless it is true or false.
    pub again: Option<bool>,
}

/// What came of one case: a board, or some sentences on why there was none.
pub type Answer = Result<Given, String>;

pub fn sow_line(Case { before, pit, .. }: &Case, turn_id: u32) -> String {
    let [my_pits, their_pits] = Side::BOTH.map(|side| before.row(side).to_vec());
    let [my_store, their_store] = Side::BOTH.map(|side| before.store(side));
    let request =
        RulesRequest::Sow { turn_id, my_pits, my_store, their_pits, their_store, pit: *pit };
    serde_json::to_string(&request).unwrap_or_default() + "\n"
}

/// The first answer to this turn among a program's lines. One for an earlier turn is passed over.
pub fn find_answer(lines: &str, turn: u32, pits: u8) -> Option<Answer> {
    let mut objects = lines.lines().filter(|line| line.contains("board")).filter_map(|line| {
        let starts = line.rmatch_indices('{').take(MOST_BRACES);
        let mut objects = starts.flat_map(|(at, _)| serde_json::from_str::<Value>(&line[at..]));
        objects.find(|object| object["type"] == "board")
    });
    let object = objects.find(|it| it["turn_id"].as_f64().is_none_or(|id| id >= turn.into()))?;
    let shown: String = object.to_string().chars().take(300).collect();
    Some(read(object, turn, pits).map_err(|why| format!("{why}\nIt printed: {shown}")))
}

fn read(object: Value, turn: u32, pits: u8) -> Answer {
    let RulesReply::Board { turn_id, my_pits, my_store, their_pits, their_store, again } =
        serde_json::from_value(object).map_err(|why| {
            format!("Its answer needs turn_id, my_pits, my_store, their_pits and their_store, with numbers in no quotes ({why}).")
        })?;
    if turn_id != f64::from(turn) {
        return Err(format!("Its turn_id should be {turn}, as in the line that it was sent."));
    } else if [&my_pits, &their_pits].iter().any(|row| row.len() != usize::from(pits)) {
        return Err(format!("Each of its rows should have {pits} pits, without the store."));
    }
    let counts = |numbers: &[f64]| -> Option<Vec<u16>> {
        numbers.iter().map(|&it| Some(it as u16).filter(|&count| f64::from(count) == it)).collect()
    };
    let board = || {
        let stores = counts(&[my_store, their_store])?;
        cases::board([&counts(&my_pits)?, &counts(&their_pits)?], [stores[0], stores[1]])
    };
    let board = board().ok_or("Its board has a number that cannot be a count of stones.")?;
    Ok(Given { board, again: again.as_bool() })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_answer_is_found_among_debug_output_or_its_flaw_is_named() {
        let line = r#"{"type":"board","turn_id":2,"my_pits":[0],"my_store":1,"their_pits":[3],"their_store":0,"again":true}"#;
        let found = |old, new| find_answer(&line.replace(old, new), 2, 1);
        for (old, new) in [("{", "a board {1} {"), ("[3]", "[3.0]"), ("true}", r#"true,"x":{}} "#)]
        {
            assert_eq!(found(old, new).unwrap().unwrap().board.to_string(), "0/1/3/0/s");
        }
        for (old, new, words) in [
            ("[3]", "[-3]", "count of stones"),
            ("[3]", "[9000]", "count of stones"),
            ("[3]", "[3,0]", "without the store"),
            ("[3]", r#"["3"]"#, "no quotes"),
            (":2", ":3", "should be 2"),
            ("turn_id", "id", "needs turn_id"),
        ] {
            assert!(found(old, new).unwrap().unwrap_err().contains(words), "{new}");
        }
        assert!(found(":2", ":1").is_none() && found("\"", "'").is_none());
    }
}
