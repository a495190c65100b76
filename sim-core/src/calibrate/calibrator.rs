//! A fitted calibration.

use serde::{Deserialize, Serialize};

use crate::Scores;
use crate::algebra::{log_odds, probability};
use crate::model::Output;

/// A map from a model's scores to probabilities.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Calibrator {
    /// The scores stay as they are.
    Identity,
    /// The log odds are linear in the score.
    Logistic {
        /// How the score is read.
        scale: Scale,
        /// The log odds at a score of 0.
        intercept: f64,
        /// Their rise with the score.
        slope: f64,
    },
    /// Straight lines between points, and level beyond them.
    Interpolated {
        /// How the score is read.
        scale: Scale,
        /// Each a score and its probability. The scores ascend.
        points: Vec<[f64; 2]>,
    },
}

/// How a calibration reads a model's scores.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Scale {
    /// As they are.
    Plain,
    /// As the log odds of probabilities, to the last digit, so that no two scores come to tie.
    LogOdds,
    /// As log odds that stay moderate where a share of votes is 0 or 1.
    BoundedLogOdds,
}

impl Scale {
    /// Log odds where the model has them, as scikit-learn prefers `decision_function`. A share of
    /// votes is often 0 or 1, whose log odds would be arbitrary.
    pub(super) fn natural(scores: &Scores, output: Output) -> Self {
        let is_certain = |&score: &f64| score == 0.0 || score == 1.0;
        match output {
            _ if !scores.are_probabilities() => Self::Plain,
            Output::Votes => Self::Plain,
            Output::Unknown if scores.values().iter().any(is_certain) => Self::Plain,
            _ => Self::LogOdds,
        }
    }

    pub(super) fn read(self, scores: &Scores) -> Vec<f64> {
        match self {
            Self::Plain => scores.values().to_vec(),
            Self::LogOdds => {
                let exact =
                    |it: f64| libm::log(it.max(1e-300) / (1.0 - it).max(f64::EPSILON / 4.0));
                scores.values().iter().copied().map(exact).collect()
            }
            Self::BoundedLogOdds => scores.values().iter().map(|&it| log_odds(it)).collect(),
        }
    }
}

impl Calibrator {
    /// The calibrated scores.
    pub fn apply(&self, scores: &Scores) -> Scores {
        let map = |scale: &Scale, map: &dyn Fn(f64) -> f64| {
            Scores::probabilities(scale.read(scores).into_iter().map(map).collect())
        };
        match self {
            Self::Identity => scores.clone(),
            Self::Logistic { scale, intercept, slope } => {
                map(scale, &|score| probability(intercept + slope * score))
            }
            Self::Interpolated { scale, points } => map(scale, &|score| interpolate(points, score)),
        }
    }
}

fn interpolate(points: &[[f64; 2]], score: f64) -> f64 {
    let next = points.partition_point(|point| point[0] <= score);
    match (next.checked_sub(1).map(|at| points[at]), points.get(next)) {
        (Some([from, low]), Some(&[to, high])) => {
            (low + (high - low) * ((score - from) / (to - from))).min(high)
        }
        (Some([_, level]), None) | (None, Some(&[_, level])) => level,
        (None, None) => f64::NAN,
    }
}
