//! Puts the rows of a test file below those of its table, so that both get one reading.

use foldhash::HashMap;

use crate::cell::{Cell, folded};
use crate::description::Format;
use crate::error::{ReadError, quoted};
use crate::grid::{Grid, check_size};

/// Columns are matched by name. One that `test` lacks is an error only if it is used.
pub(crate) fn append(grid: &mut Grid, test: &Grid) -> Result<(), ReadError> {
    let width = grid.columns.len();
    check_size(grid.lines.len() + test.lines.len(), width).map_err(ReadError::in_test_file)?;
    if !grid.has_header && test.columns.len() != width {
        let message = format!(
            "this file has {} columns and the table has {width}, with no header to match them by",
            test.columns.len()
        );
        return Err(ReadError::new(message).in_test_file());
    }
    let names = || test.columns.iter().map(|header| &header.name).zip(0..);
    let exact: HashMap<&String, usize> = names().collect();
    let alike: HashMap<String, usize> = names().map(|(name, it)| (folded(name), it)).collect();
    let mut sources = Vec::new();
    for header in &mut grid.columns {
        let source = exact.get(&header.name).or_else(|| alike.get(&folded(&header.name))).copied();
        let error = match source {
            Some(source) => test.columns[source].unreadable.clone().map(|it| test.locate(it)),
            None if test.format == Format::Libsvm => None,
            None => Some(ReadError::new(format!(
                "the test file has no column {}; add it, or list it under `drop`",
                quoted(&header.name)
            ))),
        };
        header.unreadable = header.unreadable.take().or(error.map(ReadError::in_test_file));
        sources.push(source);
    }
    // A LIBSVM file ends at the last feature that is not 0 throughout.
    let absent = if test.format == Format::Libsvm { Cell::number(0.0) } else { Cell::MISSING };
    let words: Vec<Cell> = test.words.texts().map(|text| grid.words.add_level(text)).collect();
    for row in 0..test.lines.len() {
        let cells = sources.iter().map(|source| source.map_or(absent, |it| test.cell(row, it)));
        grid.cells.extend(cells.map(|cell| cell.position().map_or(cell, |it| words[it])));
    }
    grid.lines.extend(&test.lines);
    Ok(())
}
