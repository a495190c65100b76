//! A fixed number of the best-ranked features.

use std::borrow::Cow;
use std::sync::Arc;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Order, Pclfs, RankBy, Selector, Sizing, Strategy};
use crate::Invalid;
use crate::method::{Parameters, Spec, same_name};

/// Keeps the first features of a ranking.
///
/// # Example
///
/// ```
/// # use serde_json::json;
/// let methods = json!({ "selector": { "kind": "top", "size": 2, "ranking": "anova" }, "model": "logit" });
/// let split = sim_core::example::holdout(methods)?;
/// assert_eq!(split.selection.kept.iter().sum::<usize>(), 1); // Features 0 and 1
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Top {
    /// How many to keep: a number, or "informative" for the true count in simulated data.
    pub size: TopSize,
    /// The order of the features.
    #[serde(flatten)]
    pub rank_by: RankBy,
}

/// How many features `top` keeps.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[serde(try_from = "Value", into = "Value")]
pub enum TopSize {
    /// As many as are informative.
    #[default]
    Informative,
    /// This many.
    Exactly(usize),
}

impl TryFrom<Value> for TopSize {
    type Error = String;

    fn try_from(value: Value) -> Result<Self, String> {
        match (value.as_u64(), value.as_str()) {
            (Some(size), _) => Ok(Self::Exactly(size as usize)),
            (_, Some(word)) if same_name(word, "informative") => Ok(Self::Informative),
            _ => Err(format!("write a whole number or \"informative\", not {value}")),
        }
    }
}

impl From<TopSize> for Value {
    fn from(size: TopSize) -> Self {
        match size {
            TopSize::Informative => "informative".into(),
            TopSize::Exactly(size) => size.into(),
        }
    }
}

impl JsonSchema for TopSize {
    fn schema_name() -> Cow<'static, str> {
        "TopSize".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({ "type": ["integer", "string"], "minimum": 1 })
    }
}

impl Parameters for Top {
    const NAME: &str = "top";
    const VERSION: u32 = 2;
    const SOURCE: &str = Pclfs::SOURCE;

    fn resolve(mut self) -> Result<Self, Invalid> {
        self.rank_by.resolve().map(|()| self)
    }

    fn children(&self) -> Vec<Arc<Spec>> {
        vec![Arc::clone(self.rank_by.ranking.spec())]
    }
}

impl Selector for Top {
    fn strategy(&self) -> Strategy<'_> {
        let sizing = match self.size {
            TopSize::Informative => Sizing::Informative,
            TopSize::Exactly(size) => Sizing::Exactly(size),
        };
        Strategy::Path(Order::Ranked(&self.rank_by.ranking), sizing)
    }
}
