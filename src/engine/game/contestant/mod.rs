//! One running bot: asking it to get ready, and to move.

mod leaving;
mod setback;

use std::time::Duration;

use mancala_referee::record::{Clock, Digest, Fault, FaultPolicy, Limits, Reason};
use mancala_referee::rules::{Game, Move, Side};

use self::setback::lateness;
pub use self::setback::{Lapse, Setback, overloaded};
use super::link::Link;
use super::meter::Sample;
use super::watch::{Deadline, Surroundings, Waited};
use crate::engine::bots::Bot;
use crate::engine::dialect::Translator;
use crate::engine::referee::TimeLeft;
use crate::engine::referee::advice::BotTraits;
use crate::engine::referee::judge::{self, Choice, Violation};
use crate::engine::referee::stopwatch::{Stopwatch, Timing};
use crate::sandbox::{Core, Launcher, Stream};
use crate::support::error::Result;
use crate::support::text::format_duration;

/// How long a bot has to exit after `end`.
const GRACE: Duration = Duration::from_secs(1);
/// How long we listen past the limit, to be able to say how late a reply was.
const OVERTIME: Duration = Duration::from_millis(300);

pub struct Contestant {
    pub link: Link,
    /// The bot's name and content.
    pub identity: (String, Digest),
    traits: BotTraits,
    translator: Box<dyn Translator>,
    limits: Limits,
    pits: u8,
    /// The cached copy that it runs in, as its error messages would spell it.
    folder: String,
    baseline: Sample,
    player: Side,
    turn: u32,
    moves_made: u32,
    /// Whether the process may be kept for another game.
    pub reusable: bool,
    grace: Duration,
}

#[derive(Clone, Debug)]
pub struct Answer {
    pub chosen: Move,
    pub note: Option<String>,
    pub time: Duration,
}

impl Contestant {
    /// Launches a bot for a game. The inner error is why it could not be built.
    pub fn launch(
        place: (&Launcher, Option<&Core>),
        surroundings: &mut Surroundings,
        bot: &Bot,
        limits: &Limits,
        seat: (Game, Side),
    ) -> Result<Result<Contestant, Fault>> {
        let ((launcher, core), (first, player)) = (place, seat);
        let program = match bot.program(limits) {
            Ok(program) => program,
            Err(why) => return Ok(Err(Fault::new(player, 0, Reason::BuildFailed, why.to_owned()))),
        };
        let child = launcher.spawn(&program, limits.memory_bytes, core)?;
        Ok(Ok(Contestant {
            link: Link::new(child, surroundings.trace.then(|| bot.name.clone())),
            identity: (bot.name.clone(), bot.hash),
            traits: bot.traits(),
            translator: bot.protocol.translator(first, player),
            limits: *limits,
            pits: first.rules().pits(),
            folder: program.folder.join("").to_string_lossy().into_owned(),
            baseline: surroundings.sample_at_launch(),
            player,
            turn: 0,
            moves_made: 0,
            reusable: false,
            grace: GRACE,
        }))
    }

    /// Puts the bot at another game, or at another point of this one.
    pub fn seat(&mut self, first: Game, player: Side) {
        self.translator = self.traits.protocol.translator(first, player);
        self.player = player;
    }

    pub async fn get_ready(
        &mut self,
        surroundings: &mut Surroundings,
        opponent: Option<&mut Link>,
        seed: u32,
    ) -> Result<(), Setback> {
        (self.turn, self.moves_made) = (0, 0);
        self.link.stderr_tail.clear();
        self.translator.start(seed, &mut self.link.outbox);
        if !self.traits.protocol.has_handshake() {
            return Ok(());
        }
        let limit = self.limits.start_time_ms.map(Duration::from_millis);
        let deadline = self.deadline(Clock::Wall, limit, Duration::ZERO);
        let translator = &*self.translator;
        let take_reply = |link: &mut Link| {
            link.next_reply(|line| translator.hear(line, 0), |heard| judge::readiness(heard.reply))
        };
        let waited = surroundings
            .request(&mut self.link, &mut self.baseline, opponent, &deadline, take_reply)
            .await;
        if self.limits.clock == Clock::Cpu {
            self.baseline = surroundings.sample(&mut self.link);
        }
        let within = || format_duration(limit.unwrap_or_default());
        match waited {
            // A start that the host delayed gives the bot no advantage, so it counts.
            Waited::Replied(reuse, Timing::InTime(_) | Timing::Stalled, _) => {
                self.reusable = reuse;
                Ok(())
            }
            Waited::Silent(Timing::Stalled, reading) => {
                Err(Setback::Stalled(self.stall(&reading), None))
            }
            Waited::Replied(_, Timing::Late(time) | Timing::Asleep(time), _) => {
                let sentence = format!(
                    "it said \"ready\" after {}, and had {} to start.",
                    format_duration(time),
                    within()
                );
                Err(self.lapse(Reason::NoStart, sentence, Some(time)))
            }
            Waited::Silent(..) => {
                let sentence =
                    format!("it did not print {{\"type\":\"ready\"}} within {}.", within());
                Err(self.lapse(Reason::NoStart, sentence, None))
            }
            other => Err(self.mishap(other, surroundings).await),
        }
    }

