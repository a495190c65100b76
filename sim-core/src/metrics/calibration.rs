//! Whether probabilities mean what they say.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::confusion::share;
use super::evidence::Evidence;
use super::metric::{Best, Input, Metric, Properties};
use crate::algebra::{Line, log_odds};
use crate::data::class_counts;
use crate::method::Parameters;
use crate::{Context, Failure};

fn all_log_odds(probabilities: &[f64]) -> Vec<f64> {
    probabilities.iter().map(|&it| log_odds(it)).collect()
}

/// The a of y ~ a + offset(logit p).
pub(super) fn intercept(y: &[bool], probabilities: &[f64]) -> Option<f64> {
    let has_both = !class_counts(y).contains(&0);
    has_both.then(|| Line::through(y, &all_log_odds(probabilities), false).intercept)
}

/// The b of y ~ a + b logit p, which exists only if the classes overlap.
pub(super) fn slope(y: &[bool], probabilities: &[f64]) -> Option<f64> {
    let scores = all_log_odds(probabilities);
    let (mut lowest, mut highest) = ([f64::INFINITY; 2], [f64::NEG_INFINITY; 2]);
    for (class, &score) in y.iter().map(|&label| usize::from(label)).zip(&scores) {
        (lowest[class], highest[class]) = (lowest[class].min(score), highest[class].max(score));
    }
    let overlap = lowest[1] < highest[0] && lowest[0] < highest[1];
    overlap.then(|| Line::through(y, &scores, true).slope)
}

/// The expected calibration error: the gap between the mean probability and the share of positives
/// in bins of equal width, averaged over the rows.
///
/// # Example
///
/// ```
/// # use serde_json::json;
/// # use sim_core::{Method, example, metrics::Metric, metrics::Evidence, Scores};
/// let method = Method::<dyn Metric>::from_value(&json!("ece"))?;
/// let (y, scores) = ([true, true, false, false], Scores::probabilities(vec![1.0, 0.25, 0.25, 0.0]));
/// let value = method.value(&Evidence::of_scores(&y, &scores), &example::context())?;
/// assert_eq!(value, Some(0.125));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Ece {
    /// The number of bins. Each includes its upper edge.
    #[schemars(range(min = 1, max = 1000))]
    pub bins: usize,
}

impl Default for Ece {
    fn default() -> Self {
        Self { bins: 10 }
    }
}

impl Parameters for Ece {
    const NAME: &str = "ece";
    const VERSION: u32 = 1;
    const SOURCE: &str = "Naeini, Cooper and Hauskrecht (2015)";
}

impl Metric for Ece {
    fn properties(&self) -> Properties {
        Properties {
            title: "ECE".to_owned(),
            least: Some(0.0),
            most: Some(1.0),
            best: Best::Lowest,
            input: Input::Probabilities,
        }
    }

    fn value(&self, evidence: &Evidence, _: &Context) -> Result<Option<f64>, Failure> {
        let Some((y, probabilities)) = evidence.probabilities() else { return Ok(None) };
        let edges: Vec<f64> = (1..self.bins).map(|edge| edge as f64 / self.bins as f64).collect();
        let mut gaps = vec![0.0; self.bins];
        for (&label, &probability) in y.iter().zip(probabilities) {
            gaps[edges.partition_point(|&edge| edge < probability)] +=
                probability - f64::from(label);
        }
        Ok(share(gaps.iter().map(|gap| gap.abs()).sum(), y.len() as f64))
    }
}
