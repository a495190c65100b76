//! Two multivariate normal classes.

use rand::RngExt;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::labelled_rows::{
    IndependentRows, RowDistribution, expected_shape, fill_equicorrelated, training_sample,
};
use super::{Generator, Population, check_shape, count_of_features};
use crate::data::{MAX_FEATURES, MAX_ROWS};
use crate::method::Parameters;
use crate::random::{Stream, normal};
use crate::{Context, Dataset, Failure, Invalid, Shape};

/// The negative class is N(0, S), where S has a unit diagonal. The positive class is shifted on the
/// informative features, and has the covariance `variance_ratio` S. Class counts are binomial.
///
/// # Example
///
/// ```
/// # use serde_json::json;
/// # use sim_core::{Method, example, generate::Generator};
/// let settings = json!({ "kind": "gaussians", "n": 247, "features": 8, "prevalence": 0.2, "shift": 0.6 });
/// let data = Method::<dyn Generator>::from_value(&settings)?.generate(&example::context())?;
/// assert_eq!(data.x.dim(), (247, 8));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Gaussians {
    /// The number of rows.
    #[schemars(range(min = 4, max = MAX_ROWS))]
    pub n: usize,
    /// The number of features.
    #[schemars(range(min = 1, max = MAX_FEATURES))]
    pub features: usize,
    /// How many of the first features are shifted; all if left out.
    #[serde(default)]
    #[schemars(range(max = MAX_FEATURES))]
    pub informative: Option<usize>,
    /// The chance that a row is positive.
    #[schemars(extend("exclusiveMinimum" = 0, "exclusiveMaximum" = 1))]
    pub prevalence: f64,
    /// The positive class's mean on each informative feature.
    #[schemars(range(min = -1e6, max = 1e6))]
    pub shift: f64,
    /// The positive class's covariance over the negative's.
    #[serde(default = "equal_variances")]
    #[schemars(range(max = 1e12), extend("exclusiveMinimum" = 0))]
    pub variance_ratio: f64,
    /// The correlation between any two of the correlated features.
    #[serde(default)]
    #[schemars(range(min = 0, max = 1))]
    pub correlation: f64,
    /// How many of the first features are correlated; all if left out.
    #[serde(default)]
    #[schemars(range(max = MAX_FEATURES))]
    pub correlated: Option<usize>,
}

fn equal_variances() -> f64 {
    1.0
}

impl Parameters for Gaussians {
    const NAME: &str = "gaussians";
    const VERSION: u32 = 1;
    const SOURCE: &str = "Carriero, Luijken, de Hond, Moons, Van Calster and van Smeden (2025), Statistics in Medicine";

    fn resolve(mut self) -> Result<Self, Invalid> {
        self.informative = count_of_features("informative", self.informative, self.features)?;
        self.correlated = count_of_features("correlated", self.correlated, self.features)?;
        check_shape(self.shape()).map(|()| self)
    }
}

impl Gaussians {
    /// How many of the first features have a shift.
    fn shifted(&self) -> usize {
        if self.shift == 0.0 { 0 } else { self.informative.unwrap_or(self.features) }
    }
}

impl Generator for Gaussians {
    fn shape(&self) -> Shape {
        expected_shape(self.n, self.features, self.shifted(), self.prevalence)
    }

    fn generate(&self, context: &Context) -> Result<Dataset, Failure> {
        training_sample(self, context)
    }

    fn population(&self, context: &Context) -> Result<Box<dyn Population>, Failure> {
        let informative = Vec::from_iter((0..self.features).map(|at| at < self.shifted()));
        Ok(IndependentRows::population(self.clone(), &informative, context))
    }
}

impl RowDistribution for Gaussians {
    fn draw(&self, row: &mut [f64], stream: &mut Stream) -> bool {
        let is_positive = stream.random::<f64>() < self.prevalence;
        let (correlated, independent) = row.split_at_mut(self.correlated.unwrap_or(self.features));
        fill_equicorrelated(correlated, self.correlation, stream);
        independent.fill_with(|| normal(stream));
        if is_positive {
            let deviation = self.variance_ratio.sqrt();
            row.iter_mut().for_each(|value| *value *= deviation);
            row[..self.shifted()].iter_mut().for_each(|value| *value += self.shift);
        }
        is_positive
    }
}
