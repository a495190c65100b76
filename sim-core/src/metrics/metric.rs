//! What a metric is.

use serde::{Deserialize, Serialize};

use super::evidence::Evidence;
use crate::{Context, Failure, Invalid};

/// One number that says how good a split's result is.
pub trait Metric: Send + Sync + 'static {
    /// How its values are to be read.
    fn properties(&self) -> Properties;

    /// Its value; `None` where the evidence does not define it.
    ///
    /// # Errors
    /// Only a user's own metric fails.
    fn value(&self, evidence: &Evidence, context: &Context) -> Result<Option<f64>, Failure>;
}

/// How a metric's values are to be read. Results keep this, so that any release can analyse them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Properties {
    /// Its name in a figure or a sentence.
    pub title: String,
    /// The least that it can be, if there is a least.
    pub least: Option<f64>,
    /// The most that it can be, if there is a most.
    pub most: Option<f64>,
    /// Which values are good.
    pub best: Best,
    /// What it is computed from.
    pub input: Input,
}

impl Properties {
    /// The least and the most that it can be, either of which may be infinite.
    pub fn range(&self) -> [f64; 2] {
        [self.least.unwrap_or(f64::NEG_INFINITY), self.most.unwrap_or(f64::INFINITY)]
    }

    /// Refuses to choose by a metric, given as `key`, that does not say which values are good.
    pub(crate) fn require_best(&self, key: &str) -> Result<(), Invalid> {
        if self.best == Best::Unstated {
            let message = format!(
                "to choose by `{}`, give it `best`: \"highest\", \"lowest\" or a number",
                self.title
            );
            return Err(Invalid::at(key, message));
        }
        Ok(())
    }

    /// Whether `value` is finite and in its range, up to rounding.
    pub fn allows(&self, value: f64) -> bool {
        const ROUNDING: f64 = 1e-9;
        let [least, most] = self.range();
        value.is_finite() && (least - ROUNDING..=most + ROUNDING).contains(&value)
    }
}

/// Which values of a metric are good.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Best {
    /// Higher ones.
    Highest,
    /// Lower ones.
    Lowest,
    /// Those nearer to this.
    At(f64),
    /// Its author has not said, so nothing is chosen or ranked by it.
    Unstated,
}

impl Best {
    /// `value` on a scale where higher is better; NaN if that is unstated.
    pub fn merit(self, value: f64) -> f64 {
        match self {
            Self::Highest => value,
            Self::Lowest => -value,
            Self::At(target) => -(value - target).abs(),
            Self::Unstated => f64::NAN,
        }
    }
}

/// What a metric is computed from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Input {
    /// The confusion counts, which can be summed over folds.
    Counts,
    /// Scores of any kind.
    Scores,
    /// Probabilities, which a margin is not.
    Probabilities,
    /// Scores and predicted classes, in a way that only its author knows.
    Predictions,
    /// The selected features.
    Selection,
}
