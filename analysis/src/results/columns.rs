//! Results by their factors: which of those vary, and the levels that a cell has.

use std::collections::BTreeSet;

use study::{CRITERION, VALIDATE_ON};

use super::cell::Cell;
use super::factor::Factor;
use super::set::Results;
use crate::Refusal;
use crate::table::{Style, Table, Value};

/// A factor of some [`Results`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Column(pub(super) usize);

impl Column {
    /// `data`.
    pub const DATA: Self = Self(0);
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

    pub(crate) fn is_evaluation(&self, column: Column) -> bool {
        self.factors[column.0].is_evaluation
    }

    /// Whether its levels see the same data in a replicate.
    pub(crate) fn is_paired(&self, column: Column) -> bool {
        self.is_stage(column) || self.is_evaluation(column)
    }

    /// Whether it is a stage whose labels, such as `0.3` or `mcc`, say little without its name.
    pub(crate) fn needs_its_name(&self, column: Column) -> bool {
        self.is_stage(column) && ["threshold", CRITERION, VALIDATE_ON].contains(&self.name(column))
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

    /// The groups of cells that agree in `columns`, in the order of their levels.
    pub(crate) fn split(&self, columns: &[Column]) -> Vec<Self> {
        self.split_by(|cell| self.key(cell, columns))
    }

    /// Whether cells that agree in `known` always agree in `column`.
    pub(crate) fn determines(&self, known: &[Column], column: Column) -> bool {
        self.count(known) == self.count(&[known, &[column]].concat())
    }

    pub(crate) fn level(&self, cell: Cell, column: Column) -> &Value {
        let factor = &self.factors[column.0];
        &factor.levels[factor.code(cell) as usize]
    }

    /// A level for people, with † if it is optimistic and ‡ if it validates on resampled rows.
    pub(crate) fn label(&self, cell: Cell, column: Column) -> String {
        let (factor, marks) = (&self.factors[column.0], self.marks_at(cell));
        let mut label = Style::Plain.show(self.level(cell, column));
        label.extend((factor.names_selector && marks.optimistic).then_some('†'));
        label.extend((factor.names_validation && marks.resampled).then_some('‡'));
        label
    }

    /// A cell's levels as a phrase, with the last stage first: "logit, no resampler, n = 200".
    pub(crate) fn describe(&self, cell: Cell, columns: &[Column]) -> String {
        let stages = columns.iter().filter(|&&column| self.is_stage(column)).rev();
        let others = columns.iter().filter(|&&column| !self.is_stage(column));
        let phrase = |&column: &Column| match (self.label(cell, column), self.name(column)) {
            (label, _) if label.is_empty() => None,
            (label, name) if self.needs_its_name(column) => Some(format!("{name} = {label}")),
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
