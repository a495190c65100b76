//! The linear support vector machine, by a primal-dual Newton method.
//!
//! The corner of the hinge is rounded, and sharpened each time the steps have caught up with it.
//! The dual variables set the curvature, as in Chan, Golub and Mulet's method for total variation.
//! A step costs one weighted Gram matrix, and about twenty suffice for any number of rows.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::basis::Basis;
use super::design::Design;
use super::hyperplane::{Hyperplane, ScoredRows};
use super::{LEAST_C, MOST_C, signed_costs};
use crate::algebra::line_search;
use crate::kernel::{Aligned, Gap, HingeRows, add_multiples, dot};
use crate::method::Parameters;
use crate::model::{Candidates, ClassWeight, Fit, Fitted, Model, Output, restored};
use crate::{Extent, Failure, Footprint};

const MAX_STEPS: usize = 500;
/// The duality gap at which it stops, as a share of the objective.
const TOLERANCE: f64 = 1e-8;
/// The width of the hinge's rounded corner at the start, without and with a previous fit.
const COLD_SMOOTHING: f64 = 1.0;
const WARM_SMOOTHING: f64 = 0.1;
const SHARPENING: f64 = 0.1;

/// A support vector machine with a linear kernel: the hinge loss, an L2 penalty on the weights and
/// a free intercept. It gives margins, not probabilities. A feature's importance is its absolute
/// weight.
///
/// # Example
///
/// ```
/// # use serde_json::json;
/// let methods = json!({ "model": "svm-linear" });
/// let split = sim_core::example::holdout(methods)?;
/// assert!(split.metrics.get("roc_auc") > Some(0.75));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct LinearSvm {
    /// The weight of the loss against the penalty: smaller widens the margin.
    #[schemars(range(min = LEAST_C, max = MOST_C))]
    pub c: f64,
    /// "balanced" makes each class count for half of the loss.
    pub class_weight: ClassWeight,
}

impl Default for LinearSvm {
    fn default() -> Self {
        Self { c: 1.0, class_weight: ClassWeight::None }
    }
}

impl Parameters for LinearSvm {
    const NAME: &str = "svm-linear";
    const VERSION: u32 = 1;
    const SOURCE: &str = "Cortes and Vapnik (1995), as scikit-learn's SVC(kernel=\"linear\")";
}

impl Model for LinearSvm {
    fn fit(&self, fit: &Fit) -> Result<Box<dyn Fitted>, Failure> {
        let basis = Basis::new(fit);
        let coefficients = self.solve(fit, &basis.design(), basis.previous());
        Ok(Box::new(basis.hyperplane(&coefficients, false)?))
    }

    fn score_candidates(&self, candidates: &Candidates) {
        let fit = candidates.fit;
        candidates.in_groups(
            |it: &Self| it.class_weight,
            |group| {
                group.sort_by(|left, right| left.model.c.total_cmp(&right.model.c));
                let (basis, scored) = (Basis::new(fit), ScoredRows::new(fit, candidates.x));
                let (design, mut previous) = (basis.design(), None);
                for candidate in group {
                    let solved = candidate.model.solve(fit, &design, previous.take());
                    let fitted = basis.hyperplane(&solved, false);
                    previous = fitted.is_ok().then_some(solved);
                    candidate.report(fitted.map(|it| scored.scores(&it)));
                }
                Ok(())
            },
        );
    }

    fn restore(&self, stored: Value) -> Result<Box<dyn Fitted>, Failure> {
        restored::<Hyperplane>(stored)
    }

    fn output(&self) -> Output {
        Output::Margin
    }

    fn footprint(&self, input: Extent) -> Footprint {
        super::footprint(input)
    }
}

impl LinearSvm {
    fn solve(&self, fit: &Fit, design: &Design, start: Option<Vec<f64>>) -> Vec<f64> {
        let costs = signed_costs(&fit.training.y, self.c, self.class_weight);
        let smoothing = if start.is_some() { WARM_SMOOTHING } else { COLD_SMOOTHING };
        let mut coefficients = start.unwrap_or_else(|| design.zeros());
        let mut scores = Aligned::zeros(costs.len());
        design.score(&coefficients, &mut scores);
        if !minimise(design, &costs, smoothing, &mut coefficients, &mut scores) {
            fit.context
                .note(format!("`svm-linear` stopped after {MAX_STEPS} steps, before it converged"));
        }
        settle(design, &costs[..fit.training.y.len()], &scores, &mut coefficients);
        coefficients
    }
}

/// Moves the coefficients and their scores to the optimum. Whether it got there.
fn minimise(
    design: &Design,
    costs: &[f64],
    mut smoothing: f64,
    coefficients: &mut [f64],
    scores: &mut [f64],
) -> bool {
    let (mut rows, mut changes) = (HingeRows::new(costs), Aligned::zeros(costs.len()));
    rows.advance(&changes, scores, smoothing);
    for _ in 0..MAX_STEPS {
        let Gap { gap, duals } = rows.advance(&changes, scores, smoothing);
        let descent = design.descent(coefficients, &rows.negative_gradients);
        let mut step = descent.clone();
        design.hessian(&rows.curvatures).solve(&mut step);
        design.score(&step, &mut changes);
        let gain = dot(&step, &descent);
        let (overlap, square) = (design.overlap(coefficients, &step), design.overlap(&step, &step));
        let length = line_search(gain, 1.0, 0.3, |length| {
            let (slope, curvature) = rows.along(scores, &changes, length, smoothing);
            (slope + overlap + length * square, curvature + square)
        });
        add_multiples(coefficients, &[&step], &[length]);
        add_multiples(scores, &[&changes], &[length]);
        if gain.is_nan() || gain.max(gap) <= TOLERANCE * duals {
            return true;
        }
        if gain <= gap && gap > TOLERANCE * duals {
            smoothing *= SHARPENING;
        }
    }
    false
}

/// Makes exact the two cases that a rounded corner only approaches.
///
/// With a rare class and little signal, no hyperplane beats calling every row the majority: the
/// weights are then 0, and not noise that would order the rows. With no row on the margin, an
/// interval of intercepts is optimal: libsvm takes its middle.
fn settle(design: &Design, costs: &[f64], scores: &[f64], coefficients: &mut [f64]) {
    const ROUNDING: f64 = 1e-10;
    let mut objective = 0.5 * design.overlap(coefficients, coefficients);
    let (mut total, mut excess, mut negative_gradient) = (0.0, 0.0, 0.0);
    let (mut below, mut above) = (f64::NEG_INFINITY, f64::INFINITY);
    for (cost, score) in costs.iter().zip(scores) {
        // The change of intercept that would put this row on the margin.
        let corner = cost.signum() - score;
        objective += (cost * corner).max(0.0);
        negative_gradient += if cost * corner > 0.0 { *cost } else { 0.0 };
        below = below.max(if corner <= 0.0 { corner } else { f64::NEG_INFINITY });
        above = above.min(if corner >= 0.0 { corner } else { f64::INFINITY });
        total += cost.abs();
        excess += cost;
    }
    let is_zero = |sum: f64| sum.abs() <= ROUNDING * total;
    if total - excess.abs() <= objective + ROUNDING * total {
        coefficients.fill(0.0);
        coefficients[design.width()] = if is_zero(excess) { 0.0 } else { excess.signum() };
    } else if is_zero(negative_gradient) && (above - below).is_finite() {
        coefficients[design.width()] += below.midpoint(above);
    }
}
