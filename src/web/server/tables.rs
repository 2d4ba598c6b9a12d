//! The open games. Each has a thread, which ends with its bots when the game is closed or idle.

use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, SyncSender, TrySendError};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use axum::http::StatusCode;
use mancala_referee::record::Digest;
use serde_json::Value;
use tokio::sync::oneshot;

use super::lobby::Lobby;
use super::refusal::{Refusal, Reply};
use super::table::{Command, Setup, Table};
use crate::support::error::{Error, IoContext, Result};
use crate::support::text::{counted, format_duration};

const QUEUED_COMMANDS: usize = 4;

type Answerer = oneshot::Sender<Result<Value>>;
type Order = (Command, Answerer);

#[derive(Clone)]
pub struct Tables {
    pub lobby: Arc<Lobby>,
    /// By a random id, so that only the page that opened a game can touch it.
    open: Arc<Mutex<HashMap<Digest, Line>>>,
}

/// The way to a game's thread.
#[derive(Clone)]
struct Line {
    orders: SyncSender<Order>,
    /// Ends the game even while a bot is thinking, and so no order is read.
    called_off: Arc<AtomicBool>,
}

/// Calls a game off if its page goes away without waiting for the answer.
struct Waiting(Option<Line>);

impl Drop for Waiting {
    fn drop(&mut self) {
        self.0.iter().for_each(Line::close);
    }
}

impl Line {
    fn close(&self) {
        let _ = self.orders.try_send((Command::Close, oneshot::channel().0));
        self.called_off.store(true, Ordering::Relaxed);
    }
}

/// Frees a game's place however its thread ends.
struct Place(Tables, Digest);

impl Drop for Place {
    fn drop(&mut self) {
        self.0.open().remove(&self.1);
    }
}

impl Tables {
    pub fn new(lobby: Lobby) -> Tables {
        Tables { lobby: Arc::new(lobby), open: Arc::default() }
    }

    pub async fn start(&self, setup: Setup) -> Reply<Value> {
        let (place, orders, called_off) = self.reserve()?;
        let id = place.1;
        let (answerer, answer) = oneshot::channel();
        let thread = std::thread::Builder::new().name("table".into());
        let serve = move || {
            let last = serve_orders(&place.0.lobby, setup, answerer, &orders, &called_off);
            leave(place, last);
        };
        thread.spawn(serve).trying_to("open a game")?;
        answer_of(id, answer).await
    }

    pub async fn send(&self, id: &str, command: Command) -> Reply<Value> {
        let id: Digest = id.parse().map_err(|_| closed())?;
        let (answerer, answer) = oneshot::channel();
        let line = self.open().get(&id).ok_or_else(closed)?.clone();
        let sent = line.orders.try_send((command, answerer));
        if matches!(command, Command::Close) {
            line.close();
        }
        match sent {
            Ok(()) => {
                let mut waiting = Waiting(Some(line));
                let reply = answer_of(id, answer).await;
                waiting.0.take();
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
        open.values().for_each(Line::close);
        open.is_empty()
    }

    fn reserve(&self) -> Reply<(Place, Receiver<Order>, Arc<AtomicBool>)> {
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
        let (sender, orders) = mpsc::sync_channel(QUEUED_COMMANDS);
        let called_off = Arc::default();
        open.insert(id, Line { orders: sender, called_off: Arc::clone(&called_off) });
        Ok((Place(self.clone(), id), orders, called_off))
    }

    fn open(&self) -> MutexGuard<'_, HashMap<Digest, Line>> {
        self.open.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// The last answer is sent once the bots are gone and the place is free, so that whoever gets it
/// can open another game at once. An answer that nobody waits for any more is dropped.
fn leave(place: Place, last: Option<(Answerer, Result<Value>)>) {
    drop(place);
    if let Some((answerer, answer)) = last {
        let _ = answerer.send(answer);
    }
}

fn serve_orders(
    lobby: &Lobby,
    setup: Setup,
    answerer: Answerer,
    orders: &Receiver<Order>,
    called_off: &Arc<AtomicBool>,
) -> Option<(Answerer, Result<Value>)> {
    let mut table = match Table::new(lobby, setup, Arc::clone(called_off)) {
        Ok(table) => table,
        Err(error) => return Some((answerer, Err(error))),
    };
    let _ = answerer.send(table.state());
    while let Ok((command, answerer)) = orders.recv_timeout(lobby.idle_time) {
        let answer = table.obey(command);
        if matches!(command, Command::Close) {
            return Some((answerer, answer));
        }
        if called_off.load(Ordering::Relaxed) {
            // The request that was cut short learns only that nothing has changed.
            let _ = answerer.send(table.state());
            let closing = orders.try_iter().find(|(command, _)| matches!(command, Command::Close));
            return closing.map(|(command, answerer)| (answerer, table.obey(command)));
        }
        let _ = answerer.send(answer);
    }
    table.dismiss();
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
