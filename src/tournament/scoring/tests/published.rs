//! Figures that fastchess and Cute Chess publish.

use crate::tournament::scoring::EloEstimate;
use crate::tournament::scoring::samples::{Histogram, histogram};
use crate::tournament::scoring::sprt::log_likelihood_ratio;

fn games(wins: f64, losses: f64, draws: f64) -> Histogram<3> {
    [(1.0, wins), (0.0, losses), (0.5, draws)]
}

fn shown(elo: Option<EloEstimate>) -> String {
    format!("{:.2} ± {:.2}", elo.unwrap().difference, elo.unwrap().margin.unwrap())
}

#[test]
fn elo_from_single_games() {
    let elo = EloEstimate::of(&games(136.0, 96.0, 111.0));
    assert_eq!(shown(elo), "40.70 ± 30.43");
    assert_eq!(format!("{:.2}", 100.0 * elo.unwrap().superiority), "99.60");
}

#[test]
fn elo_from_pairs() {
    for (counts, expected) in [
        ([34, 54, 63, 64, 75], "55.58 ± 27.65"),
        ([50, 287, 610, 387, 73], "18.04 ± 8.23"),
        ([46, 496, 1073, 640, 79], "15.64 ± 5.88"),
    ] {
        assert_eq!(shown(EloEstimate::of(&histogram(counts.map(f64::from)))), expected);
    }
}

#[test]
fn log_likelihood_ratios() {
    let pairs = histogram([223, 9863, 21279, 10037, 246].map(f64::from));
    assert_eq!(format!("{:.2}", log_likelihood_ratio(&pairs, 0.5, 2.5)), "-3.07");
    let games = games(880.0, 759.0, 1863.0);
    assert_eq!(format!("{:.2}", log_likelihood_ratio(&games, 0.0, 5.0)), "2.95");
}

#[test]
fn no_counts_give_an_infinite_figure_or_an_empty_interval() {
    const SIZES: [f64; 6] = [0.0, 0.2, 1.0, 30.0, 200.0, 500_000.0];
    for code in 1..SIZES.len().pow(5) {
        let counts = [0, 1, 2, 3, 4].map(|at| SIZES[code / SIZES.len().pow(at) % SIZES.len()]);
        let elo = EloEstimate::of(&histogram(counts)).unwrap();
        let figures = [Some(elo.difference), elo.low, elo.high, elo.margin, Some(elo.superiority)];
        assert!(figures.iter().flatten().all(|figure| figure.is_finite()), "{counts:?}: {elo:?}");
        assert!(elo.low.is_none_or(|low| low < elo.difference), "{counts:?}: {elo:?}");
        assert!(elo.high.is_none_or(|high| high > elo.difference), "{counts:?}: {elo:?}");
        for (elo0, elo1) in [(0.0, 30.0), (-1000.0, 1000.0)] {
            assert!(log_likelihood_ratio(&histogram(counts), elo0, elo1).is_finite(), "{counts:?}");
        }
    }
    assert_eq!(EloEstimate::of(&histogram([0.0; 5])), None);
}
