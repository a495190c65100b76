//! Classifiers.

mod boost;
mod cart;
mod forest;
mod knn;
mod linear;
mod nodes;
pub(crate) mod radial;
mod ranked;
mod smo;
mod training;
mod tree;

use std::any::Any;

use ndarray::ArrayView2;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use boost::Boost;
pub use cart::{Limits, MaxFeatures};
pub use forest::Forest;
pub use knn::{Knn, Votes};
pub use linear::{LinearSvm, Logit};
pub use training::{ClassWeight, Training};
pub use tree::Tree;

use crate::method::{Entry, Parameters, family};
use crate::{Context, Extent, Failure, Footprint};

/// A classifier before it is fitted.
pub trait Model: Send + Sync + 'static {
    /// Learns from training rows, which have both classes.
    fn fit(&self, fit: &Fit) -> Result<Box<dyn Fitted>, Failure>;

    /// Whether its fits give [`Fitted::importance`].
    fn has_importance(&self) -> bool {
        true
    }

    /// False only for `none`.
    fn predicts(&self) -> bool {
        true
    }

    /// The memory of one fit to rows of this size, and of scoring as many.
    fn footprint(&self, input: Extent) -> Footprint {
        Footprint::usual(input)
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
}

/// One score a row, where higher is more likely positive, and the classes that are predicted.
#[derive(Clone, Debug, PartialEq)]
pub struct Scores {
    values: Vec<f64>,
    are_probabilities: bool,
    own_predictions: Option<Vec<bool>>,
}

impl Scores {
    /// Probabilities, which predict positive above 0.5.
    pub fn probabilities(values: Vec<f64>) -> Self {
        Self { values, are_probabilities: true, own_predictions: None }
    }

    /// Margins, which predict positive above 0.
    pub fn margins(values: Vec<f64>) -> Self {
        Self { values, are_probabilities: false, own_predictions: None }
    }

    /// The same scores, from a model that predicts by a rule of its own.
    ///
    /// # Panics
    /// Unless there is one prediction for each score.
    pub fn with_predictions(self, predictions: Vec<bool>) -> Self {
        assert_eq!(predictions.len(), self.values.len(), "one prediction for each score");
        Self { own_predictions: Some(predictions), ..self }
    }

    /// The scores, of either kind.
    pub fn values(&self) -> &[f64] {
        &self.values
    }

    /// Whether the scores are probabilities, and not margins.
    pub fn are_probabilities(&self) -> bool {
        self.are_probabilities
    }

    /// Whether each row is predicted positive.
    pub fn predictions(&self) -> impl Iterator<Item = bool> {
        let threshold = if self.are_probabilities { 0.5 } else { 0.0 };
        self.values.iter().enumerate().map(move |(row, &score)| match &self.own_predictions {
            Some(predictions) => predictions[row],
            None => score > threshold,
        })
    }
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
