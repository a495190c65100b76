//! Rows of the radial kernel `exp(-|a - b|^2)`, in single precision.

use std::cell::Cell;

use fearless_simd::f32x16;
use fearless_simd::prelude::*;

use super::{Aligned, level};

/// The points that are measured together. Every kernel row is padded to a multiple of it.
pub const PANEL: usize = 64;

/// Points laid out so that one pass measures them all from one of them.
pub struct Panels {
    width: usize,
    /// Panel by panel, column by column.
    values: Aligned<f32>,
    /// Passes turn round, so that each starts where the last left the cache.
    backwards: Cell<bool>,
}

impl Panels {
    /// `count` points of `width` values, which `value` gives by point and column.
    pub fn new(count: usize, width: usize, value: impl Fn(usize, usize) -> f32) -> Self {
        let mut values = Aligned::zeros(count.next_multiple_of(PANEL) * width);
        for (index, panel) in values.chunks_exact_mut(PANEL * width).enumerate() {
            for (column, lanes) in panel.chunks_exact_mut(PANEL).enumerate() {
                for (slot, point) in lanes.iter_mut().zip(index * PANEL..count) {
                    *slot = value(point, column);
                }
            }
        }
        Self { width, values, backwards: Cell::new(false) }
    }

    /// Writes the squared distance from `point` to every point.
    pub fn squared_distances(&self, point: usize, out: &mut [f32]) {
        let panels = || self.values.as_chunks::<PANEL>().0.chunks_exact(self.width);
        let own = panels().nth(point / PANEL).expect("the point exists");
        let origin: Vec<f32> = own.iter().map(|column| column[point % PANEL]).collect();
        let backwards = self.backwards.replace(!self.backwards.get());
        let mut work = panels().zip(out.as_chunks_mut::<PANEL>().0);
        dispatch!(level(), simd => {
            while let Some((panel, out)) = if backwards { work.next_back() } else { work.next() } {
                measure(simd, panel, &origin, out);
            }
        });
    }
}

#[inline(always)]
fn measure<S: Simd>(simd: S, panel: &[[f32; PANEL]], origin: &[f32], out: &mut [f32; PANEL]) {
    let mut sums = [f32x16::splat(simd, 0.0); PANEL / 16];
    for (column, &origin) in panel.iter().zip(origin) {
        for (sum, values) in sums.iter_mut().zip(column.as_chunks().0) {
            let difference = f32x16::load_array_ref(simd, values) - origin;
            *sum = difference.mul_add_precise(difference, *sum);
        }
    }
    for (index, sum) in sums.iter().enumerate() {
        sum.store_slice(&mut out[index * 16..][..16]);
    }
}

/// Replaces each squared distance `d` with `exp(-d)`, or with about 1e-26 if that is more.
pub fn decay(values: &mut [f32]) {
    use std::f32::consts::{LN_2, LOG2_E};
    // Adding this rounds to a whole number, and leaves it, with the exponent's bias, in the low bits.
    const ROUNDER: f32 = (3 << 22) as f32 + 127.0;
    dispatch!(level(), _ => {
        for value in values {
            let x = -if *value < 60.0 { *value } else { 60.0 };
            let rounded = x * LOG2_E + ROUNDER;
            let rest = x - (rounded - ROUNDER) * LN_2;
            let mut series = 1.0 / 720.0;
            for term in [1.0 / 120.0, 1.0 / 24.0, 1.0 / 6.0, 0.5, 1.0, 1.0] {
                series = series * rest + term;
            }
            *value = series * f32::from_bits(rounded.to_bits() << 23);
        }
    });
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::kernel::{noise, same_on_every_level};

    #[test]
    fn kernel_rows_match_a_plain_loop() {
        for (count, width) in [(1, 1), (63, 2), (64, 7), (150, 3), (70, 40)] {
            let points = noise(count, width);
            let panels = Panels::new(count, width, |point, column| points[(point, column)] as f32);
            for point in [0, count / 2, count - 1] {
                let found = same_on_every_level(|| {
                    let mut row = vec![0.0; count.next_multiple_of(PANEL)];
                    panels.squared_distances(point, &mut row);
                    decay(&mut row);
                    row
                });
                assert_eq!(found[point], 1.0);
                for (other, found) in points.rows().into_iter().zip(found) {
                    let squared = (&other - &points.row(point)).mapv(|it| it * it).sum();
                    assert!((f64::from(found) - libm::exp(-squared)).abs() < 5e-7);
                }
            }
        }
    }
}
