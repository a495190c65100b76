//! The derivatives of a hinge loss with a rounded corner, row by row.
//!
//! A row that falls `u` short of the margin loses `(u + root) / 2`, where `root` is
//! `sqrt(u² + smoothing²)`. The slope of that is the row's dual variable, between 0 and 1.

use fearless_simd::f64x8;
use fearless_simd::prelude::*;

use super::aligned::{groups, groups_mut};
use super::{Aligned, LANES, level};

/// A dual variable keeps at least this share of its distance from each bound in one step.
const KEPT: f64 = 0.01;

/// The state of [`LANES`] rows. A pair is a value and 1 less it, so that neither loses digits.
#[derive(Clone, Copy)]
#[repr(align(64))]
struct Group {
    /// Where the last step predicted the slope of the loss to be.
    dual: [[f64; LANES]; 2],
    /// Where it is.
    slope: [[f64; LANES]; 2],
    /// How fast the prediction falls as the score rises.
    rate: [f64; LANES],
}

/// The loss of each row near its present score.
pub struct HingeRows<'a> {
    /// The weight of each row, negated for a negative one; 0 for padding.
    costs: &'a [f64],
    groups: Vec<Group>,
    /// Minus the first derivative of each row's loss by its score.
    pub negative_gradients: Aligned,
    /// A second derivative, taken between the predicted slope and the true one. Unlike the true
    /// second derivative, it stays a good guide when the corner is sharpened.
    pub curvatures: Aligned,
}

/// How much the rounding matters.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Gap {
    /// A bound on the duality gap at the optimum of the rounded loss.
    pub gap: f64,
    /// The weighted sum of the slopes, which tends to between one and two times the objective.
    pub duals: f64,
}

impl<'a> HingeRows<'a> {
    /// Rows with these weights, negated for the negative class.
    pub fn new(costs: &'a [f64]) -> Self {
        let halves = [[0.5; LANES]; 2];
        let groups =
            vec![Group { dual: halves, slope: halves, rate: [0.0; LANES] }; costs.len() / LANES];
        let [negative_gradients, curvatures] = [(); 2].map(|()| Aligned::zeros(costs.len()));
        Self { costs, groups, negative_gradients, curvatures }
    }

    /// Moves each dual variable as far as the full step `changes` predicts and its own bounds
    /// allow, then evaluates every row at `scores`.
    pub fn advance(&mut self, changes: &[f64], scores: &[f64], smoothing: f64) -> Gap {
        dispatch!(level(), simd => {
            let count = self.groups.len();
            let [costs, changes, scores] = [self.costs, changes, scores].map(|it| groups(it, count));
            let negative_gradients = groups_mut(&mut self.negative_gradients, count);
            let curvatures = groups_mut(&mut self.curvatures, count);
            let [mut gap, mut duals] = [f64x8::splat(simd, 0.0); 2];
            for (index, group) in self.groups.iter_mut().enumerate() {
                let fall = load(simd, &group.rate) * load(simd, &changes[index]);
                let dual = bounded(load(simd, &group.slope[0]) - fall, load(simd, &group.dual[0]));
                let spare = bounded(load(simd, &group.slope[1]) + fall, load(simd, &group.dual[1]));
                let cost = load(simd, &costs[index]);
                let at = Corner::new(simd, cost, load(simd, &scores[index]), smoothing);
                let rate = ((dual * at.slope[1] + spare * at.slope[0]) * at.over_root).copysign(cost);
                *group = Group { dual: [*dual, *spare], slope: [*at.slope[0], *at.slope[1]], rate: *rate };
                (negative_gradients[index], curvatures[index]) = (*(cost * at.slope[0]), *(cost * rate));
                gap += cost.abs() * at.excess;
                duals += cost.abs() * at.slope[0];
            }
            Gap { gap: gap.reduce_sum(), duals: duals.reduce_sum() }
        })
    }

