//! Sheets of an xlsx workbook.

use std::fs::File;
use std::io::BufReader;
use std::path::Path;

use calamine::{DataRef, ExcelDateTime, Reader, SheetType, SheetVisible, Xlsx, XlsxError};

use crate::cell::folded;
use crate::error::{ReadError, listed, quoted};
use crate::grid::check_size;
use crate::options::{ColumnRef, Options};
use crate::record::{FIRST_ROWS, Field, Record};

type Workbook = Xlsx<BufReader<File>>;

pub struct Sheet {
    pub name: String,
    /// Those that are not blank, from the first column in use.
    pub rows: Vec<Record>,
}

impl From<XlsxError> for ReadError {
    fn from(error: XlsxError) -> Self {
        Self::new(format!("this is a zip archive, but not a sound xlsx workbook: {error}"))
    }
}

pub fn read(path: &Path, options: &Options) -> Result<Sheet, ReadError> {
    let mut workbook: Workbook = calamine::open_workbook(path)?;
    let name = choose(&mut workbook, options)?;
    let mut rows = rows(&mut workbook, &name, usize::MAX)?;
    let indent = |row: &Record| row.fields().take_while(|field| field.is_empty()).count();
    let margin = rows.iter().map(indent).min().unwrap_or(0);
    // A sheet does not store the empty cells that end a row.
    let head = || rows.iter().take(FIRST_ROWS);
    let fullest = head().map(Record::filled).max().unwrap_or(0);
    let width = head().filter(|row| row.filled() * 2 > fullest).map(Record::len).max().unwrap_or(0);
    check_size(rows.len(), width)?;
    for row in &mut rows {
        row.pad_to(width);
        row.remove_first(margin);
    }
    Ok(Sheet { name, rows })
}

/// The sheet that the user names, or else the only one that can be the table.
fn choose(workbook: &mut Workbook, options: &Options) -> Result<String, ReadError> {
    let sheets =
        workbook.sheets_metadata().iter().filter(|sheet| sheet.typ == SheetType::WorkSheet);
    let list = |names: &[String]| listed(names.iter().map(|name| quoted(name)));
    if let Some(wanted) = &options.sheet {
        let names: Vec<_> = sheets.map(|sheet| sheet.name.clone()).collect();
        return names.iter().find(|name| folded(name) == folded(wanted)).cloned().ok_or_else(
            || {
                let message = format!(
                    "there is no sheet {}; the sheets are {}",
                    quoted(wanted),
                    list(&names)
                );
                ReadError::new(message).key("sheet")
            },
        );
    }
    let visible = sheets.filter(|sheet| sheet.visible == SheetVisible::Visible);
    let names: Vec<_> = visible.map(|sheet| sheet.name.clone()).collect();
    if let [only] = &names[..] {
        return Ok(only.clone());
    }
    let (mut tables, mut with_target) = (Vec::new(), Vec::new());
    for name in &names {
        let head = rows(workbook, name, FIRST_ROWS)?;
        if head.iter().filter(|row| row.filled() > 1).count() > 2 {
            tables.push(name.clone());
            if matches!(&options.target, ColumnRef::Name(target) if head.iter().any(|row| row.has(target)))
            {
                with_target.push(name.clone());
            }
        }
    }
    match (&tables[..], &with_target[..]) {
        ([only], _) | (_, [only]) => Ok(only.clone()),
        ([], _) => Err(ReadError::new("no sheet holds a table")),
        _ => Err(ReadError::new(format!(
            "several sheets hold a table; set `sheet` to one of {}",
            list(&tables)
        ))),
    }
}

/// The first `count` rows that are not blank.
fn rows(workbook: &mut Workbook, sheet: &str, count: usize) -> Result<Vec<Record>, ReadError> {
    let (mut cells, mut rows) = (workbook.worksheet_cells_reader(sheet)?, Vec::<Record>::new());
    let (mut text, mut stored) = (String::new(), 0);
    while let Some(cell) = cells.next_cell()? {
        let field = field(cell.get_value(), &mut text);
        if field.is_empty() {
            continue;
        }
        let (line, column) = (cell.get_position().0 as usize + 1, cell.get_position().1 as usize);
        if rows.last().is_none_or(|row| row.line != line) {
            if rows.len() == count {
                break;
            }
            rows.push(Record::at(line));
        }
        let (number, row) = (rows.len(), rows.last_mut().expect("one was pushed"));
        if column < row.len() {
            return Err(ReadError::new("the sheet stores its cells out of order").line(line));
        }
        stored += column + 1 - row.len();
        check_size(1, column + 1)
            .and(check_size(number, stored / number))
            .map_err(|it| it.line(line))?;
        row.pad_to(column);
        row.push(field);
    }
    Ok(rows)
}

/// `text` is room for the field's text.
fn field<'a>(value: &DataRef, text: &'a mut String) -> Field<'a> {
    *text = match value {
        DataRef::Float(value) => return Field::Number(*value),
        DataRef::Int(value) => return Field::Number(*value as f64),
        DataRef::Empty => return Field::EMPTY,
        DataRef::SharedString(value) => (*value).to_owned(),
        DataRef::String(value) | DataRef::DateTimeIso(value) | DataRef::DurationIso(value) => {
            value.clone()
        }
        DataRef::Bool(value) => value.to_string().to_uppercase(),
        DataRef::DateTime(value) => date(value),
        DataRef::Error(error) => error.to_string(),
    };
    Field::Text(text.trim_ascii())
}

/// As pandas and R write it in a CSV file.
fn date(value: &ExcelDateTime) -> String {
    let days = value.as_f64();
    if value.is_duration() || !(1.0..3e6).contains(&days) {
        let seconds = (days * 86_400.0).round() as i64;
        let (sign, seconds) = (if seconds < 0 { "-" } else { "" }, seconds.unsigned_abs());
        return format!("{sign}{:02}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60);
    }
    let (year, month, day, hour, minute, second, _) = value.to_ymd_hms_milli();
    match (hour, minute, second) {
        (0, 0, 0) => format!("{year}-{month:02}-{day:02}"),
        _ => format!("{year}-{month:02}-{day:02} {hour:02}:{minute:02}:{second:02}"),
    }
}
