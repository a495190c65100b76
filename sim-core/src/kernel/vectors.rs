//! Dot products and linear combinations of vectors whose length is a multiple of [`LANES`].

use fearless_simd::f64x8;
use fearless_simd::prelude::*;

use super::aligned::{groups, groups_mut};
use super::{LANES, level};

/// The vectors that one pass reads side by side.
const TOGETHER: usize = 4;
/// The values of `out` that stay in the L1 cache while every vector is added to them.
const STRETCH: usize = 2048;

/// The dot product of two vectors.
pub fn dot(left: &[f64], right: &[f64]) -> f64 {
    dispatch!(level(), simd => several_dots(simd, [left], right)[0])
}

/// Writes the dot product of each of `vectors` with `other` to the start of `out`.
pub fn dots(vectors: &[&[f64]], other: &[f64], out: &mut [f64]) {
    dispatch!(level(), simd => {
        let (whole, rest) = vectors.as_chunks::<TOGETHER>();
        let (out, out_rest) = out.split_at_mut(whole.len() * TOGETHER);
        for (&vectors, out) in whole.iter().zip(out.as_chunks_mut().0) {
            *out = several_dots(simd, vectors, other);
        }
        for (&vector, out) in rest.iter().zip(out_rest) {
            [*out] = several_dots(simd, [vector], other);
        }
    });
}

#[inline(always)]
pub(super) fn several_dots<S: Simd, const N: usize>(
    simd: S,
    vectors: [&[f64]; N],
    other: &[f64],
) -> [f64; N] {
    assert!(other.len().is_multiple_of(LANES));
    let count = other.len() / LANES;
    let mut cut = [groups(other, count); N];
    for (cut, vector) in cut.iter_mut().zip(vectors) {
        *cut = groups(vector, count);
    }
    let mut sums = [f64x8::splat(simd, 0.0); N];
    for (index, other) in groups(other, count).iter().enumerate() {
        for (sum, vector) in sums.iter_mut().zip(cut) {
            *sum += f64x8::load_array(simd, vector[index]) * f64x8::load_array(simd, *other);
        }
    }
    let mut totals = [0.0; N];
    for (total, sum) in totals.iter_mut().zip(sums) {
        *total = sum.reduce_sum();
    }
    totals
}

/// Adds each of `vectors`, times its factor, to `out`, in order.
pub fn add_multiples(out: &mut [f64], vectors: &[&[f64]], factors: &[f64]) {
    dispatch!(level(), simd => {
        let (whole, rest) = vectors.as_chunks::<TOGETHER>();
        let (factors, other_factors) = factors[..vectors.len()].as_chunks::<TOGETHER>();
        for (index, out) in out.chunks_mut(STRETCH).enumerate() {
            for (&vectors, &factors) in whole.iter().zip(factors) {
                add_several(simd, out, vectors, index * STRETCH, factors);
            }
            for (&vector, &factor) in rest.iter().zip(other_factors) {
                add_several(simd, out, [vector], index * STRETCH, [factor]);
            }
        }
    });
}

/// Adds multiples of `vectors`, each read from `start` on, to `out`.
#[inline(always)]
pub(super) fn add_several<S: Simd, const N: usize>(
    simd: S,
    out: &mut [f64],
    vectors: [&[f64]; N],
    start: usize,
    factors: [f64; N],
) {
    assert!(out.len().is_multiple_of(LANES));
    let count = out.len() / LANES;
    let mut cut = [groups(vectors[0], count); N];
    for (cut, vector) in cut.iter_mut().zip(vectors) {
        *cut = groups(&vector[start..], count);
    }
    for (index, out) in groups_mut(out, count).iter_mut().enumerate() {
        let mut sum = f64x8::load_array(simd, *out);
        for (vector, factor) in cut.into_iter().zip(factors) {
            sum += f64x8::load_array(simd, vector[index]) * factor;
        }
        sum.store_array(out);
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::kernel::{noise, same_on_every_level};

    proptest! {
        #![proptest_config(crate::property_config())]

        #[test]
        fn dots_and_combinations_match_plain_loops(count in 1..11_usize, groups in 1..300_usize) {
            let values = noise(count + 1, groups * LANES);
            let rows: Vec<&[f64]> = values.as_slice().unwrap().chunks(groups * LANES).collect();
            let (other, vectors) = rows.split_first().unwrap();
            let (products, combined) = same_on_every_level(|| {
                let (mut products, mut combined) = (vec![0.0; count], other.to_vec());
                dots(vectors, other, &mut products);
                add_multiples(&mut combined, vectors, &products);
                (products, combined)
            });
            let mut expected = other.to_vec();
            for (vector, &product) in vectors.iter().zip(&products) {
                let plain: f64 = vector.iter().zip(*other).map(|(a, b)| a * b).sum();
                prop_assert!((product - plain).abs() < 1e-10);
                prop_assert_eq!(product, dot(vector, other));
                expected.iter_mut().zip(*vector).for_each(|(sum, value)| *sum += value * product);
            }
            prop_assert_eq!(combined, expected);
        }
    }
}
