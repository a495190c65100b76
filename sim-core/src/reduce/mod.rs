//! Reducers, which replace the prepared columns with fewer.

mod autoencoder;
mod pca;
mod standardised;

use ndarray::{Array2, ArrayView2};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

pub use autoencoder::Autoencoder;
pub use pca::Pca;

use crate::method::{Entry, Parameters, family};
use crate::{Context, Extent, Failure, Footprint, Sample};

/// Learns a projection from training rows.
pub trait Reducer: Send + Sync + 'static {
    /// What it learned, or `None` to keep the columns as they are.
    fn fit(&self, sample: &Sample, context: &Context) -> Result<Option<Reduced>, Failure>;

    /// The projection that gave [`Projection::store`].
    fn restore(&self, _stored: Value) -> Result<Box<dyn Projection>, Failure> {
        Err(not_storable())
    }

    /// The memory of learning from rows of this size, and the most columns that it gives.
    fn footprint(&self, input: Extent) -> Footprint {
        Footprint::usual(input)
    }
}

/// A projection, and the rows that it was learned from.
pub struct Reduced {
    /// The map, for other rows.
    pub projection: Box<dyn Projection>,
    /// The training rows, encoded.
    pub latent: Array2<f64>,
}

/// A fitted map from prepared columns to latent ones.
pub trait Projection: Send + Sync {
    /// The latent columns of `x`, row-major. Each row's depend on that row alone.
    fn encode(&self, x: ArrayView2<f64>) -> Array2<f64>;

    /// The prepared rows that `latent` stands for, row-major.
    fn decode(&self, latent: ArrayView2<f64>) -> Array2<f64>;

    /// What [`Reducer::restore`] needs to map as this does.
    fn store(&self) -> Result<Value, Failure> {
        Err(not_storable())
    }
}

fn not_storable() -> Failure {
    Failure("a fit of this reducer cannot be stored".to_owned())
}

family!(
    Reducer,
    "reducer",
    [Entry::of::<NoReducer>(), Entry::of::<Pca>(), Entry::of::<Autoencoder>()]
);

/// Keeps the prepared columns.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct NoReducer {}

impl Parameters for NoReducer {
    const NAME: &str = "none";
    const VERSION: u32 = 1;
    const SOURCE: &str = "";
}

impl Reducer for NoReducer {
    fn fit(&self, _: &Sample, _: &Context) -> Result<Option<Reduced>, Failure> {
        Ok(None)
    }

    fn footprint(&self, input: Extent) -> Footprint {
        Footprint::new(input, 0)
    }
}
