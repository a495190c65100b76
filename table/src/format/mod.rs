//! Tells a file's format from its content, and reads it into a grid.

mod arff;
mod delimited;
mod parquet;
mod text;
mod tokens;
mod workbook;

use std::io::Read;
use std::path::Path;

use crate::builder::Builder;
use crate::description::Format;
use crate::error::ReadError;
use crate::grid::Grid;
use crate::layout::Layout;
use crate::number::Decimal;
use crate::options::Options;
use crate::record::{Record, Records};
use text::Text;

/// With `verbatim`, the grid also holds each cell as it was written.
pub(crate) fn read(path: &Path, options: &Options, verbatim: bool) -> Result<Grid, ReadError> {
    let mut magic = Vec::new();
    text::bytes(path)?.take(5).read_to_end(&mut magic)?;
    match magic[..] {
        // A header may start with `PAR1` too, but then no Thrift field follows.
        [b'P', b'A', b'R', b'1', 0x15] => parquet::read(path, options, verbatim),
        [b'P', b'K', 3, 4, _] => {
            let sheet = workbook::read(path, options)?;
            let layout = Layout::find(&mut sheet.rows.iter(), options)?;
            fill(
                Format::Sheet(sheet.name),
                (layout, sheet.rows.len()),
                || Ok(sheet.rows.iter()),
                options,
                verbatim,
            )
        }
        _ => read_text(&Text::new(path, options)?, options, verbatim),
    }
}

fn read_text(text: &Text, options: &Options, verbatim: bool) -> Result<Grid, ReadError> {
    if arff::is_arff(text)? {
        let layout = arff::open(text)?.layout();
        let options = Options { decimal: Some(Decimal::Point), ..options.clone() };
        let rows = text.guess_lines(layout.headings.len())?;
        return fill(Format::Arff, (layout, rows), || arff::open(text), &options, verbatim);
    }
    let separator = delimited::separator(text, options)?;
    let open = || delimited::open(text, separator);
    let layout = Layout::find(&mut open()?, options)?;
    let rows = text.guess_lines(layout.headings.len())?;
    fill(Format::Delimited(separator.into()), (layout, rows), open, options, verbatim)
}

/// Reads the rows below the header; twice, if the first time shows that it has marks between
/// thousands. `rows` is a guess at their number.
fn fill<R: Records>(
    format: Format,
    (layout, rows): (Layout, usize),
    open: impl Fn() -> Result<R, ReadError>,
    options: &Options,
    verbatim: bool,
) -> Result<Grid, ReadError> {
    let mut builder = Builder::new(format, layout.headings, options, verbatim);
    builder.warnings.extend(layout.warning);
    builder.expect(rows);
    loop {
        let (mut records, mut record) = (open()?, Record::default());
        while records.read(&mut record)? {
            if record.line >= layout.first_line {
                builder.push(&record)?;
            }
        }
        if !builder.must_start_again() {
            return builder.finish(layout.has_header, options);
        }
    }
}
