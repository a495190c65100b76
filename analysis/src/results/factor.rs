//! The columns that tell cells apart.

use std::collections::{BTreeSet, HashMap};

use arrow_array::cast::AsArray;
use arrow_array::types::{Float64Type, Int64Type};
use arrow_array::{Array, ArrayRef};
use arrow_schema::DataType;
use sim_core::method::same_name;
use store::Labeller;
use study::{Labels, Snapshot};

use super::{Cell, Results};
use crate::Refusal;
use crate::table::{Style, Table, Value};

/// A factor of some [`Results`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Column(pub(super) usize);

impl Column {
    /// `data`.
    pub const DATA: Self = Self(0);
}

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
        let stages = Labels::NAMES.into_iter().enumerate().map(|(stage, name)| {
            let labels = snapshot.pipelines.iter().map(|it| it.labels.values()[stage].into());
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

impl Results {
    /// The factor called `name`, in any letter case.
    pub fn column(&self, name: &str) -> Result<Column, Refusal> {
        Factor::position(&self.factors, name).map(Column)
    }

    /// The factors whose levels differ between cells, but for those that only describe `data`,
    /// as the sizes of files do.
    pub fn varying(&self) -> Vec<Column> {
        let varies = |&column: &Column| match column {
            Column::DATA => self.count(&[column]) > 1,
            _ => !self.determines(&[Column::DATA], column),
        };
        self.columns().filter(varies).collect()
    }

    /// `data` and the stages, where they vary: what is left after averaging over a grid.
    pub fn coarse(&self) -> Vec<Column> {
        self.varying().into_iter().filter(|&it| it == Column::DATA || self.is_stage(it)).collect()
    }

    pub(crate) fn columns(&self) -> impl Iterator<Item = Column> + use<> {
        (0..self.factors.len()).map(Column)
    }

    pub(crate) fn name(&self, column: Column) -> &str {
        &self.factors[column.0].name
    }

    pub(crate) fn names(&self, columns: &[Column]) -> String {
        columns.iter().map(|&column| self.name(column)).collect::<Vec<_>>().join(", ")
    }

    pub(crate) fn is_stage(&self, column: Column) -> bool {
        self.factors[column.0].is_stage
    }

    /// The stages that are not among `columns`.
    pub(crate) fn other_stages(&self, columns: &[Column]) -> Vec<Column> {
        self.columns().filter(|it| self.is_stage(*it) && !columns.contains(it)).collect()
    }

    /// Equal for cells that agree in `columns`.
    pub(crate) fn key(&self, cell: Cell, columns: &[Column]) -> Vec<u32> {
        columns.iter().map(|column| self.factors[column.0].code(cell)).collect()
    }

    /// The number of combinations of `columns` among its cells.
    pub(crate) fn count(&self, columns: &[Column]) -> usize {
        self.cells.iter().map(|&cell| self.key(cell, columns)).collect::<BTreeSet<_>>().len()
    }

    /// Whether cells that agree in `known` always agree in `column`.
    pub(crate) fn determines(&self, known: &[Column], column: Column) -> bool {
        self.count(known) == self.count(&[known, &[column]].concat())
    }

    pub(crate) fn level(&self, cell: Cell, column: Column) -> &Value {
        let factor = &self.factors[column.0];
        &factor.levels[factor.code(cell) as usize]
    }

    /// A level for people, with a dagger if it is optimistic.
    pub(crate) fn label(&self, cell: Cell, column: Column) -> String {
        let marked = self.factors[column.0].names_selector && self.is_optimistic_at(cell);
        Style::Plain.show(self.level(cell, column)) + if marked { "†" } else { "" }
    }

    /// A cell's levels as a phrase, with the last stage first: "logit, no resampler, n = 200".
    pub(crate) fn describe(&self, cell: Cell, columns: &[Column]) -> String {
        let stages = columns.iter().filter(|&&column| self.is_stage(column)).rev();
        let others = columns.iter().filter(|&&column| !self.is_stage(column));
        let phrase = |&column: &Column| match (self.label(cell, column), self.name(column)) {
            (label, _) if label.is_empty() => None,
            (label, _) if self.is_stage(column) && label == "none" => {
                Some(format!("no {}", self.factors[column.0].noun))
            }
            (label, _) if self.is_stage(column) || column == Column::DATA => Some(label),
            (label, name) => Some(format!("{name} = {label}")),
        };
        stages.chain(others).filter_map(phrase).collect::<Vec<_>>().join(", ")
    }

    /// A table of the levels of `cells`, to which their figures can be added.
    pub(crate) fn table(
        &self,
        columns: &[Column],
        cells: impl Iterator<Item = Cell> + Clone,
    ) -> Table {
        let mut table = Table::default();
        for &column in columns {
            let levels = cells.clone().map(|cell| self.level(cell, column).clone());
            table.add(self.name(column), Style::Plain, levels);
        }
        table
    }
}
