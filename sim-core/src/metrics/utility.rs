//! Metrics that weigh the two kinds of error as the user says.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::confusion::{Confusion, share};
use super::evidence::Evidence;
use super::metric::{Best, Input, Metric, Properties};
use crate::method::Parameters;
use crate::{Context, Failure};

/// The F-measure in which recall counts `beta` times as much as precision; 0 where it would be 0/0.
///
/// # Example
///
/// ```
/// # use serde_json::json;
/// # use sim_core::{Method, example, metrics::Metric, metrics::Evidence, Scores};
/// let method = Method::<dyn Metric>::from_value(&json!({ "kind": "f-beta", "beta": 2 }))?;
/// let (y, scores) = ([true, true, false, false], Scores::probabilities(vec![1.0, 0.25, 0.25, 0.0]));
/// let value = method.value(&Evidence::of_scores(&y, &scores), &example::context())?;
/// assert_eq!(value, Some(5.0 / 9.0));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct FBeta {
    /// The weight of recall against precision.
    #[schemars(range(max = 1e6), extend("exclusiveMinimum" = 0))]
    pub beta: f64,
}

impl Parameters for FBeta {
    const NAME: &str = "f-beta";
    const VERSION: u32 = 1;
    const SOURCE: &str = "van Rijsbergen (1979), as scikit-learn's fbeta_score";
}

impl Metric for FBeta {
    fn properties(&self) -> Properties {
        Properties {
            title: format!("F{}", self.beta),
            least: Some(0.0),
            most: Some(1.0),
            best: Best::Highest,
            input: Input::Counts,
        }
    }

    fn value(&self, evidence: &Evidence, _: &Context) -> Result<Option<f64>, Failure> {
        let weight = self.beta * self.beta;
        Ok(evidence.counts.map(Confusion::reals).map(|[tp, fp, fn_, _]| {
            share((1.0 + weight) * tp, (1.0 + weight) * tp + weight * fn_ + fp).unwrap_or(0.0)
        }))
    }
}

/// The mean cost of the errors, for each test row.
///
/// # Example
///
/// ```
/// # use serde_json::json;
/// # use sim_core::{Method, example, metrics::Metric, metrics::Evidence, Scores};
/// let method = Method::<dyn Metric>::from_value(&json!({ "kind": "cost", "fn": 6 }))?;
/// let (y, scores) = ([true, true, false, false], Scores::probabilities(vec![1.0, 0.25, 0.25, 0.0]));
/// let value = method.value(&Evidence::of_scores(&y, &scores), &example::context())?;
/// assert_eq!(value, Some(1.5));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Cost {
    /// The cost of a false positive.
    #[serde(rename = "fp")]
    #[schemars(range(min = 0, max = 1e12))]
    pub false_positive: f64,
    /// The cost of a false negative.
    #[serde(rename = "fn")]
    #[schemars(range(min = 0, max = 1e12))]
    pub false_negative: f64,
}

impl Default for Cost {
    fn default() -> Self {
        Self { false_positive: 1.0, false_negative: 1.0 }
    }
}

impl Parameters for Cost {
    const NAME: &str = "cost";
    const VERSION: u32 = 1;
    const SOURCE: &str = "Elkan (2001)";
}

impl Metric for Cost {
    fn properties(&self) -> Properties {
        Properties {
            title: "Cost".to_owned(),
            least: Some(0.0),
            most: None,
            best: Best::Lowest,
            input: Input::Counts,
        }
    }

    fn value(&self, evidence: &Evidence, _: &Context) -> Result<Option<f64>, Failure> {
        Ok(evidence.counts.map(Confusion::reals).and_then(|[tp, fp, fn_, tn]| {
            share(self.false_positive * fp + self.false_negative * fn_, tp + fp + fn_ + tn)
        }))
    }
}

/// One point of a decision curve: (TP - FP t / (1 - t)) / n, when the rows with a probability of t or
/// more are treated. It takes its own t, whatever the pipeline's `threshold`.
///
/// # Example
///
/// ```
/// # use serde_json::json;
/// # use sim_core::{Method, example, metrics::Metric, metrics::Evidence, Scores};
/// let method = Method::<dyn Metric>::from_value(&json!({ "kind": "net-benefit", "threshold": 0.5 }))?;
/// let (y, scores) = ([true, true, false, false], Scores::probabilities(vec![1.0, 0.25, 0.25, 0.0]));
/// let value = method.value(&Evidence::of_scores(&y, &scores), &example::context())?;
/// assert_eq!(value, Some(0.25));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct NetBenefit {
    /// The risk t at which treating and not treating are equally good.
    #[schemars(extend("exclusiveMinimum" = 0, "exclusiveMaximum" = 1))]
    pub threshold: f64,
}

impl Parameters for NetBenefit {
    const NAME: &str = "net-benefit";
    const VERSION: u32 = 1;
    const SOURCE: &str = "Vickers and Elkin (2006)";
}

impl Metric for NetBenefit {
    fn properties(&self) -> Properties {
        Properties {
            title: "Net benefit".to_owned(),
            least: None,
            most: Some(1.0),
            best: Best::Highest,
            input: Input::Probabilities,
        }
    }

    fn value(&self, evidence: &Evidence, _: &Context) -> Result<Option<f64>, Failure> {
        Ok(evidence.probabilities().and_then(|(y, probabilities)| {
            let [tp, fp, ..] =
                Confusion::new(y, probabilities.iter().map(|&it| it >= self.threshold)).reals();
            share(tp - fp * self.threshold / (1.0 - self.threshold), y.len() as f64)
        }))
    }
}
