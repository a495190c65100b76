//! From a file to a data set.

use std::path::Path;
use std::sync::Arc;

use ndarray::Array2;
use sim_core::Dataset;

use crate::classes::Classes;
use crate::column::Columns;
use crate::description::Description;
use crate::error::{ReadError, TableError};
use crate::format;
use crate::grid::Grid;
use crate::options::Options;

/// A data file, read and checked.
#[derive(Clone, Debug)]
pub struct Table {
    /// The rows of the two classes, in the file's order.
    pub data: Arc<Dataset>,
    /// How the file was read.
    pub description: Description,
}

impl Table {
    /// Reads the file at `path`, whose format is told from its content.
    pub fn load(path: &Path, options: &Options) -> Result<Self, TableError> {
        let load = || {
            let mut grid = format::read(path, options, false)?;
            let classes = Classes::find(&grid, options)?;
            Self::assemble(&mut grid, &classes, options)
        };
        load().map_err(|error| error.in_file(path))
    }

    /// Takes the cells out of `grid`, so that a large table is held only once.
    pub(crate) fn assemble(
        grid: &mut Grid,
        classes: &Classes,
        options: &Options,
    ) -> Result<Self, ReadError> {
        let columns = Columns::read(grid, classes, options)?;
        let values = columns.extract(grid, &classes.rows);
        let shape = (classes.rows.len(), columns.features.len());
        let x = Array2::from_shape_vec(shape, values).expect("whole rows were extracted");
        let data =
            Dataset::new(x, classes.y.clone(), columns.features).expect("each value was checked");
        let description = Description {
            format: grid.format.clone(),
            header: grid.has_header,
            positive: classes.positive.clone(),
            negative: classes.negative.clone(),
            unlabelled_rows: classes.unlabelled_rows,
            other_rows: classes.other_rows,
            columns: columns.readings,
            warnings: [grid.warnings.clone(), classes.warnings(), columns.warnings].concat(),
        };
        Ok(Self { data: Arc::new(data), description })
    }
}
