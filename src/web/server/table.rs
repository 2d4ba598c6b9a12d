//! One game in the browser, with the bots that play in it.

use std::cmp::Ordering;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use mancala_referee::protocol::End;
use mancala_referee::record::{Fault, FaultPolicy, GameRecord, GameResult, Note, Reason};
use mancala_referee::rules::{BySide, Game, Move, Place, Rules, Side};
use serde::Deserialize;
use serde_json::{Value, json};

use super::lobby::Lobby;
use crate::engine::bots::Bot;
use crate::engine::game::{Answer, Session};
use crate::engine::planned_game::GameSettings;
use crate::support::error::{Error, Result};
use crate::web::data::{Pack, hole, steps_of};

const HINT_TIME: Duration = Duration::from_secs(1);

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Setup {
    rules: Rules,
    /// Each player's place among the lobby's bots, or nothing for a person.
    players: BySide<Option<usize>>,
    /// The moves so far, when a page takes up a game that was closed while it was away.
    #[serde(default)]
    moves: Vec<Move>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(tag = "do", rename_all = "lowercase")]
pub enum Command {
    /// A person's move.
    Move {
        #[serde(rename = "move")]
        chosen: Move,
    },
    /// Lets the bot that is to move do so.
    Step,
    Undo,
    Hint,
    Close,
}

pub struct Table<'a> {
    lobby: &'a Lobby,
    bots: BySide<Option<&'a Bot>>,
    /// A bot is started when it is first to move.
    sessions: BySide<Option<Session>>,
    record: GameRecord,
    game: Game,
    called_off: Arc<AtomicBool>,
}

