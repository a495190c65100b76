//! The squared Euclidean distance, as every method defines it.

const LANES: usize = 8;

/// Sums squared differences, so that equal rows give exactly 0 and the order of the two is free.
#[inline(always)]
pub fn squared_distance(left: &[f64], right: &[f64]) -> f64 {
    let ((left_blocks, left_rest), (right_blocks, right_rest)) =
        (left.as_chunks::<LANES>(), right.as_chunks::<LANES>());
    let mut sums = [0.0; LANES];
    for (left, right) in left_blocks.iter().zip(right_blocks) {
        for lane in 0..LANES {
            let difference = left[lane] - right[lane];
            sums[lane] += difference * difference;
        }
    }
    let [a, b, c, d, e, f, g, h] = sums;
    let blocks = ((a + e) + (c + g)) + ((b + f) + (d + h));
    left_rest.iter().zip(right_rest).fold(blocks, |sum, (a, b)| sum + (a - b) * (a - b))
}
