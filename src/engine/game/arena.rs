//! Where one thread plays games, one after another.

use mancala_referee::record::{Fault, GameRecord, Stall};
use mancala_referee::rules::{BySide, Side};
use tokio::runtime::Runtime;

use super::contestant::{Contestant, Lapse, Setback, overloaded};
use super::watch::Surroundings;
use crate::engine::bots::Bot;
use crate::engine::dialect::Protocol;
use crate::engine::planned_game::PlannedGame;
use crate::engine::referee::Referee;
use crate::sandbox::{self, Core, Interrupts, Launcher};
use crate::support::error::{Error, IoContext, Result};

/// How often a game is tried before the host's stalls leave it unplayed.
pub const TRIES: usize = 3;

pub struct Arena<'a> {
    // The bots' pipes belong to the runtime, so they are dropped first.
    table: Table<'a>,
    runtime: Runtime,
}

#[derive(Clone, Copy, Default)]
pub struct ArenaOptions {
    pub trace: bool,
    pub fresh_processes: bool,
    /// A second interrupt drops the running game.
    pub interrupts: Option<Interrupts>,
}

pub struct Played {
    pub record: GameRecord,
    /// What each bot printed, capped.
    pub output: BySide<Vec<u8>>,
}

/// How one try at a game came out.
pub enum Try {
    Played(Box<Played>),
    /// The host made a bot late, so the game is void.
    Stalled(Stall),
}

struct Table<'a> {
    seats: BySide<Option<Contestant>>,
    launcher: &'a Launcher,
    core: Option<&'a Core>,
    surroundings: Surroundings,
    fresh_processes: bool,
    host: String,
}

/// Why a game was not finished.
enum Abandoned {
    Stalled(Stall),
    Failed(Error),
}

impl From<Error> for Abandoned {
    fn from(error: Error) -> Abandoned {
        Abandoned::Failed(error)
    }
}

pub(super) fn runtime() -> Result<Runtime> {
    tokio::runtime::Builder::new_current_thread().enable_all().build().trying_to("start a game")
}

impl<'a> Arena<'a> {
    /// With a core, the bots keep to that core.
    pub fn new(
        launcher: &'a Launcher,
        core: Option<&'a Core>,
        options: ArenaOptions,
    ) -> Result<Arena<'a>> {
        let runtime = runtime()?;
        let table = Table {
            seats: BySide::default(),
            launcher,
            core,
            surroundings: runtime
                .block_on(async { Surroundings::new(options.interrupts, options.trace) }),
            fresh_processes: options.fresh_processes,
            host: sandbox::host_name(),
        };
        Ok(Arena { table, runtime })
    }

    pub fn play(&mut self, bots: BySide<&Bot>, planned: &PlannedGame<'_>) -> Result<Try> {
        self.runtime.block_on(async {
            let outcome = self.table.play(bots, planned).await;
            if outcome.is_err() {
                self.table.seats = BySide::default();
            }
            match outcome {
                Ok(played) => Ok(Try::Played(Box::new(played))),
                Err(Abandoned::Stalled(stall)) => Ok(Try::Stalled(stall)),
                Err(Abandoned::Failed(error)) => Err(error),
            }
        })
    }
}

impl Drop for Arena<'_> {
    fn drop(&mut self) {
        self.runtime.block_on(self.table.keep_only(None));
    }
}

/// Plays one game by itself, trying again if the host stalls.
pub fn play_one(
    launcher: &Launcher,
    bots: BySide<&Bot>,
    planned: &PlannedGame<'_>,
    trace: bool,
) -> Result<Played> {
    super::admit([bots.south, bots.north], &planned.settings.rules, &[planned.start])?;
    let core = sandbox::claim_cores(1).pop().flatten();
    let options = ArenaOptions { trace, fresh_processes: true, interrupts: None };
    let mut arena = Arena::new(launcher, core.as_ref(), options)?;
    let mut stalls = Vec::new();
    loop {
        match arena.play(bots, planned)? {
            Try::Played(mut played) => {
                played.record.stalls = stalls;
                return Ok(*played);
            }
            Try::Stalled(stall) if stalls.len() + 1 == TRIES => {
                return Err(overloaded(&bots[stall.player].name, &stall));
            }
            Try::Stalled(stall) => stalls.push(stall),
        }
    }
}

