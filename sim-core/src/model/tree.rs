//! One classification tree.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::cart::{FittedTrees, Grower, Grown, Limits};
use super::{ClassWeight, Fit, Fitted, Model};
use crate::Failure;
use crate::kernel::node_rows::Weighted;
use crate::method::Parameters;

/// A decision tree with exact Gini splits at midpoints, fully grown unless limited. A feature's
/// importance is its share of the decrease in impurity.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Tree {
    /// When a node stops being split.
    #[serde(flatten)]
    pub limits: Limits,
    /// "balanced" makes each class count for half.
    pub class_weight: ClassWeight,
}

impl Parameters for Tree {
    const NAME: &str = "tree";
    const VERSION: u32 = 1;
    const SOURCE: &str = "Breiman et al. (1984), as scikit-learn's DecisionTreeClassifier";
}

/// Keeps the features that it was given.
type FittedTree = FittedTrees<Vec<usize>>;

impl Model for Tree {
    fn fit(&self, fit: &Fit) -> Result<Box<dyn Fitted>, Failure> {
        let grown =
            match fit.previous_as::<FittedTree>().and_then(|tree| tree.restricted_to(fit.features))
            {
                Some(grown) => grown,
                None => {
                    let [negative, positive] = self.class_weight.weights(&fit.training.y);
                    Grower::run(
                        fit,
                        &self.limits,
                        (fit.features.len(), positive / negative),
                        |grower| {
                            let once_each =
                                Weighted::new(&vec![1; fit.training.y.len()], &fit.training.y);
                            grower.grow(&once_each, &mut fit.context.seed.stream());
                        },
                    )?
                }
            };
        Ok(Box::new(FittedTree { grown, reused: fit.features.to_vec() }))
    }
}

impl FittedTree {
    /// The same tree, if it uses only `features`: growing it again would change nothing.
    fn restricted_to(&self, features: &[usize]) -> Option<Grown> {
        let is_kept = |feature: &usize| features.binary_search(feature).is_ok();
        self.grown.trees.split_features(0).all(|feature| is_kept(&feature)).then(|| {
            let kept = self.reused.iter().zip(&self.grown.importance).filter(|(it, _)| is_kept(it));
            Grown {
                trees: self.grown.trees.clone(),
                importance: kept.map(|(_, &share)| share).collect(),
            }
        })
    }
}
