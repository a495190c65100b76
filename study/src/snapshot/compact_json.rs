//! A JSON value that is kept as text.

use serde::{Deserialize, Serialize};
use serde_json::Value;

/// A small table takes a tenth of the memory this way, and a study may have 100,000 of them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(from = "Value", into = "Value")]
pub struct CompactJson(Box<str>);

impl CompactJson {
    /// The value, to the last bit of its numbers.
    pub fn value(&self) -> Value {
        serde_json::from_str(&self.0).expect("it was written from a value")
    }
}

impl From<Value> for CompactJson {
    fn from(value: Value) -> Self {
        Self(value.to_string().as_str().into())
    }
}

impl From<CompactJson> for Value {
    fn from(json: CompactJson) -> Self {
        json.value()
    }
}
