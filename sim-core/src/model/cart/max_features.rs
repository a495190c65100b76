//! How many features a forest's split chooses among.

use std::borrow::Cow;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::method::same_name;

/// How many features are drawn for each split.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Value", into = "Value")]
pub enum MaxFeatures {
    /// The square root of their number.
    #[default]
    Sqrt,
    /// The base-2 logarithm of their number.
    Log2,
    /// This share of them. As in scikit-learn, `1.0` is all and `1` is one.
    Share(f64),
    /// This many, or all if there are fewer.
    Count(usize),
}

impl MaxFeatures {
    pub(in crate::model) fn of(self, features: usize) -> usize {
        let count = match self {
            Self::Sqrt => features.isqrt(),
            Self::Log2 => features.ilog2() as usize,
            Self::Share(share) => (share * features as f64) as usize,
            Self::Count(count) => count,
        };
        count.clamp(1, features)
    }

    /// Whether it can be all of two or more features.
    pub(in crate::model) fn can_be_all(self) -> bool {
        self.of(2) == 2
    }
}

impl TryFrom<Value> for MaxFeatures {
    type Error = String;

    fn try_from(value: Value) -> Result<Self, String> {
        match (value.as_str(), value.as_u64(), value.as_f64()) {
            (Some(word), ..) if same_name(word, "sqrt") => Ok(Self::Sqrt),
            (Some(word), ..) if same_name(word, "log2") => Ok(Self::Log2),
            (_, Some(count), _) if count > 0 => Ok(Self::Count(count as usize)),
            (.., Some(share)) if share > 0.0 && share <= 1.0 => Ok(Self::Share(share)),
            _ => {
                Err(format!("write \"sqrt\", \"log2\", a count or a share up to 1.0, not {value}"))
            }
        }
    }
}

impl From<MaxFeatures> for Value {
    fn from(choice: MaxFeatures) -> Self {
        match choice {
            MaxFeatures::Sqrt => "sqrt".into(),
            MaxFeatures::Log2 => "log2".into(),
            MaxFeatures::Share(share) => share.into(),
            MaxFeatures::Count(count) => count.into(),
        }
    }
}

impl JsonSchema for MaxFeatures {
    fn schema_name() -> Cow<'static, str> {
        "MaxFeatures".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        // No `type` at the top, where a number's would make `1` and `1.0` one value.
        json_schema!({ "anyOf": [{ "enum": ["sqrt", "log2"] }, { "type": "number", "exclusiveMinimum": 0 }] })
    }
}
