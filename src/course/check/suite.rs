//! The checks, in order.

use std::time::Duration;

use mancala_referee::record::{Fault, Reason};
use mancala_referee::rules::{Game, Pie, Side};

use super::checked::{CheckedBot, Setup};
use super::diagnosis::{self, Diagnosis, History, Waited};
use super::report::{Check, Problem, Report, SlowestMove, Status};
use super::scenarios::{Scenario, Situation};
use super::trial::{self, TimedMove, Trial};
use super::warnings;
use crate::engine::bots::{self, Bot};
use crate::engine::host_check::check_host;
use crate::engine::referee::advice::{self, Mistake};
use crate::support::error::Result;
use crate::support::text::{counted, format_duration};

const BUILD: &str = "build";
const START_UP: &str = "start-up";
const AS_SOUTH: &str = "game as South";
const AS_NORTH: &str = "game as North";
const OPENINGS: &str = "mid-game openings";
const SWAP: &str = "swap";

pub enum CheckEvent<'a> {
    Began(&'static str),
    /// A fault was found, and its cause is being looked for.
    Diagnosing,
    Done(&'a Check),
}

/// Checks one bot, telling `on_event` how it goes. A bot's faults are in the report, never an error.
pub fn check_bot(
    bot: &Bot,
    setup: &Setup,
    on_event: &mut dyn FnMut(CheckEvent<'_>),
) -> Result<Report> {
    let mut suite = Suite {
        checked: CheckedBot { bot, setup },
        on_event,
        checks: Vec::new(),
        history: History::default(),
        met: Vec::new(),
        slowest: None,
        blocked: false,
    };
    suite.run()?;
    let problems = suite.checks.iter().filter_map(|check| check.problem.as_ref());
    check_host(&setup.launcher, bot, &Vec::from_iter(problems.map(|it| &*it.detail)))?;
    Ok(Report {
        bot: bot.name.clone(),
        language: bot.traits().language,
        protocol: bot.protocol.name(),
        rules: setup.settings.rules,
        limits: setup.settings.limits,
        passed: !bot.host_lacks() && !suite.checks.iter().any(|check| check.status.is_fault()),
        host_lacks: bot.host_lacks(),
        slowest_move: suite.slowest,
        checks: suite.checks,
    })
}

struct Suite<'a> {
    checked: CheckedBot<'a>,
    on_event: &'a mut dyn FnMut(CheckEvent<'_>),
    checks: Vec<Check>,
    history: History,
    /// The situations that came up in the whole games.
    met: Vec<Situation>,
    slowest: Option<SlowestMove>,
    /// Whether the bot cannot hold a conversation, so that every other check would fail alike.
    blocked: bool,
}

