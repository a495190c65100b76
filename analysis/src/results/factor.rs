//! The columns that tell cells apart.

use std::collections::HashMap;

use arrow_array::cast::AsArray;
use arrow_array::types::{Float64Type, Int64Type};
use arrow_array::{Array, ArrayRef};
use arrow_schema::DataType;
use sim_core::method::same_name;
use store::Labeller;
use study::Snapshot;

use super::cell::Cell;
use crate::Refusal;
use crate::table::Value;

/// A column of the scenarios or of the pipelines.
#[derive(Clone, Debug)]
pub struct Factor {
    /// The column's name.
    pub name: String,
    /// What its level "none" has none of.
    pub(super) noun: String,
    /// Whether it belongs to the pipeline, and not to the scenario.
    pub is_stage: bool,
    /// Numbers ascend; names keep the order of the study file.
    pub(super) levels: Vec<Value>,
    /// The level of each scenario or pipeline.
    pub codes: Vec<u32>,
    /// Whether a level tells that the test rows chose the subset.
    pub(super) names_selector: bool,
}

impl Factor {
    pub(super) fn new(name: &str, is_stage: bool, values: Vec<Value>) -> Self {
        let mut levels = values.clone();
        levels.sort_by(|left, right| {
            let size = |value: &Value| value.number().unwrap_or(f64::INFINITY);
            size(left).total_cmp(&size(right))
        });
        let mut positions = HashMap::new();
        levels.retain(|level| {
            let next = positions.len() as u32;
            *positions.entry(level.exact()).or_insert(next) == next
        });
        let codes = values.iter().map(|value| positions[&value.exact()]).collect();
        Self {
            name: name.to_owned(),
            noun: name.to_owned(),
            is_stage,
            levels,
            codes,
            names_selector: name == "selector",
        }
    }

    /// The scenario's columns, as an export has them, and then the stages.
    pub fn all(snapshot: &Snapshot) -> Vec<Self> {
        let labeller = Labeller::new(snapshot);
        let scenarios = labeller.scenario_columns().iter();
        let stages = snapshot.label_columns().into_iter().map(|name| {
            let labels = snapshot.pipelines.iter().map(|it| it.labels.get(name).into());
            Self::new(name, true, labels.collect())
        });
        scenarios.map(|(name, array)| Self::new(name, false, values(array))).chain(stages).collect()
    }

    /// The position among `factors` of the one called `name`, in any letter case.
    pub fn position(factors: &[Self], name: &str) -> Result<usize, Refusal> {
        let names = || factors.iter().map(|factor| factor.name.as_str());
        (names().position(|own| same_name(own, name.trim())))
            .ok_or_else(|| Refusal::unknown("factor", name, names()))
    }

    pub(super) fn code(&self, cell: Cell) -> u32 {
        self.codes[if self.is_stage { cell.pipeline } else { cell.scenario }]
    }
}

fn values(array: &ArrayRef) -> Vec<Value> {
    let value = |row| match array.data_type() {
        _ if array.is_null(row) => Value::Null,
        DataType::Int64 => Value::Count(array.as_primitive::<Int64Type>().value(row)),
        DataType::Float64 => array.as_primitive::<Float64Type>().value(row).into(),
        DataType::Boolean => array.as_boolean().value(row).into(),
        _ => array.as_string::<i32>().value(row).into(),
    };
    (0..array.len()).map(value).collect()
}
