//! The principal component loading score.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Ranking;
use crate::algebra::{Digits, principal_axes};
use crate::data::MAX_FEATURES;
use crate::method::Parameters;
use crate::{Context, Extent, Failure, Footprint, Training};

/// The sum of a feature's absolute loadings on the first principal components. It ignores the
/// labels, and favours features that are correlated with others.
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

impl Ranking for Pcl {
    fn scores(&self, training: &Training, context: &Context) -> Result<Vec<f64>, Failure> {
        let axes =
            principal_axes(training.x.view(), &training.means(), self.components, Digits::Five)?;
        if axes.nrows() < self.components.min(training.x.ncols()) {
            context.note(format!(
                "`pcl` found variance in fewer than {} components, and used those",
                self.components
            ));
        }
        let score = |column| axes.column(column).iter().map(|loading| loading.abs()).sum();
        Ok((0..training.features())
            .map(|it| training.columns_of(it).map(score).fold(0.0, f64::max))
            .collect())
    }

    fn footprint(&self, input: Extent) -> Footprint {
        let axes = self.components.min(input.rows).min(input.columns) * input.columns;
        Footprint::new(input, 3 * input.gram_bytes() + 2 * axes * size_of::<f64>())
    }
}
