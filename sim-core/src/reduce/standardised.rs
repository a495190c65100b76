//! Z-scores of a reducer's columns.

use ndarray::{Array1, Array2, ArrayView2};

use super::Projection;
use crate::algebra::{column_means, column_squares};

/// A projection whose columns have mean 0 and variance 1 on the training rows. A column that is
/// constant there becomes zeros.
pub(super) struct Standardised<P> {
    inner: P,
    means: Array1<f64>,
    spreads: Array1<f64>,
}

impl<P: Projection> Standardised<P> {
    pub fn new(inner: P, training: ArrayView2<f64>) -> Self {
        let latent = inner.encode(training);
        let means = column_means(latent.view());
        let squares = Array1::from(column_squares(latent.view(), &means));
        let spreads = squares.mapv(|sum| (sum / training.nrows() as f64).sqrt());
        Self { inner, means: means.into(), spreads }
    }

    /// Whether every training row has the same latent values.
    pub fn is_constant(&self) -> bool {
        self.spreads.iter().all(|&spread| spread == 0.0)
    }
}

impl<P: Projection> Projection for Standardised<P> {
    fn encode(&self, x: ArrayView2<f64>) -> Array2<f64> {
        let factors = self.spreads.mapv(|spread| if spread > 0.0 { 1.0 / spread } else { 0.0 });
        (self.inner.encode(x) - &self.means) * &factors
    }

    fn decode(&self, latent: ArrayView2<f64>) -> Array2<f64> {
        self.inner.decode((&latent * &self.spreads + &self.means).view())
    }
}
