//! Z-scores of a reducer's columns.

use ndarray::{Array1, Array2, ArrayView2};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{Projection, Reduced};
use crate::Failure;
use crate::algebra::{column_means, column_squares};
use crate::context::from_stored;

/// `inner`, with columns of mean 0 and variance 1 on the `training` rows. A column that is constant
/// there becomes zeros.
pub(super) fn standardised(
    inner: impl Projection + Serialize + 'static,
    training: ArrayView2<f64>,
) -> Reduced {
    let latent = inner.encode(training);
    let means = column_means(latent.view());
    let squares = Array1::from(column_squares(latent.view(), &means));
    let spreads = squares.mapv(|sum| (sum / training.nrows() as f64).sqrt());
    let projection = Standardised { inner, means: means.into(), spreads };
    Reduced { latent: projection.z_scores(latent), projection: Box::new(projection) }
}

/// Reads back what [`standardised`] made of a `P`.
pub(super) fn restored<P>(stored: Value) -> Result<Box<dyn Projection>, Failure>
where
    P: Projection + Serialize + DeserializeOwned + 'static,
{
    Ok(Box::new(from_stored::<Standardised<P>>(stored)?))
}

#[derive(Serialize, Deserialize)]
struct Standardised<P> {
    inner: P,
    means: Array1<f64>,
    spreads: Array1<f64>,
}

impl<P> Standardised<P> {
    fn z_scores(&self, latent: Array2<f64>) -> Array2<f64> {
        let factors = self.spreads.mapv(|spread| if spread > 0.0 { 1.0 / spread } else { 0.0 });
        (latent - &self.means) * &factors
    }
}

impl<P: Projection + Serialize> Projection for Standardised<P> {
    fn encode(&self, x: ArrayView2<f64>) -> Array2<f64> {
        self.z_scores(self.inner.encode(x))
    }

    fn store(&self) -> Result<Value, Failure> {
        Ok(json!(self))
    }

    fn decode(&self, latent: ArrayView2<f64>) -> Array2<f64> {
        self.inner.decode((&latent * &self.spreads + &self.means).view())
    }
}
