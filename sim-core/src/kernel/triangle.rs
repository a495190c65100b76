//! A symmetric matrix times a vector, from half the matrix.

use super::vectors::{add_several, several_dots};
use super::{LANES, Symmetric, level};

/// The rows that are read twice while they are in the L1 cache.
const TOGETHER: usize = 4;

/// The upper triangular `U` of a symmetric matrix `U + Uᵀ`.
pub struct Triangle(Symmetric);

impl Triangle {
    /// Takes the upper half of `matrix`, times `factor`.
    pub fn new(mut matrix: Symmetric, factor: f64) -> Self {
        for index in 0..matrix.size {
            let row = matrix.row_mut(index);
            row[index / LANES * LANES..index].fill(0.0);
            row[index..].iter_mut().for_each(|value| *value *= factor);
            row[index] /= 2.0;
        }
        Self(matrix)
    }

    /// The number of rows.
    pub fn size(&self) -> usize {
        self.0.size
    }

    /// Adds the matrix times `vector` to `out`. Both are padded with zeros to whole [`LANES`].
    pub fn add_times(&self, vector: &[f64], out: &mut [f64]) {
        let (size, stride) = (self.0.size, self.0.stride());
        dispatch!(level(), simd => for first in (0..size).step_by(TOGETHER) {
            let start = first / LANES * LANES;
            // A short group repeats the last row, which the padding multiplies by 0.
            let rows: [_; TOGETHER] = std::array::from_fn(|index| {
                &self.0.values[(first + index).min(size - 1) * stride..][start..stride]
            });
            let sums = several_dots(simd, rows, &vector[start..]);
            add_several(simd, &mut out[start..], rows, 0, std::array::from_fn(|it| vector[first + it]));
            out[first..size].iter_mut().zip(sums).for_each(|(out, sum)| *out += sum);
        });
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::kernel::{Aligned, noise, same_on_every_level};

    #[test]
    fn products_match_a_plain_loop_whatever_lies_below_the_diagonal() {
        for size in 1..20 {
            let (values, vector) = (noise(size, size), Aligned::padded(noise(1, size).into_iter()));
            let found = same_on_every_level(|| {
                let (mut matrix, mut out) = (Symmetric::zeros(size), vec![0.0; vector.len()]);
                values.indexed_iter().for_each(|(at, &value)| matrix[at] = value);
                Triangle::new(matrix, 1.0).add_times(&vector, &mut out);
                out
            });
            for (row, found) in found.iter().enumerate() {
                let term = |at: usize| values[(row.min(at), row.max(at))] * vector[at];
                let expected = if row < size { (0..size).map(term).sum() } else { 0.0 };
                assert!((found - expected).abs() < 1e-12);
            }
        }
    }
}
