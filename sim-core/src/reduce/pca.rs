//! Principal component analysis.

use ndarray::{Array1, Array2, ArrayView2, Axis};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::standardised::{restored, standardised};
use super::{Projection, Reduced, Reducer};
use crate::algebra::{Digits, column_means, principal_axes};
use crate::data::MAX_FEATURES;
use crate::kernel::{product, set_product};
use crate::method::Parameters;
use crate::{Context, Extent, Failure, Footprint, Sample};

/// The first principal components of the training rows, as z-scores.
///
/// # Example
///
/// ```
/// # use serde_json::json;
/// # use sim_core::{Method, example, reduce::Reducer};
/// let method = Method::<dyn Reducer>::from_value(&json!({ "kind": "pca", "components": 2 }))?;
/// let reduced = method.fit(&example::rows(), &example::context())?;
/// assert_eq!(reduced.map(|it| it.latent.dim()), Some((200, 2)));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Pca {
    /// How many components to keep; fewer if the training rows vary in fewer directions.
    #[schemars(range(min = 1, max = MAX_FEATURES))]
    pub components: usize,
}

impl Default for Pca {
    fn default() -> Self {
        Self { components: 64 }
    }
}

impl Parameters for Pca {
    const NAME: &str = "pca";
    const VERSION: u32 = 2;
    const SOURCE: &str = "Hotelling (1933), as scikit-learn's PCA(whiten=True)";
}

impl Reducer for Pca {
    fn fit(&self, sample: &Sample, _: &Context) -> Result<Option<Reduced>, Failure> {
        let means = column_means(sample.x.view());
        let axes = principal_axes(sample.x.view(), &means, self.components, Digits::Ten)?;
        if axes.is_empty() {
            return Err(Failure(
                "`pca` needs a column that varies among the training rows".to_owned(),
            ));
        }
        Ok(Some(standardised(Axes { means: means.into(), axes }, sample.x.view())))
    }

    fn restore(&self, stored: Value) -> Result<Box<dyn Projection>, Failure> {
        restored::<Axes>(stored)
    }

    fn footprint(&self, input: Extent) -> Footprint {
        let Extent { rows, columns, .. } = input;
        let rank = rows.min(columns);
        let kept = self.components.min(rank);
        // The dot products, and their eigenvectors twice; the axes, and their transpose.
        let values = 3 * rank * rank + 2 * kept * columns;
        let output = Extent { columns: kept, ..input };
        Footprint { output, ..Footprint::new(input, values * size_of::<f64>()) }
    }
}

#[derive(Serialize, Deserialize)]
struct Axes {
    means: Array1<f64>,
    /// One a row.
    axes: Array2<f64>,
}

impl Projection for Axes {
    fn encode(&self, x: ArrayView2<f64>) -> Array2<f64> {
        // Centring a block at a time saves a copy of `x`.
        const BLOCK: usize = 96;
        let mut latent = Array2::zeros((x.nrows(), self.axes.nrows()));
        let columns = self.axes.t().as_standard_layout().into_owned();
        let blocks =
            latent.axis_chunks_iter_mut(Axis(0), BLOCK).zip(x.axis_chunks_iter(Axis(0), BLOCK));
        for (latent, rows) in blocks {
            set_product(latent, (&rows - &self.means).view(), columns.view());
        }
        latent
    }

    fn decode(&self, latent: ArrayView2<f64>) -> Array2<f64> {
        product(latent, self.axes.view()) + &self.means
    }
}
