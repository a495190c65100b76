//! Users' data files: any supported format in, a two-class [`Dataset`] out.
//!
//! ```text
//! format (bytes to records) -> layout (the header) -> grid (cells) -> classes, columns -> Table
//! ```

mod cell;
mod classes;
mod column;
mod description;
mod error;
mod format;
mod grid;
mod identifier;
mod layout;
mod number;
mod options;
mod original;
mod record;
mod tally;
#[cfg(test)]
mod tests;
mod write;

use std::path::Path;
use std::sync::Arc;

use ndarray::Array2;
use sim_core::{Dataset, Feature};

pub use description::{Class, ColumnReading, Description, Format, Role};
pub use error::TableError;

pub use options::{Column, Decimal, Label, List, Options};
pub use original::Original;
pub use write::{Output, OutputFormat};

use classes::Classes;
use column::Columns;
use error::Fault;
use grid::Grid;

/// A data file, read and checked.
#[derive(Clone, Debug)]
pub struct Table {
    /// The rows of the two classes, in the file's order.
    pub data: Arc<Dataset>,
    /// The [`digest`] of `data`.
    pub digest: String,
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
        load().map_err(|fault| fault.in_file(path))
    }

    /// Takes the cells out of `grid`, so that a large table is held only once.
    fn assemble(grid: &mut Grid, classes: &Classes, options: &Options) -> Result<Self, Fault> {
        let columns = Columns::read(grid, classes, options)?;
        let values = columns.extract(grid, &classes.rows);
        let shape = (classes.rows.len(), columns.features.len());
        let data = Dataset {
            x: Array2::from_shape_vec(shape, values).expect("whole rows were extracted"),
            y: classes.y.clone(),
            features: columns.features.into(),
        };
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
        Ok(Self { digest: digest(&data), data: Arc::new(data), description })
    }
}

/// The identity of a data set, as 64 hexadecimal digits: its features' names and levels, its
/// values and its classes. Neither the file's format nor what was left out of it counts.
pub fn digest(data: &Dataset) -> String {
    let mut hasher = blake3::Hasher::new_derive_key("skewlab table 1");
    let count = |hasher: &mut blake3::Hasher, count: usize| {
        hasher.update(&(count as u64).to_le_bytes());
    };
    count(&mut hasher, data.y.len());
    count(&mut hasher, data.features.len());
    for Feature { name, levels, .. } in data.features.iter() {
        count(&mut hasher, levels.as_ref().map_or(0, Vec::len));
        for text in std::iter::once(name).chain(levels.iter().flatten()) {
            count(&mut hasher, text.len());
            hasher.update(text.as_bytes());
        }
    }
    hasher.update(&data.y.iter().map(|&label| u8::from(label)).collect::<Vec<_>>());
    let x = data.x.as_standard_layout();
    let mut bytes = Vec::new();
    for values in x.as_slice().expect("standard layout").chunks(1 << 14) {
        // A NaN has many bit patterns.
        let plain = |value: &f64| if value.is_nan() { u64::MAX } else { value.to_bits() };
        bytes.clear();
        bytes.extend(values.iter().map(|value| plain(value).to_le_bytes()));
        hasher.update(bytes.as_flattened());
    }
    hasher.finalize().to_hex().to_string()
}

#[cfg(test)]
#[path = "../../sim-core/tests/shared/properties.rs"]
mod properties;
#[cfg(test)]
use properties::property_config;
