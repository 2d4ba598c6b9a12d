//! The clock's rulings, with scripted players. Each observation carries its own time, so nothing
//! here starts a process or sleeps.

use std::collections::VecDeque;

use mancala_referee::protocol::{End, Reply};
use mancala_referee::record::{Clock, Fault, FaultPolicy, GameResult, Reason};
use mancala_referee::rules::{Game, Position, Rules};

use super::*;
use crate::engine::dialect::{Prompt, Protocol};
use crate::engine::referee::advice::BotTraits;
use crate::engine::referee::stopwatch::Reading;
use crate::engine::referee::verify;

/// Milliseconds since the request: on the wall clock, on the CPU, and with the host suspended.
type Time = (u64, u64, u64);

enum Line {
    /// Says `ready`, or plays its first legal pit.
    Answers(Time),
    PlaysPit(i64, Time),
    Silent(Time),
}
use Line::{Answers, PlaysPit, Silent};

const AT_ONCE: Line = Answers((0, 0, 0));

/// Follows its lines, and answers at once when they run out.
#[derive(Default)]
struct Scripted {
    lines: VecDeque<Line>,
    protocol: Protocol,
    first_pit: i64,
    /// The `time_ms` and `bank_ms` of each request for a move.
    told: Vec<(u32, Option<u32>)>,
    starts: u32,
    pauses: u32,
    ends: Vec<End>,
}

impl Player for Scripted {
    fn traits(&self) -> BotTraits {
        BotTraits { protocol: self.protocol, ..BotTraits::default() }
    }

    fn start(&mut self, _: Game, _: Side, _: u32) -> Result<()> {
        self.starts += 1;
        Ok(())
    }

    fn ask(&mut self, prompt: &Prompt<'_>) {
        self.first_pit = prompt.game.position().sowable_pits().next().unwrap().into();
        self.told.push((prompt.time_ms, prompt.bank_ms));
    }

    fn observe(&mut self, request: &OpenRequest) -> Result<Observation> {
        let reading = |time: Time| {
            let [elapsed, cpu, stalled] = <[u64; 3]>::from(time).map(Duration::from_millis);
            Reading { elapsed, cpu, stalled, suspended: stalled, ..Reading::default() }
        };
        let sow = |pit| Ok(Reply::Move { turn_id: request.turn.into(), pit, note: None });
        Ok(match self.lines.pop_front().unwrap_or(AT_ONCE) {
            Answers(time) if request.turn == 0 => {
                Observation::Reply(Ok(Reply::Ready { reuse: false }), reading(time))
            }
            Answers(time) => Observation::Reply(sow(self.first_pit), reading(time)),
            PlaysPit(pit, time) => Observation::Reply(sow(pit), reading(time)),
            Silent(time) => Observation::Silence(reading(time)),
        })
    }

    fn pause(&mut self) {
        self.pauses += 1;
    }

    fn end(&mut self, _: &[Move], end: End) {
        self.ends.push(end);
    }
}

fn scripted(lines: impl IntoIterator<Item = Line>) -> Option<Scripted> {
    Some(Scripted { lines: lines.into_iter().collect(), ..Scripted::default() })
}

/// 100 ms for a move and 1 s to start, unless `change` says otherwise.
fn blank(change: impl FnOnce(&mut GameRecord)) -> GameRecord {
    let (names, rules) = (BySide::new("ada".into(), "bob".into()), Rules::default());
    let mut record = GameRecord::new(names, rules, Position::start(&rules));
    (record.limits.move_time_ms, record.limits.start_time_ms) = (Some(100), Some(1_000));
    change(&mut record);
    record
}

/// Plays against a North that answers at once, up to the end or a stall.
fn play(blank: GameRecord, south: Option<Scripted>) -> (Event, GameRecord, BySide<Scripted>) {
    let mut driver = Driver::new(blank, BySide::new(south, scripted([]))).unwrap();
    let mut events = std::iter::repeat_with(|| driver.step().unwrap()).take(500);
    let last = events.find(|event| matches!(event, Event::Over | Event::Stalled(_))).unwrap();
    let (record, players) = driver.finish();
    if last == Event::Over {
        assert_eq!(verify::referee_again(&record).unwrap().result, record.result);
    }
    (last, record, players.map(Option::unwrap))
}

