//! The columns that tell cells apart.

use std::collections::HashMap;

use arrow_array::cast::AsArray;
use arrow_array::types::{Float64Type, Int64Type};
use arrow_array::{Array, ArrayRef};
use arrow_schema::DataType;
use sim_core::method::same_name;
use store::Labeller;
use study::snapshot::EVALUATION_PREFIX;
use study::{Snapshot, VALIDATE_ON};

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
    /// Whether it is a key of the evaluation, whose levels share their data.
    pub(super) is_evaluation: bool,
    /// Numbers ascend; names keep the order of the study file.
    pub(super) levels: Vec<Value>,
    /// The level of each scenario or pipeline.
    pub codes: Vec<u32>,
    /// Whether a level tells that the test rows chose the subset.
    pub(super) names_selector: bool,
    /// Whether a level tells that the inner folds were made of resampled rows.
    pub(super) names_validation: bool,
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
            is_evaluation: false,
            levels,
            codes,
            names_selector: name == "selector",
            names_validation: name == VALIDATE_ON,
        }
    }

    /// The scenario's columns, as an export has them, and then the stages.
    pub fn all(snapshot: &Snapshot) -> Vec<Self> {
        let labeller = Labeller::new(snapshot);
        let (columns, evaluation) = (labeller.scenario_columns(), snapshot.evaluation_columns());
        let (of_data, of_evaluation) = columns.split_at(columns.len() - evaluation.len());
        let of_evaluation = of_evaluation.iter().zip(&evaluation).map(|((name, array), column)| {
            // `folds` is taken among the columns of results, but not among factors.
            let is_taken = of_data.iter().any(|(name, _)| *name == column.key);
            let name = if is_taken { name } else { &column.key };
            Self { is_evaluation: true, ..Self::new(name, false, values(array)) }
        });
        let stages = snapshot.label_columns().into_iter().map(|name| {
            let labels = snapshot.pipelines.iter().map(|it| it.labels.get(name).into());
            Self::new(name, true, labels.collect())
        });
        let of_data = of_data.iter().map(|(name, array)| Self::new(name, false, values(array)));
        let mut all: Vec<Self> = of_data.chain(of_evaluation).chain(stages).collect();
        // Where `validate_on` follows from the resampler, figures show only the resampler.
        let mut rows_of = HashMap::new();
        let follows = snapshot.pipelines.iter().map(|it| &it.labels).all(|labels| {
            let own = labels.get(VALIDATE_ON);
            *rows_of.entry(labels.get("resampler")).or_insert(own) == own
        });
        for factor in all.iter_mut().filter(|it| follows && it.is_stage) {
            factor.names_validation = factor.name == "resampler";
        }
        all
    }

    /// The position among `factors` of the one called `name`, in any letter case.
    pub fn position(factors: &[Self], name: &str) -> Result<usize, Refusal> {
        let names = || factors.iter().map(|factor| factor.name.as_str());
        let key = name.trim().strip_prefix(EVALUATION_PREFIX).unwrap_or_default();
        (names().position(|own| same_name(own, name.trim())))
            .or_else(|| factors.iter().position(|it| it.is_evaluation && same_name(&it.name, key)))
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
