//! The principal component loading score.

use ndarray::Array2;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Ranking;
use super::quantified::Quantified;
use crate::algebra::{Digits, column_means, principal_axes};
use crate::data::MAX_FEATURES;
use crate::method::Parameters;
use crate::{Context, Extent, Failure, Footprint, Training};

/// How often categories may be quantified anew. Little changes after the first time.
const ROUNDS: usize = 2;

/// The sum of a feature's absolute loadings on the first principal components. It ignores the
/// labels, and favours features that are correlated with others.
///
/// # Example
///
/// ```
/// # use serde_json::json;
/// # use sim_core::{Method, example, rank::Ranking};
/// let method = Method::<dyn Ranking>::from_value(&json!({ "kind": "pcl", "components": 1 }))?;
/// let scores = method.scores(&example::rows(), &example::context())?;
/// assert!(scores[0].min(scores[1]) > scores[2]); // The first two features carry the signal.
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Pcl {
    /// How many principal components to sum over.
    #[schemars(range(min = 1, max = MAX_FEATURES))]
    pub components: usize,
}

impl Default for Pcl {
    fn default() -> Self {
        Self { components: 2 }
    }
}

impl Parameters for Pcl {
    const NAME: &str = "pcl";
    const VERSION: u32 = 2;
    const SOURCE: &str = "Matharaarachchi, Domaratzki and Muthukumarana (2021)";
}

impl Pcl {
    /// The principal axes, with one entry a feature.
    fn axes(&self, training: &Training) -> Result<Array2<f64>, Failure> {
        let axes_of = |x: &Array2<f64>, means: &[f64]| {
            principal_axes(x.view(), means, self.components, Digits::Five)
        };
        if training.categories.is_empty() {
            return axes_of(&training.x, &training.means());
        }
        let mut quantified = Quantified::new(training);
        let mut axes = axes_of(&quantified.x, &column_means(quantified.x.view()))?;
        for _ in 0..ROUNDS {
            if !quantified.follow(axes.view()) {
                break;
            }
            axes = axes_of(&quantified.x, &column_means(quantified.x.view()))?;
        }
        Ok(axes)
    }
}

impl Ranking for Pcl {
    fn scores(&self, training: &Training, context: &Context) -> Result<Vec<f64>, Failure> {
        let axes = self.axes(training)?;
        if axes.nrows() < self.components.min(training.features()) {
            context.note(format!(
                "`pcl` found variance in fewer than {} components, and used those",
                self.components
            ));
        }
        let loadings = axes.columns().into_iter();
        Ok(loadings.map(|loadings| loadings.iter().map(|loading| loading.abs()).sum()).collect())
    }

    fn footprint(&self, input: Extent) -> Footprint {
        let axes = self.components.min(input.rows).min(input.columns) * input.columns;
        // Rows that have indicators are copied, with one column a feature.
        Footprint::new(input, 3 * input.gram_bytes() + 2 * axes * size_of::<f64>())
            .plus(input.bytes())
    }
}
