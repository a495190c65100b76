//! Principal component loading feature selection.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Order, RankBy, Search, Selector, Sizing, Strategy};
use crate::Invalid;
use crate::method::{Parameters, Spec};

/// Ranks the features, fits the model on the first 1, 2, ... of them, and keeps the size with the
/// best F1.
///
/// # Example
///
/// ```
/// # use serde_json::json;
/// let methods = json!({ "selector": { "kind": "pclfs", "components": 1 }, "model": "logit" });
/// let split = sim_core::example::holdout(methods)?;
/// assert!(split.selection.kept.iter().any(|&feature| feature < 2));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Pclfs {
    /// The order of the features.
    #[serde(flatten)]
    pub rank_by: RankBy,
    /// The sizes tried.
    #[serde(flatten)]
    pub search: Search,
}

impl Parameters for Pclfs {
    const NAME: &str = "pclfs";
    const VERSION: u32 = 2;
    const SOURCE: &str = "Matharaarachchi, Domaratzki and Muthukumarana (2021), \
        Machine Learning with Applications 6, 100170";

    fn resolve(mut self) -> Result<Self, Invalid> {
        self.rank_by.resolve()?;
        self.search.check()?;
        Ok(self)
    }

    fn children(&self) -> Vec<Arc<Spec>> {
        vec![Arc::clone(self.rank_by.ranking.spec())]
    }
}

impl Selector for Pclfs {
    fn strategy(&self) -> Strategy<'_> {
        Strategy::Path(Order::Ranked(&self.rank_by.ranking), Sizing::Searched(&self.search))
    }
}
