//! Reads the referee's lines and writes your answers. It knows no rules. Leave it as it is.

#![allow(dead_code, reason = "a bot need not read every field")]

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};

/// The stones, as the side to move sees them, and the rules in force.
#[derive(Clone, Debug)]
pub struct Position {
    pub my_pits: Vec<i32>,
    pub my_store: i32,
    pub their_pits: Vec<i32>,
    pub their_store: i32,
    pub capture: String,
    pub leftovers: String,
    pub end_at_majority: bool,
    pub time_ms: i32,
}

/// Answers the referee, or saved input if an argument names such a file.
pub fn run(
    mut sow: impl FnMut(&mut Position, usize) -> bool,
    mut choose_move: impl FnMut(&Position) -> usize,
) -> io::Result<()> {
    let mut start = String::new();
    for line in BufReader::new(input()?).lines() {
        let line = &line?;
        let turn_id = field(line, "turn_id");
        match field(line, "type") {
            "start" => {
                start.clone_from(line);
                println!(r#"{{"type":"ready"}}"#);
            }
            "sow" => {
                let mut position = read(&start, line);
                let again = sow(&mut position, number(field(line, "pit")) as usize);
                let Position { my_pits, my_store, their_pits, their_store, .. } = position;
                let mine = format!(r#""my_pits":{my_pits:?},"my_store":{my_store}"#);
                let theirs = format!(r#""their_pits":{their_pits:?},"their_store":{their_store}"#);
                let rest = format!(r#"{mine},{theirs},"again":{again}"#);
                println!(r#"{{"type":"board","turn_id":{turn_id},{rest}}}"#);
            }
            "turn" => {
                let pit = choose_move(&read(&start, line));
                println!(r#"{{"type":"move","turn_id":{turn_id},"pit":{pit}}}"#);
            }
            _ => {}
        }
    }
    Ok(())
}

fn input() -> io::Result<Box<dyn Read>> {
    for path in std::env::args_os().skip(1) {
        let mut head = [0; 32];
        let is_file = File::open(&path).and_then(|mut file| file.read(&mut head)).is_ok();
        if is_file && String::from_utf8_lossy(&head).contains(r#""type":"start""#) {
            return Ok(Box::new(File::open(path)?));
        }
    }
    Ok(Box::new(io::stdin()))
}

fn read(start: &str, line: &str) -> Position {
    Position {
        my_pits: field(line, "my_pits").split(',').map(number).collect(),
        my_store: number(field(line, "my_store")),
        their_pits: field(line, "their_pits").split(',').map(number).collect(),
        their_store: number(field(line, "their_store")),
        capture: field(start, "capture").into(),
        leftovers: field(start, "leftovers").into(),
        end_at_majority: field(start, "end_at_majority") == "true",
        time_ms: number(field(line, "time_ms")),
    }
}

fn number(text: &str) -> i32 {
    text.parse().unwrap_or(0)
}

/// A field's text, without its quotes or brackets. The referee's lines are flat and plain.
fn field<'a>(line: &'a str, name: &str) -> &'a str {
    let rest = line.split_once(&format!("\"{name}\":")).map_or("", |(_, rest)| rest);
    let value = match rest.strip_prefix(['[', '"']) {
        Some(inside) => inside.split([']', '"']).next(),
        None => rest.split([',', '}']).next(),
    };
    value.unwrap_or("")
}
