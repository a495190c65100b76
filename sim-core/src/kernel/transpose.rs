//! Rows into columns.

use fearless_simd::f64x8;
use fearless_simd::prelude::*;

use super::{LANES, level};

/// Writes each of the columns `features`, which ascend, of the row-major `values` to one stretch
/// of `out`, less its mean, and pads it with zeros to whole [`LANES`]. A stretch has `stride` values.
pub fn write_centred_columns(
    values: &[f64],
    means: &[f64],
    features: &[usize],
    out: &mut [f64],
    stride: usize,
) {
    // Several groups of rows at a time, so that each visit to a column writes several lines.
    const BAND: usize = 8 * LANES;
    let width = means.len();
    dispatch!(level(), simd => {
        for (index, band) in values.chunks(BAND * width).enumerate() {
            for start in (0..features.len()).step_by(LANES) {
                // The last run overlaps the one before it, so as to be whole.
                let start = start.min(features.len().saturating_sub(LANES));
                let run = &features[start..features.len().min(start + LANES)];
                let is_adjacent = run.len() == LANES && run[LANES - 1] - run[0] < LANES;
                for (group, rows) in band.chunks(LANES * width).enumerate() {
                    let out = &mut out[start * stride + index * BAND + group * LANES..];
                    if is_adjacent && rows.len() == LANES * width {
                        write_square(simd, &rows[run[0]..], width, &means[run[0]..], out, stride);
                        continue;
                    }
                    for (column, &feature) in run.iter().enumerate() {
                        for (row, slot) in out[column * stride..][..LANES].iter_mut().enumerate() {
                            *slot = rows.get(row * width + feature).map_or(0.0, |it| it - means[feature]);
                        }
                    }
                }
            }
        }
    });
}

#[inline(always)]
fn write_square<S: Simd>(
    simd: S,
    rows: &[f64],
    width: usize,
    means: &[f64],
    out: &mut [f64],
    stride: usize,
) {
    let means = f64x8::from_slice(simd, &means[..LANES]);
    let mut square = [means; LANES];
    for (index, row) in square.iter_mut().enumerate() {
        *row = f64x8::from_slice(simd, &rows[index * width..][..LANES]) - means;
    }
    // Three perfect shuffles transpose eight vectors of eight.
    for _ in 0..3 {
        let before = square;
        for index in 0..LANES / 2 {
            (square[2 * index], square[2 * index + 1]) =
                before[index].interleave(before[index + LANES / 2]);
        }
    }
    for (index, column) in square.into_iter().enumerate() {
        column.store_slice(&mut out[index * stride..][..LANES]);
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
        fn columns_match_a_plain_loop(
            rows in 1..150_usize,
            chosen in prop::collection::vec(prop::bool::weighted(0.9), 1..30),
        ) {
            let (x, means) = (noise(rows, chosen.len()), noise(1, chosen.len()));
            let features = Vec::from_iter((0..chosen.len()).filter(|&column| chosen[column]));
            let stride = rows.next_multiple_of(LANES);
            let found = same_on_every_level(|| {
                let mut out = vec![1.0; features.len() * stride];
                write_centred_columns(x.as_slice().unwrap(), means.as_slice().unwrap(), &features, &mut out, stride);
                out
            });
            for (column, &feature) in found.chunks(stride).zip(&features) {
                let mut expected = (&x.column(feature) - means[(0, feature)]).to_vec();
                expected.resize(stride, 0.0);
                prop_assert_eq!(column, expected);
            }
        }
    }
}
