//! The derivatives of the logistic loss, row by row.

use fearless_simd::f64x8;
use fearless_simd::prelude::*;

use super::aligned::{groups, groups_mut};
use super::{Aligned, LANES, level};

/// The loss of each row near its present score.
pub struct LogisticRows {
    /// The weight of each row, negated for a negative one; 0 for padding.
    costs: Aligned,
    /// Minus the first derivative of each row's loss by its score.
    pub negative_gradients: Aligned,
    /// The second derivative.
    pub curvatures: Aligned,
}

/// The summed loss at one point of a line.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Along {
    /// Its first derivative along the line.
    pub slope: f64,
    /// Its second derivative along the line.
    pub curvature: f64,
    /// The sum of the rows' own second derivatives.
    pub total_curvature: f64,
}

impl LogisticRows {
    /// Rows with these weights, negated for the negative class.
    pub fn new(costs: Aligned) -> Self {
        let len = costs.len();
        Self { costs, negative_gradients: Aligned::zeros(len), curvatures: Aligned::zeros(len) }
    }

    /// Evaluates every row at `scores + length * direction`.
    pub fn evaluate(&mut self, scores: &[f64], direction: &[f64], length: f64) -> Along {
        dispatch!(level(), simd => self.evaluate_with(simd, scores, direction, length))
    }

    #[inline(always)]
    fn evaluate_with<S: Simd>(
        &mut self,
        simd: S,
        scores: &[f64],
        direction: &[f64],
        length: f64,
    ) -> Along {
        let count = self.costs.len() / LANES;
        let [costs, scores, direction] =
            [&self.costs, scores, direction].map(|it| groups(it, count));
        let negative_gradients = groups_mut(&mut self.negative_gradients, count);
        let curvatures = groups_mut(&mut self.curvatures, count);
        let [mut slope, mut line_curvature, mut total] = [f64x8::splat(simd, 0.0); 3];
        for index in 0..count {
            let cost = f64x8::load_array(simd, costs[index]);
            let change = f64x8::load_array(simd, direction[index]);
            let score = f64x8::load_array(simd, scores[index]) + change * length;
            // Both probabilities come from the smaller odds, so that neither is a difference.
            let odds = exp_of_minus(simd, score.abs());
            let likelier = (odds + 1.0).recip();
            let rarer = odds * likelier;
            let negative_gradient = cost * (cost * score).simd_gt(0.0).select(rarer, likelier);
            let curvature = cost.abs() * rarer * likelier;
            negative_gradient.store_array(&mut negative_gradients[index]);
            curvature.store_array(&mut curvatures[index]);
            slope -= negative_gradient * change;
            line_curvature += curvature * change * change;
            total += curvature;
        }
        Along {
            slope: slope.reduce_sum(),
            curvature: line_curvature.reduce_sum(),
            total_curvature: total.reduce_sum(),
        }
    }
}

/// Replaces log odds, of which there are whole [`LANES`], with their probabilities.
pub fn logistic(values: &mut [f64]) {
    dispatch!(level(), simd => for group in values.as_chunks_mut::<LANES>().0 {
        let score = f64x8::load_array(simd, *group);
        let odds = exp_of_minus(simd, score.abs());
        let likelier = (odds + 1.0).recip();
        let probability = score.simd_gt(0.0).select(likelier, odds * likelier);
        // Adding 0 times the score keeps one that is not finite from passing as a probability.
        (probability + score * 0.0).store_array(group);
    });
}

/// `exp(-x)` for `x` of 0 or more, to 13 digits. It stops falling at 300, so that products of it
/// stay clear of the slow subnormal numbers.
#[inline(always)]
fn exp_of_minus<S: Simd>(simd: S, x: f64x8<S>) -> f64x8<S> {
    use std::f64::consts::{LN_2, LOG2_E};
    // Adding this rounds to a whole number, and leaves it, with the exponent's bias, in the low bits.
    const ROUNDER: f64 = (3_u64 << 51) as f64 + 1023.0;
    const TAYLOR: [f64; 12] = {
        let (mut terms, mut power) = ([1.0; 12], 1);
        while power < terms.len() {
            terms[power] = terms[power - 1] / power as f64;
            power += 1;
        }
        terms
    };
    let x = -x.simd_lt(300.0).select(x, f64x8::splat(simd, 300.0));
    let rounded = x * LOG2_E + ROUNDER;
    let rest = x - (rounded - ROUNDER) * LN_2;
    // Even and odd powers make two short chains of dependent operations.
    let square = rest * rest;
    let (mut even, mut odd) = (f64x8::splat(simd, TAYLOR[10]), f64x8::splat(simd, TAYLOR[11]));
    for pair in (0..5).rev() {
        even = even * square + TAYLOR[2 * pair];
        odd = odd * square + TAYLOR[2 * pair + 1];
    }
    (even + odd * rest) * f64x8::from_bits(rounded.to_bits() << 52)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::kernel::same_on_every_level;

    proptest! {
        #![proptest_config(crate::property_config())]

        #[test]
        fn probabilities_match_their_formula(roots in prop::collection::vec(-6.0..6.0_f64, 16)) {
            let scores = Vec::from_iter(roots.iter().map(|root| root * root * root));
            let found = same_on_every_level(|| {
                let mut values = scores.clone();
                logistic(&mut values);
                values
            });
            for (found, score) in found.into_iter().zip(scores) {
                prop_assert!((found * (1.0 + libm::exp(-score)) - 1.0).abs() <= 1e-13);
            }
        }

        #[test]
        fn derivatives_match_their_formulas(
            rows in prop::collection::vec((-3.0..3.0_f64, -6.0..6.0_f64, -1.0..1.0_f64), 1..30),
        ) {
            let scores = Aligned::padded(rows.iter().map(|row| row.1 * row.1 * row.1));
            let direction = Aligned::padded(rows.iter().map(|row| row.2));
            let (along, negative_gradients, curvatures) = same_on_every_level(|| {
                let mut loss = LogisticRows::new(Aligned::padded(rows.iter().map(|row| row.0)));
                let along = loss.evaluate(&scores, &direction, 0.5);
                (along, loss.negative_gradients.to_vec(), loss.curvatures.to_vec())
            });
            let mut sums = [along.slope, along.curvature, along.total_curvature];
            for (index, &(cost, _, change)) in rows.iter().enumerate() {
                let margin = cost.signum() * (scores[index] + 0.5 * change);
                let [wrong, right] = [margin, -margin].map(|it| 1.0 / (1.0 + libm::exp(it)));
                let (negative_gradient, curvature) = (cost * wrong, cost.abs() * wrong * right);
                prop_assert!((negative_gradients[index] - negative_gradient).abs() <= 1e-13 * negative_gradient.abs());
                prop_assert!((curvatures[index] - curvature).abs() <= 1e-13 * curvature);
                let terms = [-negative_gradient * change, curvature * change * change, curvature];
                sums.iter_mut().zip(terms).for_each(|(sum, term)| *sum -= term);
            }
            prop_assert!(sums.iter().all(|rest| rest.abs() < 1e-11));
        }
    }
}
