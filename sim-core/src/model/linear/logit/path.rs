//! Logistic regression at a rising sequence of `c`, for about one pass over the rows at each.
//!
//! The coefficients are smooth in the logarithm of `c`. So those of the last few values predict
//! the next, and one step with a Hessian that is kept from before corrects the prediction.

use crate::kernel::{Aligned, Cholesky, LogisticRows, Symmetric, add_multiples, dot};
use crate::model::linear::design::Design;

/// The solutions that a prediction is extrapolated from.
const KNOTS: usize = 3;
/// The longest step in the logarithm of `c` over which to extrapolate.
const LONGEST_STEP: f64 = 0.75;
/// A Hessian serves until the log odds have moved by this, in root mean square. That is also about
/// the share of a step by which the step then errs.
const MOST_DRIFT: f64 = 0.05;
/// The last correction moves the log odds by less than this, in root mean square.
const LAST_CORRECTION: f64 = 5e-5;
const MAX_CORRECTIONS: usize = 5;

/// The Hessian of the loss, and the coefficients that it was formed at.
struct KeptHessian {
    matrix: Symmetric,
    at: Vec<f64>,
}

impl KeptHessian {
    /// The sum over the rows of their curvature times the square of their change in log odds.
    fn squared_drift(&self, coefficients: &[f64]) -> f64 {
        let moved = |index: usize| coefficients[index] - self.at[index];
        let of_row = |row: usize| {
            let before: f64 = (0..row).map(|it| self.matrix[(it, row)] * moved(it)).sum();
            moved(row) * (2.0 * before + self.matrix[(row, row)] * moved(row))
        };
        (0..self.matrix.size()).map(of_row).sum()
    }
}

/// What the fits so far leave for the next.
pub(super) struct PenaltyPath<'a> {
    design: &'a Design<'a>,
    /// The loss at a `c` of 1.
    rows: LogisticRows,
    scores: Aligned,
    /// The logarithm of `c` and the coefficients, of the last few solutions.
    knots: Vec<(f64, Vec<f64>)>,
    hessian: Option<KeptHessian>,
}

impl<'a> PenaltyPath<'a> {
    pub fn new(design: &'a Design<'a>, rows: LogisticRows) -> Self {
        let scores = Aligned::zeros(rows.negative_gradients.len());
        Self { design, rows, scores, knots: Vec::new(), hessian: None }
    }

    /// The coefficients at `c`. Where they cannot be predicted, `solve` finds them from the last.
    pub fn advance(
        &mut self,
        c: f64,
        solve: impl FnOnce(Option<Vec<f64>>) -> Vec<f64>,
    ) -> Vec<f64> {
        let position = libm::log(c);
        let solution = match self.predicted(position) {
            Some(mut predicted) => match self.correct(c, &mut predicted) {
                true => predicted,
                false => solve(Some(predicted)),
            },
            None => solve(self.knots.pop().map(|(_, last)| last)),
        };
        self.knots.push((position, solution.clone()));
        self.knots.drain(..self.knots.len().saturating_sub(KNOTS));
        solution
    }

    /// The polynomial through the knots, at `position`. Knots that are too far from it, or too
    /// near each other to reach it, are dropped; the last always stays.
    fn predicted(&mut self, position: f64) -> Option<Vec<f64>> {
        let step = position - self.knots.last()?.0;
        let is_usable =
            |pair: &[(f64, Vec<f64>)]| step <= LONGEST_STEP && pair[1].0 - pair[0].0 > step / 3.0;
        let usable = 1 + self.knots.windows(2).rev().take_while(|it| is_usable(it)).count();
        self.knots.drain(..self.knots.len() - usable);
        if step > LONGEST_STEP {
            return None;
        }
        let mut predicted = self.design.zeros();
        for (at, coefficients) in &self.knots {
            let others = self.knots.iter().filter(|(other, _)| other != at);
            let factor = others.map(|(other, _)| (position - other) / (at - other)).product();
            add_multiples(&mut predicted, &[coefficients], &[factor]);
        }
        Some(predicted)
    }

    /// Takes steps from near the optimum. Whether they reached it.
    fn correct(&mut self, c: f64, coefficients: &mut [f64]) -> bool {
        let design = self.design;
        // With many columns, factoring the Hessian costs more than solving without it.
        if design.width().pow(2) > 100 * self.scores.len() {
            return false;
        }
        for _ in 0..MAX_CORRECTIONS {
            design.score(coefficients, &mut self.scores);
            let curvature = self.rows.evaluate(&self.scores, &self.scores, 0.0).total_curvature;
            let shrinkage = Vec::from_iter(coefficients.iter().map(|weight| weight / c));
            let descent = design.descent(&shrinkage, &self.rows.negative_gradients);

            let most_drift = MOST_DRIFT * MOST_DRIFT * curvature;
            self.hessian.take_if(|kept| kept.squared_drift(coefficients) > most_drift);
            let kept = self.hessian.get_or_insert_with(|| KeptHessian {
                matrix: design.loss_hessian(&self.rows.curvatures),
                at: coefficients.to_vec(),
            });
            let mut hessian = kept.matrix.clone();
            (0..design.width()).for_each(|index| hessian[(index, index)] += 1.0 / c);
            let mut step = descent.clone();
            Cholesky::new(hessian).solve(&mut step);

            let gain = dot(&step, &descent);
            // A long step needs a line search.
            if gain > 16.0 * most_drift || gain.is_nan() {
                return false;
            }
            add_multiples(coefficients, &[&step], &[1.0]);
            if gain <= LAST_CORRECTION * LAST_CORRECTION * curvature {
                return true;
            }
        }
        false
    }
}
