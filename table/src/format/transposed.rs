//! Tables whose features are in rows, as those of gene expression are.

use crate::error::ReadError;
use crate::grid::check_size;
use crate::record::{Field, Record, Records};

/// A file's columns as rows. Each record's line is the number of its column.
pub struct Transposed {
    pub rows: Vec<Record>,
    /// The line of the file that each field of a record comes from.
    pub lines: Vec<usize>,
}

impl Transposed {
    /// Whether the file's first row has another word for each sample.
    pub fn has_sample_names(&self) -> bool {
        let mut seen = foldhash::HashSet::default();
        self.rows
            .iter()
            .skip(1)
            .all(|row| row.field(0).is_word() && seen.insert(row.field(0).text()))
    }
}

/// `is_ragged` says that a row may leave out its last cells, as a sheet's does.
pub fn read(records: &mut dyn Records, is_ragged: bool) -> Result<Transposed, ReadError> {
    let (mut given, mut record, mut width) = (Vec::new(), Record::default(), 0);
    while records.read(&mut record)? {
        let is_title = given.is_empty() && record.filled() == 1;
        if !is_title && !record.is_comment() {
            width = width.max(record.used_width());
            given.push(record.clone());
            check_size(width, given.len()).map_err(|error| error.line(record.line))?;
        }
    }
    let mut rows: Vec<Record> = (1..=width).map(Record::at).collect();
    let lines = given.iter().map(|row| row.line).collect();
    for (position, row) in given.into_iter().enumerate() {
        // R's `write.table` leaves the corner out.
        let indent = usize::from(position == 0 && row.len() + 1 == width && !is_ragged);
        if row.len() + indent < width && !is_ragged {
            let message = format!("this row has {} fields, and another has {width}", row.len());
            return Err(ReadError::new(message).line(row.line));
        }
        for (column, transposed) in rows.iter_mut().enumerate() {
            transposed.push(column.checked_sub(indent).map_or(Field::EMPTY, |it| row.field(it)));
        }
    }
    Ok(Transposed { rows, lines })
}
