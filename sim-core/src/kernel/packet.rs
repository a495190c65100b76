//! A sieve for nearest neighbours, with one query in each lane.
//!
//! It measures in single precision, and lets through every row that rounding could have misplaced.
//! Its callers measure those rows exactly, so this kernel alone may differ between instruction
//! sets. All its squared lengths and distances are halved.

use fearless_simd::prelude::*;

/// The pool rows that are measured together. With two vectors of queries they fill the registers.
pub const TILE: usize = 6;

/// The rows that are measured before the limits are brought up to date.
const RUN: usize = 8 * TILE;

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
    /// Each half's distances to the rows of the last run.
    run: [[S::f32s; RUN]; 2],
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
        Self {
            simd,
            columns: vec![[zero; 2]; width],
            halves: [lanes(), lanes()],
            run: [[zero; RUN]; 2],
            error,
        }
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

    /// Takes the ascending distances, by query and rank, of neighbours that were found elsewhere.
    #[inline(always)]
    pub fn start_from(&mut self, distance: impl Fn(usize, usize) -> f32) {
        let growth = self.growth();
        for (half, first) in self.halves.iter_mut().zip([0, S::f32s::LEN]) {
            for (rank, least) in half.least.iter_mut().enumerate() {
                for (lane, least) in least.as_mut_slice().iter_mut().enumerate() {
                    *least = distance(first + lane, rank);
                }
            }
            half.tighten(growth);
        }
    }

    /// The most that rounding can change the ratio of two distances.
    #[inline(always)]
    fn growth(&self) -> f32 {
        (1.0 + 2.0 * self.error) / (1.0 - 2.0 * self.error).max(0.0)
    }

    /// Whether a row in the box with these corners could be a neighbour of any query.
    #[inline(always)]
    pub fn reaches(&self, low: &[f32], high: &[f32]) -> bool {
        let zero = S::f32s::splat(self.simd, 0.0);
        // Columns take turns between two sums, so that each waits half as long for the last.
        let (mut sums, mut others) = ([zero; 2], [zero; 2]);
        for (pair, (&low, &high)) in self.columns.iter().zip(low.iter().zip(high)) {
            for (sum, &column) in sums.iter_mut().zip(pair) {
                let gap = (column + low).max(zero).min(column + high);
                *sum = gap.mul_add(gap, *sum);
            }
            (sums, others) = (others, sums);
        }
        let sums = [sums[0] + others[0], sums[1] + others[1]];
        let [first, second] = &self.halves;
        ((sums[0] * 0.5).simd_lt(first.limits) | (sums[1] * 0.5).simd_lt(second.limits)).any_true()
    }

    /// Measures whole tiles of rows, whose slots count from `first`. An infinite norm is padding.
    #[inline(always)]
    pub fn scan(&mut self, rows: &[f32], norms: &[f32], first: usize) {
        let growth = self.growth();
        let runs = rows.chunks(RUN * self.columns.len()).zip(norms.chunks(RUN));
        for ((rows, norms), first) in runs.zip((first..).step_by(RUN)) {
            let hits = self.measure(rows, norms);
            for ((half, run), hits) in self.halves.iter_mut().zip(&self.run).zip(hits) {
                half.admit(run, hits, first, growth);
            }
        }
    }

    /// For each half, sets a bit for each row that is under a limit, and writes its distances.
    /// Inlined into its caller, this would not keep its sums in registers.
    #[inline(never)]
    fn measure(&mut self, rows: &[f32], norms: &[f32]) -> [u64; 2] {
        let Self { simd, columns, halves, run, .. } = self;
        simd.vectorize(
            #[inline(always)]
            || {
                let (mut hits, width) = ([0; 2], columns.len());
                for (index, norms) in norms.as_chunks::<TILE>().0.iter().enumerate() {
                    let first = index * TILE;
                    let starts = [halves[0].norms, halves[1].norms];
                    let sums = tile(*simd, columns, starts, &rows[first * width..], norms);
                    hits[0] |= halves[0].under_limits(sums[0], &mut run[0][first..]) << first;
                    hits[1] |= halves[1].under_limits(sums[1], &mut run[1][first..]) << first;
                }
                hits
            },
        )
    }

    /// The number of rows that are held for [`Self::drain`].
    #[inline(always)]
    pub fn held(&self) -> usize {
        self.halves[0].slots.len() + self.halves[1].slots.len()
    }

    /// Visits each of the first `queries` with each slot that may still be its neighbour, and
    /// forgets the rows held.
    #[inline(always)]
    pub fn drain(&mut self, queries: usize, mut visit: impl FnMut(usize, usize)) {
        for (half, first) in self.halves.iter_mut().zip([0, S::f32s::LEN]) {
            let wanted = (1 << queries.saturating_sub(first)) - 1;
            for (distances, &slot) in half.distances.iter().zip(&half.slots) {
                let mut lanes = distances.simd_lt(half.limits).to_bitmask() & wanted;
                while lanes != 0 {
                    visit(first + lanes.trailing_zeros() as usize, slot);
                    lanes &= lanes - 1;
                }
            }
            half.distances.clear();
            half.slots.clear();
        }
    }
}

/// The distances from two vectors of queries, with these squared lengths, to one tile of rows.
#[inline(always)]
fn tile<S: Simd>(
    simd: S,
    columns: &[[S::f32s; 2]],
    starts: [S::f32s; 2],
    rows: &[f32],
    norms: &[f32; TILE],
) -> [[S::f32s; TILE]; 2] {
    let width = columns.len();
    let mut slices = [rows; TILE];
    let mut sums = [[starts[0]; TILE], [starts[1]; TILE]];
    for row in 0..TILE {
        slices[row] = &rows[row * width..][..width];
        sums[0][row] += norms[row];
        sums[1][row] += norms[row];
    }
    for index in 0..width {
        let [first, second] = columns[index];
        for row in 0..TILE {
            let value = S::f32s::splat(simd, slices[row][index]);
            sums[0][row] = first.mul_add(value, sums[0][row]);
            sums[1][row] = second.mul_add(value, sums[1][row]);
        }
    }
    sums
}

impl<S: Simd> Lanes<S> {
    /// A bit for each row of `tile` that is under a limit. If there is one, writes the tile.
    #[inline(always)]
    fn under_limits(&self, tile: [S::f32s; TILE], out: &mut [S::f32s]) -> u64 {
        let ([a, b, c, d, e, f], mut hits) = (tile, 0);
        if a.min(b).min(c.min(d)).min(e.min(f)).simd_lt(self.limits).any_true() {
            for (row, out) in out[..TILE].iter_mut().enumerate() {
                *out = tile[row];
                hits |= u64::from(tile[row].simd_lt(self.limits).any_true()) << row;
            }
        }
        hits
    }

    /// Holds the rows of `run` whose bits are set in `hits`, and tightens the limits.
    #[inline(always)]
    fn admit(&mut self, run: &[S::f32s; RUN], mut hits: u64, first: usize, growth: f32) {
        while hits != 0 {
            let row = hits.trailing_zeros() as usize;
            hits &= hits - 1;
            let mut rising = run[row];
            self.distances.push(rising);
            self.slots.push(first + row);
            for least in &mut self.least {
                (*least, rising) = (least.min(rising), least.max(rising));
            }
        }
        self.tighten(growth);
    }

    #[inline(always)]
    fn tighten(&mut self, growth: f32) {
        self.limits = (self.least[self.least.len() - 1] + self.margins) * growth + self.margins;
    }
}
