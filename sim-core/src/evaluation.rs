//! The settings by which every pipeline of a scenario is evaluated.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::data::MAX_ROWS;
use crate::method::Versions;
use crate::metrics::{MetricColumn, MetricSet};
use crate::split::{Design, MAX_FOLDS};
use crate::{Invalid, Shape};

const USUAL_TEST_SHARE: f64 = 0.25;

/// How every pipeline of a study is evaluated.
///
/// A key that format 1 lacked is written only when it changes what is computed, which keeps it out
/// of the ids of the scenarios that do without it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(description = "How every pipeline of a study is evaluated.")]
pub struct Evaluation {
    /// The share of rows held out for testing; 0.25 unless `folds`, `test_n` or `test_times` is given.
    #[schemars(extend("exclusiveMinimum" = 0, "exclusiveMaximum" = 1))]
    pub test: Option<f64>,
    /// Cross-validate over this many folds, in place of a holdout.
    #[schemars(range(min = 2, max = MAX_FOLDS))]
    pub folds: Option<usize>,
    /// Test on this many further rows from the generator. Its `n` rows are then all for training.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(range(min = 2, max = MAX_ROWS))]
    pub test_n: Option<usize>,
    /// As `test_n`, given as a multiple of `n`.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(range(max = MAX_ROWS), extend("exclusiveMinimum" = 0))]
    pub test_times: Option<f64>,
    /// The folds of the training rows on which sizes, tuned parameters, calibrations and thresholds
    /// are chosen.
    #[schemars(range(min = 2, max = MAX_FOLDS))]
    pub inner_folds: usize,
    /// Whether test rows keep the class shares. Inner folds always do.
    pub stratify: bool,
    /// Whether numbers become z-scores.
    pub scale: bool,
    /// Under cross-validation, "pooled" (the default) sums the confusion counts of a replicate's
    /// folds, and "folds" averages each fold's metric, as scikit-learn does.
    #[serde(skip_serializing_if = "is_not_pooled")]
    pub average: Option<Average>,
    /// More metrics, beside the usual ones. Each is a name or a table.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub metrics: Vec<MetricColumn>,
    /// Whether to keep every test row's label, score and prediction, for `export --predictions`.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub predictions: bool,
}

/// How a row's metrics of counts come from those of its folds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Average {
    /// From the sum of the folds' confusion counts. No fold then counts as 0 for lack of positives.
    Pooled,
    /// As the mean of each fold's metric.
    Folds,
}

fn is_not_pooled(average: &Option<Average>) -> bool {
    *average != Some(Average::Pooled)
}

impl Default for Evaluation {
    fn default() -> Self {
        Self {
            test: None,
            folds: None,
            test_n: None,
            test_times: None,
            inner_folds: 5,
            stratify: true,
            scale: true,
            average: None,
            metrics: Vec::new(),
            predictions: false,
        }
    }
}

impl Evaluation {
    /// Checks it, and gives equal evaluations one spelling.
    ///
    /// # Errors
    /// If it asks for two designs, or gives two metrics one name.
    pub fn resolve(mut self) -> Result<Self, Invalid> {
        let designs = [
            ("test", self.test.is_some()),
            ("folds", self.folds.is_some()),
            ("test_n", self.test_n.is_some()),
            ("test_times", self.test_times.is_some()),
        ];
        let mut given = designs.into_iter().filter(|(_, is_given)| *is_given).map(|(key, _)| key);
        match (given.next(), given.next()) {
            (Some(first), Some(second)) => {
                return Err(Invalid::at(second, format!("give `{first}` or `{second}`, not both")));
            }
            (None, _) => self.test = Some(USUAL_TEST_SHARE),
            _ => {}
        }
        self.average = self.folds.and(self.average.or(Some(Average::Pooled)));
        self.metrics = MetricColumn::beyond_the_usual(self.metrics)?;
        Ok(self)
    }

    /// Reads what a resolved one was serialised as. That leaves out `average = "folds"`, which
    /// was the only way in format 1.
    ///
    /// # Errors
    /// If `stored` is no evaluation of this release.
    pub fn from_stored(stored: &serde_json::Value) -> Result<Self, serde_json::Error> {
        let read = Self::deserialize(stored)?;
        Ok(Self { average: read.folds.and(read.average.or(Some(Average::Folds))), ..read })
    }

    /// Whether a row's metrics of counts come from the sum of its folds' counts.
    pub fn is_pooled(&self) -> bool {
        self.folds.is_some() && self.average != Some(Average::Folds)
    }

    /// Its design for data of this shape, unless the data bring their own test rows.
    pub fn design(&self, shape: Shape) -> Design {
        let multiple = |times: f64| (times * shape.rows as f64).round() as usize;
        let stratify = self.stratify;
        match (self.folds, self.test_n.or(self.test_times.map(multiple))) {
            (Some(count), _) => Design::Folds { count, stratify },
            (None, Some(rows)) => Design::Independent { rows },
            (None, None) => {
                Design::Holdout { share: self.test.unwrap_or(USUAL_TEST_SHARE), stratify }
            }
        }
    }

    /// Every metric of its rows: the usual ones, then those asked for.
    pub fn metric_set(&self) -> MetricSet {
        MetricSet::with(&self.metrics)
    }

    /// The versions that its rows depend on, beyond those of the data and the pipeline.
    pub fn versions(&self) -> Versions {
        let mut versions: Versions =
            self.metrics.iter().flat_map(|column| column.metric.versions().clone()).collect();
        if self.test_n.is_some() || self.test_times.is_some() {
            versions.insert("test sample".to_owned(), crate::generate::TEST_SAMPLE_VERSION);
        }
        versions
    }
}