#[track_caller]
fn forfeit(record: &GameRecord) -> (Reason, u32, &str) {
    let Some(Fault { reason, turn, detail, .. }) = record.forfeits().next() else {
        panic!("nobody forfeited")
    };
    assert_eq!(record.result, GameResult::North);
    (*reason, *turn, detail.lines().next().unwrap())
}

#[test]
fn a_reply_at_the_limit_counts_and_one_past_it_is_a_timeout() {
    let (_, record, _) = play(blank(|_| {}), scripted([AT_ONCE, Answers((100, 0, 0))]));
    assert_eq!((record.reason, record.times_us[0]), (Reason::Finished, 100_000));
    for late in [Answers((101, 0, 0)), PlaysPit(9, (101, 0, 0))] {
        let (_, record, _) = play(blank(|_| {}), scripted([AT_ONCE, late]));
        let sentence = "it replied after 101ms, and the limit was 100ms.";
        assert_eq!(forfeit(&record), (Reason::Timeout, 1, sentence));
    }
}

#[test]
fn silence_is_a_timeout_once_the_overtime_has_passed_on_the_bots_own_time() {
    let waits = [(110, 0, 0), (409, 0, 0), (900, 0, 491), (901, 0, 491), (902, 0, 491)].map(Silent);
    let (_, record, players) = play(blank(|_| {}), scripted([AT_ONCE].into_iter().chain(waits)));
    assert_eq!(forfeit(&record), (Reason::Timeout, 1, "no reply within 100ms."));
    assert_eq!(players.south.lines.len(), 1);
}

#[test]
fn start_up_has_its_own_limit_on_the_wall_clock() {
    let on_cpu = || blank(|record| record.limits.clock = Clock::Cpu);
    assert_eq!(play(on_cpu(), scripted([Answers((1_000, 900, 0))])).1.reason, Reason::Finished);
    let (_, record, _) = play(on_cpu(), scripted([Answers((1_500, 0, 0))]));
    let sentence = "it said \"ready\" after 1.5s, and had 1s to start.";
    assert_eq!(forfeit(&record), (Reason::NoStart, 0, sentence));
    assert_eq!(play(on_cpu(), scripted([Answers((1_500, 0, 600))])).1.reason, Reason::Finished);
}

#[test]
fn neither_player_scores_if_neither_starts() {
    let hung = || scripted([Silent((1_001, 0, 0)), Silent((1_021, 0, 0))]);
    let mut driver = Driver::new(blank(|_| {}), BySide::new(hung(), hung())).unwrap();
    let events = [(); 3].map(|()| driver.step().unwrap());
    assert_eq!(events, [Event::Forfeited(Side::South), Event::Forfeited(Side::North), Event::Over]);
    assert_eq!(driver.finish().0.result, GameResult::None);
}

#[test]
fn with_no_limit_we_wait() {
    let lines = [AT_ONCE, Silent((3_600_000, 0, 0)), Answers((7_200_000, 0, 0))];
    let (_, record, players) = play(blank(|it| it.limits.move_time_ms = None), scripted(lines));
    assert_eq!((record.reason, record.times_us[0]), (Reason::Finished, 7_200_000_000));
    assert_eq!(players.south.told[0], (2_147_483_647, None));
}

#[test]
fn the_game_clock_runs_down_and_gains_its_increment() {
    let blank = blank(|record| {
        let limits = &mut record.limits;
        (limits.move_time_ms, limits.game_time_ms, limits.increment_ms) = (None, Some(1_000), 50);
    });
    let (_, record, players) = play(blank, scripted([(); 5].map(|()| Answers((300, 0, 0)))));
    assert_eq!(players.south.told, [1_000, 750, 500, 250].map(|ms| (ms, Some(ms))));
    let sentence =
        "it replied after 300ms, and the limit was 250ms, all that was left on its game clock.";
    assert_eq!(forfeit(&record).2, sentence);
}

#[test]
fn a_late_bot_gets_one_more_move_time_for_a_random_move_to_be_substituted() {
    let lenient = || blank(|record| record.on_fault = FaultPolicy::RandomMove);
    let late = |last| scripted([AT_ONCE, Silent((101, 0, 0)), Silent((200, 0, 0)), last]);
    let (_, record, _) = play(lenient(), late(Answers((200, 0, 0))));
    assert_eq!((record.reason, record.times_us[0]), (Reason::Finished, 200_000));
    assert_eq!(record.substitution(1).unwrap().reason, Reason::Timeout);
    let (_, record, _) = play(lenient(), late(Silent((201, 0, 0))));
    assert_eq!(forfeit(&record), (Reason::Timeout, 1, "no reply within 100ms."));
}

