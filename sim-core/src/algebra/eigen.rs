//! The leading eigenvectors of a positive semidefinite matrix.
//!
//! nalgebra's symmetric solver takes the small problems. It uses scalar arithmetic and libm, and
//! no matrix product, so its bits do not depend on the CPU.

use nalgebra::{DMatrix, SymmetricEigen};
use ndarray::Array2;

use super::eigenpair::{Pair, orthogonalise};
use super::tridiagonal::Tridiagonal;
use crate::kernel::{Aligned, Symmetric, Triangle, add_multiples, dot, product};
use crate::random::{Stream, uniform};
use crate::{Failure, Seed};

/// Up to this size, finding every eigenvector is the quickest way.
const SMALL: usize = 40;
/// An eigenvalue below this share of the trace is rounding error.
const NEGLIGIBLE: f64 = 1e-14;
/// An eigenvalue is known to be below another once its residual is this share of their distance.
const CLEARLY_BELOW: f64 = 1e-3;

/// The `count` largest eigenvalues, falling, and roughly the next if there is one; and the unit
/// vectors of those among the `count` that are not 0, one a row. A vector is accepted once its
/// residual is `tolerance` times its eigenvalue.
pub(super) fn leading_eigenvectors(
    matrix: Symmetric,
    count: usize,
    tolerance: f64,
) -> Result<(Vec<f64>, Array2<f64>), Failure> {
    let size = matrix.size();
    let trace: f64 = (0..size).map(|index| matrix[(index, index)]).sum();
    if !(trace * trace).is_finite() {
        return Err(Failure("the values are too large for principal components".to_owned()));
    }
    let mut pairs = if size <= SMALL {
        every_pair(DMatrix::from_fn(size, size, |row, column| matrix[(column, row)]))
    } else {
        // In units of the trace, no square underflows.
        let unit = trace.max(f64::MIN_POSITIVE);
        let mut pairs =
            Lanczos { matrix: Triangle::new(matrix, 1.0 / unit), tolerance }.leading_pairs(count);
        pairs.iter_mut().for_each(|pair| pair.value *= unit);
        pairs
    };
    let values = pairs.iter().take(count + 1).map(|pair| pair.value).collect();
    pairs.truncate(count);
    pairs.retain(|pair| pair.value > NEGLIGIBLE * trace);
    Ok((values, stacked(&vectors(&pairs), size)))
}

fn vectors(pairs: &[Pair]) -> Vec<&[f64]> {
    pairs.iter().map(|pair| &*pair.vector).collect()
}

/// The first `len` entries of each vector, one a row.
fn stacked(vectors: &[&[f64]], len: usize) -> Array2<f64> {
    let rows: Vec<&[f64]> = vectors.iter().map(|vector| &vector[..len]).collect();
    Array2::from_shape_vec((rows.len(), len), rows.concat()).expect("whole rows")
}

/// By falling eigenvalue. Only the lower triangle is read.
fn every_pair(matrix: DMatrix<f64>) -> Vec<Pair> {
    let SymmetricEigen { eigenvalues, eigenvectors } = SymmetricEigen::new(matrix);
    let mut pairs: Vec<Pair> = (eigenvalues.iter().zip(eigenvectors.column_iter()))
        .map(|(&value, vector)| Pair { value, vector: Aligned::padded(vector.iter().copied()) })
        .collect();
    pairs.sort_by(|left, right| right.value.total_cmp(&left.value));
    pairs
}

struct Lanczos {
    /// Its trace is at most 1.
    matrix: Triangle,
    tolerance: f64,
}

impl Lanczos {
    /// One run sees a repeated eigenvalue once, so runs follow until one finds nothing larger than
    /// what is kept. That run's first pair, which is rough, comes last.
    fn leading_pairs(&self, count: usize) -> Vec<Pair> {
        let stream = &mut Seed::new(0).stream();
        let mut found: Vec<Pair> = Vec::new();
        while found.len() < self.matrix.size() {
            let bar = found.get(count - 1).map_or(0.0, |last| last.value) + NEGLIGIBLE;
            let mut more = self.run(&found, (count - found.len()).max(1), bar, stream);
            if more[0].value <= bar {
                found.push(more.swap_remove(0));
                break;
            }
            found.extend(more);
            found.sort_by(|left, right| right.value.total_cmp(&left.value));
            found.truncate(count);
        }
        found
    }

