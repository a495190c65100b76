//! Writes a table as CSV, TSV, xlsx or Parquet.

mod delimited;
mod parquet;
pub(crate) mod rows;
mod workbook;

use std::io::{self, Write};
use std::path::Path;

use crate::description::Format;
use rows::Rows;

/// A format that tables are written in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OutputFormat {
    /// Separated by commas, or by semicolons if the file that was read is.
    Csv,
    /// Separated by tabs.
    Tsv,
    /// A workbook of one sheet.
    Xlsx,
    /// Apache Parquet.
    Parquet,
}

impl OutputFormat {
    /// The format that the ending of `path` names, in any letter case.
    pub fn of(path: &Path) -> Option<Self> {
        match path.extension()?.to_str()?.to_ascii_lowercase().as_str() {
            "csv" => Some(Self::Csv),
            "tsv" => Some(Self::Tsv),
            "xlsx" => Some(Self::Xlsx),
            "parquet" => Some(Self::Parquet),
            _ => None,
        }
    }
}

/// A table that is ready to be written.
pub struct Output<'a>(Box<dyn Rows + 'a>);

impl<'a> Output<'a> {
    pub(crate) fn new(rows: impl Rows + 'a) -> Self {
        Self(Box::new(rows))
    }

    /// Writes it. A table that `format` cannot hold is an error of the kind `InvalidInput`.
    pub fn write(&self, format: OutputFormat, out: &mut (dyn Write + Send)) -> io::Result<()> {
        let rows = &*self.0;
        match format {
            OutputFormat::Csv if rows.source().format == Format::Delimited(';') => {
                delimited::write(rows, b';', out)
            }
            OutputFormat::Csv => delimited::write(rows, b',', out),
            OutputFormat::Tsv => delimited::write(rows, b'\t', out),
            OutputFormat::Xlsx => workbook::write(rows, out),
            OutputFormat::Parquet => parquet::write(rows, out),
        }
    }
}
