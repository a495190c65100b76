//! Logistic regression with an L2 penalty, by Newton's method.
//!
//! With many features a Hessian costs as much as many gradients. It is then renewed only after
//! that many steps, and BFGS updates correct it in between.

use crate::algebra::line_search;
use crate::kernel::{Aligned, Cholesky, LogisticRows, add_multiples, dot};
use crate::model::linear::design::Design;

const MAX_HESSIANS: usize = 200;
/// A Hessian costs about one step for every this many features.
const FEATURES_PER_STEP: usize = 16;
/// The last step moves the log odds by less than this, in root mean square. Its own error is
/// about the square of that if its Hessian is new.
const LAST_NEWTON_STEP: f64 = 1e-3;
const LAST_BFGS_STEP: f64 = 1e-6;

/// Whether it converged.
pub(super) fn minimise(design: &Design, mut rows: LogisticRows, coefficients: &mut [f64]) -> bool {
    let [mut scores, mut changes] = [(); 2].map(|()| Aligned::zeros(rows.negative_gradients.len()));
    design.score(coefficients, &mut scores);
    let mut total_curvature = rows.evaluate(&scores, &changes, 0.0).total_curvature;
    let mut descent = design.descent(coefficients, &rows.negative_gradients);
    let steps = 1 + design.width() / FEATURES_PER_STEP;
    for round in 0..MAX_HESSIANS {
        let mut inverse = InverseHessian::new(match round {
            0 if steps > 2 => {
                Base::Diagonal(design.diagonal(total_curvature / scores.len() as f64))
            }
            _ => Base::Whole(design.hessian(&rows.curvatures)),
        });
        for _ in 0..steps {
            let mut step = inverse.times(&descent);
            let gain = dot(&step, &descent);
            let last = if inverse.is_exact() { LAST_NEWTON_STEP } else { LAST_BFGS_STEP };
            if gain <= last * last * total_curvature || gain.is_nan() {
                add_multiples(coefficients, &[&step], &[1.0]);
                return true;
            }
            design.score(&step, &mut changes);
            let (overlap, square) =
                (design.overlap(coefficients, &step), design.overlap(&step, &step));
            let length = line_search(gain, f64::INFINITY, 0.1, |length| {
                let along = rows.evaluate(&scores, &changes, length);
                total_curvature = along.total_curvature;
                (along.slope + overlap + length * square, along.curvature + square)
            });
            add_multiples(&mut scores, &[&changes], &[length]);
            step.iter_mut().for_each(|value| *value *= length);
            add_multiples(coefficients, &[&step], &[1.0]);
            let mut fall = std::mem::replace(
                &mut descent,
                design.descent(coefficients, &rows.negative_gradients),
            );
            add_multiples(&mut fall, &[&descent], &[-1.0]);
            inverse.learn(step, fall);
        }
    }
    false
}

enum Base {
    Diagonal(Vec<f64>),
    Whole(Cholesky),
}

/// A step, the rise of the gradient over it, and their dot product.
struct Secant {
    step: Vec<f64>,
    rise: Vec<f64>,
    line_curvature: f64,
}

/// The inverse of an earlier Hessian, with a BFGS update for each step since.
struct InverseHessian {
    base: Base,
    secants: Vec<Secant>,
}

impl InverseHessian {
    fn new(base: Base) -> Self {
        Self { base, secants: Vec::new() }
    }

    fn is_exact(&self) -> bool {
        matches!(self.base, Base::Whole(_)) && self.secants.is_empty()
    }

    fn learn(&mut self, step: Vec<f64>, rise: Vec<f64>) {
        let line_curvature = dot(&step, &rise);
        if line_curvature > 0.0 {
            self.secants.push(Secant { step, rise, line_curvature });
        }
    }

    /// Nocedal's two-loop recursion.
    fn times(&self, vector: &[f64]) -> Vec<f64> {
        let (mut out, mut parts) = (vector.to_vec(), Vec::new());
        for Secant { step, rise, line_curvature } in self.secants.iter().rev() {
            let part = dot(step, &out) / line_curvature;
            add_multiples(&mut out, &[rise], &[-part]);
            parts.push(part);
        }
        match &self.base {
            Base::Whole(hessian) => hessian.solve(&mut out),
            Base::Diagonal(diagonal) => {
                // The curvature falls as the fit improves, so the last step sets the scale.
                let scale =
                    self.secants.last().map_or(1.0, |Secant { rise, line_curvature, .. }| {
                        line_curvature
                            / rise
                                .iter()
                                .zip(diagonal)
                                .map(|(it, entry)| it * it / entry)
                                .sum::<f64>()
                    });
                out.iter_mut().zip(diagonal).for_each(|(value, entry)| *value *= scale / entry);
            }
        }
        for (Secant { step, rise, line_curvature }, part) in
            self.secants.iter().zip(parts.iter().rev())
        {
            let correction = part - dot(rise, &out) / line_curvature;
            add_multiples(&mut out, &[step], &[correction]);
        }
        out
    }
}
