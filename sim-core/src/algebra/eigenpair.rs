//! What the eigenvalue solvers share.

use crate::kernel::{Aligned, add_multiples, dot, dots};

/// An eigenvalue and its unit vector.
pub(super) struct Pair {
    pub value: f64,
    pub vector: Aligned,
}

/// Removes the parts of `vector` along orthonormal `others`, and gives the length of the rest.
pub(super) fn orthogonalise(vector: &mut [f64], others: &[&[f64]]) -> f64 {
    let (mut parts, mut square) = (vec![0.0; others.len()], dot(vector, vector));
    for _ in 0..2 {
        dots(others, vector, &mut parts);
        parts.iter_mut().for_each(|part| *part = -*part);
        add_multiples(vector, others, &parts);
        // Only a pass that removes much leaves a rounding error that needs a second.
        if std::mem::replace(&mut square, dot(vector, vector)) < 2.0 * square {
            break;
        }
    }
    square.sqrt()
}
