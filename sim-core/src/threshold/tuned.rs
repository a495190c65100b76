//! The threshold that scores best out of fold.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Threshold, Thresholding};
use crate::data::class_counts;
use crate::method::{Parameters, Spec};
use crate::metrics::{Confusion, Evidence, Input, Metric};
use crate::select::TIE;
use crate::{Failure, Invalid, Method};

/// A user's own metric is a call for each threshold, so it is tried at about this many.
const MOST_CALLS: usize = 100;

/// The threshold at which a metric is best over the out-of-fold scores of all the training rows. It
/// lies halfway between two neighbouring scores. Of equally good ones, the middle one is taken.
///
/// # Example
///
/// ```
/// # use serde_json::json;
/// let methods = json!({ "model": "logit", "threshold": { "kind": "tuned", "metric": "mcc" } });
/// let split = sim_core::example::holdout(methods)?;
/// assert!(split.chosen["threshold"].is_f64());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Tuned {
    /// A metric of predicted classes: its name, or a table with its parameters.
    pub metric: Method<dyn Metric>,
}

impl Default for Tuned {
    fn default() -> Self {
        Self { metric: Method::omitted() }
    }
}

impl Parameters for Tuned {
    const NAME: &str = "tuned";
    const VERSION: u32 = 1;
    const SOURCE: &str = "Sheng and Ling (2006); compare scikit-learn's TunedThresholdClassifierCV";

    fn resolve(self) -> Result<Self, Invalid> {
        self.metric.properties().require_best("metric")?;
        match self.metric.properties().input {
            Input::Counts | Input::Predictions => Ok(self),
            _ => Err(Invalid::at(
                "metric",
                format!("`{}` does not depend on the threshold", self.metric.name()),
            )),
        }
    }

    fn children(&self) -> Vec<Arc<Spec>> {
        vec![Arc::clone(self.metric.spec())]
    }
}

impl Threshold for Tuned {
    fn choose(&self, given: &Thresholding) -> Result<Option<f64>, Failure> {
        let (y, scores) = given.out_of_fold.expect("it uses inner folds");
        let (cuts, properties) = (cuts(y, scores.values()), self.metric.properties());
        let is_of_counts = properties.input == Input::Counts;
        let is_users = crate::external::is_within(self.metric.spec());
        let stride = if is_users { cuts.len().div_ceil(MOST_CALLS) } else { 1 };
        let mut merits = Vec::new();
        for &(threshold, counts) in cuts.iter().step_by(stride) {
            let value = match is_of_counts {
                true => self.metric.value(&Evidence::of_counts(counts), given.context)?,
                false => self.metric.value(
                    &Evidence::of_scores(y, &scores.clone().cut_at(threshold)),
                    given.context,
                )?,
            };
            merits.extend(value.map(|value| (threshold, properties.best.merit(value))));
        }
        let top = merits.iter().map(|it| it.1).fold(f64::NEG_INFINITY, f64::max);
        merits.retain(|it| it.1 >= top - TIE);
        let undefined =
            || Failure(format!("`{}` has no value at any threshold", self.metric.name()));
        Ok(Some(merits.get(merits.len() / 2).ok_or_else(undefined)?.0))
    }

    fn uses_inner_folds(&self) -> bool {
        true
    }
}

/// Every threshold that gives other predictions, from none positive to all, with its counts.
fn cuts(y: &[bool], scores: &[f64]) -> Vec<(f64, Confusion)> {
    let mut rows: Vec<(f64, bool)> = scores.iter().copied().zip(y.iter().copied()).collect();
    rows.sort_unstable_by(|left, right| right.0.total_cmp(&left.0));
    let ([negatives, positives], mut above) = (class_counts(y), [0, 0]);
    let mut cuts = vec![(rows[0].0, Confusion::from([0, 0, positives, negatives]))];
    for (at, &(score, label)) in rows.iter().enumerate() {
        above[usize::from(label)] += 1;
        let next = rows.get(at + 1).map_or(score.next_down(), |row| row.0);
        if next < score {
            let halfway = Some(next.midpoint(score)).filter(|&it| it < score).unwrap_or(next);
            cuts.push((
                halfway,
                [above[1], above[0], positives - above[1], negatives - above[0]].into(),
            ));
        }
    }
    cuts
}
