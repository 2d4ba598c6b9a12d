//! The end of a game, for a bot.

use std::task::Poll;
use std::time::{Duration, Instant};

use mancala_referee::protocol::End;
use mancala_referee::rules::Move;

use super::Contestant;
use crate::engine::game::watch::{OUTPUT_LIMIT, Surroundings};
use crate::sandbox::Stream;

impl Contestant {
    pub fn tell_end(&mut self, moves: &[Move], end: End) {
        self.translator.end(moves, end, &mut self.link.outbox);
        self.link.trace_outbox();
        self.link.resume();
        self.link.flush();
    }

    /// Closes the bots' input and gives them their grace, all at once.
    pub async fn dismiss(surroundings: &mut Surroundings, leaving: &mut [&mut Contestant]) {
        for contestant in leaving.iter_mut() {
            contestant.link.resume();
            contestant.link.child.close_stdin();
            contestant.link.printed = 0;
        }
        let began = Instant::now();
        loop {
            let waited = began.elapsed();
            let lingers = |contestant: &Contestant| {
                contestant.link.ending.is_none()
                    && waited < contestant.grace
                    && contestant.link.printed < OUTPUT_LIMIT
            };
            if surroundings.must_stop() || !leaving.iter().any(|contestant| lingers(contestant)) {
                return;
            }
            let (due, mut timed_out) = (began + waited + Duration::from_millis(20), true);
            let news = |context: &mut std::task::Context<'_>| {
                for contestant in leaving.iter_mut().filter(|contestant| lingers(contestant)) {
                    timed_out &= contestant.link.poll_news(context).is_pending();
                    contestant.link.log_lines();
                }
                if timed_out { Poll::Pending } else { Poll::Ready(()) }
            };
            surroundings.news_or(due, news).await;
            // A bot that is out of grace, or grows past its memory, must not run on meanwhile.
            for contestant in
                leaving.iter_mut().filter(|contestant| contestant.link.ending.is_none())
            {
                let memory = contestant.limits.memory_bytes.filter(|_| timed_out);
                if !lingers(contestant)
                    || memory.is_some_and(|limit| contestant.link.child.usage().memory > limit)
                {
                    contestant.grace = Duration::ZERO;
                    contestant.link.pause();
                }
            }
        }
    }

    /// Everything that the bot printed since this was last called.
    pub fn take_output(&mut self) -> String {
        if self.link.ending.is_none() {
            self.link.drain(Stream::Stderr);
        }
        self.link.take_unfinished_line();
        let output = self.link.log.text();
        self.link.log.clear();
        output
    }
}
