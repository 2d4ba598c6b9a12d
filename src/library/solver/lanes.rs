//! Sixteen cells of a table at a time, in the processor's vector registers.

pub(super) use wide::u8x16 as Lanes;

use super::memory::prefetch;

pub(super) const LANES: usize = 16;
pub(super) const CACHE_LINE: usize = 64;

/// The first cells of a slice. Lanes past its end hold anything.
#[inline(always)]
pub(super) fn load(cells: &[u8]) -> Lanes {
    #[cold]
    fn padded(cells: &[u8]) -> Lanes {
        let mut lanes = [0; LANES];
        lanes[..cells.len()].copy_from_slice(cells);
        lanes.into()
    }
    match cells.first_chunk::<LANES>() {
        Some(&lanes) => lanes.into(),
        None => padded(cells),
    }
}

/// Sets the first cells of a slice. Lanes past its end are dropped.
#[inline(always)]
pub(super) fn store(cells: &mut [u8], lanes: Lanes) {
    match cells.first_chunk_mut() {
        Some(whole) => *whole = lanes.to_array(),
        None => cells.copy_from_slice(&lanes.as_array()[..cells.len()]),
    }
}

/// An array of `LANES` items, written out so that it stays in registers at any level of optimisation.
macro_rules! each_lane {
    (|$lane:ident| $item:expr) => {
        each_lane!($lane, $item, 0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15)
    };
    ($lane:ident, $item:expr, $($number:literal)*) => {
        [$({
            let $lane: usize = $number;
            $item
        }),*]
    };
}

/// The columns of the square whose rows `row` gives.
#[inline(always)]
pub(super) fn columns(row: impl Fn(usize) -> Lanes) -> [Lanes; LANES] {
    // Four perfect shuffles are a transposition. The library's own goes byte by byte.
    #[inline(always)]
    fn shuffle(rows: [Lanes; LANES]) -> [Lanes; LANES] {
        each_lane!(|lane| {
            let (one, other) = (rows[lane / 2], rows[lane / 2 + LANES / 2]);
            if lane.is_multiple_of(2) {
                one.interleave_low(other)
            } else {
                one.interleave_high(other)
            }
        })
    }
    shuffle(shuffle(shuffle(shuffle(each_lane!(|lane| row(lane))))))
}

/// Copies the columns of `from`, whose rows have this width, to the rows of `to`.
pub(super) fn transpose(from: &[u8], width: usize, to: &mut [u8]) {
    /// A square of this side is read and written in whole cache lines, and fits in the cache.
    const TILE: usize = 2 * CACHE_LINE;
    let height = from.len() / width;
    let starts = |from: usize, end: usize| (from..end.min(from + TILE)).step_by(LANES);
    for tile_left in (0..width).step_by(TILE) {
        for tile_top in (0..height).step_by(TILE) {
            for left in starts(tile_left, width) {
                // The next tile loads meanwhile.
                for line in left - tile_left..left - tile_left + LANES {
                    for part in [0, CACHE_LINE, TILE - 1] {
                        prefetch(from, (tile_top + TILE + line) * width + tile_left + part);
                        prefetch(to, (tile_left + line) * height + tile_top + TILE + part);
                    }
                }
                for top in starts(tile_top, height) {
                    let square =
                        columns(|row| load(&from[(top + row).min(height - 1) * width + left..]));
                    for (column, lanes) in (left..width).zip(square) {
                        store(&mut to[column * height + top..(column + 1) * height], lanes);
                    }
                }
            }
        }
    }
}