    pub async fn choose(
        &mut self,
        surroundings: &mut Surroundings,
        opponent: Option<&mut Link>,
        (game, moves): (&Game, &[Move]),
        time_left: TimeLeft,
        policy: FaultPolicy,
    ) -> Result<Answer, Setback> {
        let (turn, first_request) = (moves.len() as u32 + 1, self.turn == 0);
        self.turn = turn;
        if !self.traits.protocol.is_stateless() {
            self.link.drain(Stream::Stdout);
            self.link.log_lines();
        }
        self.translator.turn(&time_left.prompt(game, moves), &mut self.link.outbox);

        let start_up = match first_request && !self.traits.protocol.has_handshake() {
            true => self.limits.start_time_ms.map(Duration::from_millis),
            false => Some(Duration::ZERO),
        };
        let limit = time_left.limit.zip(start_up).map(|(limit, start_up)| limit + start_up);
        let overtime = match policy {
            FaultPolicy::RandomMove => {
                self.limits.move_time_ms.map(Duration::from_millis).or(time_left.limit)
            }
            _ => None,
        };
        let deadline = self.deadline(self.limits.clock, limit, overtime.unwrap_or(OVERTIME));
        let translator = &*self.translator;
        let take_reply = |link: &mut Link| {
            link.next_reply(
                |line| translator.hear(line, turn),
                |heard| judge::choice(game, turn, heard.reply),
            )
        };
        let charged = |time: Duration| {
            start_up.map_or(Duration::ZERO, |start_up| time.saturating_sub(start_up))
        };
        match surroundings
            .request(&mut self.link, &mut self.baseline, opponent, &deadline, take_reply)
            .await
        {
            Waited::Replied(Ok(Choice { chosen, note }), Timing::InTime(time), _) => {
                self.moves_made += 1;
                Ok(Answer { chosen, note, time: charged(time) })
            }
            Waited::Replied(Err(Violation { reason, sentence }), Timing::InTime(time), _) => {
                Err(self.lapse(reason, sentence, Some(charged(time))))
            }
            Waited::Replied(Ok(Choice { chosen, note }), Timing::Stalled, reading) => {
                let time =
                    charged(reading.elapsed.saturating_sub(reading.stalled).max(reading.cpu));
                Err(Setback::Stalled(self.stall(&reading), Some(Answer { chosen, note, time })))
            }
            // The move is wrong whenever it came, and a stall does not excuse that.
            Waited::Replied(Err(Violation { reason, sentence }), Timing::Stalled, reading) => {
                Err(self.lapse(
                    reason,
                    sentence,
                    Some(charged(reading.elapsed.saturating_sub(reading.stalled))),
                ))
            }
            Waited::Silent(Timing::Stalled, reading) => {
                Err(Setback::Stalled(self.stall(&reading), None))
            }
            Waited::Replied(_, timing @ (Timing::Late(time) | Timing::Asleep(time)), _) => {
                let sentence = lateness(&deadline.stopwatch, time_left, timing, true);
                Err(self.lapse(Reason::Timeout, sentence, Some(charged(time))))
            }
            Waited::Silent(timing, _) => Err(self.lapse(
                Reason::Timeout,
                lateness(&deadline.stopwatch, time_left, timing, false),
                None,
            )),
            other => Err(self.mishap(other, surroundings).await),
        }
    }

    fn deadline(&self, clock: Clock, limit: Option<Duration>, overtime: Duration) -> Deadline {
        Deadline {
            stopwatch: Stopwatch { clock, limit },
            overtime,
            memory: self.limits.memory_bytes,
        }
    }
}
