//! The schedule, with bots of known strength in place of real ones.

use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};

use super::*;

const ANCHOR: Id = 0;
const STAFF: [f64; 4] = [ANCHOR_RATING, 400.0, 700.0, 1150.0];

struct Simulation {
    field: Field,
    /// By a version's id.
    strengths: Vec<f64>,
    seconds: Vec<f64>,
    random: ChaCha8Rng,
}

impl Simulation {
    fn new(seed: u64) -> Simulation {
        let random = ChaCha8Rng::seed_from_u64(seed);
        let mut it =
            Simulation { field: Field::default(), strengths: vec![], seconds: vec![], random };
        STAFF.into_iter().for_each(|strength| _ = it.enter(strength, 0.0));
        it
    }

    fn uniform(&mut self) -> f64 {
        f64::from(self.random.next_u32()) / 2_f64.powi(32)
    }

    fn enter(&mut self, strength: f64, seconds: f64) -> Id {
        let version = self.strengths.len() as Id;
        self.strengths.push(strength);
        self.seconds.push(seconds);
        let is_staff = self.strengths.len() <= STAFF.len();
        self.field.entries.push(Entry {
            version,
            team: version,
            alias: version.to_string(),
            is_staff,
        });
        version
    }

    fn play(&mut self, versions: [Id; 2]) {
        let [first, second] = versions.map(|it| self.strengths[it as usize]);
        let chance = 1.0 / (1.0 + 10_f64.powf((second - first) / 400.0));
        let wins = u8::from(self.uniform() < chance) + u8::from(self.uniform() < chance);
        let forfeits = [first, second].map(|strength| if strength < 0.0 { 2 } else { 0 });
        let seconds = versions.map(|it| self.seconds[it as usize]);
        self.field.add(PairResult { versions, half_points: Some(2 * wins), forfeits, seconds });
    }

    fn refit(&mut self) {
        self.field.set_ratings(&self.field.fit().ratings(ANCHOR));
    }

    /// Plays up to so many pairs, with a fit after every `batch`. Gives their number.
    fn run(&mut self, most: usize, batch: usize) -> usize {
        let mut played = 0;
        while let Some(versions) = self.field.next_pair(|_, _| true).filter(|_| played < most) {
            self.play(versions);
            played += 1;
            if played % batch == 0 {
                self.refit();
            }
        }
        self.refit();
        played
    }

    /// How far from its true place among the students a version is ranked.
    fn places_off(&self, version: Id) -> usize {
        let students = || self.field.entries.iter().filter(|it| !it.is_staff).map(|it| it.version);
        let place = |of: &dyn Fn(Id) -> f64| students().filter(|&it| of(it) > of(version)).count();
        let rated = place(&|it| self.field.totals(it).rating.unwrap());
        rated.abs_diff(place(&|it| self.strengths[it as usize]))
    }
}

/// Of `trials` new versions in a settled class of 100, the share that 60 games rank within ten
/// places of the truth: as scheduled, paired at random, and always against an equal.
fn shares_well_ranked(range: f64, classes: u64, trials: u32) -> [f64; 3] {
    let mut hits = [0; 3];
    for seed in 0..classes {
        let mut class = Simulation::new(seed);
        let strength = |it: &mut Simulation| ANCHOR_RATING + range * (it.uniform() - 0.5);
        for _ in 0..99 {
            let strength = strength(&mut class);
            class.enter(strength, 0.1);
        }
        class.run(usize::MAX, 50);
        let Field { entries, totals, met } = std::mem::take(&mut class.field);
        for _ in 0..trials {
            let strength = strength(&mut class);
            for (pairing, hits) in hits.iter_mut().enumerate() {
                class.field =
                    Field { entries: entries.clone(), totals: totals.clone(), met: met.clone() };
                class.strengths.truncate(entries.len());
                let new = class.enter(strength, 0.1);
                let mut others = Vec::from_iter(0..new);
                let distance = |it: &Id| (class.strengths[*it as usize] - strength).abs() as u32;
                others.sort_by_key(distance);
                for pair in 0..30 {
                    match pairing {
                        0 => assert_eq!(class.run(1, usize::MAX), 1),
                        1 => {
                            let other = class.random.next_u32() % new;
                            class.play([other, new]);
                        }
                        _ => class.play([others[pair % 10], new]),
                    }
                }
                class.refit();
                assert_eq!(class.field.totals(new).games, 60);
                *hits += u32::from(class.places_off(new) <= 10);
            }
        }
    }
    hits.map(|hits| f64::from(hits) / (classes as f64 * f64::from(trials)))
}

#[test]
fn sixty_games_rank_a_new_version_within_ten_places() {
    let [scheduled, ..] = shares_well_ranked(1600.0, 1, 12);
    assert!(scheduled > 0.8, "{scheduled}");
}

#[test]
#[ignore = "a measurement for docs/measurements.md"]
fn measure_the_schedule_against_random_pairing() {
    for range in [400.0, 800.0, 1200.0, 1600.0] {
        let [scheduled, random, ideal] = shares_well_ranked(range, 10, 60);
        println!(
            "over {range}: {scheduled:.3} as scheduled, {random:.3} at random, {ideal:.3} at best"
        );
        assert!(scheduled > random - 0.05);
    }
}

#[test]
fn a_new_version_plays_first_and_meets_the_staff_and_then_the_machine_rests() {
    let mut class = Simulation::new(1);
    (0..10).for_each(|at| _ = class.enter(600.0 + 80.0 * f64::from(at), 0.1));
    class.run(100, 10);
    let new = class.enter(900.0, 0.1);
    let [opponent, version] = class.field.next_pair(|_, _| true).unwrap();
    assert!(version == new && (opponent as usize) < STAFF.len());
    assert!(class.run(10_000, 20) < 11 * SETTLED_GAMES as usize / 2);
    assert!((4..=new).all(|it| class.field.totals(it).games >= SETTLED_GAMES));
    assert_eq!(class.field.totals(ANCHOR).rating, Some(ANCHOR_RATING));
}

#[test]
fn broken_and_slow_bots_cannot_eat_the_schedule() {
    let mut class = Simulation::new(2);
    let (broken, slow) = (class.enter(-5000.0, 0.1), class.enter(1000.0, 60.0));
    let quick = Vec::from_iter((0..20).map(|at| class.enter(800.0 + 20.0 * f64::from(at), 0.5)));
    while quick.iter().any(|&it| class.field.totals(it).games < SETTLED_GAMES) {
        assert_eq!(class.run(1, 1), 1);
    }
    assert_eq!(class.field.totals(broken).games, FORFEITS_TO_REST);
    let seconds = |it: Id| class.field.totals(it).seconds;
    let of_quick: f64 = quick.iter().map(|&it| seconds(it)).sum();
    assert!(seconds(slow) < of_quick / 2.0, "{} of {of_quick}", seconds(slow));
}

#[test]
fn ratings_do_not_depend_on_the_order_of_games() {
    let pairs = [([0, 1], 4), ([1, 2], 1), ([0, 2], 2), ([1, 2], 4), ([0, 1], 3)];
    let ratings = |order: &mut dyn Iterator<Item = ([Id; 2], u8)>| {
        let mut field = Field::default();
        for (versions, halves) in order {
            let (forfeits, seconds) = Default::default();
            field.add(PairResult { versions, half_points: Some(halves), forfeits, seconds });
        }
        field.fit().ratings(ANCHOR)
    };
    assert_eq!(ratings(&mut pairs.into_iter()), ratings(&mut pairs.into_iter().rev()));
}