impl Table<'_> {
    async fn play(
        &mut self,
        bots: BySide<&Bot>,
        planned: &PlannedGame<'_>,
    ) -> Result<Played, Abandoned> {
        let mut referee = Referee::new(planned.blank_record()).map_err(Error::input)?;
        self.keep_only(Some(bots)).await;
        let mut lapses = Vec::new();
        // One bot starts at a time, so that neither slows the other down.
        for player in Side::BOTH {
            match self.start(bots[player], player, &referee).await? {
                Ok(None) => {}
                Ok(Some(lapse)) => {
                    referee.forfeit(lapse.fault.clone());
                    lapses.push(lapse);
                }
                Err(build_failure) => referee.forfeit(build_failure),
            }
        }
        while let Some(player) = referee.to_move() {
            lapses.extend(self.one_move(player, &mut referee).await?);
        }
        self.part(&referee).await;

        let mut record = referee.finish();
        for lapse in lapses {
            let player = lapse.fault.player;
            let logged = record.faults.iter_mut().rfind(|fault| fault.player == player);
            if let (Some(logged), Some(contestant)) = (logged, &mut self.seats[player]) {
                *logged = contestant.ruling(self.launcher, lapse);
            }
        }
        if bots.south.protocol != Protocol::Json || bots.north.protocol != Protocol::Json {
            record.protocols = Some(bots.map(|bot| bot.protocol.name().to_owned()));
        }
        record.finished_at = format!("{:.3}", jiff::Timestamp::now());
        record.isolation = self.launcher.isolation().label().to_owned();
        record.host.clone_from(&self.host);
        let output = BySide::from_fn(|player| {
            let output =
                self.seats[player].as_mut().map(Contestant::take_output).unwrap_or_default();
            self.seats[player].take_if(|contestant| !contestant.reusable);
            output.into_bytes()
        });
        Ok(Played { record, output })
    }

    /// Moves the kept processes of these bots to their new seats, and sends the others away.
    async fn keep_only(&mut self, bots: Option<BySide<&Bot>>) {
        let is = |seat: &Option<Contestant>, player: Side| {
            seat.as_ref().zip(bots).is_some_and(|(kept, bots)| {
                kept.identity.0 == bots[player].name && kept.identity.1 == bots[player].hash
            })
        };
        if is(&self.seats.south, Side::North) || is(&self.seats.north, Side::South) {
            std::mem::swap(&mut self.seats.south, &mut self.seats.north);
        }
        for player in Side::BOTH {
            if !is(&self.seats[player], player)
                && let Some(mut leaving) = self.seats[player].take()
            {
                Contestant::dismiss(&mut self.surroundings, &mut [&mut leaving]).await;
            }
        }
    }

    /// Gets a bot ready. The inner error is a failed build.
    async fn start(
        &mut self,
        bot: &Bot,
        player: Side,
        referee: &Referee,
    ) -> Result<Result<Option<Lapse>, Fault>, Abandoned> {
        let (record, first) = (referee.record(), *referee.game());
        let (seat, other) = both_seats(&mut self.seats, player);
        let mut last_words = String::new();
        loop {
            let reused = seat.is_some();
            let contestant = match seat {
                Some(kept) => {
                    kept.seat(first, player);
                    kept
                }
                None => {
                    let place = (self.launcher, self.core);
                    match Contestant::launch(
                        place,
                        &mut self.surroundings,
                        bot,
                        &record.limits,
                        (first, player),
                    )? {
                        Ok(launched) => seat.insert(launched),
                        Err(build_failure) => return Ok(Err(build_failure)),
                    }
                }
            };
            contestant.link.log.push(last_words.as_bytes());
            let opponent = other.as_mut().map(|opponent| &mut opponent.link);
            match contestant.get_ready(&mut self.surroundings, opponent, record.seeds[player]).await
            {
                Ok(()) => return Ok(Ok(None)),
                Err(Setback::Fault(_)) if reused => {
                    last_words = contestant.take_output();
                    *seat = None;
                }
                Err(setback) => {
                    contestant.link.pause();
                    return Ok(Ok(Some(lapse_of(setback)?)));
                }
            }
        }
    }

    /// Plays one move, or gives the lapse that ends the game.
    async fn one_move(
        &mut self,
        player: Side,
        referee: &mut Referee,
    ) -> Result<Option<Lapse>, Abandoned> {
        let (Some(mover), opponent) = both_seats(&mut self.seats, player) else {
            return Err(Error::host("a game went on without its bot").into());
        };
        let (record, opponent) =
            (referee.record(), opponent.as_mut().map(|opponent| &mut opponent.link));
        let history = (referee.game(), &record.moves[..]);
        let played = match mover
            .choose(&mut self.surroundings, opponent, history, referee.time_left(), record.on_fault)
            .await
        {
            Ok(answer) => referee.play(answer.chosen, answer.time, answer.note),
            Err(setback) => {
                let lapse = lapse_of(setback)?;
                let Some((stand_in, time)) =
                    referee.stand_in(lapse.fault.reason).zip(lapse.replied_after)
                else {
                    referee.forfeit(lapse.fault.clone());
                    return Ok(Some(lapse));
                };
                referee.substitute(mover.ruling(self.launcher, lapse), stand_in, time)
            }
        };
        played.map_err(Error::host)?;
        Ok(None)
    }

    /// Tells both bots the result, and dismisses those that are not kept.
    async fn part(&mut self, referee: &Referee) {
        let mut leaving = Vec::new();
        for (player, seat) in
            [(Side::South, &mut self.seats.south), (Side::North, &mut self.seats.north)]
        {
            let Some(contestant) = seat else { continue };
            contestant.tell_end(&referee.record().moves, referee.end_for(player));
            contestant.reusable &= !self.fresh_processes;
            if !contestant.reusable {
                leaving.push(contestant);
            }
        }
        if !leaving.is_empty() {
            Contestant::dismiss(&mut self.surroundings, &mut leaving).await;
        }
    }
}

/// The player's seat, then the opponent's.
fn both_seats<T>(seats: &mut BySide<T>, player: Side) -> (&mut T, &mut T) {
    match player {
        Side::South => (&mut seats.south, &mut seats.north),
        Side::North => (&mut seats.north, &mut seats.south),
    }
}

fn lapse_of(setback: Setback) -> Result<Lapse, Abandoned> {
    match setback {
        Setback::Fault(lapse) => Ok(*lapse),
        Setback::Stalled(stall, _) => Err(Abandoned::Stalled(stall)),
        Setback::Interrupted => Err(Error::Interrupted.into()),
    }
}