    /// Up to `count` leading pairs orthogonal to those `found`, and at least one. It stops early
    /// if even the first is below `bar`.
    fn run(&self, found: &[Pair], count: usize, bar: f64, stream: &mut Stream) -> Vec<Pair> {
        let (size, known) = (self.matrix.size(), vectors(found));
        let (mut basis, mut reduced) = (Vec::<Aligned>::new(), Tridiagonal::default());
        let mut next = Aligned::padded((0..size).map(|_| uniform(-1.0, 1.0, stream)));
        let mut length = orthogonalise(&mut next, &known);
        let mut next_check = 2 * count + 8;
        loop {
            next.iter_mut().for_each(|value| *value /= length);
            let mut image = Aligned::zeros(next.len());
            self.matrix.add_times(&next, &mut image);
            let entry = dot(&image, &next);
            add_multiples(&mut image, &[&next], &[-entry]);
            basis.last().inspect(|last| add_multiples(&mut image, &[last], &[-length]));
            basis.push(std::mem::replace(&mut next, image));
            let others = Vec::from_iter(known.iter().copied().chain(basis.iter().map(|it| &**it)));
            length = orthogonalise(&mut next, &others);
            reduced.diagonal.push(entry);
            reduced.off_diagonal.push(length);

            let (steps, exhausted) = (basis.len(), length <= NEGLIGIBLE || others.len() == size);
            if steps < next_check && !exhausted {
                continue;
            }
            next_check = steps + count.max(steps / 8).max(8);
            let mut pairs = reduced.leading_pairs(count, stream);
            let residual = |pair: &Pair| (length * pair.vector[steps - 1]).abs();
            let settled =
                |pair: &Pair| residual(pair) <= NEGLIGIBLE.max(self.tolerance * pair.value);
            let is_below = residual(&pairs[0]) <= CLEARLY_BELOW * (bar - pairs[0].value);
            if exhausted || is_below || pairs.iter().all(settled) {
                let basis = stacked(&others[known.len()..], size);
                let combined = product(stacked(&vectors(&pairs), steps).view(), basis.view());
                for (pair, vector) in pairs.iter_mut().zip(combined.rows()) {
                    pair.vector = Aligned::padded(vector.iter().copied());
                }
                return pairs;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::kernel::{noise, same_on_every_level};

    /// A matrix with these eigenvalues and then zeros, in a random basis.
    fn with_spectrum(size: usize, spectrum: &[f64]) -> Array2<f64> {
        let mut basis: Vec<Aligned> = Vec::new();
        for row in noise(spectrum.len(), size).rows() {
            let mut vector = Aligned::padded(row.iter().copied());
            let length = orthogonalise(&mut vector, &Vec::from_iter(basis.iter().map(|it| &**it)));
            vector.iter_mut().for_each(|value| *value /= length);
            basis.push(vector);
        }
        Array2::from_shape_fn((size, size), |(row, column)| {
            basis.iter().zip(spectrum).map(|(it, value)| value * it[row] * it[column]).sum()
        })
    }

    /// `spectrum` falls.
    #[track_caller]
    fn assert_leading(spectrum: &[f64], zeros: usize, count: usize, unit: f64) {
        let size = spectrum.len() + zeros;
        let full = with_spectrum(size, spectrum);
        let vectors = same_on_every_level(|| {
            let mut matrix = Symmetric::zeros(size);
            full.indexed_iter().for_each(|(at, &value)| matrix[at] = value * unit);
            leading_eigenvectors(matrix, count, 1e-10).unwrap().1
        });
        assert_eq!(vectors.nrows(), count.min(spectrum.len()));
        for ((row, column), image) in product(vectors.view(), full.view()).indexed_iter() {
            assert!(
                (image - spectrum[row] * vectors[(row, column)]).abs() < 1e-7,
                "{row} of {count}"
            );
        }
        for ((row, column), cosine) in product(vectors.view(), vectors.t()).indexed_iter() {
            assert!((cosine - f64::from(row == column)).abs() < 1e-9);
        }
    }

    #[test]
    fn every_count_finds_all_the_copies_of_repeated_eigenvalues() {
        for copies in [2, 3, 7, 42] {
            let spectrum = Vec::from_iter((0..42).rev().map(|rank| f64::from(1 + rank / copies)));
            (1..=43).for_each(|count| assert_leading(&spectrum, 0, count, 1.0));
        }
    }

    proptest! {
        #![proptest_config(crate::property_config())]

        #[test]
        fn the_largest_eigenvalues_are_found_with_their_repeats(
            levels in prop::collection::vec(1..40_u8, 1..70),
            zeros in prop::sample::select(vec![0, 1, 9, 30_usize]),
            count in prop_oneof![1..7_usize, 1..80_usize],
            unit in prop::sample::select(vec![1.0, 1e-180, 1e100]),
        ) {
            let mut spectrum: Vec<f64> = levels.into_iter().map(f64::from).collect();
            spectrum.sort_by(|left, right| right.total_cmp(left));
            assert_leading(&spectrum, zeros, count, unit);
        }
    }
}
