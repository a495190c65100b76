//! Recursive feature elimination.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Order, Search, Selector, Sizing, Strategy};
use crate::Invalid;
use crate::method::Parameters;

/// Refits the model and drops its least important feature, down to one, and keeps the size with
/// the best F1.
///
/// # Example
///
/// ```
/// # use serde_json::json;
/// let methods = json!({ "selector": "rfe", "model": "logit" });
/// let split = sim_core::example::holdout(methods)?;
/// assert!(split.selection.kept.iter().any(|&feature| feature < 2));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Rfe {
    /// The sizes tried.
    #[serde(flatten)]
    pub search: Search,
}

impl Parameters for Rfe {
    const NAME: &str = "rfe";
    const VERSION: u32 = 2;
    const SOURCE: &str = "Guyon, Weston, Barnhill and Vapnik (2002), as scikit-learn's RFECV";

    fn resolve(self) -> Result<Self, Invalid> {
        self.search.check().map(|()| self)
    }
}

impl Selector for Rfe {
    fn strategy(&self) -> Strategy<'_> {
        Strategy::Path(Order::Eliminated, Sizing::Searched(&self.search))
    }
}
