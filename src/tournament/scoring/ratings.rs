//! Bradley-Terry ratings with 95% intervals. Strengths are in log-odds until they are shown.

use serde::Serialize;

use super::elo::{ELO_PER_LOGIT, Z_95, bisect, spread};
use super::linear::{Information, Inverse, add_scaled, dot};
use super::samples::PAIR_SCORES;

/// The prior is normal with this deviation. It keeps a bot that won everything finite.
const PRIOR_ELO: f64 = 1000.0;
const PRIOR_PRECISION: f64 = (ELO_PER_LOGIT / PRIOR_ELO) * (ELO_PER_LOGIT / PRIOR_ELO);

/// In whole Elo points above the average bot, with `low < elo < high`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Rating {
    pub elo: i32,
    pub low: i32,
    pub high: i32,
}

/// The samples of one pairing, as sums of the first bot's scores.
#[derive(Clone, Copy, Debug)]
pub struct Meeting {
    pub bots: [u32; 2],
    samples: f64,
    scores: f64,
    squares: f64,
}

impl Meeting {
    /// Nothing if there are no samples.
    pub fn new(bots: [usize; 2], pair_counts: [f64; 5]) -> Option<Meeting> {
        let samples = pair_counts.iter().sum();
        (samples > 0.0).then(|| Meeting {
            bots: bots.map(|bot| bot as u32),
            samples,
            scores: dot(&pair_counts, &PAIR_SCORES),
            squares: dot(&pair_counts, &PAIR_SCORES.map(|score| score * score)),
        })
    }

    fn expected(&self, odds: &[f64]) -> f64 {
        let [first, second] = self.bots.map(|bot| odds[bot as usize]);
        first / (first + second)
    }
}

/// One bot's side of its meetings.
#[derive(Clone, Default)]
struct Record {
    /// Each opponent's odds, and the number of samples against it.
    opponents: Vec<(f64, f64)>,
    samples: f64,
    scored: f64,
    conceded: f64,
    /// Squared differences between its scores and the fit.
    misses: f64,
}

#[derive(Clone, Copy)]
struct Estimate {
    strength: f64,
    below: f64,
    above: f64,
}

pub struct Ratings {
    estimates: Vec<Option<Estimate>>,
    inverse: Inverse,
    /// Each bot's covariance with the average that ratings are measured from.
    with_average: Vec<f64>,
    average_variance: f64,
}

impl Ratings {
    pub fn fit(bots: usize, meetings: &[Meeting]) -> Ratings {
        let strengths = likeliest_strengths(bots, meetings);
        let odds = odds_of(&strengths);
        let records = records(meetings, &odds);
        let information = information(meetings, &odds);
        let shares = shares_of_average(&records);
        let with_average = information.solve(&shares);
        let mut ratings = Ratings {
            estimates: Vec::with_capacity(bots),
            inverse: information.inverse(),
            average_variance: dot(&shares, &with_average),
            with_average,
        };

        let average = dot(&shares, &strengths);
        let rated = records.iter().filter(|record| record.samples > 0.0).count() as f64;
        // Moving one bot against the rest strains the prior less, since the rest may give way.
        let prior = PRIOR_PRECISION * (1.0 - 1.0 / rated.max(2.0));
        for (bot, record) in records.iter().enumerate() {
            let estimate = (record.samples > 0.0).then(|| {
                let evidence = information.diagonal[bot] - PRIOR_PRECISION;
                // The fit has taken up some of the misses: about one sample's worth for each bot.
                let free = (1.0 - (rated - 1.0) / rated * 2.0 / record.samples).max(0.1);
                let limit = Z_95 * Z_95 * spread(record.misses / free, evidence);
                // The bot's own uncertainty is lopsided; what the others' adds is taken as normal.
                let lever = 1.0 - shares[bot];
                let others =
                    (ratings.covariance(bot, bot) - lever * lever / (evidence + prior)).max(0.0);
                let [below, above] = [-1.0, 1.0].map(|direction| {
                    let own = lever * record.reach(strengths[bot], direction, prior, limit);
                    (own * own + limit * others).sqrt()
                });
                Estimate { strength: strengths[bot] - average, below, above }
            });
            ratings.estimates.push(estimate);
        }
        ratings
    }

    /// Nothing for a bot with no samples.
    pub fn of(&self, bot: usize) -> Option<Rating> {
        let Estimate { strength, below, above } = self.estimates[bot]?;
        let whole = |strength: f64| (strength * ELO_PER_LOGIT).round() as i32;
        let elo = whole(strength);
        Some(Rating {
            elo,
            low: whole(strength - below).min(elo - 1),
            high: whole(strength + above).max(elo + 1),
        })
    }

