//! An xlsx workbook of one sheet, in which text is typed as text.

use std::io::{self, ErrorKind, Write};

use rust_xlsxwriter::{Workbook, XlsxError};

use super::rows::{Rows, Value};

const MAX_ROWS: usize = 1_048_576;
const MAX_COLUMNS: usize = 16_384;

pub fn write(rows: &dyn Rows, out: &mut (dyn Write + Send)) -> io::Result<()> {
    let refusal = |message: String| io::Error::new(ErrorKind::InvalidInput, message);
    let (height, width) = (rows.count() + usize::from(rows.source().has_header), rows.width());
    if height > MAX_ROWS || width > MAX_COLUMNS {
        return Err(refusal(format!(
            "a sheet holds at most {MAX_ROWS} rows of {MAX_COLUMNS} columns, and the table has {height} of {width}; write CSV or Parquet"
        )));
    }
    fill(rows).and_then(|mut workbook| workbook.save_to_writer(out)).map_err(|error| match error {
        XlsxError::IoError(error) => error,
        other => refusal(other.to_string()),
    })
}

fn fill(rows: &dyn Rows) -> Result<Workbook, XlsxError> {
    let mut workbook = Workbook::new();
    let (sheet, header) = (workbook.add_worksheet(), rows.header());
    for (column, name) in (0..).zip(header.iter().flatten()) {
        sheet.write_string(0, column, *name)?;
    }
    for (line, row) in (u32::from(header.is_some())..).zip(0..rows.count()) {
        for column in 0..rows.width() {
            match rows.value(row, column) {
                Value::Missing(_) => continue,
                Value::Number(value, _) => sheet.write_number(line, column as u16, value)?,
                Value::Text(text) => sheet.write_string(line, column as u16, text)?,
            };
        }
    }
    Ok(workbook)
}
