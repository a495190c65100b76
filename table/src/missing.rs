//! Applies the option `missing`.

use foldhash::HashSet;

use crate::cell::Cell;
use crate::error::ReadError;
use crate::grid::Grid;
use crate::listed::{Listed, listings};
use crate::options::{ColumnRef, Label, Missing, Options};

/// Erases the values that the user calls missing. The target loses a label only where it is named,
/// since 0 may well be both a missing measurement and a class.
pub(crate) fn erase(grid: &mut Grid, options: &Options) -> Result<(), ReadError> {
    if options.missing.is_empty() {
        return Ok(());
    }
    let (width, target) = (grid.columns.len(), grid.position(&options.target, "target")?);
    let cell = |Label(text): &Label| grid.words.find(text);
    let (mut anywhere, mut by_column) = (HashSet::default(), vec![Vec::new(); width]);
    for entry in options.missing.iter() {
        match entry {
            Missing::Anywhere(value) => anywhere.extend(cell(value)),
            Missing::ByColumn(columns) => {
                for (name, values) in columns {
                    let listed = listings(grid, &[ColumnRef::Name(name.clone())], "missing")?;
                    let is_meant = |&column: &usize| match listed[column] {
                        Listed::Exactly => true,
                        Listed::ByPattern => column != target,
                        Listed::Not => false,
                    };
                    for column in (0..width).filter(is_meant) {
                        by_column[column].extend(values.iter().filter_map(cell));
                    }
                }
            }
        }
    }
    for row in grid.cells.chunks_exact_mut(width) {
        for (column, (cell, own)) in row.iter_mut().zip(&by_column).enumerate() {
            if own.contains(cell) || (column != target && anywhere.contains(cell)) {
                *cell = Cell::MISSING;
            }
        }
    }
    Ok(())
}
