//! Symmetric matrices of dot products.

use std::ops::{Index, IndexMut};

use fearless_simd::f64x8;
use fearless_simd::prelude::*;

use super::aligned::groups;
use super::{Aligned, LANES, level};

/// The length of the stretches whose dot products are summed in turn. It decides bits.
pub const GRAM_STRETCH: usize = 512;
/// The vectors whose stretches share the L2 cache.
const BLOCK: usize = 96;

/// A symmetric matrix, of which only the diagonal and what lies above it are meaningful.
pub struct Symmetric {
    pub(super) size: usize,
    pub(super) values: Aligned,
}

impl Symmetric {
    /// A matrix of `size` by `size` zeros.
    pub fn zeros(size: usize) -> Self {
        Self { size, values: Aligned::zeros(size * size.next_multiple_of(LANES)) }
    }

    /// The number of rows.
    pub fn size(&self) -> usize {
        self.size
    }

    #[inline(always)]
    pub(super) fn stride(&self) -> usize {
        self.size.next_multiple_of(LANES)
    }

    /// One row, padded with zeros.
    pub fn row_mut(&mut self, row: usize) -> &mut [f64] {
        let stride = self.stride();
        &mut self.values[row * stride..][..stride]
    }

    /// Fills in the lower triangle, and gives the rows, padded with zeros.
    pub fn full_rows(&mut self) -> Vec<&[f64]> {
        for row in 0..self.size {
            for column in 0..row {
                self[(row, column)] = self[(column, row)];
            }
        }
        self.values.chunks_exact(self.stride()).collect()
    }

    /// Adds the dot product of each pair of `vectors`, with each term multiplied by its weight.
    /// Their length is a multiple of [`LANES`].
    pub fn add_gram(&mut self, vectors: &[&[f64]], weights: Option<&[f64]>) {
        assert!(vectors.len() == self.size && vectors[0].len().is_multiple_of(LANES));
        dispatch!(level(), simd => add_gram(simd, self, vectors, weights));
    }
}

impl Clone for Symmetric {
    fn clone(&self) -> Self {
        Self { size: self.size, values: Aligned::padded(self.values.iter().copied()) }
    }
}

impl Index<(usize, usize)> for Symmetric {
    type Output = f64;

    #[inline(always)]
    fn index(&self, (row, column): (usize, usize)) -> &f64 {
        &self.values[row * self.stride() + column]
    }
}

impl IndexMut<(usize, usize)> for Symmetric {
    #[inline(always)]
    fn index_mut(&mut self, (row, column): (usize, usize)) -> &mut f64 {
        let stride = self.stride();
        &mut self.values[row * stride + column]
    }
}

#[inline(always)]
fn add_gram<S: Simd>(simd: S, sums: &mut Symmetric, vectors: &[&[f64]], weights: Option<&[f64]>) {
    // The largest tile of sums that fits in the registers. Its columns come from the L2 cache.
    if S::f64s::LEN == LANES {
        add_tiles::<S, 4, 4>(simd, sums, vectors, weights);
    } else {
        add_tiles::<S, 3, 2>(simd, sums, vectors, weights);
    }
}

#[inline(always)]
fn add_tiles<S: Simd, const ROWS: usize, const COLUMNS: usize>(
    simd: S,
    sums: &mut Symmetric,
    vectors: &[&[f64]],
    weights: Option<&[f64]>,
) {
    let (size, len) = (vectors.len(), vectors[0].len());
    let mut scratch = Aligned::zeros(ROWS * len.min(GRAM_STRETCH));
    for start in (0..len).step_by(GRAM_STRETCH) {
        let len = GRAM_STRETCH.min(len - start);
        // A short tile repeats the last vector.
        let stretch = |index: usize| &vectors[index.min(size - 1)][start..start + len];
        for block in (0..size).step_by(BLOCK) {
            let end = size.min(block + BLOCK);
            for row in (0..end).step_by(ROWS) {
                let mut left: [&[f64]; ROWS] = std::array::from_fn(|index| stretch(row + index));
                if let Some(weights) = weights {
                    for (left, weighted) in left.iter_mut().zip(scratch.chunks_exact_mut(len)) {
                        let terms = left.iter().zip(&weights[start..start + len]);
                        for (slot, (value, weight)) in weighted.iter_mut().zip(terms) {
                            *slot = value * weight;
                        }
                        *left = weighted;
                    }
                }
                for column in (row.max(block)..end).step_by(COLUMNS) {
                    let right: [_; COLUMNS] = std::array::from_fn(|index| stretch(column + index));
                    for (row, totals) in (row..size).zip(tile(simd, left, right)) {
                        for (column, total) in (column..end).zip(totals) {
                            sums[(row, column)] += total;
                        }
                    }
                }
            }
        }
    }
}

#[inline(always)]
fn tile<S: Simd, const ROWS: usize, const COLUMNS: usize>(
    simd: S,
    left: [&[f64]; ROWS],
    right: [&[f64]; COLUMNS],
) -> [[f64; COLUMNS]; ROWS] {
    let count = left[0].len() / LANES;
    let left: [_; ROWS] = std::array::from_fn(|index| groups(left[index], count));
    let right: [_; COLUMNS] = std::array::from_fn(|index| groups(right[index], count));
    let mut sums = [[f64x8::splat(simd, 0.0); COLUMNS]; ROWS];
    for index in 0..count {
        for (sums, left) in sums.iter_mut().zip(left) {
            let left = f64x8::load_array(simd, left[index]);
            for (sum, right) in sums.iter_mut().zip(right) {
                *sum = left.mul_add_precise(f64x8::load_array(simd, right[index]), *sum);
            }
        }
    }
    let mut totals = [[0.0; COLUMNS]; ROWS];
    for (total, sum) in totals.as_flattened_mut().iter_mut().zip(sums.as_flattened()) {
        *total = sum.reduce_sum();
    }
    totals
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::kernel::{noise, same_on_every_level};

    #[test]
    fn gram_matrices_match_a_plain_loop() {
        let small = (1..14).map(|size| (size, size * LANES));
        for (size, len) in small.chain([(BLOCK + 5, 16), (7, GRAM_STRETCH + 24)]) {
            let values = noise(size + 1, len);
            let rows: Vec<&[f64]> = values.as_slice().unwrap().chunks(len).collect();
            let (weights, vectors) = rows.split_first().unwrap();
            for weights in [None, Some(*weights)] {
                let found = same_on_every_level(|| {
                    let mut gram = Symmetric::zeros(size);
                    gram.add_gram(vectors, weights);
                    gram.full_rows().into_iter().map(<[f64]>::to_vec).collect::<Vec<_>>()
                });
                for (left, found) in vectors.iter().zip(found) {
                    for (right, found) in vectors.iter().zip(found) {
                        let term =
                            |at: usize| left[at] * right[at] * weights.map_or(1.0, |it| it[at]);
                        assert!((found - (0..len).map(term).sum::<f64>()).abs() < 1e-10);
                    }
                }
            }
        }
    }
}
