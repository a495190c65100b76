//! The two passes over all rows that each step of sequential minimal optimisation makes.

use fearless_simd::f32x16;
use fearless_simd::prelude::*;

use super::{Aligned, level};

const LANES: usize = 16;

/// Each row's gradient, and the ways in which its coefficient may move.
pub struct Gradients {
    values: Aligned<f32>,
    /// 0 where the coefficient may rise, else minus infinity.
    rising: Aligned<f32>,
    /// 0 where it may fall, else infinity.
    falling: Aligned<f32>,
}

/// The row that most wants to rise.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Violation {
    pub row: usize,
    /// Its gradient, less the lowest of those that may fall.
    pub gap: f32,
}

impl Gradients {
    /// `len` rows, in whole lanes, none of which may move.
    pub fn new(len: usize) -> Self {
        assert!(len.is_multiple_of(LANES));
        let [values, mut rising, mut falling] = [(); 3].map(|()| Aligned::zeros(len));
        rising.fill(f32::NEG_INFINITY);
        falling.fill(f32::INFINITY);
        Self { values, rising, falling }
    }

    /// The gradients.
    pub fn values(&mut self) -> &mut [f32] {
        &mut self.values
    }

    /// Says how a row's coefficient may move.
    pub fn allow(&mut self, row: usize, rise: bool, fall: bool) {
        self.rising[row] = if rise { 0.0 } else { f32::NEG_INFINITY };
        self.falling[row] = if fall { 0.0 } else { f32::INFINITY };
    }

    /// Moves `step` from one coefficient to another, given their kernel rows.
    pub fn advance(&mut self, step: f32, risen: &[f32], fallen: &[f32]) -> Violation {
        dispatch!(level(), simd => {
            let (mut best, mut lowest) = (Best::new(simd), f32x16::splat(simd, f32::INFINITY));
            let kernels = lanes(risen).iter().zip(lanes(fallen));
            let barriers = lanes(&self.rising).iter().zip(lanes(&self.falling));
            for ((values, (risen, fallen)), (rising, falling)) in
                self.values.as_chunks_mut().0.iter_mut().zip(kernels).zip(barriers)
            {
                let change = load(simd, fallen) - load(simd, risen);
                let gradients = load(simd, values) + change * step;
                *values = gradients.to_array();
                best.offer(gradients + load(simd, rising));
                lowest = lowest.min(gradients + load(simd, falling));
            }
            let (row, highest) = best.finish();
            Violation { row, gap: highest - lowest.reduce_min() }
        })
    }

    /// The row whose fall gains most when `row`, with this kernel row, rises.
    pub fn partner(&self, row: usize, kernel: &[f32]) -> usize {
        dispatch!(level(), simd => {
            let [highest, zero, one, flat] = [self.values[row], 0.0, 1.0, FLAT];
            let (highest, zero) = (f32x16::splat(simd, highest), f32x16::splat(simd, zero));
            let mut best = Best::new(simd);
            let rows = lanes(&self.values).iter().zip(lanes(&self.falling)).zip(lanes(kernel));
            for ((values, falling), kernel) in rows {
                let slope = (highest - (load(simd, values) + load(simd, falling))).max(zero);
                best.offer(slope * slope / (-load(simd, kernel) + one).max(flat));
            }
            best.finish().0
        })
    }
}

/// The least curvature, which stands in for the 0 between duplicates.
pub const FLAT: f32 = 1e-12;

#[inline(always)]
fn lanes(values: &[f32]) -> &[[f32; LANES]] {
    values.as_chunks().0
}

#[inline(always)]
fn load<S: Simd>(simd: S, values: &[f32; LANES]) -> f32x16<S> {
    f32x16::load_array_ref(simd, values)
}

/// The first position of the highest value.
struct Best<S: Simd> {
    values: f32x16<S>,
    /// The turn at which each lane had its highest value, and the current turn.
    turns: f32x16<S>,
    turn: f32x16<S>,
}

impl<S: Simd> Best<S> {
    #[inline(always)]
    fn new(simd: S) -> Self {
        let zero = f32x16::splat(simd, 0.0);
        Self { values: f32x16::splat(simd, f32::NEG_INFINITY), turns: zero, turn: zero }
    }

    #[inline(always)]
    fn offer(&mut self, values: f32x16<S>) {
        self.turns = values.simd_gt(self.values).select(self.turn, self.turns);
        self.values = self.values.max(values);
        self.turn += 1.0;
    }

    #[inline(always)]
    fn finish(self) -> (usize, f32) {
        let highest = self.values.reduce_max();
        let holders = self.values.simd_eq(highest);
        let turn = holders.select(self.turns, self.turn).reduce_min();
        let lane = (holders & self.turns.simd_eq(turn)).to_bitmask().trailing_zeros();
        (turn as usize * LANES + lane as usize, highest)
    }
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;

    use super::*;
    use crate::kernel::same_on_every_level;

    proptest! {
        #![proptest_config(crate::property_config())]

        /// Values are a few eighths, so that there are ties.
        #[test]
        fn both_passes_match_a_plain_loop(mut rows in vec((-4..4_i8, 0..9_u8, 0..9_u8, any::<[bool; 2]>()), 1..90)) {
            rows[0].3 = [true, true];
            rows.resize(rows.len().next_multiple_of(LANES), (0, 0, 0, [false; 2]));
            let risen: Vec<f32> = rows.iter().map(|row| f32::from(row.1) / 8.0).collect();
            let fallen: Vec<f32> = rows.iter().map(|row| f32::from(row.2) / 8.0).collect();
            let found = same_on_every_level(|| {
                let mut gradients = Gradients::new(rows.len());
                for (index, &(value, _, _, [rise, fall])) in rows.iter().enumerate() {
                    gradients.values()[index] = f32::from(value);
                    gradients.allow(index, rise, fall);
                }
                let violation = gradients.advance(0.5, &risen, &fallen);
                (violation, gradients.partner(violation.row, &risen))
            });

            let value = |row: usize| f32::from(rows[row].0) + 0.5 * (fallen[row] - risen[row]);
            let best = |way: usize, score: &dyn Fn(usize) -> f32| {
                let movable = (0..rows.len()).rev().filter(|&row| rows[row].3[way]);
                movable.max_by(|&a, &b| score(a).total_cmp(&score(b))).unwrap()
            };
            let row = best(0, &value);
            let gap = value(row) - value(best(1, &|row| -value(row)));
            prop_assert_eq!(found.0, Violation { row, gap });
            let gain = |other: usize| {
                let slope = (value(row) - value(other)).max(0.0);
                slope * slope / (1.0 - risen[other]).max(FLAT)
            };
            prop_assert!(gap <= 0.0 || found.1 == best(1, &gain));
        }
    }
}