    /// Whether the 95% interval of the first bot's lead over the second lies above 0.
    pub fn is_clearly_above(&self, upper: usize, lower: usize) -> bool {
        let (Some(first), Some(second)) = (self.estimates[upper], self.estimates[lower]) else {
            return false;
        };
        let variances = self.covariance(upper, upper) * self.covariance(lower, lower);
        let correlation = self.covariance(upper, lower) / variances.sqrt();
        let (down, up) = (first.below, second.above);
        let margin = (down * down + up * up - 2.0 * correlation * down * up).max(0.0).sqrt();
        first.strength - second.strength > margin
    }

    fn covariance(&self, a: usize, b: usize) -> f64 {
        self.inverse.at(a, b) - self.with_average[a] - self.with_average[b] + self.average_variance
    }
}

impl Record {
    /// How far this bot's strength alone can move before a score test rejects it.
    fn reach(&self, strength: f64, direction: f64, prior: f64, limit: f64) -> f64 {
        let fits = |distance: f64| {
            let odds = libm::exp(strength + direction * distance);
            let pull = PRIOR_PRECISION * strength + prior * direction * distance;
            let (mut surplus, mut variance) = (self.scored - pull, prior);
            for &(opponent, samples) in &self.opponents {
                let expected = odds / (odds + opponent);
                surplus -= samples * expected;
                variance += samples * expected * (1.0 - expected);
            }
            surplus * surplus < limit * variance
        };
        bisect(0.0, 4.0 * PRIOR_ELO / ELO_PER_LOGIT, 20, fits)
    }
}

/// The same fit in Elo points, without the intervals, whose cost grows faster than the games.
pub fn likeliest_ratings(bots: usize, meetings: &[Meeting]) -> Vec<Option<f64>> {
    let (strengths, mut ratings) = (likeliest_strengths(bots, meetings), vec![None; bots]);
    for bot in meetings.iter().flat_map(|meeting| meeting.bots).map(|bot| bot as usize) {
        ratings[bot] = Some(strengths[bot] * ELO_PER_LOGIT);
    }
    ratings
}

/// Newton's method on the log of the posterior, which is concave.
fn likeliest_strengths(bots: usize, meetings: &[Meeting]) -> Vec<f64> {
    let mut strengths = vec![0.0; bots];
    for _ in 0..200 {
        let odds = odds_of(&strengths);
        let mut slope: Vec<f64> = strengths.iter().map(|value| -PRIOR_PRECISION * value).collect();
        for meeting in meetings {
            let surplus = meeting.scores - meeting.samples * meeting.expected(&odds);
            slope[meeting.bots[0] as usize] += surplus;
            slope[meeting.bots[1] as usize] -= surplus;
        }
        let step = information(meetings, &odds).solve(&slope);
        // A step is safe to take whole while it changes no meeting's log-odds by much.
        let widest = meetings
            .iter()
            .map(|meeting| (step[meeting.bots[0] as usize] - step[meeting.bots[1] as usize]).abs())
            .fold(0.0, f64::max);
        let damping = if widest > 0.1 { libm::log1p(widest) / widest } else { 1.0 };
        add_scaled(&mut strengths, damping, &step);
        if step.iter().all(|change| change.abs() < 1e-6) {
            break;
        }
    }
    strengths
}

fn odds_of(strengths: &[f64]) -> Vec<f64> {
    strengths.iter().map(|&strength| libm::exp(strength)).collect()
}

fn information(meetings: &[Meeting], odds: &[f64]) -> Information {
    let links = meetings.iter().map(|meeting| {
        let expected = meeting.expected(odds);
        (meeting.bots, meeting.samples * expected * (1.0 - expected))
    });
    Information::new(odds.len(), PRIOR_PRECISION, links.collect())
}

fn records(meetings: &[Meeting], odds: &[f64]) -> Vec<Record> {
    let mut records = vec![Record::default(); odds.len()];
    for meeting @ &Meeting { bots, samples, scores, squares } in meetings {
        let expected = meeting.expected(odds);
        let misses = squares - 2.0 * expected * scores + samples * expected * expected;
        let scored = [scores, samples - scores];
        for (own, other) in [(0, 1), (1, 0)] {
            let record = &mut records[bots[own] as usize];
            record.opponents.push((odds[bots[other] as usize], samples));
            record.samples += samples;
            record.scored += scored[own];
            record.conceded += scored[other];
            record.misses += misses;
        }
    }
    records
}

/// Each bot's weight in the average that is rated 0. A bot that won or lost everything could be
/// almost anywhere, and would widen every interval, so it is left out if two others remain.
fn shares_of_average(records: &[Record]) -> Vec<f64> {
    let mixed = |record: &Record| record.scored > 0.0 && record.conceded > 0.0;
    let enough_mixed = records.iter().filter(|record| mixed(record)).count() >= 2;
    let included =
        |record: &Record| if enough_mixed { mixed(record) } else { record.samples > 0.0 };
    let count = records.iter().filter(|record| included(record)).count().max(1) as f64;
    records.iter().map(|record| f64::from(included(record)) / count).collect()
}
