//! A pipeline that has learned from training rows, and predicts new ones.

use std::collections::BTreeSet;
use std::sync::Arc;

use ndarray::Array2;
use serde::de::Error as _;
use serde::ser::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::{Map, Value};

use super::transform::Transform;
use crate::calibrate::Calibrator;
use crate::context::from_stored;
use crate::model::{BaseRate, Fitted, Model};
use crate::select::Selection;
use crate::{Dataset, Failure, Feature, Method, Scores};

/// What [`fit`](crate::evaluate::fit) gives. Any self-describing format of serde can store it,
/// unless a stage is written in Python or R.
#[derive(Clone, Serialize, Deserialize)]
pub struct FittedPipeline {
    pub(crate) transform: Transform,
    pub(crate) selection: Selection,
    pub(crate) model: Option<FittedModel>,
    pub(crate) decision: Decision,
    pub(crate) chosen: Map<String, Value>,
    pub(crate) notes: BTreeSet<String>,
}

/// A fit, with the method that can read it back.
#[derive(Clone)]
pub(crate) struct FittedModel {
    /// `None` where no feature was selected, so that the base rate stands in.
    pub method: Option<Method<dyn Model>>,
    pub fitted: Arc<dyn Fitted>,
}

/// What turns a model's scores into the pipeline's.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Decision {
    pub calibrator: Calibrator,
    pub threshold: Option<f64>,
}

impl Decision {
    pub fn apply(&self, scores: &Scores) -> Scores {
        let calibrated = self.calibrator.apply(scores);
        match self.threshold {
            Some(threshold) => calibrated.cut_at(threshold),
            None => calibrated,
        }
    }
}

impl FittedPipeline {
    /// Scores and predicts new rows, which have the features of the training rows, in any memory
    /// layout. NaN is a missing value.
    ///
    /// # Errors
    /// If the rows have other features or an infinite value, or the pipeline has no model.
    pub fn predict(&self, x: Array2<f64>) -> Result<Scores, Failure> {
        let model =
            self.model.as_ref().ok_or_else(|| Failure("the pipeline has no model".to_owned()))?;
        let columns = self.transform(x)?;
        let scores = Failure::catch("the model", || model.fitted.checked_scores(columns.view()))?;
        Ok(self.decision.apply(&scores))
    }

    /// The prepared and reduced columns of new rows, selected or not.
    ///
    /// # Errors
    /// If the rows have other features or an infinite value.
    pub fn transform(&self, x: Array2<f64>) -> Result<Array2<f64>, Failure> {
        let unlabelled = vec![false; x.nrows()];
        let rows = Dataset::new(x, unlabelled, Arc::clone(self.transform.inputs()));
        let rows = rows.map_err(|invalid| Failure(invalid.message))?;
        Failure::catch("preparation", || Ok(self.transform.apply(rows.whole())))
    }

    /// The features that the selector chose from.
    pub fn features(&self) -> &Arc<[Feature]> {
        self.transform.features()
    }

    /// What the selector kept of [`Self::features`].
    pub fn selection(&self) -> &Selection {
        &self.selection
    }

    /// The tuned values, under keys such as `resampler.k`, and any `threshold`.
    pub fn chosen(&self) -> &Map<String, Value> {
        &self.chosen
    }

    /// The fallbacks that its stages took.
    pub fn notes(&self) -> &BTreeSet<String> {
        &self.notes
    }
}

impl Serialize for FittedModel {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        (&self.method, self.fitted.store().map_err(S::Error::custom)?).serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for FittedModel {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let (method, stored) = <(Option<Method<dyn Model>>, Value)>::deserialize(deserializer)?;
        let fitted = match &method {
            Some(method) => method.restore(stored).map(Arc::from),
            None => from_stored::<BaseRate>(stored).map(|it| Arc::new(it) as Arc<dyn Fitted>),
        };
        Ok(Self { method, fitted: fitted.map_err(D::Error::custom)? })
    }
}
