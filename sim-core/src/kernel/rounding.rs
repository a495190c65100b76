//! Rows in single precision, moved and scaled so that little is lost.

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, f64x8};

/// Rounded rows are written in whole blocks of this many values.
const BLOCK: usize = 8;

/// The length that the pool's farthest row gets: far from both overflow and underflow.
const REACH: f64 = 1e6;

/// The map from rows to their rounded values.
pub struct Rounding {
    width: usize,
    centre: Vec<[f64; BLOCK]>,
    scale: f64,
}

impl Rounding {
    /// The map for `pool`, and for each of its rows a number that only its copies are likely to share.
    #[inline(always)]
    pub fn new<S: Simd>(simd: S, pool: &[f64], width: usize) -> (Self, Vec<u64>) {
        // Rounding errors grow with the distance from the centre. One wild row cannot move a median.
        let (count, blocks) = (pool.len() / width, width.div_ceil(BLOCK));
        let row = |index: usize| &pool[index * width..][..width];
        let three = row(0).iter().zip(row(count / 2)).zip(row(count - 1));
        let mut centre = vec![[0.0; BLOCK]; blocks];
        for (median, ((a, &b), &c)) in centre.as_flattened_mut().iter_mut().zip(three) {
            *median = a.min(b).max(a.max(b).min(c));
        }
        let mut salts = vec![[0.0; BLOCK]; blocks];
        for (column, salt) in salts.as_flattened_mut().iter_mut().enumerate() {
            *salt = 1.0 / (std::f64::consts::PI + column as f64);
        }

        let mut rounding = Self { width, centre, scale: 1.0 };
        let (mut farthest, mut prints) = (0.0_f64, vec![0; count]);
        for (row, print) in prints.iter_mut().enumerate() {
            let [mut squares, mut salted] = [f64x8::splat(simd, 0.0); 2];
            for (block, salts) in salts.iter().enumerate() {
                let deviations = rounding.deviations(simd, &pool[row * width..], block);
                squares += deviations * deviations;
                salted += deviations * f64x8::load_array_ref(simd, salts);
            }
            farthest = farthest.max(squares.reduce_sum());
            *print = salted.reduce_sum().to_bits();
        }
        rounding.scale = (REACH / farthest.sqrt()).min(1e100);
        (rounding, prints)
    }

    /// What a squared distance between two rows is for their rounded values, halved.
    #[inline(always)]
    pub fn distance(&self, squared: f64) -> f32 {
        // NaN, from an infinite distance, sets no limit.
        ((0.5 * squared * self.scale * self.scale) as f32).min(f32::INFINITY)
    }

    /// The number of values that [`Self::round`] writes: a row, then zeros.
    #[inline(always)]
    pub fn padded_width(&self) -> usize {
        self.centre.len() * BLOCK
    }

    /// Writes the row at the start of `rows`, rounded, and gives half its squared length. A row
    /// that is too long for single precision is written as zeros, and has none.
    #[inline(always)]
    pub fn round<S: Simd>(&self, simd: S, rows: &[f64], out: &mut [f32]) -> Option<f32> {
        let out = &mut out[..self.padded_width()];
        let mut squares = f64x8::splat(simd, 0.0);
        for (block, out) in out.as_chunks_mut::<BLOCK>().0.iter_mut().enumerate() {
            let scaled = self.deviations(simd, rows, block) * self.scale;
            squares += scaled * scaled;
            let (low, high) = scaled.split();
            *out = low.narrow(high).to_array();
        }
        let norm = 0.5 * squares.reduce_sum();
        if norm < 1e30 {
            return Some(norm as f32);
        }
        out.fill(0.0);
        None
    }

    /// One block of the row at the start of `rows`, less the centre, and 0 past its end.
    #[inline(always)]
    fn deviations<S: Simd>(&self, simd: S, rows: &[f64], block: usize) -> f64x8<S> {
        let rest = &rows[block * BLOCK..];
        let values = match rest.first_chunk() {
            Some(values) => f64x8::load_array_ref(simd, values),
            None => f64x8::load_array(simd, padded(rest)),
        };
        let deviations = values - f64x8::load_array_ref(simd, &self.centre[block]);
        if (block + 1) * BLOCK <= self.width {
            return deviations;
        }
        let lanes = f64x8::load_array(simd, [0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0]);
        lanes.simd_lt((self.width % BLOCK) as f64).select(deviations, f64x8::splat(simd, 0.0))
    }
}

#[cold]
fn padded(values: &[f64]) -> [f64; BLOCK] {
    std::array::from_fn(|index| values.get(index).copied().unwrap_or(0.0))
}

/// Stretches the box from `low` to `high`, in whole blocks, to hold another.
#[inline(always)]
pub fn widen<S: Simd>(simd: S, low: &mut [f32], high: &mut [f32], lows: &[f32], highs: &[f32]) {
    let corners = low.as_chunks_mut::<BLOCK>().0.iter_mut().zip(high.as_chunks_mut::<BLOCK>().0);
    let others = lows.as_chunks::<BLOCK>().0.iter().zip(highs.as_chunks::<BLOCK>().0);
    for ((low, high), (lower, higher)) in corners.zip(others) {
        *low = f32x8::load_array(simd, *low).min(f32x8::load_array(simd, *lower)).to_array();
        *high = f32x8::load_array(simd, *high).max(f32x8::load_array(simd, *higher)).to_array();
    }
}
