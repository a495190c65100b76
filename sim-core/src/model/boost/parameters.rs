//! The parameters of `boost`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::data::MAX_ROWS;
use crate::method::Parameters;
use crate::model::ClassWeight;

/// Trees on binned features, grown leaf by leaf, each correcting the log loss of those before it.
/// A feature's importance is the number of splits on it.
///
/// # Example
///
/// ```
/// # use serde_json::json;
/// let methods = json!({ "model": { "kind": "boost", "num_leaves": 7 } });
/// let split = sim_core::example::holdout(methods)?;
/// assert!(split.metrics.get("roc_auc") > Some(0.75));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Boost {
    /// The number of trees.
    #[schemars(range(min = 1, max = 100_000))]
    pub n_estimators: usize,
    /// The share of each tree's correction that is taken.
    #[schemars(extend("exclusiveMinimum" = 0, "maximum" = 10))]
    pub learning_rate: f64,
    /// The most leaves in a tree.
    #[schemars(range(min = 2, max = 4096))]
    pub num_leaves: usize,
    /// The most splits from the root to a leaf; no limit if left out.
    #[schemars(range(min = 1, max = 4096))]
    pub max_depth: Option<usize>,
    /// The fewest rows in a leaf. As in LightGBM, a side's rows are estimated from its hessian.
    #[schemars(range(min = 1, max = MAX_ROWS))]
    pub min_child_samples: usize,
    /// The most bins that a feature is cut into.
    #[schemars(range(min = 3, max = 256))]
    pub max_bin: usize,
    /// The L2 penalty on the values of leaves.
    #[schemars(range(min = 0, max = 1000))]
    pub reg_lambda: f64,
    /// "balanced" makes each class count for half.
    pub class_weight: ClassWeight,
}

impl Default for Boost {
    fn default() -> Self {
        Self {
            n_estimators: 100,
            learning_rate: 0.1,
            num_leaves: 31,
            max_depth: None,
            min_child_samples: 20,
            max_bin: 255,
            reg_lambda: 0.0,
            class_weight: ClassWeight::None,
        }
    }
}

impl Parameters for Boost {
    const NAME: &str = "boost";
    const VERSION: u32 = 2;
    const SOURCE: &str = "Ke et al. (2017), as LightGBM's LGBMClassifier";
}
