//! Proven bounds, shared between threads without locks.
//!
//! An entry is one word. It holds the low bits of its key, and its bucket implies the rest, so a
//! hit is never a collision.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::memory::{SharedWords, prefetch};

const WAYS: usize = 4;
const BUCKET_BYTES: usize = WAYS * size_of::<u64>();
const MIN_BUCKETS: usize = 1 << 10;
const KEY_BITS: u32 = 40;
const KEY_MASK: u64 = (1 << KEY_BITS) - 1;
/// Stands for a bound that is unknown, or too large for a byte.
const OPEN: i32 = 127;

/// What is known of one board.
#[derive(Clone, Copy)]
pub(super) struct Entry(u64);

pub(super) struct Transpositions(SharedWords);

/// The table, as a search uses it.
#[derive(Clone, Copy)]
pub(super) struct Buckets<'a>(&'a [[AtomicU64; WAYS]]);

impl Entry {
    #[inline(always)]
    pub fn bounds(self) -> (i32, i32) {
        let (lower, upper) = (i32::from((self.0 >> 40) as i8), i32::from((self.0 >> 48) as i8));
        (
            if lower == -OPEN { i32::MIN / 2 } else { lower },
            if upper == OPEN { i32::MAX / 2 } else { upper },
        )
    }

    /// The pit that did best.
    #[inline(always)]
    pub fn pit(self) -> usize {
        (self.0 >> 56) as usize & 0xf
    }
}

impl Transpositions {
    /// The largest table that fits in this many bytes.
    pub fn new(bytes: usize) -> Transpositions {
        let buckets = 1 << (bytes / BUCKET_BYTES).max(MIN_BUCKETS).ilog2();
        Transpositions(SharedWords::new(buckets * WAYS))
    }

    #[cfg(test)]
    pub fn clear(&self) {
        self.0.words().iter().for_each(|word| word.store(0, Relaxed));
    }

    pub fn bytes(&self) -> usize {
        size_of_val(self.0.words())
    }

    pub fn buckets(&self) -> Buckets<'_> {
        Buckets(self.0.words().as_chunks().0)
    }

    /// Moves every entry to a larger table, if the memory can be had.
    pub fn grow(&mut self, bytes: usize) {
        let larger = Transpositions::new(bytes);
        if larger.bytes() <= self.bytes() {
            return;
        }
        let (from, to) = (self.buckets(), larger.buckets());
        for (index, bucket) in from.0.iter().enumerate() {
            for (way, word) in bucket.iter().map(|slot| slot.load(Relaxed)).enumerate() {
                let high = index as u64 ^ from.scatter(word);
                // Entries of different buckets never meet, so each can keep its way.
                if let Some(bucket) = to.bucket(high << KEY_BITS | word & KEY_MASK)
                    && word != 0
                {
                    bucket[way].store(word, Relaxed);
                }
            }
        }
        *self = larger;
    }
}

impl<'a> Buckets<'a> {
    #[inline(always)]
    fn scatter(self, key: u64) -> u64 {
        (key & KEY_MASK).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32
            & (self.0.len() as u64).wrapping_sub(1)
    }

    /// It is past the end for a key that is too long for a table of this size.
    #[inline(always)]
    fn index(self, key: u64) -> usize {
        (self.scatter(key) ^ key >> KEY_BITS) as usize
    }

    #[inline(always)]
    fn bucket(self, key: u64) -> Option<&'a [AtomicU64; WAYS]> {
        self.0.get(self.index(key)).filter(|_| key != u64::MAX)
    }

    #[inline(always)]
    pub fn prefetch(self, key: u64) {
        prefetch(self.0, self.index(key));
    }

    #[inline(always)]
    pub fn find(self, key: u64) -> Option<Entry> {
        let mut found = 0;
        for slot in self.bucket(key)? {
            let word = slot.load(Relaxed);
            let hit = (found == 0) & ((word ^ key) & KEY_MASK == 0);
            found = std::hint::select_unpredictable(hit, word, found);
        }
        (found != 0).then_some(Entry(found))
    }

    /// Adds bounds that took this many nodes to prove. A full bucket drops its cheapest entry.
    #[inline(always)]
    pub fn record(self, key: u64, (mut lower, mut upper): (i32, i32), pit: usize, nodes: u64) {
        let Some(bucket) = self.bucket(key) else { return };
        let mut work = u64::from((nodes + 1).ilog2() * 2 / 3 + 1).min(15);
        let (mut chosen, mut least_work) = (&bucket[0], u64::MAX);
        for slot in bucket {
            let word = slot.load(Relaxed);
            if (word ^ key) & KEY_MASK == 0 && word != 0 {
                let known = Entry(word).bounds();
                (lower, upper) = (lower.max(known.0), upper.min(known.1));
                (chosen, work) = (slot, work.max(word >> 60));
                break;
            }
            if word >> 60 < least_work {
                (chosen, least_work) = (slot, word >> 60);
            }
        }
        let byte = |bound: i32| u64::from(bound.clamp(-OPEN, OPEN) as u8);
        let word = key & KEY_MASK | byte(lower) << 40 | byte(upper) << 48 | (pit as u64) << 56;
        chosen.store(word | work << 60, Relaxed);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn entries_survive_growth_and_long_keys_are_told_apart() {
        let mut table = Transpositions::new(1 << 16);
        let key = |number: u64| ((number % 7) << KEY_BITS) | (number / 7);
        for number in 0..100 {
            table.buckets().record(key(number), (-500, number as i32), 3, 1);
        }
        table.grow(1 << 20);
        for number in 0..100 {
            let entry = table.buckets().find(key(number)).unwrap();
            assert_eq!((entry.bounds(), entry.pit()), ((i32::MIN / 2, number as i32), 3));
        }
        assert!(table.buckets().find(key(100)).is_none());
    }
}
