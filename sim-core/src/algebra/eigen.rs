//! The leading eigenvectors of a positive semidefinite matrix.
//!
//! nalgebra's symmetric solver takes the small problems. It uses scalar arithmetic and libm, and
//! no matrix product, so its bits do not depend on the CPU.

use nalgebra::{DMatrix, SymmetricEigen};
use ndarray::Array2;

use crate::kernel::{Aligned, Symmetric, add_multiples, dot, dots};
use crate::random::{Stream, uniform};
use crate::{Failure, Seed};

/// Up to this size, finding every eigenvector is the quickest way.
const SMALL: usize = 40;
/// An eigenvalue below this share of the trace is rounding error.
const NEGLIGIBLE: f64 = 1e-14;
/// The residual at which an eigenvector is accepted, as a share of its eigenvalue.
const TOLERANCE: f64 = 1e-10;

struct Pair {
    value: f64,
    vector: Aligned,
}

/// The unit eigenvectors of the `count` largest eigenvalues that are not 0, one a row.
pub(super) fn leading_eigenvectors(
    mut matrix: Symmetric,
    count: usize,
) -> Result<Array2<f64>, Failure> {
    let size = matrix.size();
    let trace: f64 = (0..size).map(|index| matrix[(index, index)]).sum();
    if !(trace * trace).is_finite() {
        return Err(Failure("the values are too large for principal components".to_owned()));
    }
    let (rows, floor) = (matrix.full_rows(), NEGLIGIBLE * trace);
    let mut pairs = if size <= SMALL.max(3 * count) {
        every_pair(DMatrix::from_fn(size, size, |row, column| rows[row][column]))
    } else {
        leading_pairs(&rows, count, floor)
    };
    pairs.truncate(count);
    pairs.retain(|pair| pair.value > floor);
    Ok(Array2::from_shape_fn((pairs.len(), size), |(row, column)| pairs[row].vector[column]))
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

/// One Lanczos run sees a repeated eigenvalue once, so runs follow until one finds nothing larger
/// than what is kept.
fn leading_pairs(rows: &[&[f64]], count: usize, floor: f64) -> Vec<Pair> {
    let stream = &mut Seed::new(0).stream();
    let mut found: Vec<Pair> = Vec::new();
    loop {
        let bar = found.get(count - 1).map_or(0.0, |last| last.value) + floor;
        let more = lanczos(rows, &found, count.saturating_sub(found.len()).max(1), floor, stream);
        if more[0].value <= bar {
            return found;
        }
        found.extend(more);
        found.sort_by(|left, right| right.value.total_cmp(&left.value));
        found.truncate(count);
    }
}

/// Up to `count` leading pairs orthogonal to those `found`, and at least one.
fn lanczos(
    rows: &[&[f64]],
    found: &[Pair],
    count: usize,
    floor: f64,
    stream: &mut Stream,
) -> Vec<Pair> {
    let size = rows.len();
    let mut basis: Vec<Aligned> = Vec::new();
    let (mut diagonal, mut lengths) = (Vec::new(), Vec::new());
    let mut next = Aligned::padded((0..size).map(|_| uniform(-1.0, 1.0, stream)));
    let mut length = orthogonalise(&mut next, found, &basis);
    let mut next_check = 2 * count + 16;
    loop {
        next.iter_mut().for_each(|value| *value /= length);
        let mut image = Aligned::zeros(next.len());
        dots(rows, &next, &mut image);
        diagonal.push(dot(&image, &next));
        basis.push(std::mem::replace(&mut next, image));
        length = orthogonalise(&mut next, found, &basis);
        lengths.push(length);

        let steps = basis.len();
        let exhausted = length <= floor || steps + found.len() == size;
        if steps < next_check && !exhausted {
            continue;
        }
        next_check = steps + steps / 2;
        let mut pairs = every_pair(DMatrix::from_fn(steps, steps, |row, column| {
            match row.checked_sub(column) {
                Some(0) => diagonal[row],
                Some(1) => lengths[column],
                _ => 0.0,
            }
        }));
        pairs.truncate(count);
        let settled = |pair: &Pair| {
            (length * pair.vector[steps - 1]).abs() <= floor.max(TOLERANCE * pair.value)
        };
        if exhausted || pairs.iter().all(settled) {
            let basis: Vec<&[f64]> = basis.iter().map(|vector| &**vector).collect();
            for pair in &mut pairs {
                let factors = std::mem::replace(&mut pair.vector, Aligned::zeros(next.len()));
                add_multiples(&mut pair.vector, &basis, &factors);
            }
            return pairs;
        }
    }
}

/// Removes the parts of `vector` along `found` and `basis`, and gives the length of the rest.
fn orthogonalise(vector: &mut [f64], found: &[Pair], basis: &[Aligned]) -> f64 {
    let others: Vec<&[f64]> =
        found.iter().map(|pair| &pair.vector).chain(basis).map(|other| &**other).collect();
    let mut parts = vec![0.0; others.len()];
    // The second pass removes the rounding error of the first.
    for _ in 0..2 {
        dots(&others, vector, &mut parts);
        parts.iter_mut().for_each(|part| *part = -*part);
        add_multiples(vector, &others, &parts);
    }
    dot(vector, vector).sqrt()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::kernel::{noise, product, same_on_every_level};

    /// A matrix with these eigenvalues and then zeros, in a random basis.
    fn with_spectrum(size: usize, spectrum: &[f64]) -> Array2<f64> {
        let mut basis: Vec<Aligned> = Vec::new();
        for row in noise(spectrum.len(), size).rows() {
            let mut vector = Aligned::padded(row.iter().copied());
            let length = orthogonalise(&mut vector, &[], &basis);
            vector.iter_mut().for_each(|value| *value /= length);
            basis.push(vector);
        }
        Array2::from_shape_fn((size, size), |(row, column)| {
            basis.iter().zip(spectrum).map(|(it, value)| value * it[row] * it[column]).sum()
        })
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 64, ..crate::property_config() })]

        #[test]
        fn the_largest_eigenvalues_are_found_with_their_repeats(
            levels in prop::collection::vec(1..40_u8, 0..70),
            zeros in 1..30_usize,
            count in 1..7_usize,
        ) {
            let mut spectrum: Vec<f64> = levels.into_iter().map(f64::from).collect();
            spectrum.sort_by(|left, right| right.total_cmp(left));
            let size = spectrum.len() + zeros;
            let full = with_spectrum(size, &spectrum);
            let vectors = same_on_every_level(|| {
                let mut matrix = Symmetric::zeros(size);
                full.indexed_iter().for_each(|(at, &value)| matrix[at] = value);
                leading_eigenvectors(matrix, count).unwrap()
            });
            prop_assert_eq!(vectors.nrows(), count.min(spectrum.len()));
            for ((row, column), image) in product(vectors.view(), full.view()).indexed_iter() {
                prop_assert!((image - spectrum[row] * vectors[(row, column)]).abs() < 1e-7);
            }
            for ((row, column), cosine) in product(vectors.view(), vectors.t()).indexed_iter() {
                prop_assert!((cosine - f64::from(row == column)).abs() < 1e-9);
            }
        }
    }
}
