//! Finds a table's header among the first rows of a text file or a sheet.

use wording::counted;

use crate::cell::folded;
use crate::error::ReadError;
use crate::grid::{Purpose, check_size};
use crate::options::{ColumnRef, Options};
use crate::record::{Field, Record, Records, is_enough, mode};

/// A column as its file introduces it.
#[derive(Clone, Debug, Default)]
pub(crate) struct Heading {
    pub name: String,
    pub is_nominal: bool,
    pub is_text: bool,
    pub purpose: Purpose,
    /// Its declared levels that would otherwise mean "missing", such as `NA`.
    pub levels_like_missing: Vec<&'static str>,
}

pub(crate) struct Layout {
    pub headings: Vec<Heading>,
    pub has_header: bool,
    /// The first line that can hold data.
    pub first_line: usize,
    pub warning: Option<String>,
}

impl Layout {
    /// That of a file which declares its columns apart from its rows.
    pub fn declared(headings: Vec<Heading>) -> Self {
        Self { headings, has_header: true, first_line: 0, warning: None }
    }

    pub fn find(records: &mut dyn Records, options: &Options) -> Result<Self, ReadError> {
        let rows = first_rows(records, options.header.unwrap_or(0))?;
        let Some((width, _)) = mode(rows.iter().filter(|row| !row.is_comment()).map(Record::len))
        else {
            return Err(ReadError::new("the file has no rows of data"));
        };
        check_size(1, width).map_err(|error| error.line(rows[0].line))?;
        let head = Head::new(&rows, width, options);
        let header = match options.header {
            None => head.header(),
            Some(0) => None,
            Some(line) if rows[0].line == line => Some(0),
            Some(line) => {
                return Err(ReadError::new("`header` names an empty line")
                    .line(line)
                    .key("header"));
            }
        };
        if let Some(row) = header.map(|it| &rows[it]).filter(|row| head.is_row_of_labels(row)) {
            let message =
                "this row holds the target's labels; set `transpose` if the features are in rows";
            return Err(ReadError::new(message).line(row.line));
        }
        let start =
            header.unwrap_or_else(|| rows.iter().take_while(|row| head.is_title(row)).count());
        let first_line = rows.get(start).map_or(0, |row| row.line);
        let warning = (start > 0).then(|| {
            format!(
                "the table starts on line {first_line}: skipped {} above it",
                counted(start, "line")
            )
        });
        let headings = match header {
            Some(header) => headings(&rows[header], &rows[header + 1..]),
            None => vec![Heading::default(); width],
        };
        let has_header = header.is_some();
        Ok(Self { headings, has_header, first_line: first_line + usize::from(has_header), warning })
    }
}

fn first_rows(records: &mut dyn Records, from_line: usize) -> Result<Vec<Record>, ReadError> {
    let (mut rows, mut bytes, mut record) = (Vec::new(), 0, Record::default());
    while !is_enough(rows.len(), bytes) && records.read(&mut record)? {
        if record.line >= from_line {
            bytes += record.bytes();
            rows.push(record.clone());
        }
    }
    Ok(rows)
}

fn headings(header: &Record, below: &[Record]) -> Vec<Heading> {
    let mut names: Vec<String> = header.fields().map(|name| name.text().into_owned()).collect();
    // NumPy writes its header as a comment.
    if let Some(name) = names[0].strip_prefix("# ") {
        names[0] = name.to_owned();
    }
    let used_width = below.iter().map(Record::used_width).max().unwrap_or(0);
    if names[0] == "#" && used_width + 1 == names.len() {
        names.remove(0);
    }
    // R's `write.table` gives the column of row names no field in the header.
    if used_width == names.len() + 1
        && below.len() > 1
        && below.iter().all(|row| row.len() == used_width)
    {
        names.insert(0, String::new());
    }
    while names.len() > used_width && names.last().is_some_and(String::is_empty) {
        names.pop();
    }
    names.into_iter().map(|name| Heading { name, ..Heading::default() }).collect()
}

/// A file's first rows, and what is usual in them.
struct Head<'a> {
    rows: &'a [Record],
    width: usize,
    /// The columns that mostly hold numbers.
    numeric: Vec<usize>,
    options: &'a Options,
}

