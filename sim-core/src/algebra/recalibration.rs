//! Logistic regression on one score: what calibrations and calibration metrics both fit.

use super::line_search::line_search;
use crate::kernel::{Aligned, LogisticRows, dot};

/// A probability counts as at least this far from 0 and 1, so that its log odds are finite.
const NEAREST_TO_CERTAIN: f64 = 1e-10;
const MAX_STEPS: usize = 100;
/// Newton's method stops once a step would gain less than this for each unit of weight.
const LEAST_GAIN: f64 = 1e-18;

pub(crate) fn log_odds(probability: f64) -> f64 {
    let probability = probability.clamp(NEAREST_TO_CERTAIN, 1.0 - NEAREST_TO_CERTAIN);
    libm::log(probability / (1.0 - probability))
}

pub(crate) fn probability(log_odds: f64) -> f64 {
    1.0 / (1.0 + libm::exp(-log_odds))
}

/// Log odds of `intercept + slope * score`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Line {
    pub intercept: f64,
    pub slope: f64,
}

impl Line {
    /// The likeliest line through rows with these scores and `weights`, which are negated for the
    /// negative class. Both classes must be there, and unless the slope is held at 1, overlap.
    pub fn fit(
        scores: &[f64],
        weights: impl ExactSizeIterator<Item = f64>,
        has_slope: bool,
    ) -> Self {
        let weights = Aligned::padded(weights);
        let (total, signed) =
            (weights.iter().map(|it| it.abs()).sum::<f64>(), weights.iter().sum::<f64>());
        let centre = scores.iter().sum::<f64>() / scores.len() as f64;
        let centred = Aligned::padded(scores.iter().map(|score| score - centre));
        let squares =
            Aligned::padded(scores.iter().map(|score| (score - centre) * (score - centre)));

        // The start is the base rate, from which a score of any scale converges.
        let (mut level, mut slope) =
            (libm::log((total + signed) / (total - signed)), f64::from(!has_slope));
        let mut fitted = Aligned::padded(centred.iter().map(|score| level + slope * score));
        let (mut rows, mut change) = (LogisticRows::new(weights), Aligned::zeros(fitted.len()));
        let mut by_level = rows.evaluate(&fitted, &change, 0.0).total_curvature;
        for _ in 0..MAX_STEPS {
            let descent = [
                rows.negative_gradients.iter().sum::<f64>(),
                dot(&rows.negative_gradients, &centred),
            ];
            let (mixed, by_slope) =
                (dot(&rows.curvatures, &centred), dot(&rows.curvatures, &squares));
            let determinant = by_level * by_slope - mixed * mixed;
            let step = match has_slope && determinant > 1e-12 * by_level * by_slope {
                true => [
                    by_slope * descent[0] - mixed * descent[1],
                    by_level * descent[1] - mixed * descent[0],
                ]
                .map(|it| it / determinant),
                false => [(descent[0] / by_level).clamp(-20.0, 20.0), 0.0],
            };
            let gain = step[0] * descent[0] + step[1] * descent[1];
            if gain.is_nan() || gain <= LEAST_GAIN * total {
                break;
            }
            change
                .iter_mut()
                .zip(centred.iter())
                .for_each(|(it, score)| *it = step[0] + step[1] * score);
            let length = line_search(gain, 1.0, 0.5, |length| {
                let along = rows.evaluate(&fitted, &change, length);
                by_level = along.total_curvature;
                (along.slope, along.curvature)
            });
            fitted.iter_mut().zip(change.iter()).for_each(|(it, change)| *it += length * change);
            (level, slope) = (level + length * step[0], slope + length * step[1]);
        }
        Self { intercept: level - slope * centre, slope }
    }

    /// As [`Self::fit`], for rows that each count once.
    pub fn through(y: &[bool], scores: &[f64], has_slope: bool) -> Self {
        Self::fit(scores, y.iter().map(|&label| if label { 1.0 } else { -1.0 }), has_slope)
    }
}
