//! Classification trees with exact Gini splits: what `tree` and `forest` share.

mod grow;
mod max_features;
mod prune;
mod searches;

use ndarray::ArrayView2;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

pub(super) use grow::Grower;
pub use max_features::MaxFeatures;
pub(super) use searches::Searches;

use super::nodes::Trees;
use super::{Fitted, Scores, ranked};
use crate::data::MAX_ROWS;
use crate::{Extent, Failure, Footprint};

/// When a node stops being split.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Limits {
    /// The most splits from the root to a leaf; no limit if left out.
    #[schemars(range(min = 1, max = MAX_ROWS))]
    pub max_depth: Option<usize>,
    /// The fewest rows in a node that is split.
    #[schemars(range(min = 2, max = MAX_ROWS))]
    pub min_samples_split: usize,
    /// The fewest rows in a leaf.
    #[schemars(range(min = 1, max = MAX_ROWS))]
    pub min_samples_leaf: usize,
}

impl Default for Limits {
    fn default() -> Self {
        Self { max_depth: None, min_samples_split: 2, min_samples_leaf: 1 }
    }
}

impl Limits {
    /// The memory of growing `trees` trees on noise, which takes the most leaves: `leaf_share` of
    /// one for each minority row.
    pub(super) fn footprint(&self, input: Extent, trees: usize, leaf_share: f64) -> Footprint {
        let by_rows = input.rows / self.min_samples_leaf.max(self.min_samples_split / 2);
        let by_depth = self.max_depth.map_or(usize::MAX, |depth| 1 << depth.min(32));
        let leaves = ((leaf_share * input.minority as f64) as usize).min(by_rows).min(by_depth) + 1;
        // A node's rows, and their keys in a batch of features.
        let buffers = 64 * input.rows + 48 * input.columns;
        let node_rows = 3 * trees * leaves * size_of::<u32>();
        ranked::footprint(input).plus(buffers + node_rows + Trees::bytes(trees * leaves))
    }
}

/// Trees whose leaves hold the share of positive rows.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Grown {
    pub trees: Trees,
    /// Each feature's share of the decrease in impurity, averaged over the trees.
    pub importance: Vec<f64>,
    /// The training rows in each node, as [`Limits`] count them.
    #[serde(skip)]
    node_rows: Vec<u32>,
}

impl Grown {
    /// The fit that stored these trees.
    pub fn restored(stored: Value) -> Result<Box<dyn Fitted>, Failure> {
        Ok(Box::new(FittedTrees { grown: crate::context::from_stored(stored)?, reused: () }))
    }
}

/// A fit of trees, with what the next fit on a selection path takes over from it.
pub(super) struct FittedTrees<Reused> {
    pub grown: Grown,
    pub reused: Reused,
}

impl<Reused: Send + Sync + 'static> Fitted for FittedTrees<Reused> {
    fn scores(&self, x: ArrayView2<f64>) -> Result<Scores, Failure> {
        let trees = &self.grown.trees;
        let count = trees.len() as f64;
        Ok(Scores::probabilities(trees.sums(x).iter().map(|sum| sum / count).collect()))
    }

    fn store(&self) -> Result<Value, Failure> {
        Ok(json!(self.grown))
    }

    fn importance(&self) -> Result<Option<Vec<f64>>, Failure> {
        Ok(Some(self.grown.importance.clone()))
    }
}
