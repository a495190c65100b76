//! Tells a file's format from its content, and reads it into a grid.

mod arff;
mod arrow;
mod delimited;
mod foreign;
mod libsvm;
mod parquet;
mod parts;
mod text;
mod tokens;
mod transposed;
mod workbook;

use std::io::Read;
use std::path::Path;

pub use parts::is_one_table;

use crate::builder::Builder;
use crate::description::Format;
use crate::error::ReadError;
use crate::grid::{Grid, Purpose};
use crate::layout::Layout;
use crate::number::Decimal;
use crate::options::Options;
use crate::record::{Record, Records};
use text::Text;

/// With `verbatim`, the grid also holds each cell as it was written.
pub(crate) fn read(path: &Path, options: &Options, verbatim: bool) -> Result<Grid, ReadError> {
    let reading = Reading { options, verbatim };
    let mut magic = Vec::new();
    let is_folder = is_one_table(path);
    if !is_folder {
        text::bytes(path)?.take(foreign::MAGIC_BYTES).read_to_end(&mut magic)?;
    }
    foreign::check(&magic)?;
    // A header may start with `PAR1` too, but then no Thrift field follows.
    if is_folder || magic.starts_with(b"PAR1\x15") {
        reading.refuse_transposing(&Format::Parquet)?;
        parquet::read(path, options, verbatim)
    } else if magic.starts_with(b"PK\x03\x04") {
        let sheet = workbook::read(path, options)?;
        reading.undeclared(
            Format::Sheet(sheet.name),
            |_| Ok(sheet.rows.len()),
            || Ok(sheet.rows.iter()),
        )
    } else {
        reading.text(&Text::new(path, options)?)
    }
}

#[derive(Clone, Copy)]
struct Reading<'a> {
    options: &'a Options,
    verbatim: bool,
}

impl Reading<'_> {
    fn text(self, text: &Text) -> Result<Grid, ReadError> {
        let with_points = Options { decimal: Some(Decimal::Point), ..self.options.clone() };
        let with_points = Reading { options: &with_points, ..self };
        if arff::is_arff(text)? {
            self.refuse_transposing(&Format::Arff)?;
            let layout = arff::open(text)?.layout();
            let rows = text.guess_lines(layout.headings.len())?;
            return with_points.fill(Format::Arff, (layout, rows), || arff::open(text));
        }
        if self.options.separator.is_none() && libsvm::is_libsvm(text)? {
            self.refuse_transposing(&Format::Libsvm)?;
            let extent = libsvm::Extent::of(text)?;
            let layout = extent.layout(self.options);
            return with_points
                .fill(Format::Libsvm, (layout, extent.rows), || libsvm::open(text, extent));
        }
        let separator = delimited::separator(text, self.options)?;
        let open = || delimited::open(text, separator);
        self.undeclared(Format::Delimited(separator.into()), |width| text.guess_lines(width), open)
    }

    fn refuse_transposing(self, format: &Format) -> Result<(), ReadError> {
        if self.options.transpose {
            let message = format!("`transpose` is for CSV and xlsx, and this is {format}");
            return Err(ReadError::new(message).key("transpose"));
        }
        Ok(())
    }

    /// Reads a file that does not declare its columns. `rows` guesses their number from the width.
    fn undeclared<R: Records>(
        self,
        format: Format,
        rows: impl Fn(usize) -> Result<usize, ReadError>,
        open: impl Fn() -> Result<R, ReadError>,
    ) -> Result<Grid, ReadError> {
        if !self.options.transpose {
            let layout = Layout::find(&mut open()?, self.options)?;
            let rows = rows(layout.headings.len())?;
            return self.fill(format, (layout, rows), open);
        }
        let table = transposed::read(&mut open()?, matches!(format, Format::Sheet(_)))?;
        let grid = Layout::find(&mut table.rows.iter(), self.options).and_then(|mut layout| {
            if table.has_sample_names() {
                layout.headings[0].purpose = Purpose::Index;
            }
            self.fill(format, (layout, table.rows.len()), || Ok(table.rows.iter()))
        });
        match grid {
            Ok(grid) => Ok(Grid { column_lines: table.lines, ..grid }),
            Err(error) => Err(error.transposed(&table.lines)),
        }
    }

    /// Reads the rows below the header; twice, if the first time shows that it has marks between
    /// thousands. `rows` is a guess at their number.
    fn fill<R: Records>(
        self,
        format: Format,
        (layout, rows): (Layout, usize),
        open: impl Fn() -> Result<R, ReadError>,
    ) -> Result<Grid, ReadError> {
        let mut builder = Builder::new(format, layout.headings, self.options, self.verbatim);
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
                return builder.finish(layout.has_header);
            }
        }
    }
}