impl<'a> Head<'a> {
    fn new(rows: &'a [Record], width: usize, options: &'a Options) -> Self {
        // Titles and headers are in the first half.
        let body = &rows[rows.len() / 2..];
        let count = |column, test: fn(Field<'a>) -> bool| {
            body.iter().filter(|row| test(row.field(column))).count()
        };
        let numeric = (0..width)
            .filter(|&column| count(column, Field::is_number) > count(column, Field::is_word));
        Self { rows, width, numeric: numeric.collect(), options }
    }

    /// The position of the row that names the columns.
    fn header(&self) -> Option<usize> {
        let is_full =
            |row: &Record| row.filled() * 2 > self.width && row.len().abs_diff(self.width) <= 1;
        let first_data = self.rows.iter().position(|row| is_full(row) && self.has_numbers(row));
        let above = &self.rows[..first_data.map_or(self.rows.len(), |row| row + 1)];
        let first = || above.iter().position(|row| is_full(row) && !row.is_comment());
        let named = |full: bool| {
            above.iter().position(|row| {
                (is_full(row) || !full && !self.is_title(row)) && self.names_target(row)
            })
        };
        let by_content = || {
            let candidates =
                first().into_iter().flat_map(|first| [Some(first), first.checked_sub(1)]);
            candidates.flatten().find(|&row| is_full(&above[row]) && self.is_header(row))
        };
        // Details above the table may look like rows of it.
        let below_details = || {
            self.rows
                .iter()
                .position(|row| is_full(row) && self.has_names(row) && self.names_target(row))
        };
        named(true).or_else(below_details).or_else(by_content).or_else(|| named(false))
    }

    /// Whether `row` has numbers where the table does.
    fn has_numbers(&self, row: &Record) -> bool {
        self.numeric.iter().any(|&column| row.field(column).is_number()) && !self.has_names(row)
    }

    /// Whether `row` has words where the table has numbers.
    fn has_names(&self, row: &Record) -> bool {
        let count = |test: fn(Field) -> bool| {
            self.numeric.iter().filter(|&&column| test(row.field(column))).count()
        };
        let is_declared_missing =
            |field: Field| self.options.missing.iter().any(|it| it.lists(&field.text()));
        count(|it| it.is_word()) > count(|it| it.is_number())
            && !row.fields().any(is_declared_missing)
    }

    fn names_target(&self, row: &Record) -> bool {
        matches!(&self.options.target, ColumnRef::Name(name) if row.has(name))
    }

    /// Whether `row` is the target's name followed by a few values over and over.
    fn is_row_of_labels(&self, row: &Record) -> bool {
        let labels = row.fields().skip(1).filter(|field| !field.is_empty());
        let distinct: foldhash::HashSet<_> = labels.map(Field::text).collect();
        let is_target = |name: &String| folded(name) == folded(&row.field(0).text());
        matches!(&self.options.target, ColumnRef::Name(name) if is_target(name))
            && !self.options.transpose
            && self.options.header.is_none()
            && distinct.len() > 1
            && distinct.len() * 2 < row.filled()
    }

    fn is_header(&self, position: usize) -> bool {
        let (row, below) = (&self.rows[position], &self.rows[position + 1..]);
        // pandas numbers the columns that have no names, from 0.
        let mut names = row.fields().skip_while(|name| name.is_empty()).enumerate();
        let counts_up =
            row.filled() > 3 && names.all(|(number, name)| name.text() == number.to_string());
        let recurs = |column| below.iter().any(|other| other.field(column) == row.field(column));
        let words = || (0..row.len()).filter(|&column| row.field(column).is_word());
        let is_unlike_the_rest = words().count() == row.filled() && !words().any(recurs);
        counts_up || self.has_names(row) || (self.numeric.is_empty() && is_unlike_the_rest)
    }

    /// Whether `row` is text above a table, and cannot be a row of it that was cut short.
    fn is_title(&self, row: &Record) -> bool {
        row.is_comment()
            || (self.width > 1 && row.filled() == 1 && row.fields().any(Field::is_word))
    }
}
