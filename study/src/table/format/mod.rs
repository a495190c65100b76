//! Tells a file's format from its content, and reads it into a grid.

mod delimited;
mod split;
mod text;

use std::path::Path;

use super::error::Fault;
use super::grid::{Builder, Grid};
use super::layout::Layout;
use super::record::{Record, Records};
use super::{Format, Options};
use text::Text;

pub(super) fn read(path: &Path, options: &Options, _verbatim: bool) -> Result<Grid, Fault> {
    let text = Text::new(path, options)?;
    let separator = delimited::separator(&text, options)?;
    let open = || delimited::open(&text, separator);
    let layout = Layout::find(&mut open()?, options)?;
    fill(Format::Delimited(separator.into()), layout, open, options)
}

/// Reads the rows below the header; twice, if the first time shows that it has marks between
/// thousands.
fn fill<R: Records>(
    format: Format,
    layout: Layout,
    open: impl Fn() -> Result<R, Fault>,
    options: &Options,
) -> Result<Grid, Fault> {
    let mut builder = Builder::new(format, layout.headings, options);
    builder.warnings.extend(layout.warning);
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
