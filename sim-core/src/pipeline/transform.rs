//! The fitted map from a table's features to the columns that models learn from.

use std::sync::Arc;

use ndarray::{Array2, ArrayView2};
use serde::de::Error as _;
use serde::ser::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::Value;

use crate::data::Part;
use crate::prepare::Preparation;
use crate::reduce::{Projection, Reduced, Reducer};
use crate::{Context, Failure, Feature, Method, Sample};

/// Preparation, and perhaps a reduction after it. It is cheap to clone.
#[derive(Clone, Serialize, Deserialize)]
pub struct Transform {
    preparation: Arc<Preparation>,
    reduction: Option<Reduction>,
    features: Arc<[Feature]>,
}

#[derive(Clone)]
struct Reduction {
    reducer: Method<dyn Reducer>,
    projection: Arc<dyn Projection>,
}

impl Transform {
    /// Learns to prepare `train`, and prepares it.
    ///
    /// # Errors
    /// If the prepared rows would pass the limit of size, or values are too large to square.
    pub fn prepare(train: Part, scale: bool) -> Result<(Self, Sample), Failure> {
        let (preparation, rows) = Preparation::fit(train, scale)?;
        let features = Arc::clone(preparation.features());
        Ok((Self { preparation: Arc::new(preparation), reduction: None, features }, rows))
    }

    /// This preparation followed by a reducer that learns from its `rows`, and those rows reduced.
    /// `None` if the reducer keeps the columns as they are.
    ///
    /// # Errors
    /// If the reducer fails.
    pub fn reduce(
        &self,
        reducer: &Method<dyn Reducer>,
        rows: &Sample,
        context: &Context,
    ) -> Result<Option<(Self, Sample)>, Failure> {
        Ok(reducer.fit(rows, context)?.map(|Reduced { projection, latent }| {
            let features =
                (1..=latent.ncols()).map(|number| Feature::numeric(format!("z{number}")));
            let transform = Self {
                preparation: Arc::clone(&self.preparation),
                reduction: Some(Reduction {
                    reducer: reducer.clone(),
                    projection: projection.into(),
                }),
                features: features.collect(),
            };
            (
                transform,
                Sample { groups: rows.groups.clone(), ..Sample::numeric(latent, rows.y.clone()) },
            )
        }))
    }

    /// The features that a selector chooses from: the table's own, or a reducer's `z1`, `z2` and so on.
    pub fn features(&self) -> &Arc<[Feature]> {
        &self.features
    }

    /// The name of each column that it gives.
    pub fn column_names(&self) -> Vec<String> {
        match self.reduction {
            Some(_) => self.features.iter().map(|feature| feature.name.clone()).collect(),
            None => self.preparation.column_names(),
        }
    }

    /// The columns of other rows with the features that it was fitted on.
    pub fn apply(&self, rows: Part) -> Array2<f64> {
        let prepared = self.preparation.apply(rows);
        self.encode(prepared.view()).unwrap_or(prepared)
    }

    /// The reduced columns of prepared rows, if it has a reduction.
    pub(crate) fn encode(&self, prepared: ArrayView2<f64>) -> Option<Array2<f64>> {
        Some(self.reduction.as_ref()?.projection.encode(prepared))
    }

    /// Rows of its columns, such as a resampler's new ones, in the table's own units and levels.
    pub fn restore(&self, rows: ArrayView2<f64>) -> Array2<f64> {
        match &self.reduction {
            Some(reduction) => self.preparation.restore(reduction.projection.decode(rows).view()),
            None => self.preparation.restore(rows),
        }
    }

    /// The features of the table that it was fitted on.
    pub(crate) fn inputs(&self) -> &Arc<[Feature]> {
        self.preparation.features()
    }
}

impl Serialize for Reduction {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        (&self.reducer, self.projection.store().map_err(S::Error::custom)?).serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Reduction {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let (reducer, stored) = <(Method<dyn Reducer>, Value)>::deserialize(deserializer)?;
        let projection = reducer.restore(stored).map_err(D::Error::custom)?.into();
        Ok(Self { reducer, projection })
    }
}
