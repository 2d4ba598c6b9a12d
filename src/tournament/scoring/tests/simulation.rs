//! Made-up runs for the tests: results are given, or drawn from known strengths.

use mancala_referee::record::{Digest, FaultPolicy, GameResult, Limits, Reason};
use mancala_referee::rules::{BySide, Rules, Side};

use crate::engine::planned_game::GameSettings;
use crate::tournament::formats::Format;
use crate::tournament::manifest::{Entrant, Manifest, Role};
use crate::tournament::openings::Openings;
use crate::tournament::plan::{Plan, Slot};
use crate::tournament::scoring::Standings;
use crate::tournament::scoring::elo::{ELO_PER_LOGIT, bisect, expected_score};
use crate::tournament::store::run::Outcome;

/// A run with one opening, among bots named `bot000`, `bot001` and so on.
pub fn manifest(format: Format, bots: usize, games: u32) -> Manifest {
    let (rules, limits) = (Rules::default(), Limits::default());
    let settings = GameSettings { rules, limits, on_fault: FaultPolicy::Forfeit, seed: 1 };
    let entrant =
        |bot| Entrant::new(&format!("bot{bot:03}"), Digest::default(), Role::Player, ().into());
    Manifest::new(settings, format, games, &Openings::Start, (0..bots).map(entrant).collect())
        .unwrap()
}

/// Games with the same `fingerprint` are repeats of each other.
pub fn outcome(result: GameResult, fingerprint: u64) -> Outcome {
    Outcome {
        id: Digest::default(),
        result,
        reason: Reason::Finished,
        scores: BySide::default(),
        forfeited: BySide::from_fn(|_| result == GameResult::None),
        substituted: BySide::default(),
        attempt: 1,
        fingerprint,
        offset: 0,
    }
}

/// Every game of a plan, all of them distinct.
pub fn play(
    manifest: &Manifest,
    mut result: impl FnMut(Slot) -> GameResult,
) -> Vec<(Slot, Outcome)> {
    let plan = Plan::new(manifest.clone()).unwrap();
    let slots = (0..plan.game_count()).map(|index| plan.slot(index));
    slots.map(|slot| (slot, outcome(result(slot), slot.index as u64))).collect()
}

pub fn earlier_entrant_wins(slot: Slot) -> GameResult {
    if slot.players.south < slot.players.north { GameResult::South } else { GameResult::North }
}

pub fn standings(manifest: &Manifest, games: &[(Slot, Outcome)]) -> Standings {
    Standings::of_games(manifest, || games.iter().map(|(slot, outcome)| (*slot, outcome)))
}

/// SplitMix64. The simulations need too many numbers for ChaCha in a test build.
pub struct Dice(pub u64);

impl Dice {
    pub fn bits(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ mixed >> 31
    }

    pub fn uniform(&mut self) -> f64 {
        (f64::from(self.bits() as u32) + 0.5) / 4_294_967_296.0
    }

    pub fn normal(&mut self) -> f64 {
        let radius = (-2.0 * libm::log(self.uniform())).sqrt();
        radius * libm::cos(std::f64::consts::TAU * self.uniform())
    }
}

/// A way for games to come out. In each, a bot's mean score over both seats is what Elo expects.
#[derive(Clone, Copy, Debug)]
pub struct Model {
    pub name: &'static str,
    /// The chance of a draw between equals.
    draws: f64,
    /// What the first move is worth.
    south_elo: f64,
    /// The chance that one piece of luck decides both games of a pair.
    shared_luck: f64,
}

impl Model {
    pub const PLAIN: Model =
        Model { name: "no draws", draws: 0.0, south_elo: 0.0, shared_luck: 0.0 };
    pub const ALL: [Model; 4] = [
        Model::PLAIN,
        Model { name: "30% draws", draws: 0.3, ..Model::PLAIN },
        Model { name: "South +200, 10% draws", draws: 0.1, south_elo: 200.0, ..Model::PLAIN },
        Model { name: "games of a pair alike", shared_luck: 0.7, ..Model::PLAIN },
    ];

    /// The pairs of a bot with this lead over its opponent.
    pub fn pairs(self, elo: f64) -> PairSource {
        let in_seats =
            |lead: f64| [self.south_elo, -self.south_elo].map(|seat| expected_score(lead + seat));
        let too_low = |lead| in_seats(lead).iter().sum::<f64>() < 2.0 * expected_score(elo);
        let range = 20.0 * ELO_PER_LOGIT;
        let lead = if self.south_elo == 0.0 { elo } else { bisect(-range, range, 24, too_low) };
        PairSource { model: self, scores: in_seats(lead) }
    }
}

#[derive(Clone, Copy)]
pub struct PairSource {
    model: Model,
    scores: [f64; 2],
}

impl PairSource {
    /// The results of the bot's game as South, and of its game as North.
    pub fn draw(&self, random: &mut Dice) -> [GameResult; 2] {
        let first = random.uniform();
        let second =
            if random.uniform() < self.model.shared_luck { first } else { random.uniform() };
        [
            self.result(Side::South, self.scores[0], first),
            self.result(Side::North, self.scores[1], second),
        ]
    }

    fn result(&self, seat: Side, score: f64, luck: f64) -> GameResult {
        let half_draws = self.model.draws * score.min(1.0 - score);
        match luck {
            _ if luck < score - half_draws => GameResult::win_for(seat),
            _ if luck < score + half_draws => GameResult::Draw,
            _ => GameResult::win_for(seat.other()),
        }
    }

    /// How many of `pairs` pairs gave each number of half points.
    pub fn counts(&self, pairs: u32, random: &mut Dice) -> [f64; 5] {
        let mut counts = [0.0; 5];
        for _ in 0..pairs {
            let [south, north] = self.draw(random);
            counts[(south.half_points(Side::South) + north.half_points(Side::North)) as usize] +=
                1.0;
        }
        counts
    }
}
