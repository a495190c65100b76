//! The ranking that knows nothing.

use rand::RngExt;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Ranking;
use crate::method::Parameters;
use crate::{Context, Extent, Failure, Footprint, Training};

/// A random order: the floor that any other ranking should beat.
///
/// # Example
///
/// ```
/// # use serde_json::json;
/// # use sim_core::{Method, example, rank::Ranking};
/// let method = Method::<dyn Ranking>::from_value(&json!("random"))?;
/// let scores = method.scores(&example::rows(), &example::context())?;
/// assert_eq!(scores.len(), 6);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct RandomOrder {}

impl Parameters for RandomOrder {
    const NAME: &str = "random";
    const VERSION: u32 = 1;
    const SOURCE: &str = "";
}

impl Ranking for RandomOrder {
    fn scores(&self, training: &Training, context: &Context) -> Result<Vec<f64>, Failure> {
        let mut stream = context.seed.stream();
        Ok((0..training.features()).map(|_| stream.random()).collect())
    }

    fn footprint(&self, input: Extent) -> Footprint {
        Footprint::new(input, 64 * input.columns)
    }
}
