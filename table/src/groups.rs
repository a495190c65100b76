//! Finds the rows that belong to one subject, and so must stay on one side of every split.

use std::hash::Hash;

use foldhash::HashMap;
use sim_core::data::join_groups;
use wording::counted;

use crate::cell::Cell;
use crate::classes::Classes;
use crate::error::{ReadError, listed, quoted};
use crate::grid::Grid;
use crate::identifier;
use crate::leak;

/// With fewer values, an identifier names sites or kinds, and the usual folds cannot be made.
const FEWEST_GROUPS: usize = 5;

/// The groups of a table's rows.
pub(crate) struct Groups {
    /// For each row of the two classes, the first row of its group.
    pub first_rows: Vec<u32>,
    /// The columns that they come from.
    pub columns: Vec<usize>,
}

impl Groups {
    /// The groups of the column that the user names.
    pub fn named(
        grid: &Grid,
        classes: &Classes,
        column: usize,
        warnings: &mut Vec<String>,
    ) -> Result<Self, ReadError> {
        grid.columns[column].unreadable.clone().map_or(Ok(()), Err)?;
        let name = quoted(&grid.columns[column].name);
        let unknown = classes.rows.iter().filter(|&&row| grid.cell(row, column) == Cell::MISSING);
        if let count @ 1.. = unknown.count() {
            warnings.push(format!(
                "the group {name} is missing in {}, so each of those is a group of its own",
                counted(count, "row")
            ));
        }
        let mut first_rows = by_value(grid, classes, column);
        if Sizes::of(&first_rows).largest == 1 {
            match by_stem(grid, classes, column) {
                Some(stems) => first_rows = stems,
                None => warnings.push(format!("no two rows have the same group {name}")),
            }
        }
        if Sizes::of(&first_rows[..classes.training_rows]).groups < 2 {
            let message = format!("all rows have the same group {name}, so they cannot be split");
            return Err(ReadError::new(message).column(column).key("group"));
        }
        Self { first_rows, columns: vec![column] }.checked(grid, classes)
    }

    /// The groups of those `identifiers` whose values repeat.
    pub fn of_identifiers(
        grid: &Grid,
        classes: &Classes,
        identifiers: &[usize],
        warnings: &mut Vec<String>,
    ) -> Result<Option<Self>, ReadError> {
        let (mut joined, mut columns, mut names) = (None::<Vec<u32>>, Vec::new(), Vec::new());
        for &column in identifiers.iter().filter(|&&it| !identifier::is_row_names(grid, it)) {
            let (mut groups, mut name) =
                (by_value(grid, classes, column), quoted(&grid.columns[column].name));
            let Sizes { groups: count, largest } = Sizes::of(&groups[..classes.training_rows]);
            // Among free text, one value that many rows share is rather "none" than a subject.
            let is_filler =
                !identifier::is_named_so(grid, column) && largest > 2.max(groups.len() / 10);
            if largest == 1 {
                let Some(stems) = by_stem(grid, classes, column) else { continue };
                (groups, name) = (stems, format!("{name} without its last number"));
            } else if count < FEWEST_GROUPS || is_filler {
                warnings.push(format!(
                    "the values of {name} repeat; make it the `group` if rows with one value belong together"
                ));
                continue;
            }
            joined = Some(match joined {
                Some(others) => join_groups(&others, &groups),
                None => groups,
            });
            columns.push(column);
            names.push(name);
        }
        let Some(first_rows) = joined else { return Ok(None) };
        let names = listed(names.into_iter());
        let sizes = Sizes::of(&first_rows[..classes.training_rows]);
        if sizes.groups < FEWEST_GROUPS || sizes.largest * 2 > classes.training_rows {
            return Err(ReadError::new(format!(
                "the repeated values of {names} tie most rows together, so they cannot be split; set `group` to the column that names the subjects, or list those that do not under `drop`"
            ))
            .column(columns[0]));
        }
        warnings.push(format!(
            "{names} is the `group`, since it is an identifier whose values repeat: each of its {} stays on one side of every split; list it under `drop` to split by row",
            counted(sizes.groups, "group")
        ));
        Self { first_rows, columns }.checked(grid, classes).map(Some)
    }

    /// Refuses a group that is both in the table and in its test file.
    fn checked(self, grid: &Grid, classes: &Classes) -> Result<Self, ReadError> {
        let mut test_rows = classes.training_rows..classes.rows.len();
        let Some(row) =
            test_rows.find(|&row| (self.first_rows[row] as usize) < classes.training_rows)
        else {
            return Ok(self);
        };
        Err(grid.error_at((&[classes.rows[row]], self.columns[0]), |_| true, |it| {
            format!("{it}, a group that has training rows too; move its rows into one file, or list the column under `drop`")
        }))
    }

    /// The number of groups among the first `rows` rows.
    pub fn count(&self, rows: usize) -> usize {
        Sizes::of(&self.first_rows[..rows]).groups
    }
}

struct Sizes {
    groups: usize,
    largest: usize,
}

impl Sizes {
    fn of(first_rows: &[u32]) -> Self {
        let mut sizes = vec![0; first_rows.len()];
        first_rows.iter().for_each(|&first| sizes[first as usize] += 1);
        let groups = sizes.iter().filter(|&&size| size > 0).count();
        Self { groups, largest: sizes.into_iter().max().unwrap_or(0) }
    }
}

/// For each of `keys`, the position of the first that equals it. `None` equals no other.
fn first_positions<K: Hash + Eq>(keys: impl Iterator<Item = Option<K>>) -> Vec<u32> {
    let mut first = HashMap::default();
    keys.zip(0..)
        .map(|(key, row)| key.map_or(row, |key| *first.entry(key).or_insert(row)))
        .collect()
}

fn by_value(grid: &Grid, classes: &Classes, column: usize) -> Vec<u32> {
    let cells = classes.rows.iter().map(|&row| grid.cell(row, column));
    first_positions(cells.map(|cell| (cell != Cell::MISSING).then_some(cell)))
}

/// The groups of codes such as `S01_1` and `S01_2`, which number a subject's recordings. The sign
/// of that is that the stem fixes the class.
fn by_stem(grid: &Grid, classes: &Classes, column: usize) -> Option<Vec<u32>> {
    let stem = |&row: &usize| {
        let text = grid.words.word(grid.cell(row, column))?;
        let numbered = text.strip_suffix(|it: char| it.is_ascii_digit())?;
        numbered
            .trim_end_matches(|it: char| it.is_ascii_digit())
            .strip_suffix(['_', '-', '.', ' ', '/'])
    };
    let first_rows = first_positions(classes.rows.iter().map(stem));
    let (training, y) = (&first_rows[..classes.training_rows], &classes.y[..classes.training_rows]);
    let fixes_class = leak::fixes_class(training.iter().map(|&it| u64::from(it)), y);
    (Sizes::of(training).groups >= FEWEST_GROUPS && fixes_class).then_some(first_rows)
}
