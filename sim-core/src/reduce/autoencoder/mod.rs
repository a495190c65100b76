//! The autoencoder of Deep-ExtSMOTE. It computes in single precision.

mod embedding;
mod layer;
mod network;
mod parameters;
mod tensor;
mod training;

use ndarray::{Array1, Array2, ArrayView2, Axis, Zip};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::standardised::{restored, standardised};
use super::{Projection, Reduced, Reducer};
use crate::algebra::{column_means, column_squares};
use crate::data::MAX_VALUES;
use crate::{Context, Extent, Failure, Footprint, Sample};
use network::Network;
pub use parameters::Autoencoder;
use training::{diverged, gather, train};

/// The rows that are encoded or decoded together.
const BLOCK: usize = 128;

impl Autoencoder {
    /// A bound on the number of its weights.
    fn weights(&self, columns: usize) -> usize {
        let widths = || self.hidden.iter().copied().chain([self.latent.min(columns)]);
        2 * [columns].into_iter().chain(widths()).zip(widths()).map(|(a, b)| a * b).sum::<usize>()
    }
}

impl Reducer for Autoencoder {
    fn fit(&self, sample: &Sample, context: &Context) -> Result<Option<Reduced>, Failure> {
        let (x, columns) = (sample.x.view(), sample.x.ncols());
        let weights = self.weights(columns);
        if weights > MAX_VALUES {
            return Err(Failure(format!(
                "an autoencoder on {columns} columns would have {weights} weights, past the limit of {MAX_VALUES}"
            )));
        }
        let means = column_means(x);
        let spread = (column_squares(x, &means).iter().sum::<f64>() / x.len() as f64).sqrt();
        if spread == 0.0 {
            let message = "`autoencoder` needs a column that varies among the training rows";
            return Err(Failure(message.to_owned()));
        }
        let stream = &mut context.seed.stream();
        let network = Network::new(self, columns, &sample.categories, stream);
        let mut coder =
            Coder { network, means: means.into(), spread, latent: self.latent.min(columns) };
        let scaled = coder.scaled(x);
        train(&mut coder.network, scaled.view(), self, stream)?;
        let reduced = standardised(coder, x);
        if reduced.latent.iter().all(|&value| value == 0.0) {
            return Err(diverged("it gives every row the same latent values".to_owned(), self));
        }
        Ok(Some(reduced))
    }

    fn restore(&self, stored: Value) -> Result<Box<dyn Projection>, Failure> {
        restored::<Coder>(stored)
    }

    fn footprint(&self, input: Extent) -> Footprint {
        let Extent { rows, columns, .. } = input;
        let latent = self.latent.min(columns);
        let units = 2 * (columns + self.hidden.iter().sum::<usize>() + latent);
        let batch = self.batch.max(BLOCK).min(rows);
        // Each weight has two moments and a best value. A unit has a value, a gradient and a target.
        let values = 4 * self.weights(columns) + rows * columns + 3 * batch * units;
        let output = Extent { columns: latent, ..input };
        Footprint { output, ..Footprint::new(input, values * size_of::<f32>()) }
    }
}

/// The network, behind a change of origin and one change of unit for all columns, which keeps
/// their proportions and makes training independent of the unit.
#[derive(Serialize, Deserialize)]
struct Coder {
    network: Network,
    means: Array1<f64>,
    spread: f64,
    latent: usize,
}

impl Coder {
    fn scaled(&self, x: ArrayView2<f64>) -> Array2<f32> {
        let (mut scaled, factor) = (Array2::zeros(x.dim()), 1.0 / self.spread);
        let values = Zip::from(&mut scaled).and(x).and_broadcast(&self.means);
        values.for_each(|slot, value, mean| *slot = ((value - mean) * factor) as f32);
        scaled
    }
}

impl Projection for Coder {
    fn encode(&self, x: ArrayView2<f64>) -> Array2<f64> {
        by_blocks(x, self.latent, |rows| {
            let batch = gather(self.scaled(rows).view(), &Vec::from_iter(0..rows.nrows()));
            self.network.encode(batch.view())
        })
    }

    fn decode(&self, latent: ArrayView2<f64>) -> Array2<f64> {
        let decode = |rows: ArrayView2<f64>| self.network.decode(rows.t().mapv(|it| it as f32));
        by_blocks(latent, self.means.len(), decode) * self.spread + &self.means
    }
}

/// Maps each block of rows to a batch, and joins the batches as rows of `width` values.
fn by_blocks(
    x: ArrayView2<f64>,
    width: usize,
    map: impl Fn(ArrayView2<f64>) -> Array2<f32>,
) -> Array2<f64> {
    let mut out = Array2::zeros((x.nrows(), width));
    let blocks = out.axis_chunks_iter_mut(Axis(0), BLOCK).zip(x.axis_chunks_iter(Axis(0), BLOCK));
    for (mut out, rows) in blocks {
        out.zip_mut_with(&map(rows).t(), |slot, &value| *slot = f64::from(value));
    }
    out
}
