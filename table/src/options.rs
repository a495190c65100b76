//! What a user says about a data file.

use std::borrow::Cow;
use std::ops::Deref;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::de::{DeserializeOwned, Error as _};
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;

use crate::number::Decimal;

/// The furthest line that `header` can name.
const LAST_HEADER_LINE: usize = 10_000;

/// How to read a data file. Only `target` is needed, unless a message asks for more.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Options {
    /// The column of class labels: its name, or its number from 1.
    pub target: ColumnRef,
    /// The labels of the positive class. By default the rarer of two labels, or all that are not
    /// `negative`.
    #[serde(default)]
    pub positive: List<Label>,
    /// The labels of the negative class; by default all that are not `positive`. If both are
    /// given, rows with other labels are left out.
    #[serde(default)]
    pub negative: List<Label>,
    /// Columns to leave out, by name or number. A `*` in a name stands for any text.
    #[serde(default)]
    pub drop: List<ColumnRef>,
    /// Columns whose values are categories, even if they are numbers; `"*"` for all.
    #[serde(default)]
    pub categorical: List<ColumnRef>,
    /// Columns to use as features although they look like identifiers.
    #[serde(default)]
    pub keep: List<ColumnRef>,
    /// Values that mean "missing", besides an empty cell, `NA`, `?` and the other usual ones.
    #[serde(default)]
    pub missing: List<Label>,
    /// The line that names the columns, or 0 if none does. By default it is told from the content.
    #[serde(default)]
    #[schemars(range(min = 0, max = LAST_HEADER_LINE))]
    pub header: Option<usize>,
    /// The character between fields; a space stands for any run of spaces and tabs. By default it
    /// is told from the content.
    #[serde(default)]
    pub separator: Option<char>,
    /// The decimal mark, `"."` or `","`, for a file that leaves open what `1,234` means.
    #[serde(default)]
    pub decimal: Option<Decimal>,
    /// The encoding of a text file, such as `"windows-1250"`. By default it is told from the content.
    #[serde(default)]
    pub encoding: Option<String>,
    /// The name of the sheet to read, in a workbook that has several.
    #[serde(default)]
    pub sheet: Option<String>,
}

impl Options {
    /// Defaults for everything but the target.
    pub fn new(target: impl Into<ColumnRef>) -> Self {
        Self {
            target: target.into(),
            positive: List::default(),
            negative: List::default(),
            drop: List::default(),
            categorical: List::default(),
            keep: List::default(),
            missing: List::default(),
            header: None,
            separator: None,
            decimal: None,
            encoding: None,
            sheet: None,
        }
    }
}

/// A column of a data file.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(untagged)]
pub enum ColumnRef {
    /// Its number from 1.
    Number(usize),
    /// Its name, in any letter case. Digits that name no column are a number.
    Name(String),
}

impl From<&str> for ColumnRef {
    fn from(name: &str) -> Self {
        Self::Name(name.to_owned())
    }
}

impl From<usize> for ColumnRef {
    fn from(number: usize) -> Self {
        Self::Number(number)
    }
}

impl<'de> Deserialize<'de> for ColumnRef {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match Value::deserialize(deserializer)? {
            Value::String(name) => Ok(Self::Name(name)),
            other => other.as_u64().map(|number| Self::Number(number as usize)).ok_or_else(|| {
                D::Error::custom(format!("a column is a name or a number from 1, not {other}"))
            }),
        }
    }
}

impl JsonSchema for ColumnRef {
    fn schema_name() -> Cow<'static, str> {
        "column".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({ "type": ["string", "integer"], "minimum": 1 })
    }
}

/// A value of a cell, as text. Labels that are equal as numbers are one label.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Label(pub String);

impl From<&str> for Label {
    fn from(text: &str) -> Self {
        Self(text.to_owned())
    }
}

impl<'de> Deserialize<'de> for Label {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match Value::deserialize(deserializer)? {
            Value::String(text) => Ok(Self(text)),
            value @ (Value::Number(_) | Value::Bool(_)) => Ok(Self(value.to_string())),
            other => Err(D::Error::custom(format!("a label is text or a number, not {other}"))),
        }
    }
}

impl JsonSchema for Label {
    fn schema_name() -> Cow<'static, str> {
        "label".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({ "type": ["string", "number", "boolean"] })
    }
}

/// A list, of which a single item may be written without brackets.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct List<T>(pub Vec<T>);

impl<T> Default for List<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T> Deref for List<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.0
    }
}

impl<T, Item: Into<T>> FromIterator<Item> for List<T> {
    fn from_iter<I: IntoIterator<Item = Item>>(items: I) -> Self {
        Self(items.into_iter().map(Into::into).collect())
    }
}

impl<'de, T: DeserializeOwned> Deserialize<'de> for List<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let items = match Value::deserialize(deserializer)? {
            Value::Array(items) => items,
            item => vec![item],
        };
        let items: Result<_, _> = items.into_iter().map(serde_json::from_value).collect();
        items.map(Self).map_err(D::Error::custom)
    }
}
