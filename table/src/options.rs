//! What a user says about a data file.

use std::borrow::Cow;
use std::collections::BTreeMap;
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
    /// Two-valued columns to treat as any other number, as imbalanced-learn does; `"*"` for all.
    #[serde(default)]
    pub numeric: List<ColumnRef>,
    /// Columns to use as features although they look like identifiers, dates or leaks.
    #[serde(default)]
    pub keep: List<ColumnRef>,
    /// A column whose rows stay on one side of every split, such as a subject's code. By default
    /// an identifier whose values repeat.
    #[serde(default)]
    pub group: Option<ColumnRef>,
    /// Whether identical rows stay `"together"` on one side of every split, or may fall `"apart"`.
    /// By default together, unless the columns are so coarse that copies arise by chance.
    #[serde(default)]
    #[schemars(with = "Duplicates")]
    pub duplicates: Option<Duplicates>,
    /// Values that mean "missing", besides an empty cell, `NA`, `?` and the other usual ones: in
    /// any column but the target, or by column, as in `{ insulin = [0] }`.
    #[serde(default)]
    pub missing: List<Missing>,
    /// Whether the features are in rows, and the samples in columns.
    #[serde(default)]
    pub transpose: bool,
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
            numeric: List::default(),
            keep: List::default(),
            group: None,
            duplicates: None,
            transpose: false,
            missing: List::default(),
            header: None,
            separator: None,
            decimal: None,
            encoding: None,
            sheet: None,
        }
    }
}

/// What splits do with identical rows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Duplicates {
    /// They stay on one side.
    Together,
    /// They are split like any other rows.
    Apart,
}

/// One entry of the option `missing`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(untagged)]
pub enum Missing {
    /// A value in any column but the target.
    Anywhere(Label),
    /// The values in each of some columns, whose names may have a `*`.
    ByColumn(#[schemars(with = "BTreeMap<String, Value>")] BTreeMap<String, List<Label>>),
}

impl Missing {
    /// Whether `text` is one of its values.
    pub(crate) fn lists(&self, text: &str) -> bool {
        match self {
            Self::Anywhere(value) => value.0 == text,
            Self::ByColumn(columns) => {
                columns.values().flat_map(|it| it.iter()).any(|it| it.0 == text)
            }
        }
    }
}

impl<'de> Deserialize<'de> for Missing {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let entry = match Value::deserialize(deserializer)? {
            columns @ Value::Object(_) => serde_json::from_value(columns).map(Self::ByColumn),
            value => serde_json::from_value(value).map(Self::Anywhere),
        };
        entry.map_err(D::Error::custom)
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
