//! A data file with all that its table leaves out, so that it can be written again with new rows.

use std::borrow::Cow;
use std::path::Path;

use foldhash::HashMap;
use ndarray::ArrayView2;
use sim_core::Resampled;

use crate::cell::{Cell, folded};
use crate::classes::Classes;
use crate::description::{Format, Role};
use crate::error::{ReadError, TableError, quoted};
use crate::format;
use crate::grid::Grid;
use crate::load::Table;
use crate::options::Options;
use crate::write::Output;
use crate::write::rows::{Rows, Value};

/// A [`Table`], and every cell of its file as it was written.
pub struct Original {
    /// The rows and columns that methods see.
    pub table: Table,
    grid: Grid,
    classes: Classes,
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

/// How a column of a synthetic row is filled. A level or a label is copied from a row of the file
/// that has it, which keeps its spelling.
enum Filling {
    Number { values: Vec<f64> },
    Level { feature: usize, row_of_level: Vec<usize> },
    Label { row_of_class: [usize; 2] },
    Nothing,
}

impl Original {
    /// Reads the file at `path`, as [`Table::load`] does.
    pub fn load(path: &Path, options: &Options) -> Result<Self, TableError> {
        let load = || {
            let mut grid = format::read(path, options, true)?;
            let classes = Classes::find(&grid, options)?;
            let cells = grid.cells.clone();
            let table = Table::assemble(&mut grid, &classes, options)?;
            Ok(Self { table, grid: Grid { cells, ..grid }, classes })
        };
        load().map_err(|error: ReadError| error.in_file(path))
    }

    /// The file's rows in their order, but for those that `resampled` removes; then its repeats;
    /// then its synthetic rows, which must be in the units and level codes of the table. `mark`
    /// names a last column, which is 1 in the added rows.
    pub fn resampled<'a>(
        &'a self,
        resampled: &'a Resampled,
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
            resampled,
            mark,
        }))
    }

    fn fillings(&self, Resampled { labels, synthetic, .. }: &Resampled) -> Vec<Filling> {
        let (data, rows) = (&self.table.data, &self.classes.rows);
        let is_extended = [false, true].map(|class| labels.contains(&class));
        let sources: Vec<_> =
            (0..rows.len()).filter(|&row| is_extended[usize::from(data.y[row])]).collect();
        let mut features = 0..;
        let mut next = || features.next().expect("it has no end");
        let filling = |(column, role)| match role {
            Role::Numeric => {
                let feature = next();
                let observed = Observed::new(data.x.view(), feature, &sources);
                let values = synthetic.column(feature).into_iter().map(|&it| observed.snap(it));
                Filling::Number { values: values.collect() }
            }
            Role::Categorical(levels) => {
                let (feature, mut row_of_level) = (next(), vec![0; levels]);
                for (code, &row) in
                    data.x.column(feature).iter().zip(rows).filter(|it| !it.0.is_nan())
                {
                    row_of_level[*code as usize] = row;
                }
                Filling::Level { feature, row_of_level }
            }
            Role::Target => {
                let row_of: HashMap<Cell, usize> =
                    rows.iter().map(|&row| (self.grid.cell(row, column), row)).collect();
                let classes = [&self.classes.negative, &self.classes.positive];
                let commonest = classes.map(|class| self.grid.words.find(&class.labels[0]));
                Filling::Label {
                    row_of_class: commonest.map(|label| row_of[&label.expect("it is in the file")]),
                }
            }
            Role::Dropped | Role::Identifier | Role::Empty => Filling::Nothing,
        };
        self.table.description.columns.iter().map(|it| it.role).enumerate().map(filling).collect()
    }
}

/// The values of one feature in the rows that synthetic ones are made from.
struct Observed {
    ascending: Vec<f64>,
    /// The mean size of the feature's values, which sets the rounding error of its z-scores.
    size: f64,
}

impl Observed {
    fn new(x: ArrayView2<f64>, feature: usize, rows: &[usize]) -> Self {
        let column = x.column(feature);
        let mut ascending: Vec<_> =
            rows.iter().map(|&row| column[row]).filter(|it| !it.is_nan()).collect();
        ascending.sort_unstable_by(f64::total_cmp);
        ascending.dedup();
        let sizes =
            column.iter().filter(|it| !it.is_nan()).map(|it| it.abs() / column.len() as f64);
        Self { ascending, size: sizes.sum() }
    }

    /// Undoes the rounding of a trip through z-scores: between two zeros lies 0, not -1e-17.
    fn snap(&self, value: f64) -> f64 {
        let slack = 16.0 * f64::EPSILON * (value.abs() + self.size);
        let next = self.ascending.get(self.ascending.partition_point(|&it| it < value - slack));
        next.copied().filter(|&it| it <= value + slack).unwrap_or(value)
    }
}

struct Extended<'a> {
    grid: &'a Grid,
    origins: Vec<Origin>,
    fillings: Vec<Filling>,
    resampled: &'a Resampled,
    mark: Option<&'a str>,
}

impl Extended<'_> {
    fn written(&self, row: usize, column: usize) -> Value<'_> {
        let (cell, text) =
            (self.grid.cell(row, column), Cow::from(self.grid.verbatim(row, column)));
        // A postcode would lose its leading zero as a number, and a long identifier its last digits.
        let is_code = !matches!(self.fillings[column], Filling::Number { .. })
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
        let x = &self.resampled.synthetic;
        match (self.origins[row], self.fillings.get(column)) {
            (origin, None) => Value::Number(f64::from(!matches!(origin, Origin::File(_))), None),
            (Origin::File(row) | Origin::Copy(row), _) => self.written(row, column),
            (Origin::Synthetic(row), Some(filling)) => match filling {
                Filling::Number { values } => Value::Number(values[row], None),
                Filling::Level { feature, row_of_level } => {
                    self.written(row_of_level[x[[row, *feature]] as usize], column)
                }
                Filling::Label { row_of_class } => {
                    self.written(row_of_class[usize::from(self.resampled.labels[row])], column)
                }
                Filling::Nothing => Value::Missing(Cow::from("")),
            },
        }
    }
}
