//! The parameters of `autoencoder`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Invalid;
use crate::method::Parameters;

const MAX_UNITS: usize = 10_000;
const MAX_HIDDEN_LAYERS: usize = 10;

/// A dense, mirrored network with ReLU between its layers, trained by Adam to reconstruct the
/// training rows with the least squared error. Its middle layer, as z-scores, replaces the
/// columns.
///
/// # Example
///
/// ```
/// # use serde_json::json;
/// # use sim_core::{Method, example, reduce::Reducer};
/// let method = Method::<dyn Reducer>::from_value(&json!({ "kind": "autoencoder", "hidden": [8], "latent": 2 }))?;
/// let reduced = method.fit(&example::rows(), &example::context())?;
/// assert_eq!(reduced.map(|it| it.latent.dim()), Some((200, 2)));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Autoencoder {
    /// The widths of the layers between the input and the latent one; none makes it linear.
    pub hidden: Vec<usize>,
    /// The number of latent columns; no more than there are prepared columns.
    #[schemars(range(min = 1, max = MAX_UNITS))]
    pub latent: usize,
    /// The most passes over the training rows.
    #[schemars(range(min = 1, max = 100_000))]
    pub epochs: usize,
    /// Stops after this many epochs without a lower error on a tenth of the training rows, held
    /// out, and keeps the best weights. 0 trains on every row for all of `epochs`.
    #[schemars(range(max = 100_000))]
    pub patience: usize,
    /// The number of rows in a step.
    #[schemars(range(min = 1, max = 100_000))]
    pub batch: usize,
    /// The size of Adam's steps.
    #[schemars(range(min = 1e-9, max = 1000))]
    pub learning_rate: f64,
    /// The most dimensions in the embedding of a categorical feature, which otherwise has half as
    /// many as it has levels.
    #[schemars(range(min = 1, max = MAX_UNITS))]
    pub embedding: usize,
}

impl Default for Autoencoder {
    fn default() -> Self {
        Self {
            hidden: vec![256],
            latent: 256,
            epochs: 50,
            patience: 5,
            batch: 32,
            learning_rate: 0.001,
            embedding: 50,
        }
    }
}

impl Parameters for Autoencoder {
    const NAME: &str = "autoencoder";
    const VERSION: u32 = 1;
    const SOURCE: &str = "Matharaarachchi, Domaratzki and Muthukumarana (2025)";

    fn resolve(self) -> Result<Self, Invalid> {
        let hidden = &self.hidden;
        if hidden.len() > MAX_HIDDEN_LAYERS || hidden.iter().any(|it| !(1..=MAX_UNITS).contains(it))
        {
            let message = format!(
                "`hidden` is up to {MAX_HIDDEN_LAYERS} widths from 1 to {MAX_UNITS}, not {hidden:?}"
            );
            return Err(Invalid::at("hidden", message));
        }
        Ok(self)
    }
}
