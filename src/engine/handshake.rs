//! Finding a bot's protocol by speaking each one to a process of its own.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

use mancala_referee::record::{FaultPolicy, Limits, Reason};
use mancala_referee::rules::{Game, Rules, Side};
use strum::VariantArray;

use super::bots::Bot;
use super::dialect::Protocol;
use super::driver::Event;
use super::planned_game::GameSettings;
use super::player::{Monitor, MonitorOptions};
use super::runner;
use crate::sandbox::{Launcher, Reach};
use crate::support::error::{IoContext, Result};
use crate::support::text::printable;

/// JSON is tried alone for this long, which is enough for most bots that speak it.
const HEAD_START: Duration = Duration::from_millis(500);
/// A trial ends even where the games have no limit.
const LONGEST_MS: u64 = 60_000;

/// The protocol in which the bot answers. One that answers in none gets JSON, and its games then
/// show what is wrong.
pub fn find_protocol(bot: &Bot, limits: Limits, launcher: &Launcher) -> Result<Protocol> {
    Ok(match try_all(bot, limits, launcher)? {
        Some(protocol) => protocol,
        // It could not be tried, which must not count against it.
        None if bot.has_kgp_code() && is_blocked(launcher)? => Protocol::Kgp,
        None => Protocol::Json,
    })
}

fn is_blocked(launcher: &Launcher) -> Result<bool> {
    Ok(matches!(launcher.reach()?, Reach::Blocked(_)))
}

/// A bot that is sent a strange protocol mostly just waits, so the trials run side by side.
fn try_all(bot: &Bot, limits: Limits, launcher: &Launcher) -> Result<Option<Protocol>> {
    let (cancelled, began) = (Arc::new(AtomicBool::new(false)), Instant::now());
    let (sender, outcomes) = mpsc::channel();
    std::thread::scope(|scope| {
        let begin = |protocol: Protocol, sender: mpsc::Sender<_>| {
            let options = MonitorOptions { cancelled: cancelled.clone(), ..Default::default() };
            let trial = move || {
                let answered = answers(&bot.clone().speaking(protocol), limits, launcher, options);
                let _ = sender.send(answered.map(|answered| answered.then_some(protocol)));
            };
            let thread = std::thread::Builder::new().spawn_scoped(scope, trial);
            thread.map(drop).trying_to("start a thread")
        };
        let find = || {
            begin(Protocol::Json, sender.clone())?;
            let mut found = match outcomes.recv_timeout(HEAD_START) {
                Err(_) => None,
                Ok(outcome) => outcome?,
            };
            if found.is_some() {
                return Ok(found);
            }
            if began.elapsed() >= HEAD_START {
                log::info!("Trying each protocol on {}...", printable(&bot.name));
            }
            let mut others = Protocol::VARIANTS.iter().filter(|&&it| it != Protocol::Json);
            others.try_for_each(|&protocol| begin(protocol, sender.clone()))?;
            drop(sender);
            while found != Some(Protocol::Json) {
                // A bot that speaks two protocols is to get JSON, whichever answers first.
                let patience = if found.is_some() { began.elapsed() } else { Duration::MAX };
                match outcomes.recv_timeout(patience) {
                    Ok(outcome) => found = outcome?.or(found),
                    Err(_) => break,
                }
            }
            Ok(found)
        };
        let found = find();
        cancelled.store(true, Ordering::Relaxed);
        found
    })
}

/// Whether it says that it is ready or, where its protocol has no word for that, makes a move.
fn answers(bot: &Bot, own: Limits, launcher: &Launcher, options: MonitorOptions) -> Result<bool> {
    if bot.protocol == Protocol::Kgp && is_blocked(launcher)? {
        return Ok(false);
    }
    let capped = |limit: Option<u64>| Some(limit.map_or(LONGEST_MS, |ms| ms.min(LONGEST_MS)));
    let mut limits = own;
    (limits.start_time_ms, limits.move_time_ms) =
        (capped(own.start_time_ms), capped(own.move_time_ms));
    let rules = Rules::preset(bot.protocol.name()).unwrap_or_default();
    let settings = GameSettings { rules, limits, on_fault: FaultPolicy::Forfeit, seed: 0 };
    let monitor = Monitor::new(launcher, None, options)?;
    let mut driver =
        runner::against_caller(&monitor, bot, &settings, &Game::new(rules), Side::South, 0)?;
    let mut event = driver.step()?;
    if !bot.protocol.has_handshake() {
        event = driver.step()?;
    }
    let faults = &driver.referee().record().faults;
    Ok(matches!(event, Event::Ready(_) | Event::Moved(_))
        || faults.iter().any(|fault| fault.reason == Reason::IllegalMove))
}