impl Suite<'_> {
    fn run(&mut self) -> Result<()> {
        let CheckedBot { bot, setup } = self.checked;
        let rules = setup.settings.rules;
        let openings = setup.openings.as_ref().filter(|_| bot.protocol.is_stateless());
        self.build();
        self.start_up_and_south()?;
        self.history.passed_as_north =
            self.scenarios(AS_NORTH, &[Scenario::whole_game(rules, Side::North)], "")?;

        for situation in Situation::ALL {
            match openings {
                Some(_) => {
                    _ = self.scenarios(
                        situation.name(),
                        &situation.scenarios(rules),
                        "the board is too small",
                    )?
                }
                None if self.met.contains(&situation) => {
                    self.add(Check::new(situation.name(), Status::Ok, "it came up in those games"));
                }
                None => self.skip(situation.name(), "it did not come up in those games"),
            }
        }

        let games =
            openings.into_iter().flatten().flat_map(|&start| Game::from_position(rules, start));
        let seats = Side::BOTH.into_iter().cycle();
        let scenarios: Vec<Scenario> =
            games.zip(seats).map(|(game, seat)| Scenario::short(game, seat)).collect();
        let why_none =
            if openings.is_some() { "the board has none" } else { "its games begin at the start" };
        self.scenarios(OPENINGS, &scenarios, why_none)?;

        let swaps = [Side::North, Side::South].map(|player| Scenario::swap(rules, player));
        self.scenarios(
            SWAP,
            if rules.pie == Pie::Off { &[] } else { &swaps },
            "these rules have none",
        )?;

        self.protocol_check(warnings::END, warnings::end)?;
        self.protocol_check(warnings::UNKNOWN, warnings::unknown)
    }

    fn build(&mut self) {
        let CheckedBot { bot, setup } = self.checked;
        let refusal =
            bot.protocol.refusal(&setup.settings.rules, &[]).map(|why| format!("it {why}"));
        let Some(detail) = bot.build_failure().map(str::to_owned).or(refusal) else {
            return self.add(Check::new(BUILD, Status::Ok, ""));
        };
        self.blocked = true;
        let (status, summary, reason) = match bot.build_failure() {
            Some(_) if bot.host_lacks() => (Status::Skipped, "this machine cannot build it", None),
            Some(_) => (Status::Wrong, Reason::BuildFailed.name(), Some(Reason::BuildFailed)),
            None => (Status::Wrong, "it cannot play these rules", None),
        };
        let problem = Problem {
            reason,
            detail,
            last_input: None,
            input_file: None,
            mistake: None,
            cause: None,
            fix: Vec::new(),
        };
        self.add(Check { name: BUILD, status, summary: summary.into(), problem: Some(problem) });
    }

    /// One process serves both, since a bot may be slow to start.
    fn start_up_and_south(&mut self) -> Result<()> {
        if self.blocked {
            [START_UP, AS_SOUTH].into_iter().for_each(|name| self.skip(name, ""));
            return Ok(());
        }
        (self.on_event)(CheckEvent::Began("start-up, and a game as South"));
        let trial = self
            .play(AS_SOUTH, Scenario::whole_game(self.checked.setup.settings.rules, Side::South))?;
        match (trial.ready_after, &trial.fault) {
            (None, Some(fault)) => {
                self.fail(START_UP, &trial, fault)?;
                self.blocked = true;
                self.skip(AS_SOUTH, "");
                return Ok(());
            }
            (Some(time), _) if self.checked.bot.protocol.has_handshake() => {
                let summary = format!("ready after {}", against(time, self.checked.start_limit()));
                self.add(Check::new(START_UP, Status::Ok, summary));
            }
            _ => {
                self.skip(START_UP, "its protocol has no ready, so this is part of its first move")
            }
        }
        match &trial.fault {
            None => {
                self.history.passed_as_south = true;
                self.add(Check::new(AS_SOUTH, Status::Ok, counted(trial.moves.len(), "move")));
            }
            Some(fault) => {
                let status = self.fail(AS_SOUTH, &trial, fault)?;
                let at_once = trial.moves.len() < 2 && fault.reason != Reason::IllegalMove;
                let stuck = self.history.slowness == Some(Mistake::NeverFinishes);
                self.blocked = at_once && (stuck || status == Status::Wrong);
            }
        }
        Ok(())
    }

    /// Plays scenarios until one fails, and says whether all passed.
    fn scenarios(
        &mut self,
        name: &'static str,
        scenarios: &[Scenario],
        why_none: &str,
    ) -> Result<bool> {
        if self.blocked || scenarios.is_empty() {
            self.skip(name, why_none);
            return Ok(false);
        }
        (self.on_event)(CheckEvent::Began(name));
        let mut moves = 0;
        for &scenario in scenarios {
            let trial = self.play(name, scenario)?;
            if let Some(fault) = &trial.fault {
                return self.fail(name, &trial, fault).map(|_| false);
            }
            moves += trial.moves.len();
        }
        self.add(Check::new(name, Status::Ok, counted(moves, "move")));
        Ok(true)
    }

    fn protocol_check(
        &mut self,
        name: &'static str,
        check: fn(CheckedBot<'_>) -> Result<Check>,
    ) -> Result<()> {
        if self.blocked {
            self.skip(name, "");
        } else {
            (self.on_event)(CheckEvent::Began(name));
            self.add(check(self.checked)?);
        }
        Ok(())
    }

    fn play(&mut self, name: &'static str, scenario: Scenario) -> Result<Trial> {
        let mut wanted = Situation::ALL.to_vec();
        wanted.retain(|situation| !self.met.contains(situation));
        let trial = trial::play(self.checked, scenario, &wanted)?;
        self.met.extend(&trial.met);
        trial.moves.iter().for_each(|&timed| self.note_time(name, timed, true));
        Ok(trial)
    }

    fn fail(&mut self, name: &'static str, trial: &Trial, fault: &Fault) -> Result<Status> {
        (self.on_event)(CheckEvent::Diagnosing);
        let (mut detail, ruled) = advice::split(&fault.detail);
        let Diagnosis { mistake, waited } =
            diagnosis::diagnose(self.checked, (trial, fault), ruled, self.history)?;
        let slowness = mistake.filter(|mistake| mistake.is_slowness());
        self.history.slowness = self.history.slowness.or(slowness);
        if let Some(Waited { time, sound }) = waited {
            let time = format_duration(time);
            detail += &match sound {
                Some(true) => {
                    format!("\nAsked again and given time, it gave a good reply after {time}.")
                }
                Some(false) => {
                    format!("\nAsked again, it took {time}, and its move was not legal.")
                }
                None => format!("\nAsked again, it had not replied after {time}."),
            };
        }
        if let Some(time) = waited.map(|waited| waited.time).or(trial.limit)
            && slowness.is_some()
            && fault.turn > 0
        {
            let answered = waited.is_some_and(|waited| waited.sound.is_some());
            self.note_time(
                name,
                TimedMove { turn: fault.turn, time, limit: trial.limit },
                answered,
            );
        }

        let status = if slowness.is_some() { Status::Slow } else { Status::Wrong };
        let summary = match fault.turn {
            0 => fault.reason.to_string(),
            turn => format!("{} on turn {turn}", fault.reason),
        };
        let input: String = trial.requests.iter().map(|request| &*request.text).collect();
        let problem = Problem {
            reason: Some(fault.reason),
            detail,
            last_input: trial
                .requests
                .last()
                .and_then(|it| it.text.lines().last())
                .map(str::to_owned),
            input_file: bots::keep_input(&input).ok(),
            mistake,
            cause: mistake.map(Mistake::sentence),
            fix: mistake.map(|mistake| self.checked.fix(mistake)).unwrap_or_default(),
        };
        self.add(Check { name, status, summary, problem: Some(problem) });
        Ok(status)
    }

    fn note_time(&mut self, check: &'static str, timed: TimedMove, answered: bool) {
        let micros = |time: Duration| time.as_micros() as u64;
        let (time_us, limit_us) = (micros(timed.time), timed.limit.map(micros));
        if self.slowest.is_none_or(|slowest| slowest.time_us < time_us) {
            self.slowest =
                Some(SlowestMove { time_us, answered, limit_us, check, turn: timed.turn });
        }
    }

    fn skip(&mut self, name: &'static str, why: &str) {
        let why = if self.blocked { "mend the fault above first" } else { why };
        self.add(Check::new(name, Status::Skipped, why));
    }

    fn add(&mut self, check: Check) {
        (self.on_event)(CheckEvent::Done(&check));
        self.checks.push(check);
    }
}

/// `12ms of 1s`.
pub fn against(time: Duration, limit: Option<Duration>) -> String {
    match limit {
        Some(limit) => {
            format!("{} of the {} allowed", format_duration(time), format_duration(limit))
        }
        None => format!("{}, with no limit", format_duration(time)),
    }
}
