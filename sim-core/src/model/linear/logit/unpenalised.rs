//! Logistic regression by maximum likelihood, with Newton's method, as in R's `glm`.
//!
//! Where a hyperplane separates the classes, even with some rows on it, the likelihood has no
//! maximum (Albert and Anderson, 1984). The steps then stop once they gain next to nothing.

use crate::algebra::line_search;
use crate::kernel::{Aligned, Cholesky, LogisticRows, add_multiples, dot};
use crate::model::linear::design::Design;

const MAX_STEPS: usize = 100;
/// The fall in deviance, as a share of about the deviance, at which `glm` stops.
const TOLERANCE: f64 = 1e-8;
/// The share by which the Hessian's diagonal is raised. Aliased columns then divide their weight
/// among them, whatever their order, and the optimum stays where it is.
const DAMPING: f64 = 1e-11;
/// At a maximum, the last step moves no row's log odds by more than this.
const SETTLED: f64 = 1e-3;
/// A row lies on a separating hyperplane if it is this near, as a share of the furthest row.
const ON_THE_HYPERPLANE: f64 = 1e-5;

/// Why the steps ended.
pub(super) enum Stop {
    Converged,
    Separated,
    OutOfSteps,
}

/// Moves `coefficients` to the maximum of the likelihood of the labels `y`.
pub(super) fn maximise(
    design: &Design,
    y: &[bool],
    mut rows: LogisticRows,
    coefficients: &mut [f64],
) -> Stop {
    let [mut scores, mut changes] = [(); 2].map(|()| Aligned::zeros(rows.negative_gradients.len()));
    design.score(coefficients, &mut scores);
    let mut total_curvature = rows.evaluate(&scores, &changes, 0.0).total_curvature;
    for _ in 0..MAX_STEPS {
        let descent = design.descent(&design.zeros(), &rows.negative_gradients);
        let mut hessian = design.loss_hessian(&rows.curvatures);
        (0..design.width()).for_each(|index| hessian[(index, index)] *= 1.0 + DAMPING);
        let mut step = descent.clone();
        Cholesky::new(hessian).solve(&mut step);
        design.score(&step, &mut changes);
        let gain = dot(&step, &descent);
        if gain <= TOLERANCE * (0.1 + 4.0 * total_curvature) || gain.is_nan() {
            if !changes.iter().any(|change| change.abs() > SETTLED) {
                add_multiples(coefficients, &[&step], &[1.0]);
                return Stop::Converged;
            }
            // The fit separates all the rows, or the step separates those that it still moves.
            if separates(&scores, y) || separates(&changes, y) {
                return Stop::Separated;
            }
        }
        let length = line_search(gain, 1.0, 0.1, |length| {
            let along = rows.evaluate(&scores, &changes, length);
            total_curvature = along.total_curvature;
            (along.slope, along.curvature)
        });
        add_multiples(&mut scores, &[&changes], &[length]);
        add_multiples(coefficients, &[&step], &[length]);
    }
    Stop::OutOfSteps
}

/// Whether no row's score is on the wrong side of 0.
fn separates(scores: &[f64], y: &[bool]) -> bool {
    let mut margins =
        scores.iter().zip(y).map(|(&score, &label)| if label { score } else { -score });
    let furthest = margins.clone().fold(0.0, f64::max);
    furthest > 0.0 && margins.all(|margin| margin >= -ON_THE_HYPERPLANE * furthest)
}
