//! The order of the table.

use std::cmp::Reverse;

use super::Points;
use super::tally::Tally;

#[derive(Clone, Copy, Debug)]
pub struct Placing {
    pub bot: usize,
    pub rank: u32,
    /// Its points against the bots that were level with it before this tie-break.
    pub head_to_head: Points,
}

/// Orders by points; in a Swiss then by Buchholz; then by points among the tied bots, again and
/// again; then by Sonneborn-Berger and by wins. Bots that share a rank keep their given order.
pub fn placings(tally: &Tally, bots: &[usize], swiss: bool) -> Vec<Placing> {
    let mut placings = Vec::with_capacity(bots.len());
    let first_key = |bot: usize| (tally.totals[bot].points, swiss.then(|| tally.buchholz(bot)));
    let last_key = |bot: usize| (tally.sonneborn_berger(bot), tally.totals[bot].wins);
    for level in split(bots, first_key) {
        for tied in split_head_to_head(tally, &level).iter().flat_map(|tied| split(tied, last_key))
        {
            let rank = placings.len() as u32 + 1;
            placings.extend(tied.iter().map(|&bot| Placing {
                bot,
                rank,
                head_to_head: tally.among(bot, &level),
            }));
        }
    }
    placings
}

fn split_head_to_head(tally: &Tally, tied: &[usize]) -> Vec<Vec<usize>> {
    match split(tied, |bot| tally.among(bot, tied)) {
        groups if groups.len() == 1 => groups,
        groups => groups.iter().flat_map(|group| split_head_to_head(tally, group)).collect(),
    }
}

/// Groups of bots with an equal key, the highest key first.
fn split<K: Ord>(bots: &[usize], key: impl Fn(usize) -> K) -> Vec<Vec<usize>> {
    let mut keyed: Vec<_> = bots.iter().map(|&bot| (Reverse(key(bot)), bot)).collect();
    keyed.sort_by(|a, b| a.0.cmp(&b.0));
    let groups = keyed.chunk_by(|a, b| a.0 == b.0);
    groups.map(|group| group.iter().map(|&(_, bot)| bot).collect()).collect()
}
