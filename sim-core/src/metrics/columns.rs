//! The metrics of a study, as named columns, and their values in one split or row.

use std::borrow::Cow;
use std::sync::{Arc, LazyLock};

use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::confusion::{Confusion, share};
use super::evidence::Evidence;
use super::metric::{Input, Metric, Properties};
use super::table;
use crate::method::same_name;
use crate::{Context, Failure, Invalid, Method};

/// A metric, and the name of its column. It is written as the metric's table with a `name`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Value", into = "Value")]
pub struct MetricColumn {
    /// The column's name: by default the metric's own, with `_` for `-`.
    pub name: String,
    /// The metric.
    pub metric: Method<dyn Metric>,
}

impl TryFrom<Value> for MetricColumn {
    type Error = Invalid;

    fn try_from(mut value: Value) -> Result<Self, Invalid> {
        let name = value.as_object_mut().and_then(|table| table.shift_remove("name"));
        let metric = Method::<dyn Metric>::from_value(&value)?;
        let name = match name {
            None => metric.name().replace('-', "_"),
            Some(Value::String(name)) => name,
            Some(other) => {
                return Err(Invalid::at("name", format!("`name` must be text, not {other}")));
            }
        };
        Ok(Self { name, metric })
    }
}

impl From<MetricColumn> for Value {
    fn from(column: MetricColumn) -> Self {
        let mut table = json!(column.metric);
        table["name"] = column.name.into();
        table
    }
}

impl JsonSchema for MetricColumn {
    fn schema_name() -> Cow<'static, str> {
        Method::<dyn Metric>::schema_name()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        Method::<dyn Metric>::json_schema(generator)
    }
}

impl MetricColumn {
    /// Those of `asked` that are neither usual nor repeats.
    pub(crate) fn beyond_the_usual(asked: Vec<Self>) -> Result<Vec<Self>, Invalid> {
        let (usual, mut kept) = (MetricSet::usual(), Vec::new());
        for column in asked {
            if column.metric.is_tuned() {
                return Err(Invalid::at(
                    "metrics",
                    "a metric takes no `tune`; a list gives a column for each value",
                ));
            }
            let mut known = usual.columns.iter().map(|(known, _)| known).chain(&kept);
            match known.find(|known| same_name(&known.name, &column.name)) {
                None => kept.push(column),
                Some(known) if known.metric == column.metric => {}
                Some(Self { name, .. }) => {
                    let message = format!(
                        "two different metrics would be called `{name}`; give each its own `name`"
                    );
                    return Err(Invalid::at("metrics", message));
                }
            }
        }
        Ok(kept)
    }
}

/// Every metric of an evaluation, in the order of their columns. It is cheap to clone.
#[derive(Clone, Debug, PartialEq)]
pub struct MetricSet {
    columns: Arc<[(MetricColumn, Properties)]>,
}

impl MetricSet {
    /// The metrics that every row has.
    pub fn usual() -> Self {
        static USUAL: LazyLock<MetricSet> = LazyLock::new(|| {
            let column = |name| MetricColumn::try_from(json!(name)).expect("it is registered");
            MetricSet::of(table::usual_names().map(column))
        });
        USUAL.clone()
    }

    /// The usual metrics, then `more`.
    pub(crate) fn with(more: &[MetricColumn]) -> Self {
        let usual = Self::usual();
        match more {
            [] => usual,
            _ => Self::of(usual.columns.iter().map(|(column, _)| column).chain(more).cloned()),
        }
    }

    fn of(columns: impl Iterator<Item = MetricColumn>) -> Self {
        let described = |column: MetricColumn| {
            let mut properties = column.metric.properties();
            if !same_name(&column.name, column.metric.name()) {
                properties.title.clone_from(&column.name);
            }
            (column, properties)
        };
        Self { columns: columns.map(described).collect() }
    }

    /// The name and the properties of each.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&str, &Properties)> + Clone {
        self.columns.iter().map(|(column, properties)| (column.name.as_str(), properties))
    }

    /// The value of each.
    ///
    /// # Errors
    /// If a user's metric fails, or any leaves its range.
    pub fn score(&self, evidence: &Evidence, context: &Context) -> Result<Metrics, Failure> {
        let value = |(column, properties): &(MetricColumn, Properties)| match column
            .metric
            .value(evidence, context)?
        {
            Some(value) if !properties.allows(value) => {
                Err(Failure(format!("`{}` came out as {value}, which it cannot be", column.name)))
            }
            value => Ok(value),
        };
        let values = self.columns.iter().map(value).collect::<Result<_, _>>()?;
        Ok(Metrics { set: self.clone(), values })
    }

    /// Each metric's mean over the `splits` that define it. With `pooled` counts, the metrics of
    /// counts come from those.
    pub(crate) fn over(&self, splits: &[&Metrics], pooled: Option<Confusion>) -> Metrics {
        let context = Context::new(crate::Seed::new(0));
        let value = |(at, (column, properties)): (usize, &(MetricColumn, Properties))| {
            if let Some(counts) = pooled.filter(|_| properties.input == Input::Counts) {
                return column.metric.value(&Evidence::of_counts(counts), &context).ok()?;
            }
            mean(splits.iter().filter_map(|split| split.values[at]))
        };
        Metrics { set: self.clone(), values: self.columns.iter().enumerate().map(value).collect() }
    }
}

/// The mean, unless there are no values.
pub(crate) fn mean(values: impl Iterator<Item = f64>) -> Option<f64> {
    let (sum, count) = values.fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    share(sum, count)
}

/// The value of each metric of a [`MetricSet`]; `None` where it is undefined.
#[derive(Clone, Debug, PartialEq)]
pub struct Metrics {
    set: MetricSet,
    values: Vec<Option<f64>>,
}

impl Metrics {
    /// The value of the column called `name`, if there is one and it is defined.
    pub fn get(&self, name: &str) -> Option<f64> {
        self.iter().find(|(own, _)| *own == name)?.1
    }

    /// The name and the value of each.
    pub fn iter(&self) -> impl Iterator<Item = (&str, Option<f64>)> {
        self.set.iter().map(|(name, _)| name).zip(self.values.iter().copied())
    }

    /// The values, in the order of their set.
    pub fn values(&self) -> &[Option<f64>] {
        &self.values
    }
}
