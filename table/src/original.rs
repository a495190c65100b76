//! A data file with all that its table leaves out, so that it can be written again with new rows.

use std::borrow::Cow;
use std::path::Path;
use std::rc::Rc;

use sim_core::Resampled;

use crate::cell::{Cell, folded};
use crate::classes::Classes;
use crate::column::coding::{Coded, Coding};
use crate::description::{Format, Role};
use crate::error::{TableError, quoted};
use crate::grid::Grid;
use crate::load::Table;
use crate::observed::Observed;
use crate::options::Options;
use crate::write::Output;
use crate::write::rows::{Rows, Value};
use crate::{format, missing};

/// A [`Table`], and every cell of its file as it was written.
pub struct Original {
    /// The rows and columns that methods see.
    pub table: Table,
    grid: Grid,
    classes: Classes,
    features: Vec<Coded>,
}

/// Where a row of the output comes from.
#[derive(Clone, Copy)]
enum Origin {
    /// This row of the file.
    File(usize),
    /// This row of the file, once more.
    Copy(usize),
    /// This synthetic row.
    Synthetic(usize),
}

/// How a column of the synthetic rows is filled.
enum Filling {
    /// NaN is missing.
    Numbers(Vec<f64>),
    /// From these rows of the file, which keeps the spelling of a level, a label or a date.
    Copies(Rc<[Option<usize>]>),
    Nothing,
}

impl Original {
    /// Reads the file at `path`, as [`Table::load`] does.
    pub fn load(path: &Path, options: &Options) -> Result<Self, TableError> {
        let mut grid = format::read(path, options, true).map_err(|error| error.in_file(path))?;
        let load = |grid: &mut Grid| {
            missing::erase(grid, options)?;
            let (classes, cells) = (Classes::find(grid, options)?, grid.cells.clone());
            let (table, features) = Table::assemble(grid, &classes, options)?;
            grid.cells = cells;
            Ok((table, classes, features))
        };
        let (table, classes, features) =
            load(&mut grid).map_err(|error| grid.locate(error).in_file(path))?;
        Ok(Self { table, grid, classes, features })
    }

    /// The file's rows in their order, but for those that `resampled` removes; then its repeats;
    /// then its synthetic rows, which must be in the units and level codes of the table. `mark`
    /// names a last column, which is 1 in the added rows.
    pub fn resampled<'a>(
        &'a self,
        resampled: &Resampled,
        mark: Option<&'a str>,
    ) -> Result<Output<'a>, String> {
        let names = || self.grid.columns.iter().map(|header| &header.name);
        if let Some(name) =
            names().find(|name| mark.is_some_and(|mark| folded(mark) == folded(name)))
        {
            return Err(format!("the table has a column {} already", quoted(name)));
        }
        let mut times = vec![1; self.grid.lines.len()];
        self.classes.rows.iter().for_each(|&row| times[row] = 0);
        let mut copies = Vec::new();
        for row in resampled.kept.iter().map(|&row| self.classes.rows[row]) {
            times[row] += 1;
            copies.extend((times[row] > 1).then_some(Origin::Copy(row)));
        }
        let kept = (0..times.len()).filter(|&row| times[row] > 0).map(Origin::File);
        let synthetic = (0..resampled.labels.len()).map(Origin::Synthetic);
        Ok(Output::new(Extended {
            grid: &self.grid,
            origins: kept.chain(copies).chain(synthetic).collect(),
            fillings: self.fillings(resampled),
            is_number: self
                .table
                .description
                .columns
                .iter()
                .map(|it| it.role == Role::Numeric)
                .collect(),
            mark,
        }))
    }

    fn fillings(&self, Resampled { labels, synthetic, .. }: &Resampled) -> Vec<Filling> {
        let mut fillings = Vec::from_iter(self.grid.columns.iter().map(|_| Filling::Nothing));
        if labels.is_empty() {
            return fillings;
        }
        let (data, rows) = (&self.table.data, &self.classes.rows);
        for (feature, Coded { coding, .. }) in self.features.iter().enumerate() {
            let made = synthetic.column(feature);
            if let Coding::Number(column) = *coding {
                fillings[column] = Filling::Numbers(made.to_vec());
            } else {
                let observed = Observed::new(data.x.column(feature));
                let copies: Rc<[_]> =
                    made.iter().map(|&it| Some(rows[observed.nearest(it)?.1])).collect();
                coding
                    .columns()
                    .into_iter()
                    .for_each(|it| fillings[it] = Filling::Copies(Rc::clone(&copies)));
            }
        }
        // A class with several labels gets its commonest.
        let target = self.classes.column;
        let row_of_class = [&self.classes.negative, &self.classes.positive].map(|class| {
            let label = self.grid.words.find(&class.labels[0]);
            rows.iter().copied().rfind(|&row| Some(self.grid.cell(row, target)) == label)
        });
        fillings[target] =
            Filling::Copies(labels.iter().map(|&it| row_of_class[usize::from(it)]).collect());
        fillings
    }
}

struct Extended<'a> {
    grid: &'a Grid,
    origins: Vec<Origin>,
    fillings: Vec<Filling>,
    /// Whether each column is a feature of numbers.
    is_number: Vec<bool>,
    mark: Option<&'a str>,
}

impl Extended<'_> {
    fn written(&self, row: usize, column: usize) -> Value<'_> {
        let (cell, text) =
            (self.grid.cell(row, column), Cow::from(self.grid.verbatim(row, column)));
        // A postcode would lose its leading zero as a number, and a long identifier its last digits.
        let is_code = !self.is_number[column]
            && text.bytes().all(|byte| byte.is_ascii_digit())
            && (text.len() > 1 && text.starts_with('0') || cell.value() >= 1e15);
        let is_delimited = matches!(self.grid.format, Format::Delimited(_));
        if cell == Cell::MISSING {
            Value::Missing(if self.grid.format == Format::Arff { Cow::from("") } else { text })
        } else if cell.value().is_finite() && !is_code {
            Value::Number(cell.value(), is_delimited.then_some(text))
        } else {
            Value::Text(text)
        }
    }
}

impl Rows for Extended<'_> {
    fn source(&self) -> &Grid {
        self.grid
    }

    fn added_column(&self) -> Option<&str> {
        self.mark
    }

    fn count(&self) -> usize {
        self.origins.len()
    }

    fn value(&self, row: usize, column: usize) -> Value<'_> {
        if let Some(origin) = self.origin(row, column) {
            return self.written(origin, column);
        }
        match (self.origins[row], self.fillings.get(column)) {
            (origin, None) => Value::Number(f64::from(!matches!(origin, Origin::File(_))), None),
            (Origin::Synthetic(row), Some(Filling::Numbers(values))) if !values[row].is_nan() => {
                Value::Number(values[row], None)
            }
            _ => Value::Missing(Cow::from("")),
        }
    }

    fn origin(&self, row: usize, column: usize) -> Option<usize> {
        match (self.origins[row], self.fillings.get(column)?) {
            (Origin::File(row) | Origin::Copy(row), _) => Some(row),
            (Origin::Synthetic(row), Filling::Copies(rows)) => rows[row],
            (Origin::Synthetic(_), _) => None,
        }
    }
}
