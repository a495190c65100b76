//! A random forest.

use rand::RngExt;
use rand::distr::Uniform;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::cart::{Grower, Limits, MaxFeatures};
use super::{ClassWeight, Fit, Fitted, Model};
use crate::Failure;
use crate::data::rows_of_class;
use crate::method::Parameters;
use crate::random::Stream;

/// The mean probability of exact trees, each grown on a bootstrap sample with a fresh draw of
/// features at every split. A feature's importance is its mean share of the decrease in impurity.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Forest {
    /// The number of trees.
    #[schemars(range(min = 1, max = 100_000))]
    pub n_estimators: usize,
    /// The features drawn for each split: "sqrt", "log2", a count, or a share such as 0.5.
    pub max_features: MaxFeatures,
    /// When a node stops being split.
    #[serde(flatten)]
    pub limits: Limits,
    /// "balanced" makes each bootstrap draw either class with equal chance.
    pub class_weight: ClassWeight,
}

impl Default for Forest {
    fn default() -> Self {
        Self {
            n_estimators: 100,
            max_features: MaxFeatures::Sqrt,
            limits: Limits::default(),
            class_weight: ClassWeight::None,
        }
    }
}

impl Parameters for Forest {
    const NAME: &str = "forest";
    const VERSION: u32 = 1;
    const SOURCE: &str = "Breiman (2001), as scikit-learn's RandomForestClassifier";
}

impl Model for Forest {
    fn fit(&self, fit: &Fit) -> Result<Box<dyn Fitted>, Failure> {
        let y = &fit.training.y;
        let strata = match self.class_weight {
            ClassWeight::None => None,
            ClassWeight::Balanced => Some([false, true].map(|class| rows_of_class(y, class))),
        };
        let tried = self.max_features.of(fit.features.len());
        let grown = Grower::run(fit, &self.limits, (tried, 1.0), |grower| {
            let mut stream = fit.context.seed.stream();
            for _ in 0..self.n_estimators {
                bootstrap(grower.weights(), strata.as_ref(), &mut stream);
                grower.grow(&mut stream);
            }
        })?;
        Ok(Box::new(grown))
    }
}

/// Counts how often each row comes up in as many draws as there are rows.
fn bootstrap(counts: &mut [i32], strata: Option<&[Vec<usize>; 2]>, stream: &mut Stream) {
    counts.fill(0);
    let any_row = Uniform::new(0, counts.len() as u32).expect("there are rows");
    for _ in 0..counts.len() {
        let row = match strata {
            None => stream.sample(any_row) as usize,
            Some(strata) => {
                let rows = &strata[usize::from(stream.random::<bool>())];
                rows[stream.random_range(0..rows.len())]
            }
        };
        counts[row] += 1;
    }
}
