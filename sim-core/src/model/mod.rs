//! Classifiers.

mod base_rate;
mod boost;
mod candidates;
mod cart;
mod class_weight;
mod forest;
mod knn;
mod linear;
mod nodes;
pub(crate) mod radial;
mod ranked;
mod smo;
mod tree;

use std::any::Any;

use ndarray::ArrayView2;
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;

pub(crate) use base_rate::BaseRate;
pub use boost::Boost;
pub use candidates::{Candidate, Candidates};
pub use cart::{Limits, MaxFeatures};
pub use class_weight::ClassWeight;
pub use forest::Forest;
pub use knn::{Knn, Votes};
pub use linear::{LinearSvm, Logit, Penalty};
pub use tree::Tree;

use crate::method::{Entry, Parameters, family};
use crate::{Context, Extent, Failure, Footprint, Scores, Training};

/// A classifier before it is fitted.
pub trait Model: Any + Send + Sync {
    /// Learns from training rows, which have both classes.
    fn fit(&self, fit: &Fit) -> Result<Box<dyn Fitted>, Failure>;

    /// Scores each of `candidates`, which are the tuned variants of this model. A model whose
    /// variants can share a fit does so here.
    fn score_candidates(&self, candidates: &Candidates) {
        candidates.fit_each();
    }

    /// The fit that gave [`Fitted::store`].
    fn restore(&self, _stored: Value) -> Result<Box<dyn Fitted>, Failure> {
        Err(not_storable())
    }

    /// What its scores are.
    fn output(&self) -> Output {
        Output::Unknown
    }

    /// Whether its fits give [`Fitted::importance`].
    fn has_importance(&self) -> bool {
        true
    }

    /// False only for `none`.
    fn predicts(&self) -> bool {
        true
    }

    /// The memory of one fit to rows of this size.
    fn footprint(&self, input: Extent) -> Footprint {
        Footprint::usual(input)
    }

    /// What a fit to `input` holds while it scores `rows` rows, besides their scores.
    fn scoring_bytes(&self, _input: Extent, _rows: usize) -> usize {
        0
    }
}

family!(
    Model,
    "model",
    [
        Entry::of::<NoModel>(),
        Entry::of::<Logit>(),
        Entry::of::<LinearSvm>(),
        Entry::of::<Tree>(),
        Entry::of::<Forest>(),
        Entry::of::<Boost>(),
        Entry::of::<Knn>(),
    ],
    crate::external::entries
);

/// What a model's scores are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Output {
    /// Probabilities that come from log odds.
    Logistic,
    /// Probabilities that are shares of votes, and so are often exactly 0 or 1.
    Votes,
    /// Margins.
    Margin,
    /// Known only once it is fitted.
    Unknown,
}

/// What one fit is given.
pub struct Fit<'a> {
    /// The rows to learn from.
    pub training: &'a Training,
    /// The columns to use, in ascending order. There is at least one.
    pub features: &'a [usize],
    /// The fit before this one on a selection path: the same model, rows and seed, with more
    /// features. A path always runs the same way, so starting from it keeps results repeatable.
    pub previous: Option<&'a dyn Fitted>,
    /// The seed, and the place for fallbacks.
    pub context: &'a Context,
}

impl<'a> Fit<'a> {
    /// The previous fit, as the model's own type.
    pub fn previous_as<T: Fitted>(&self) -> Option<&'a T> {
        (self.previous? as &dyn Any).downcast_ref()
    }
}

/// A fitted classifier.
pub trait Fitted: Any + Send + Sync {
    /// Scores rows that have every column of the training rows, used or not.
    fn scores(&self, x: ArrayView2<f64>) -> Result<Scores, Failure>;

    /// One value for each of [`Fit::features`]; higher is more important. It is `None` for a
    /// model that has no importances, and fails if a model that has them cannot give them.
    fn importance(&self) -> Result<Option<Vec<f64>>, Failure>;

    /// One value for each of `features`, which ascend, and whose columns of `rows` it was fitted on.
    fn feature_importance(&self, rows: &Training, features: &[usize]) -> Result<Vec<f64>, Failure> {
        let by_column = self
            .importance()?
            .ok_or_else(|| Failure("the model gave no importances".to_owned()))?;
        Ok(rows.summed_by_feature(features, &by_column))
    }

    /// What [`Model::restore`] needs to predict as this does.
    fn store(&self) -> Result<Value, Failure> {
        Err(not_storable())
    }
}

fn not_storable() -> Failure {
    Failure("a fit of this model cannot be stored".to_owned())
}

/// [`Model::restore`], for a fit that stores itself whole.
fn restored<T: Fitted + DeserializeOwned>(stored: Value) -> Result<Box<dyn Fitted>, Failure> {
    Ok(Box::new(crate::context::from_stored::<T>(stored)?))
}

impl dyn Fitted {
    /// [`Fitted::scores`], if there is a finite one for each row.
    pub(crate) fn checked_scores(&self, x: ArrayView2<f64>) -> Result<Scores, Failure> {
        checked(self.scores(x)?, x.nrows())
    }
}

/// `scores`, if there is a finite one for each of `rows` rows.
pub(crate) fn checked(scores: Scores, rows: usize) -> Result<Scores, Failure> {
    if scores.values().len() != rows || !scores.values().iter().all(|score| score.is_finite()) {
        return Err(Failure(format!(
            "the model did not give a finite score to each of {rows} rows"
        )));
    }
    Ok(scores)
}

/// Fits nothing, for a study of rankings alone. Its rows have selection metrics only.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct NoModel {}

impl Parameters for NoModel {
    const NAME: &str = "none";
    const VERSION: u32 = 1;
    const SOURCE: &str = "";
}

impl Model for NoModel {
    fn fit(&self, _: &Fit) -> Result<Box<dyn Fitted>, Failure> {
        Err(Failure("the model `none` cannot be fitted".to_owned()))
    }

    fn has_importance(&self) -> bool {
        false
    }

    fn predicts(&self) -> bool {
        false
    }

    fn footprint(&self, input: Extent) -> Footprint {
        Footprint::new(input, 0)
    }
}