    /// The first two derivatives of the summed loss along `changes`, at `length` from `scores`.
    pub fn along(
        &self,
        scores: &[f64],
        changes: &[f64],
        length: f64,
        smoothing: f64,
    ) -> (f64, f64) {
        dispatch!(level(), simd => {
            let count = self.groups.len();
            let [costs, changes, scores] = [self.costs, changes, scores].map(|it| groups(it, count));
            let [mut slope, mut curvature] = [f64x8::splat(simd, 0.0); 2];
            for index in 0..count {
                let (cost, change) = (load(simd, &costs[index]), load(simd, &changes[index]));
                let at = Corner::new(simd, cost, load(simd, &scores[index]) + change * length, smoothing);
                slope -= cost * at.slope[0] * change;
                curvature += cost.abs() * at.slope[0] * at.slope[1] * at.over_root * change * change;
            }
            (slope.reduce_sum(), 2.0 * curvature.reduce_sum())
        })
    }
}

struct Corner<S: Simd> {
    slope: [f64x8<S>; 2],
    over_root: f64x8<S>,
    /// How far the rounded loss lies above the hinge.
    excess: f64x8<S>,
}

impl<S: Simd> Corner<S> {
    #[inline(always)]
    fn new(simd: S, cost: f64x8<S>, score: f64x8<S>, smoothing: f64) -> Self {
        let one = f64x8::splat(simd, 1.0);
        let shortfall = one - one.copysign(cost) * score;
        let root = (shortfall * shortfall + smoothing * smoothing).sqrt();
        let sum = root + shortfall.abs();
        let over_both = one / (root * sum);
        let small = over_both * (0.5 * smoothing * smoothing);
        let short = shortfall.simd_gt(0.0);
        let slope = [short.select(one - small, small), short.select(small, one - small)];
        Self { slope, over_root: over_both * sum, excess: small * root }
    }
}

#[inline(always)]
fn bounded<S: Simd>(wanted: f64x8<S>, before: f64x8<S>) -> f64x8<S> {
    wanted.max(before * KEPT).min(1.0)
}

#[inline(always)]
fn load<S: Simd>(simd: S, lanes: &[f64; LANES]) -> f64x8<S> {
    f64x8::load_array_ref(simd, lanes)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::kernel::same_on_every_level;

    proptest! {
        #![proptest_config(crate::property_config())]

        #[test]
        fn derivatives_match_their_formulas(
            rows in prop::collection::vec((-3.0..3.0_f64, -3.0..3.0_f64, -2.0..2.0_f64), 1..30),
        ) {
            let costs = Aligned::padded(rows.iter().map(|row| row.0));
            let scores = Aligned::padded(rows.iter().map(|row| row.1));
            let changes = Aligned::padded(rows.iter().map(|row| row.2));
            let (gap, along, negative_gradients, curvatures) = same_on_every_level(|| {
                let mut rows = HingeRows::new(&costs);
                rows.advance(&changes, &scores, 0.5);
                let gap = rows.advance(&changes, &scores, 0.3);
                (gap, rows.along(&scores, &changes, 0.0, 0.3), rows.negative_gradients.to_vec(), rows.curvatures.to_vec())
            });
            let mut sums = [gap.gap, gap.duals, along.0, along.1];
            for (index, &(cost, score, change)) in rows.iter().enumerate() {
                let (weight, short) = (cost.abs(), 1.0 - cost.signum() * score);
                let [before, root] = [0.25, 0.09].map(|square| (short * short + square).sqrt());
                let predicted = ((short - cost.signum() * change) / before).clamp(KEPT - 1.0, 1.0);
                let slope = 0.5 * (1.0 + short / root);
                let curvature = weight * 0.5 * (1.0 - predicted * short / root) / root;
                prop_assert!((negative_gradients[index] - cost * slope).abs() < 1e-12);
                let tolerance = if predicted.abs() < 1.0 - KEPT { 1e-12 } else { KEPT * weight / root };
                prop_assert!((curvatures[index] - curvature).abs() < tolerance);
                let line_curvature = weight * 0.045 * change * change / (root * root * root);
                let terms = [weight * 0.5 * (root - short.abs()), weight * slope, -cost * slope * change, line_curvature];
                sums.iter_mut().zip(terms).for_each(|(sum, term)| *sum -= term);
            }
            prop_assert!(sums.iter().all(|rest| rest.abs() < 1e-11), "{sums:?}");
        }
    }
}
