//! One classification tree.

use std::sync::{Mutex, PoisonError};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::cart::{FittedTrees, Grower, Grown, Limits, Searches};
use super::{Candidates, ClassWeight, Fit, Fitted, Model, Output};
use crate::kernel::node_rows::Weighted;
use crate::method::Parameters;
use crate::{Extent, Failure, Footprint};

/// A decision tree with exact Gini splits at midpoints, fully grown unless limited. A feature's
/// importance is its share of the decrease in impurity.
///
/// # Example
///
/// ```
/// # use serde_json::json;
/// let methods = json!({ "model": { "kind": "tree", "max_depth": 3 } });
/// let split = sim_core::example::holdout(methods)?;
/// assert!(split.metrics.get("roc_auc") > Some(0.75));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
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
    const VERSION: u32 = 2;
    const SOURCE: &str = "Breiman et al. (1984), as scikit-learn's DecisionTreeClassifier";
}

/// Keeps its searches, until the next fit on a selection path takes them.
type FittedTree = FittedTrees<Mutex<Searches>>;

impl Model for Tree {
    fn fit(&self, fit: &Fit) -> Result<Box<dyn Fitted>, Failure> {
        Ok(Box::new(self.grow(fit)?))
    }

    fn score_candidates(&self, candidates: &Candidates) {
        candidates.in_groups(
            |it: &Self| (it.limits.min_samples_leaf, it.class_weight),
            |group| {
                let limits = Limits::loosest(group.iter().map(|it| &it.model.limits));
                let grown = Self { limits, ..*group[0].model }.grow(candidates.fit)?.grown;
                grown.score_pruned(group, candidates.x, |it| (&it.limits, 1));
                Ok(())
            },
        );
    }

    fn restore(&self, stored: Value) -> Result<Box<dyn Fitted>, Failure> {
        Grown::restored(stored)
    }

    fn output(&self) -> Output {
        Output::Votes
    }

    fn footprint(&self, input: Extent) -> Footprint {
        self.limits.footprint(input, 1, 1.0)
    }
}

impl Tree {
    fn grow(&self, fit: &Fit) -> Result<FittedTree, Failure> {
        let (y, features) = (&fit.training.y, fit.features.len());
        let [negative, positive] = self.class_weight.weights(y);
        let mut searches =
            fit.previous_as::<FittedTree>().map_or_else(Searches::default, |wider| {
                std::mem::take(&mut *wider.reused.lock().unwrap_or_else(PoisonError::into_inner))
            });
        // The fits of a path share a seed, and each must break its ties anew.
        let mut ties = fit.context.seed.nth("ties", features).stream();
        let grown = Grower::run(fit, &self.limits, (features, positive / negative), |grower| {
            grower.grow_after(&mut searches, &Weighted::new(&vec![1; y.len()], y), &mut ties);
        })?;
        Ok(FittedTree { grown, reused: Mutex::new(searches) })
    }
}
