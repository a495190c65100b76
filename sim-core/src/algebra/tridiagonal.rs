//! The leading eigenvectors of a symmetric tridiagonal matrix, by bisection and inverse iteration.

use super::eigenpair::{Pair, orthogonalise};
use crate::kernel::{Aligned, level};
use crate::random::{Stream, uniform};

/// Eigenvalues this close, as a share of the largest, need their vectors made orthogonal.
const CLUSTER: f64 = 1e-3;
/// With an exact eigenvalue, the first solve nearly suffices.
const SOLVES: usize = 3;

/// A positive semidefinite matrix that is zero away from the diagonal and its two neighbours.
#[derive(Default)]
pub(super) struct Tridiagonal {
    pub diagonal: Vec<f64>,
    /// The entry between each row and the next. The last is outside the matrix.
    pub off_diagonal: Vec<f64>,
}

impl Tridiagonal {
    /// Its `count` largest eigenvalues, or all if there are fewer, falling, with unit vectors.
    pub fn leading_pairs(&self, count: usize, stream: &mut Stream) -> Vec<Pair> {
        let size = self.diagonal.len();
        let largest = |values: &[f64]| values.iter().fold(0.0_f64, |most, it| most.max(it.abs()));
        // In this unit every eigenvalue is at most 1, so nothing overflows.
        let unit =
            (largest(&self.diagonal) + 2.0 * largest(&self.off_diagonal)).max(f64::MIN_POSITIVE);
        let scale = |values: &[f64]| values.iter().map(|value| value / unit).collect();
        let scaled =
            Self { diagonal: scale(&self.diagonal), off_diagonal: scale(&self.off_diagonal) };
        let mut pairs: Vec<Pair> = Vec::new();
        for value in scaled.leading_values(count.min(size)) {
            let near = pairs.iter().rev().take_while(|it| it.value / unit - value < CLUSTER);
            let near: Vec<&[f64]> = near.map(|pair| &*pair.vector).collect();
            let mut vector = Aligned::padded((0..size).map(|_| uniform(-1.0, 1.0, stream)));
            for _ in 0..SOLVES {
                scaled.solve_shifted(value, &mut vector[..size]);
                let length = orthogonalise(&mut vector, &near);
                vector.iter_mut().for_each(|entry| *entry /= length);
            }
            pairs.push(Pair { value: value * unit, vector });
        }
        pairs
    }

    /// The matrix less a trial value has a positive pivot for each eigenvalue above that value.
    fn leading_values(&self, count: usize) -> Vec<f64> {
        let (mut trials, mut step) = (vec![0.5; count], 0.25);
        let (mut pivots, mut above) = (vec![0.0; count], vec![0; count]);
        for _ in 0..f64::MANTISSA_DIGITS {
            pivots.fill(1.0);
            above.fill(0);
            let before = std::iter::once(&0.0).chain(&self.off_diagonal);
            dispatch!(level(), _ => for (entry, link) in self.diagonal.iter().zip(before) {
                for ((pivot, above), trial) in pivots.iter_mut().zip(&mut above).zip(&trials) {
                    let next = (entry - trial) - link * link / *pivot;
                    *pivot = if next == 0.0 { -f64::MIN_POSITIVE } else { next };
                    *above += usize::from(next > 0.0);
                }
            });
            for (rank, (trial, &above)) in trials.iter_mut().zip(&above).enumerate() {
                *trial += if above > rank { step } else { -step };
            }
            step /= 2.0;
        }
        trials
    }

    /// Multiplies `values` by the inverse of the matrix less `shift`, with partial pivoting.
    fn solve_shifted(&self, shift: f64, values: &mut [f64]) {
        let size = values.len();
        let link = |row: usize| if row + 1 < size { self.off_diagonal[row] } else { 0.0 };
        let nonzero = |pivot: f64| pivot.abs().max(f64::EPSILON).copysign(pivot);
        // The rows of the triangular factor, each from its diagonal entry on.
        let mut upper = Vec::with_capacity(size);
        let mut top = [self.diagonal[0] - shift, link(0), 0.0];
        for row in 1..size {
            let mut next = [link(row - 1), self.diagonal[row] - shift, link(row)];
            if next[0].abs() > top[0].abs() {
                std::mem::swap(&mut top, &mut next);
                values.swap(row - 1, row);
            }
            let factor = next[0] / nonzero(top[0]);
            values[row] -= factor * values[row - 1];
            upper.push(top);
            top = [next[1] - factor * top[1], next[2] - factor * top[2], 0.0];
        }
        upper.push(top);
        let mut known = [0.0; 2];
        for (value, [pivot, first, second]) in values.iter_mut().zip(upper).rev() {
            *value = (*value - first * known[0] - second * known[1]) / nonzero(pivot);
            known = [*value, known[0]];
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Seed;
    use crate::kernel::dot;

    #[test]
    fn the_pairs_of_wilkinsons_matrix_are_told_apart() {
        // Its leading eigenvalues come in pairs that agree to 14 digits.
        let diagonal = (-10..=10_i32).map(|it| f64::from(it.abs()) + 2.0).collect();
        let matrix = Tridiagonal { diagonal, off_diagonal: vec![1.0; 21] };
        let pairs = matrix.leading_pairs(21, &mut Seed::new(0).stream());
        assert!((pairs[1].value - 12.746_194_182_903_3).abs() < 1e-12);
        for (rank, Pair { value, vector }) in pairs.iter().enumerate() {
            for row in 0..21_usize {
                let beside = row.checked_sub(1).map_or(0.0, |it| vector[it]) + vector[row + 1];
                assert!((beside + (matrix.diagonal[row] - value) * vector[row]).abs() < 1e-12);
            }
            assert!(pairs[..rank].iter().all(|other| dot(&other.vector, vector).abs() < 1e-12));
        }
    }
}
