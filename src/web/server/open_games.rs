//! The open games. Each has a thread, which ends with its bots when the game is closed or idle.

use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, SyncSender, TrySendError};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use axum::http::StatusCode;
use mancala_referee::record::Digest;
use serde_json::Value;
use tokio::sync::oneshot;

use super::game::{BrowserGame, Command, Setup};
use super::lobby::Lobby;
use super::refusal::{Refusal, Reply};
use crate::support::error::{Error, IoContext, Result};
use crate::support::text::{counted, format_duration};

const QUEUED_COMMANDS: usize = 4;

type Responder = oneshot::Sender<Result<Value>>;
type QueuedCommand = (Command, Responder);

#[derive(Clone)]
pub struct OpenGames {
    pub lobby: Arc<Lobby>,
    /// By a random id, so that only the page that opened a game can touch it.
    open: Arc<Mutex<HashMap<Digest, GameHandle>>>,
}

/// The way to a game's thread.
#[derive(Clone)]
struct GameHandle {
    commands: SyncSender<QueuedCommand>,
    /// Ends the game even while a bot is thinking, and so no command is read.
    cancelled: Arc<AtomicBool>,
}

/// Cancels a game if its page goes away without pending for the answer.
struct CancelOnDrop(Option<GameHandle>);

impl Drop for CancelOnDrop {
    fn drop(&mut self) {
        self.0.iter().for_each(GameHandle::close);
    }
}

impl GameHandle {
    fn close(&self) {
        let _ = self.commands.try_send((Command::Close, oneshot::channel().0));
        self.cancelled.store(true, Ordering::Relaxed);
    }
}

/// Frees a game's slot however its thread ends.
struct Slot(OpenGames, Digest);

impl Drop for Slot {
    fn drop(&mut self) {
        self.0.open().remove(&self.1);
    }
}

impl OpenGames {
    pub fn new(lobby: Lobby) -> OpenGames {
        OpenGames { lobby: Arc::new(lobby), open: Arc::default() }
    }

    pub async fn start(&self, setup: Setup) -> Reply<Value> {
        let (slot, commands, cancelled) = self.reserve()?;
        let id = slot.1;
        let (responder, answer) = oneshot::channel();
        let thread = std::thread::Builder::new().name("game".into());
        let serve = move || {
            let last = serve_commands(&slot.0.lobby, setup, responder, &commands, &cancelled);
            leave(slot, last);
        };
        thread.spawn(serve).trying_to("open a game")?;
        answer_of(id, answer).await
    }

    pub async fn send(&self, id: &str, command: Command) -> Reply<Value> {
        let id: Digest = id.parse().map_err(|_| closed())?;
        let (responder, answer) = oneshot::channel();
        let handle = self.open().get(&id).ok_or_else(closed)?.clone();
        let sent = handle.commands.try_send((command, responder));
        if matches!(command, Command::Close) {
            handle.close();
        }
        match sent {
            Ok(()) => {
                let mut pending = CancelOnDrop(Some(handle));
                let reply = answer_of(id, answer).await;
                pending.0.take();
                reply
            }
            Err(TrySendError::Disconnected(_)) => Err(closed()),
            Err(TrySendError::Full(_)) => {
                Err(Refusal::new(StatusCode::TOO_MANY_REQUESTS, "The game is busy."))
            }
        }
    }

    /// Asks every game to close, and returns whether all have.
    pub fn close_all(&self) -> bool {
        let open = self.open();
        open.values().for_each(GameHandle::close);
        open.is_empty()
    }

    fn reserve(&self) -> Reply<(Slot, Receiver<QueuedCommand>, Arc<AtomicBool>)> {
        let mut id = Digest::default();
        getrandom::fill(&mut id.0).map_err(Error::host)?;
        let mut open = self.open();
        if open.len() >= self.lobby.max_games {
            let why = format!(
                "This server allows {} at a time. Leave one, or wait: a game that is left alone \
                 closes after {}.",
                counted(self.lobby.max_games, "open game"),
                format_duration(self.lobby.idle_time)
            );
            return Err(Refusal::new(StatusCode::TOO_MANY_REQUESTS, why));
        }
        let (sender, commands) = mpsc::sync_channel(QUEUED_COMMANDS);
        let cancelled = Arc::default();
        open.insert(id, GameHandle { commands: sender, cancelled: Arc::clone(&cancelled) });
        Ok((Slot(self.clone(), id), commands, cancelled))
    }

    fn open(&self) -> MutexGuard<'_, HashMap<Digest, GameHandle>> {
        self.open.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// The last answer is sent once the bots are gone and the slot is free, so that whoever gets it
/// can open another game at once. An answer that nobody waits for any more is dropped.
fn leave(slot: Slot, last: Option<(Responder, Result<Value>)>) {
    drop(slot);
    if let Some((responder, answer)) = last {
        let _ = responder.send(answer);
    }
}

fn serve_commands(
    lobby: &Lobby,
    setup: Setup,
    responder: Responder,
    commands: &Receiver<QueuedCommand>,
    cancelled: &Arc<AtomicBool>,
) -> Option<(Responder, Result<Value>)> {
    let mut game = match BrowserGame::new(lobby, setup, Arc::clone(cancelled)) {
        Ok(game) => game,
        Err(error) => return Some((responder, Err(error))),
    };
    let _ = responder.send(game.state());
    while let Ok((command, responder)) = commands.recv_timeout(lobby.idle_time) {
        let answer = game.carry_out(command);
        if matches!(command, Command::Close) {
            return Some((responder, answer));
        }
        if cancelled.load(Ordering::Relaxed) {
            // The request that was cut short learns only that nothing has changed.
            let _ = responder.send(game.state());
            let closing =
                commands.try_iter().find(|(command, _)| matches!(command, Command::Close));
            return closing.map(|(command, responder)| (responder, game.carry_out(command)));
        }
        let _ = responder.send(answer);
    }
    let _ = game.carry_out(Command::Close);
    None
}

async fn answer_of(id: Digest, answer: oneshot::Receiver<Result<Value>>) -> Reply<Value> {
    let mut value = answer.await.map_err(|_| closed())??;
    value["id"] = id.to_string().into();
    Ok(value)
}

fn closed() -> Refusal {
    Refusal::new(StatusCode::GONE, "That game is closed.")
}
