//! A random forest.

use std::sync::Arc;

use rand::RngExt;
use rand::distr::Uniform;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::cart::{FittedTrees, Grower, Limits, MaxFeatures};
use super::{ClassWeight, Fit, Fitted, Model};
use crate::Failure;
use crate::data::rows_of_class;
use crate::kernel::node_rows::Weighted;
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
        let tried = self.max_features.of(fit.features.len());
        let bootstraps = match fit.previous_as::<FittedForest>() {
            Some(wider) => Arc::clone(&wider.reused),
            None => self.bootstraps(&fit.training.y, &mut fit.context.seed.child("rows").stream()),
        };
        let grown = Grower::run(fit, &self.limits, (tried, 1.0), |grower| {
            let mut stream = fit.context.seed.child("features").stream();
            bootstraps.iter().for_each(|sample| grower.grow(sample, &mut stream));
        })?;
        Ok(Box::new(FittedForest { grown, reused: bootstraps }))
    }
}

impl Forest {
    /// For each tree, as many draws as there are rows.
    fn bootstraps(&self, y: &[bool], stream: &mut Stream) -> Arc<[Weighted]> {
        let strata = [false, true].map(|class| rows_of_class(y, class));
        let any_row = Uniform::new(0, y.len() as u32).expect("there are rows");
        let mut draw = || match self.class_weight {
            ClassWeight::None => stream.sample(any_row) as usize,
            ClassWeight::Balanced => {
                let rows = &strata[usize::from(stream.random::<bool>())];
                rows[stream.random_range(0..rows.len())]
            }
        };
        let bootstrap = |_| {
            let mut counts = vec![0; y.len()];
            (0..y.len()).for_each(|_| counts[draw()] += 1);
            Weighted::new(&counts, y)
        };
        (0..self.n_estimators).map(bootstrap).collect()
    }
}

/// Keeps its bootstraps: they do not depend on the features, so a selection path draws them once.
type FittedForest = FittedTrees<Arc<[Weighted]>>;
