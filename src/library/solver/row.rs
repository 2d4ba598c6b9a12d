//! One side's pits, in the forms that the search sows quickly.

use crate::rules::MAX_PITS;

/// Pits count from 0 here, the furthest from the store first.
pub(super) trait Row: Copy + Eq + Send + Sync + 'static {
    /// The most pits that fit. Loops run to this, so that they unroll.
    const SLOTS: usize;
    const EMPTY: Self;

    fn get(&self, pit: usize) -> usize;
    fn with(self, pit: usize, stones: usize) -> Self;
    fn plus(self, other: &Self) -> Self;
    /// In each slot, the stones in that pit and all before it.
    fn running_totals(&self) -> Self;
    /// The stones of `other` that face those empty pits of this row in which `landings` has any.
    fn exposes(&self, landings: &Self, other: &Self, pits: usize) -> usize;
    /// Equal for equal rows, and seldom otherwise.
    fn digest(&self) -> u64;

    #[inline(always)]
    fn total(&self) -> usize {
        self.running_totals().get(Self::SLOTS - 1)
    }

    fn of(pits: &[u16]) -> Self {
        pits.iter()
            .enumerate()
            .fold(Self::EMPTY, |row, (pit, &stones)| row.with(pit, stones.into()))
    }
}

/// A byte for each pit, so that a whole sowing is one addition.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Packed<const SLOTS: usize>(u64);

/// The most stones that packed rows can have in play.
pub(super) const PACKED_STONES: usize = 255;

impl<const SLOTS: usize> Row for Packed<SLOTS> {
    const SLOTS: usize = SLOTS;
    const EMPTY: Self = Packed(0);

    #[inline(always)]
    fn get(&self, pit: usize) -> usize {
        usize::from((self.0 >> (8 * pit)) as u8)
    }

    #[inline(always)]
    fn with(self, pit: usize, stones: usize) -> Self {
        Packed(self.0 & !(0xff << (8 * pit)) | (stones as u64) << (8 * pit))
    }

    #[inline(always)]
    fn plus(self, other: &Self) -> Self {
        Packed(self.0 + other.0)
    }

    #[inline(always)]
    fn running_totals(&self) -> Self {
        Packed(self.0.wrapping_mul(0x0101_0101_0101_0101))
    }

    #[inline(always)]
    fn exposes(&self, landings: &Self, other: &Self, pits: usize) -> usize {
        const LOW: u64 = 0x7f7f_7f7f_7f7f_7f7f;
        let occupied = ((self.0 & LOW) + LOW) | self.0;
        let open = ((landings.0 + LOW) & !occupied & !LOW) >> 7;
        let facing = other.0.swap_bytes() >> (64 - 8 * pits);
        Packed::<SLOTS>(facing & (open * 0xff)).total()
    }

    #[inline(always)]
    fn digest(&self) -> u64 {
        self.0
    }
}

/// A row of any position that the rules allow.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Wide([u16; MAX_PITS as usize]);

impl Row for Wide {
    const SLOTS: usize = MAX_PITS as usize;
    const EMPTY: Self = Wide([0; MAX_PITS as usize]);

    #[inline(always)]
    fn get(&self, pit: usize) -> usize {
        self.0[pit].into()
    }

    #[inline(always)]
    fn with(mut self, pit: usize, stones: usize) -> Self {
        self.0[pit] = stones as u16;
        self
    }

    #[inline(always)]
    fn plus(self, other: &Self) -> Self {
        Wide(std::array::from_fn(|pit| self.0[pit] + other.0[pit]))
    }

    #[inline(always)]
    fn running_totals(&self) -> Self {
        let mut total = 0;
        Wide(self.0.map(|stones| {
            total += stones;
            total
        }))
    }

    fn exposes(&self, landings: &Self, other: &Self, pits: usize) -> usize {
        let open = (0..pits).filter(|&pit| self.0[pit] == 0 && landings.0[pit] > 0);
        open.map(|pit| other.get(pits - 1 - pit)).sum()
    }

    #[inline(always)]
    fn digest(&self) -> u64 {
        self.0.iter().fold(0, |digest, &stones| digest.wrapping_mul(1_000_003) ^ u64::from(stones))
    }

    #[inline(always)]
    fn total(&self) -> usize {
        self.0.iter().sum::<u16>().into()
    }
}