impl<'a> Table<'a> {
    pub fn new(
        lobby: &'a Lobby,
        Setup { rules, players, moves }: Setup,
        called_off: Arc<AtomicBool>,
    ) -> Result<Table<'a>> {
        let bot = |player: Side| {
            let chosen = players[player].map(|place| lobby.bots.get(place));
            chosen.map(|bot| bot.ok_or_else(|| Error::input("There is no such bot."))).transpose()
        };
        let bots = BySide::new(bot(Side::South)?, bot(Side::North)?);
        let game = Game::new(rules);
        let record = GameRecord::new(BySide::default(), rules, *game.position());
        let mut table =
            Table { lobby, bots, sessions: BySide::default(), record, game, called_off };
        moves.into_iter().try_for_each(|chosen| table.play(chosen, Duration::ZERO))?;
        Ok(table)
    }

    /// Returns the hint, or else the game as it then stands.
    pub fn obey(&mut self, command: Command) -> Result<Value> {
        let mover = self.game.player_to_move();
        match (command, self.bots[mover]) {
            (Command::Close, _) => self.dismiss(),
            (Command::Undo, _) => self.undo()?,
            _ if self.has_ended() => return Err(Error::input("The game is over.")),
            (Command::Hint, _) => {
                return Ok(json!(crate::engine::hint::hint(&self.game, HINT_TIME)));
            }
            (Command::Move { chosen }, None) => self.play(chosen, Duration::ZERO)?,
            (Command::Step, Some(bot)) => self.let_move(bot, mover)?,
            (Command::Move { .. }, Some(_)) => return Err(Error::input("It is the bot's turn.")),
            (Command::Step, None) => return Err(Error::input("It is a person's turn.")),
        }
        if self.has_ended() {
            self.dismiss();
        }
        self.state()
    }

    pub fn state(&self) -> Result<Value> {
        let Table { game, record, .. } = self;
        let mut pack = Pack::default();
        pack.add(record, &steps_of(record)?, None)?;
        let position = game.position();
        let pits = position.sowable_pits().map(|pit| Place::Pit(position.mover(), pit));
        let holes: Vec<u8> = pits.map(|pit| hole(position.pits(), pit)).collect();
        let player = game.player_to_move() as u8;
        let turn = json!({"player": player, "holes": holes, "can_swap": game.can_swap()});
        let (result, reason) = self.verdict();
        let outcome = json!({"result": result, "scores": game.scores(), "reason": reason});
        let (turn, outcome) =
            if self.has_ended() { (None, Some(outcome)) } else { (Some(turn), None) };
        Ok(json!({"pack": pack, "moves": record.moves, "turn": turn, "outcome": outcome}))
    }

    /// Tells the bots that the game is over, and ends them.
    pub fn dismiss(&mut self) {
        let (result, reason) = self.verdict();
        for player in Side::BOTH {
            if let Some(session) = self.sessions[player].take() {
                // Nobody reads what it printed, and it is killed whatever happens.
                let _ = session.finish(End::new(player, result, self.game.scores(), reason));
            }
        }
    }

    fn has_ended(&self) -> bool {
        self.game.is_over() || !self.record.faults.is_empty()
    }

    fn verdict(&self) -> (GameResult, Reason) {
        if let Some(fault) = self.record.faults.first() {
            return (GameResult::win_for(fault.player.other()), fault.reason);
        }
        let scores = self.game.scores();
        let result = match scores.south.cmp(&scores.north) {
            _ if !self.game.is_over() => GameResult::None,
            Ordering::Greater => GameResult::South,
            Ordering::Less => GameResult::North,
            Ordering::Equal => GameResult::Draw,
        };
        (result, Reason::Finished)
    }

    fn play(&mut self, chosen: Move, time: Duration) -> Result<()> {
        self.game
            .play(chosen)
            .map_err(|why| Error::input(format!("That move is illegal: {why}.")))?;
        self.record.moves.push(chosen);
        self.record.times_us.push(time.as_micros() as u64);
        Ok(())
    }

    fn let_move(&mut self, bot: &Bot, player: Side) -> Result<()> {
        match self.ask(bot, player)? {
            Ok(Answer { chosen, note, time, .. }) => {
                self.play(chosen, time)?;
                let turn = self.record.moves.len() as u32;
                self.record.notes.extend(note.map(|text| Note::new(turn, text)));
            }
            Err(mut fault) => {
                fault.player = player;
                self.record.faults.push(fault);
            }
        }
        Ok(())
    }

    fn ask(&mut self, bot: &Bot, player: Side) -> Result<Result<Answer, Fault>> {
        // It is put back only after an answer, so that the next try starts a failed bot afresh.
        let mut session = match self.sessions[player].take() {
            Some(session) => session,
            None => {
                let (rules, limits) = (self.record.rules, self.lobby.limits);
                let settings =
                    GameSettings { rules, limits, on_fault: FaultPolicy::Forfeit, seed: 0 };
                let seed = getrandom::u32().map_err(Error::host)? >> 1;
                let (called_off, launcher) = (Arc::clone(&self.called_off), &self.lobby.launcher);
                match Session::start_until(called_off, launcher, bot, &settings, seed, false)? {
                    Ok(session) => session,
                    Err(fault) => return Ok(Err(fault)),
                }
            }
        };
        let answer = session.ask(&self.record.start, &self.record.moves)?;
        self.sessions[player] = Some(session);
        Ok(answer)
    }

    /// Goes back to before a person's last move, or one move if only bots play.
    fn undo(&mut self) -> Result<()> {
        let only_bots = self.bots.south.is_some() && self.bots.north.is_some();
        let steps = steps_of(&self.record)?;
        let mut undoable = steps
            .iter()
            .filter(|step| only_bots || self.bots[step.before.player_to_move()].is_none());
        let step = undoable.next_back().ok_or_else(|| Error::input("There is no move to undo."))?;
        // A bot may remember the game, so a new one takes over.
        self.dismiss();
        self.game = step.before;
        self.record.moves.truncate(step.turn as usize - 1);
        self.record.times_us.truncate(step.turn as usize - 1);
        self.record.notes.retain(|note| note.turn < step.turn);
        self.record.faults.clear();
        Ok(())
    }
}
