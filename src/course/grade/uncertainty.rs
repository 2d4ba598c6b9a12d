//! The chance that another run would put a bot into another tier.

/// A chance of at least this is flagged.
pub const FLAGGED_CHANCE: f64 = 0.1;
/// Shares are quotients of small numbers, so 14 of 20 must reach 0.7 however each was rounded.
pub const TOLERANCE: f64 = 1e-9;

/// The chance that `samples` new games, each won with probability `share`, give a share outside
/// `low..high`.
pub fn chance_of_other_tier(share: f64, samples: u64, low: f64, high: Option<f64>) -> f64 {
    if samples == 0 || share <= 0.0 || share >= 1.0 {
        return 0.0;
    }
    let count = samples as f64;
    let least = |threshold: f64| (threshold * count - TOLERANCE).ceil().max(0.0) as u64;
    let chance_of = |wins: u64| {
        let (wins, losses) = (wins as f64, (samples - wins) as f64);
        let ways =
            libm::lgamma(count + 1.0) - libm::lgamma(wins + 1.0) - libm::lgamma(losses + 1.0);
        libm::exp(ways + wins * libm::log(share) + losses * libm::log(1.0 - share))
    };
    let staying: f64 = (least(low)..high.map_or(samples + 1, least)).map(chance_of).sum();
    (1.0 - staying).clamp(0.0, 1.0)
}

/// The chance that two bots change places, from each one's share of the points and its samples.
pub fn chance_of_changing_places(bots: [(f64, u64); 2]) -> f64 {
    let variance = |(share, samples): (f64, u64)| share * (1.0 - share) / samples.max(1) as f64;
    let spread = (2.0 * (variance(bots[0]) + variance(bots[1]))).sqrt();
    if spread > 0.0 { libm::erfc((bots[0].0 - bots[1].0).abs() / spread) / 2.0 } else { 0.0 }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_bot_that_wins_nine_in_ten_reaches_18_of_20_only_68_percent_of_the_time() {
        assert_eq!((100.0 * (1.0 - chance_of_other_tier(0.9, 20, 0.9, None))).round(), 68.0);
    }

    #[test]
    fn a_tier_can_be_left_at_either_end() {
        // P(at most 13) + P(at least 18) for Binomial(20, 0.8).
        assert!((chance_of_other_tier(0.8, 20, 0.7, Some(0.9)) - 0.292_777).abs() < 1e-5);
        assert_eq!(chance_of_other_tier(1.0, 20, 0.9, None), 0.0);
    }

    #[test]
    fn level_bots_change_places_half_the_time() {
        assert_eq!(chance_of_changing_places([(0.5, 100); 2]), 0.5);
        assert!(chance_of_changing_places([(0.8, 100), (0.5, 100)]) < 0.001);
    }
}
