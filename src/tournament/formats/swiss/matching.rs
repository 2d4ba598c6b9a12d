//! Pairing the places of a table, each with one of its own group where it can.

use std::collections::VecDeque;

/// Pairs every place with one that it may meet, if that can be done. `groups` has each one's group.
///
/// From the top, each meets the last free place in the best group that has one for it. Any that
/// are left over are then fitted in by Edmonds' blossom algorithm, which re-pairs a short chain.
pub fn perfect<Group: Eq>(
    groups: &[Group],
    may_meet: impl Fn(usize, usize) -> bool,
) -> Option<Vec<[usize; 2]>> {
    let mut mates: Vec<Option<usize>> = vec![None; groups.len()];
    for place in 0..groups.len() {
        let mut free = (place + 1..groups.len())
            .filter(|&other| mates[other].is_none() && may_meet(place, other));
        if mates[place].is_none()
            && let Some(best) = free.next()
        {
            let other =
                free.take_while(|&other| groups[other] == groups[best]).last().unwrap_or(best);
            (mates[place], mates[other]) = (Some(other), Some(place));
        }
    }
    while let Some(left_over) = mates.iter().position(Option::is_none) {
        Search::from(left_over, &mut mates).augment(&may_meet)?;
    }
    let pairs = mates.iter().enumerate().filter_map(|(place, &mate)| Some([place, mate?]));
    Some(pairs.filter(|[place, mate]| place < mate).collect())
}

/// A tree of paths from one unpaired place, along links that are in turn unused and used.
struct Search<'a> {
    mates: &'a mut [Option<usize>],
    /// The place from which each was reached by an unused link.
    parents: Vec<Option<usize>>,
    /// The base of the odd cycle into which each has been shrunk, or itself.
    bases: Vec<usize>,
    /// Whether a path of even length leads to each.
    outer: Vec<bool>,
    queue: VecDeque<usize>,
}

impl<'a> Search<'a> {
    fn from(root: usize, mates: &'a mut [Option<usize>]) -> Search<'a> {
        let count = mates.len();
        let mut search = Search {
            mates,
            parents: vec![None; count],
            bases: (0..count).collect(),
            outer: vec![false; count],
            queue: VecDeque::new(),
        };
        search.reach(root);
        search
    }

    fn reach(&mut self, place: usize) {
        if !std::mem::replace(&mut self.outer[place], true) {
            self.queue.push_back(place);
        }
    }

    /// Pairs the root and one more place, or finds that the root can never be paired.
    fn augment(mut self, may_meet: impl Fn(usize, usize) -> bool) -> Option<()> {
        let mut nearest_first: Vec<usize> = (0..self.mates.len()).collect();
        while let Some(place) = self.queue.pop_front() {
            nearest_first.sort_by_key(|&other| (other.abs_diff(place), other));
            for &other in &nearest_first {
                if self.bases[place] == self.bases[other]
                    || self.mates[place] == Some(other)
                    || !may_meet(place, other)
                {
                    continue;
                }
                if self.outer[other] {
                    self.shrink_cycle(place, other);
                } else if self.parents[other].is_none() {
                    self.parents[other] = Some(place);
                    match self.mates[other] {
                        Some(mate) => self.reach(mate),
                        None => {
                            self.flip_path(other);
                            return Some(());
                        }
                    }
                }
            }
        }
        None
    }

    /// The next outer place on the way to the root.
    fn above(&self, place: usize) -> Option<usize> {
        self.parents[self.mates[place]?]
    }

    fn shrink_cycle(&mut self, a: usize, b: usize) {
        let to_root = |start: usize| -> Vec<usize> {
            let next = |&base: &usize| self.above(base).map(|place| self.bases[place]);
            std::iter::successors(Some(self.bases[start]), next).collect()
        };
        let (from_a, from_b) = (to_root(a), to_root(b));
        let shared = from_a.iter().rev().zip(from_b.iter().rev()).take_while(|(a, b)| a == b);
        let Some((&base, _)) = shared.last() else { return };

        let mut in_cycle = vec![false; self.mates.len()];
        for (mut place, mut child) in [(a, b), (b, a)] {
            while self.bases[place] != base
                && let (Some(mate), Some(above)) = (self.mates[place], self.above(place))
            {
                (in_cycle[self.bases[place]], in_cycle[self.bases[mate]]) = (true, true);
                self.parents[place] = Some(child);
                (place, child) = (above, mate);
            }
        }
        for place in 0..self.mates.len() {
            if in_cycle[self.bases[place]] {
                self.bases[place] = base;
                self.reach(place);
            }
        }
    }

    fn flip_path(&mut self, end: usize) {
        let mut next = Some(end);
        while let Some(place) = next
            && let Some(parent) = self.parents[place]
        {
            next = self.mates[parent].replace(place);
            self.mates[place] = Some(parent);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::seeded::Seeded;

    fn exists(places: &[usize], may_meet: &impl Fn(usize, usize) -> bool) -> bool {
        let [first, rest @ ..] = places else { return true };
        rest.iter().any(|&other| {
            let others: Vec<usize> = rest.iter().copied().filter(|&place| place != other).collect();
            may_meet(*first, other) && exists(&others, may_meet)
        })
    }

    #[test]
    fn each_group_is_folded_and_its_odd_place_moves_down() {
        let pairs = perfect(&[2, 2, 2, 2, 2, 1, 1, 0], |_, _| true);
        assert_eq!(pairs, Some(vec![[0, 4], [1, 3], [2, 6], [5, 7]]));
    }

    #[test]
    fn a_pairing_is_found_whenever_trying_them_all_finds_one() {
        let mut random = Seeded::new(1);
        let mut found = 0;
        for _ in 0..10_000 {
            let count = 2 + 2 * random.below(7);
            let percent = 10 + random.below(40);
            let links: Vec<bool> =
                (0..count * count).map(|_| random.below(100) < percent).collect();
            let may_meet = |a: usize, b: usize| links[a.min(b) * count + a.max(b)];
            let places: Vec<usize> = (0..count).collect();
            let pairs = perfect(&places, may_meet);
            assert_eq!(pairs.is_some(), exists(&places, &may_meet));
            if let Some(pairs) = pairs {
                assert!(pairs.iter().all(|&[a, b]| may_meet(a, b)));
                let mut seated = pairs.concat();
                seated.sort_unstable();
                assert_eq!(seated, places);
                found += 1;
            }
        }
        assert!((2_000..8_000).contains(&found), "both answers should be common: {found}");
    }
}
