//! How a feature's values are made from the cells of its columns.

use foldhash::HashMap;
use sim_core::Feature;

use crate::cell::Cell;
use crate::grid::Grid;

/// A feature, and where it comes from.
pub(crate) struct Coded {
    pub feature: Feature,
    pub coding: Coding,
    /// Whether it is listed under `keep`.
    pub is_kept: bool,
    /// Whether `numeric` makes it a plain number.
    pub is_plain: bool,
}

pub(crate) enum Coding {
    /// This column's numbers.
    Number(usize),
    /// Each of this column's cells stands for a value: a level's position, or a date's day.
    Lookup(usize, HashMap<Cell, f64>),
    /// Each column stands for a value where it holds one of the cells `on`.
    OneHot { columns: Vec<(usize, f64)>, on: [Cell; 2], otherwise: f64 },
}

impl Coding {
    pub fn columns(&self) -> Vec<usize> {
        match self {
            Self::Number(column) | Self::Lookup(column, _) => vec![*column],
            Self::OneHot { columns, .. } => columns.iter().map(|it| it.0).collect(),
        }
    }

    fn value(&self, row: &[Cell]) -> f64 {
        match self {
            Self::Number(column) => row[*column].value(),
            Self::Lookup(column, values) => values.get(&row[*column]).copied().unwrap_or(f64::NAN),
            Self::OneHot { columns, on, otherwise } => {
                columns.iter().find(|it| on.contains(&row[it.0])).map_or(*otherwise, |it| it.1)
            }
        }
    }
}

/// One value of a category.
pub(crate) struct Level<T> {
    pub name: String,
    pub rows: usize,
    /// What stands for it in the file.
    pub source: T,
}

/// The category of `levels`, and each source's value. A flag is 1 at its rarer level, or of a tie
/// at the one that comes later in the file, so that no spelling changes its values.
pub(crate) fn category<T>(
    name: &str,
    mut levels: Vec<Level<T>>,
    first_row: impl Fn(&T) -> Option<usize>,
) -> (Feature, Vec<(T, f64)>) {
    if levels.len() == 2 {
        levels
            .sort_by_cached_key(|level| (std::cmp::Reverse(level.rows), first_row(&level.source)));
    }
    let coded =
        levels.into_iter().zip(0..).map(|(it, code)| (it.name, (it.source, f64::from(code))));
    let (names, values) = coded.unzip();
    (Feature { levels: Some(names), ..Feature::numeric(name) }, values)
}

/// The features' values in `rows`, row-major, in the memory that held the grid's cells.
pub(crate) fn extract(features: &[Coded], grid: &mut Grid, rows: &[usize]) -> Vec<f64> {
    let (width, count) = (grid.columns.len(), features.len());
    let (mut cells, mut values) = (std::mem::take(&mut grid.cells), Vec::with_capacity(count));
    for (position, &row) in rows.iter().enumerate() {
        let row = &cells[row * width..][..width];
        values.clear();
        values.extend(features.iter().map(|it| Cell::number(it.coding.value(row))));
        cells[position * count..][..count].copy_from_slice(&values);
    }
    cells.truncate(rows.len() * count);
    cells.shrink_to_fit();
    cells.into_iter().map(Cell::value).collect()
}
