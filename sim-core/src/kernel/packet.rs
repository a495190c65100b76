//! A sieve for nearest neighbours, with one query in each lane.
//!
//! It measures in single precision, and lets through every row that rounding could have misplaced.
//! Its callers measure those rows exactly, so this kernel alone may differ between instruction
//! sets. All its squared lengths and distances are halved.

use fearless_simd::prelude::*;

/// The pool rows that are measured together. With two vectors of queries they fill the registers.
pub const TILE: usize = 6;

/// Covers underflow, given that the pool is scaled to squared lengths of about 1e12.
const UNDERFLOW: f32 = 1e-20;

/// One vector of queries, and the rows that may be nearest to them.
struct Lanes<S: Simd> {
    norms: S::f32s,
    margins: S::f32s,
    /// The `k` least distances so far, in ascending order.
    least: Vec<S::f32s>,
    /// No row at this distance or more is among the `k` nearest.
    limits: S::f32s,
    /// The distances to each row that was under a limit when it was measured, and its slot.
    distances: Vec<S::f32s>,
    slots: Vec<usize>,
}

/// Two vectors of queries, which meet the pool together.
pub struct Packet<S: Simd> {
    simd: S,
    /// The queries' values, negated.
    columns: Vec<[S::f32s; 2]>,
    halves: [Lanes<S>; 2],
    /// A distance `D` from a query of squared length `Q` is off by at most `error * (3Q + 2D)`.
    error: f32,
}

impl<S: Simd> Packet<S> {
    /// The number of queries.
    pub const LEN: usize = 2 * S::f32s::LEN;

    /// Room for queries of `width` values that each want `k` neighbours.
    #[inline(always)]
    pub fn new(simd: S, width: usize, k: usize) -> Self {
        let zero = S::f32s::splat(simd, 0.0);
        let lanes = || Lanes {
            norms: zero,
            margins: zero,
            least: vec![zero; k],
            limits: zero,
            distances: Vec::with_capacity(128),
            slots: Vec::with_capacity(128),
        };
        let error = (width + 8) as f32 * f32::EPSILON;
        Self { simd, columns: vec![[zero; 2]; width], halves: [lanes(), lanes()], error }
    }

    /// Starts on [`Self::LEN`] queries. One with no norm is out of range, and lets every row through.
    #[inline(always)]
    pub fn load(&mut self, queries: &[f32], norms: &[Option<f32>]) {
        let (simd, width) = (self.simd, self.columns.len());
        for (index, pair) in self.columns.iter_mut().enumerate() {
            for (column, rows) in pair.iter_mut().zip(queries.chunks_exact(S::f32s::LEN * width)) {
                for (lane, value) in column.as_mut_slice().iter_mut().enumerate() {
                    *value = -rows[lane * width + index];
                }
            }
        }
        for (half, norms) in self.halves.iter_mut().zip(norms.chunks_exact(S::f32s::LEN)) {
            for (lane, norm) in norms.iter().enumerate() {
                half.norms[lane] = norm.unwrap_or(0.0);
                half.margins[lane] = 3.0 * self.error * norm.unwrap_or(f32::INFINITY) + UNDERFLOW;
            }
            half.limits = S::f32s::splat(simd, f32::INFINITY);
            half.least.fill(half.limits);
        }
    }

    /// Whether a row in the box with these corners could be a neighbour of any query.
    #[inline(always)]
    pub fn reaches(&self, low: &[f32], high: &[f32]) -> bool {
        let zero = S::f32s::splat(self.simd, 0.0);
        let mut sums = [zero; 2];
        for (pair, (&low, &high)) in self.columns.iter().zip(low.iter().zip(high)) {
            for (sum, &column) in sums.iter_mut().zip(pair) {
                let gap = (column + low).max(zero).min(column + high);
                *sum = gap.mul_add(gap, *sum);
            }
        }
        let [first, second] = &self.halves;
        ((sums[0] * 0.5).simd_lt(first.limits) | (sums[1] * 0.5).simd_lt(second.limits)).any_true()
    }

    /// Measures whole tiles of rows, whose slots count from `first`. An infinite norm is padding.
    #[inline(always)]
    pub fn scan(&mut self, rows: &[f32], norms: &[f32], first: usize) {
        let (simd, width) = (self.simd, self.columns.len());
        let growth = (1.0 + 2.0 * self.error) / (1.0 - 2.0 * self.error).max(0.0);
        for (tile, norms) in norms.as_chunks::<TILE>().0.iter().enumerate() {
            let rows = &rows[tile * TILE * width..];
            let rows: [_; TILE] = std::array::from_fn(|row| &rows[row * width..][..width]);
            let mut sums = [[self.halves[0].norms; TILE], [self.halves[1].norms; TILE]];
            for row in 0..TILE {
                sums[0][row] += norms[row];
                sums[1][row] += norms[row];
            }
            for (index, pair) in (0..width).zip(&self.columns) {
                for row in 0..TILE {
                    let value = S::f32s::splat(simd, rows[row][index]);
                    sums[0][row] = pair[0].mul_add(value, sums[0][row]);
                    sums[1][row] = pair[1].mul_add(value, sums[1][row]);
                }
            }
            self.halves[0].admit(sums[0], first + tile * TILE, growth);
            self.halves[1].admit(sums[1], first + tile * TILE, growth);
        }
    }

    /// The number of rows that are held for [`Self::drain`].
    #[inline(always)]
    pub fn held(&self) -> usize {
        self.halves[0].slots.len() + self.halves[1].slots.len()
    }

    /// Adds to `candidates` each query and slot that may still be neighbours, and forgets them.
    #[inline(always)]
    pub fn drain(&mut self, candidates: &mut Vec<(usize, usize)>) {
        for (index, half) in self.halves.iter_mut().enumerate() {
            for (distances, &slot) in half.distances.iter().zip(&half.slots) {
                let mut lanes = distances.simd_lt(half.limits).to_bitmask();
                while lanes != 0 {
                    candidates.push((index * S::f32s::LEN + lanes.trailing_zeros() as usize, slot));
                    lanes &= lanes - 1;
                }
            }
            half.distances.clear();
            half.slots.clear();
        }
    }
}

impl<S: Simd> Lanes<S> {
    #[inline(always)]
    fn admit(&mut self, tile: [S::f32s; TILE], first: usize, growth: f32) {
        let [a, b, c, d, e, f] = tile;
        if !a.min(b).min(c.min(d)).min(e.min(f)).simd_lt(self.limits).any_true() {
            return;
        }
        let mut rows = 0_u32;
        for (row, distances) in tile.iter().enumerate() {
            rows |= u32::from(distances.simd_lt(self.limits).any_true()) << row;
        }
        let spilled = [a, b, c, d, e, f];
        while rows != 0 {
            let row = rows.trailing_zeros() as usize;
            rows &= rows - 1;
            let mut rising = spilled[row];
            self.distances.push(rising);
            self.slots.push(first + row);
            for least in &mut self.least {
                (*least, rising) = (least.min(rising), least.max(rising));
            }
        }
        self.limits = (self.least[self.least.len() - 1] + self.margins) * growth + self.margins;
    }
}