#[test]
fn the_cpu_clock_charges_work_and_has_a_backstop_for_sleep() {
    let ruled = |lines: Vec<Line>| {
        let blank = blank(|record| record.limits.clock = Clock::Cpu);
        play(blank, scripted([AT_ONCE].into_iter().chain(lines))).1
    };
    assert_eq!(ruled(vec![Answers((1_200, 40, 0))]).times_us[0], 40_000);
    let sentence = "it replied after 150ms of CPU time, and the limit was 100ms.";
    assert_eq!(forfeit(&ruled(vec![Answers((80, 150, 0))])).2, sentence);
    let asleep = ruled(vec![Silent((1_301, 0, 0)), Silent((1_601, 0, 0))]);
    assert!(forfeit(&asleep).2.starts_with("no reply within 1.3s, the longest that we wait"));
}

#[test]
fn a_suspension_voids_the_game_but_excuses_no_illegal_move() {
    let (last, record, _) = play(blank(|_| {}), scripted([AT_ONCE, Answers((250, 50, 200))]));
    assert_eq!(last, Event::Stalled(Stall::new(Side::South, 1, 250_000, 200_000)));
    assert_eq!(record.faults, []);
    let (_, record, _) = play(blank(|_| {}), scripted([AT_ONCE, PlaysPit(9, (250, 50, 200))]));
    assert_eq!(forfeit(&record).0, Reason::IllegalMove);
}

#[test]
fn a_casual_game_accepts_a_move_that_the_host_delayed() {
    let south = scripted([AT_ONCE, Answers((250, 50, 200))]);
    let mut driver = Driver::casual(blank(|_| {}), BySide::new(south, None)).unwrap();
    let events = [(); 3].map(|()| driver.step().unwrap());
    let (south, north) = (Side::South, Side::North);
    assert_eq!(events, [Event::Ready(south), Event::Moved(south), Event::Waiting(north)]);
    assert_eq!(driver.referee().record().times_us, [50_000]);
}

#[test]
fn a_bot_with_no_handshake_starts_up_within_its_first_move_only() {
    let lines = [AT_ONCE, Answers((1_050, 0, 0)), Answers((101, 0, 0))];
    let south = scripted(lines).map(|it| Scripted { protocol: Protocol::Manchester, ..it });
    let (_, record, _) = play(blank(|_| {}), south);
    assert_eq!((record.times_us[0], forfeit(&record).0), (50_000, Reason::Timeout));
}

#[test]
fn the_opponent_is_paused_only_when_a_reply_takes_a_while() {
    let (_, _, players) = play(blank(|_| {}), scripted([AT_ONCE, Silent((10, 0, 0))]));
    assert_eq!((players.south.pauses, players.north.pauses), (0, 1));
    assert_eq!((players.south.ends.len(), players.north.ends.len()), (1, 1));
}

#[test]
fn undo_goes_back_to_the_persons_move_and_starts_the_bot_afresh() {
    let timed = blank(|record| record.limits.game_time_ms = Some(1_000));
    let north = scripted([AT_ONCE, Answers((60, 0, 0))]);
    let mut driver = Driver::casual(timed, BySide::new(None, north)).unwrap();
    assert_eq!(driver.undo(), Err(UndoError::NoMove));
    for _ in 0..2 {
        assert_eq!(driver.step().unwrap(), Event::Ready(Side::North));
        driver.play(Move::Pit(1)).unwrap();
        assert_eq!(driver.step().unwrap(), Event::Moved(Side::North));
        assert_eq!(driver.undo(), Ok(2));
    }
    let (record, players) = driver.finish();
    let north = players.north.unwrap();
    assert_eq!((record.moves.len(), record.result), (0, GameResult::None));
    assert_eq!((north.starts, north.told), (2, vec![(100, Some(1_000)); 2]));
}

#[test]
fn undo_is_refused_for_a_bot_that_keeps_its_own_board() {
    let north = Scripted { protocol: Protocol::Manchester, ..Scripted::default() };
    let mut driver = Driver::casual(blank(|_| {}), BySide::new(None, Some(north))).unwrap();
    driver.play(Move::Pit(1)).unwrap();
    assert_eq!(driver.undo(), Err(UndoError::Protocol));
}
