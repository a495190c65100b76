//! The squared Euclidean distance, as every method defines it.

use fearless_simd::f64x8;
use fearless_simd::prelude::*;

use super::{LANES, level};

/// Sums squared differences, so that equal rows give exactly 0 and the order of the two is free.
pub fn squared_distance(left: &[f64], right: &[f64]) -> f64 {
    dispatch!(level(), simd => squared_distance_with(simd, left, right))
}

/// [`squared_distance`], inside another kernel.
#[inline(always)]
pub fn squared_distance_with<S: Simd>(simd: S, left: &[f64], right: &[f64]) -> f64 {
    let ((left_blocks, left_rest), (right_blocks, right_rest)) =
        (left.as_chunks::<LANES>(), right.as_chunks::<LANES>());
    let mut sums = f64x8::splat(simd, 0.0);
    for (left, right) in left_blocks.iter().zip(right_blocks) {
        let difference = f64x8::load_array_ref(simd, left) - f64x8::load_array_ref(simd, right);
        sums += difference * difference;
    }
    let [a, b, c, d, e, f, g, h] = sums.to_array();
    let blocks = ((a + e) + (c + g)) + ((b + f) + (d + h));
    left_rest.iter().zip(right_rest).fold(blocks, |sum, (a, b)| sum + (a - b) * (a - b))
}
