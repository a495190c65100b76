//! The Cholesky factor of a matrix that may be singular.

use fearless_simd::prelude::*;
use ndarray::{ArrayView2, ArrayViewMut2, s};

use super::vectors::{add_several, several_dots};
use super::{LANES, Symmetric, add_product, level};

/// A pivot below this share of its diagonal entry is rounding error.
const NEGLIGIBLE: f64 = 1e-14;
/// The rows that one matrix product brings up to date.
const PANEL: usize = 48;

/// The upper triangular `U` of a positive semidefinite matrix `UᵀU`.
///
/// A variable that depends on those before it gets a row of zeros, and is 0 in solutions.
pub struct Cholesky {
    upper: Symmetric,
    /// One over each diagonal entry, or 0.
    inverses: Vec<f64>,
}

impl Cholesky {
    /// Factors `matrix`.
    pub fn new(matrix: Symmetric) -> Self {
        let (size, stride) = (matrix.size, matrix.stride());
        let floors: Vec<f64> = (0..size).map(|row| NEGLIGIBLE * matrix[(row, row)]).collect();
        let mut factor = Self { upper: matrix, inverses: Vec::with_capacity(size) };
        for first in (0..size).step_by(PANEL) {
            let end = size.min(first + PANEL);
            let (done, panel) = factor.upper.values[..end * stride].split_at_mut(first * stride);
            if first > 0 {
                let done = ArrayView2::from_shape((first, stride), done).expect("whole rows");
                let panel = ArrayViewMut2::from_shape((end - first, stride), &mut *panel)
                    .expect("whole rows");
                let negated = -&done.slice(s![.., first..end]);
                add_product(
                    panel.slice_move(s![.., first..]),
                    negated.t(),
                    done.slice(s![.., first..]),
                );
            }
            dispatch!(level(), simd => factor_panel(simd, panel, stride, &floors, &mut factor.inverses));
        }
        factor
    }

    /// The rows of `U` that are not zero, with their positions. They are padded with zeros.
    pub fn rows(&self) -> impl Iterator<Item = (usize, &[f64])> {
        let rows = self.upper.values.chunks_exact(self.upper.stride()).enumerate();
        rows.filter(|&(index, _)| self.inverses[index] != 0.0)
    }

    /// Multiplies `values`, padded to whole [`LANES`], by the inverse of `Uᵀ`.
    pub fn solve_lower(&self, values: &mut [f64]) {
        dispatch!(level(), simd => {
            let rows = self.upper.values.chunks_exact(self.upper.stride());
            for (index, (row, inverse)) in rows.zip(&self.inverses).enumerate() {
                let (start, solved) = (index / LANES * LANES, values[index] * inverse);
                add_several(simd, &mut values[start..], [row], start, [-solved]);
                values[index] = solved;
            }
        });
    }

    /// Multiplies `values`, padded to whole [`LANES`], by the inverse of `U`.
    pub fn solve_upper(&self, values: &mut [f64]) {
        dispatch!(level(), simd => {
            let rows = self.upper.values.chunks_exact(self.upper.stride());
            for (index, (row, inverse)) in rows.zip(&self.inverses).enumerate().rev() {
                // Values just written are read one by one: a wide load would wait for the stores.
                let far = (index + 1).next_multiple_of(LANES);
                let [mut known] = several_dots(simd, [&row[far..]], &values[far..]);
                for near in (index + 1..far).rev() {
                    known += row[near] * values[near];
                }
                values[index] = (values[index] - known) * inverse;
            }
        });
    }

    /// Multiplies `values`, padded to whole [`LANES`], by the inverse of the matrix.
    pub fn solve(&self, values: &mut [f64]) {
        self.solve_lower(values);
        self.solve_upper(values);
    }
}

/// Factors the rows after those that `inverses` covers, which have been subtracted from them.
#[inline(always)]
fn factor_panel<S: Simd>(
    simd: S,
    panel: &mut [f64],
    stride: usize,
    floors: &[f64],
    inverses: &mut Vec<f64>,
) {
    for offset in (0..panel.len()).step_by(stride) {
        let (above, row) = panel[..offset + stride].split_at_mut(offset);
        let index = inverses.len();
        let start = index / LANES * LANES;
        let mut fours = above.chunks_exact(4 * stride);
        for four in &mut fours {
            let rows: [_; 4] = std::array::from_fn(|row| &four[row * stride..][..stride]);
            let factors = std::array::from_fn(|row| -rows[row][index]);
            add_several(simd, &mut row[start..], rows, start, factors);
        }
        for other in fours.remainder().chunks_exact(stride) {
            add_several(simd, &mut row[start..], [other], start, [-other[index]]);
        }
        let inverse = if row[index] > floors[index] { 1.0 / row[index].sqrt() } else { 0.0 };
        for (column, value) in row.iter_mut().enumerate() {
            *value = if column < index { 0.0 } else { *value * inverse };
        }
        inverses.push(inverse);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::kernel::{Aligned, dots, noise, same_on_every_level};

    #[test]
    fn solutions_satisfy_their_equations_even_with_a_repeated_variable() {
        for size in (1..20).chain([PANEL, 2 * PANEL + 3]) {
            let values = noise(size, 128);
            let mut vectors: Vec<&[f64]> = values.as_slice().unwrap().chunks(128).collect();
            vectors[size / 2] = vectors[0];
            let gram = || {
                let mut gram = Symmetric::zeros(size);
                gram.add_gram(&vectors, None);
                gram
            };
            let times_gram = |values: &[f64]| {
                let mut out = vec![0.0; values.len()];
                dots(&gram().full_rows(), values, &mut out);
                out
            };
            let target = times_gram(&Aligned::padded(noise(1, size).into_iter()));
            let solution = same_on_every_level(|| {
                let mut values = target.clone();
                Cholesky::new(gram()).solve(&mut values);
                values
            });
            let reached = times_gram(&solution);
            assert!(reached.iter().zip(&target).all(|(a, b)| (a - b).abs() < 1e-9), "{size}");
            assert_eq!(Cholesky::new(gram()).rows().count(), (size - 1).max(1));
        }
    }
}
