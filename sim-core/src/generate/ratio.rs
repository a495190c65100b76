//! The imbalance ratio, in its two spellings.

use std::borrow::Cow;
use std::ops::Range;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Serialize};
use serde_json::Value;

/// Majority rows over minority rows, written as `9` or as `"90:10"`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Value")]
pub struct ImbalanceRatio(pub f64);

impl ImbalanceRatio {
    /// How many of `rows` rows are the minority's, to the nearest row.
    pub fn minority(self, rows: usize) -> usize {
        ((rows as f64 / (1.0 + self.0)).round() as usize).min(rows / 2)
    }

    /// The majority's and the minority's rows that fall to one block of a sample, each counted
    /// from the start of the sample.
    pub(super) fn in_block(self, block: &Range<usize>) -> [Range<usize>; 2] {
        let [before, through] = [block.start, block.end].map(|rows| self.minority(rows));
        [block.start - before..block.end - through, before..through]
    }
}

impl TryFrom<Value> for ImbalanceRatio {
    type Error = String;

    fn try_from(value: Value) -> Result<Self, String> {
        // Whole millionths, so that "0.7:0.3" and "70:30" divide to the same bits.
        let part = |text: &str| {
            Some((text.trim().parse::<f64>().ok()? * 1e6).round()).filter(|&part| part > 0.0)
        };
        let ratio = value.as_f64().or_else(|| {
            let text = value.as_str()?;
            let (majority, minority) = text.split_once(':').unwrap_or((text, "1"));
            Some(part(majority)? / part(minority)?)
        });
        ratio.filter(|ratio| ratio.is_finite() && *ratio >= 1.0).map(Self).ok_or_else(|| {
            format!(
                "write majority:minority, as in \"90:10\", or their ratio, as in 9, not {value}"
            )
        })
    }
}

impl JsonSchema for ImbalanceRatio {
    fn schema_name() -> Cow<'static, str> {
        "ImbalanceRatio".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({ "type": ["number", "string"], "minimum": 1 })
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn spellings_of_one_ratio_are_equal() {
        let read = |value| ImbalanceRatio::try_from(value).unwrap();
        assert_eq!(read(json!("90:10")), read(json!(9)));
        assert_eq!(read(json!("0.7 : 0.3")), read(json!("70:30")));
        assert_eq!(read(json!("70:30")).minority(1000), 300);
    }

    #[test]
    fn a_reversed_or_empty_ratio_is_refused() {
        for value in [json!("10:90"), json!("90:0"), json!("-9:-1"), json!("nine"), json!(0.5)] {
            assert!(ImbalanceRatio::try_from(value).is_err());
        }
    }
}
