//! Tells columns that name rows from columns that describe them. Files are often sorted by class,
//! so a row's number would predict its label.

use foldhash::HashSet;

use crate::grid::{Grid, Header, Purpose};
use crate::summary::Summary;

/// Among fewer rows, the values of a real feature are often all different.
const FEWEST_ROWS: usize = 12;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Verdict {
    /// Left out, for this reason.
    Identifier(&'static str),
    /// Used, with this warning.
    Suspect(&'static str),
    Feature,
}

/// Whether the header alone marks `column` as an identifier: as row names, or by a name such as
/// `id`, `patient_id` or `PassengerId`, but not `lipid`.
pub(crate) fn is_named_so(grid: &Grid, column: usize) -> bool {
    let name = &grid.columns[column].name;
    let lower = name.to_lowercase();
    let stem = name.strip_suffix("Id").or(name.strip_suffix("ID"));
    is_row_names(grid, column)
        || grid.columns[column].purpose == Purpose::Index
        || words(&lower)
            .next_back()
            .is_some_and(|it| ["id", "uuid", "guid", "identifier"].contains(&it))
        || stem.is_some_and(|stem| stem.ends_with(char::is_lowercase))
}

/// Whether `column` holds what pandas and R call row names. They repeat only where tables were
/// stacked, so they name no subjects.
pub(crate) fn is_row_names(grid: &Grid, column: usize) -> bool {
    let name = grid.columns[column].name.to_lowercase();
    grid.is_row_names(column)
        || ["unnamed: 0", "rownames", "row.names", "rowid", "...1"].contains(&name.as_str())
        || name.starts_with("__index_level_")
}

fn words(name: &str) -> impl DoubleEndedIterator<Item = &str> {
    name.split([' ', '_', '.', '-', ':']).filter(|word| !word.is_empty())
}

/// Judges `column` by its name and by all the file's rows, whichever classes are chosen. `summary`
/// is over those rows, and so is the number of `distinct` values of a column of text.
pub(crate) fn judge(
    grid: &Grid,
    all: &[usize],
    column: usize,
    (summary, distinct): (Summary, usize),
) -> Verdict {
    let header = &grid.columns[column];
    let values = || all.iter().map(|&row| grid.cell(row, column).value());
    if header.purpose == Purpose::Index {
        return Verdict::Identifier("the file names its rows by it");
    }
    if is_named_so(grid, column) && summary.is_whole {
        return Verdict::Identifier(if header.is_named() {
            "its name says so"
        } else {
            "it holds row names"
        });
    }
    if summary.present() < FEWEST_ROWS {
        return Verdict::Feature;
    }
    if summary.words > 0 || header.is_nominal || (header.is_text && summary.is_whole) {
        return match distinct >= FEWEST_ROWS && distinct * 2 > summary.present() {
            true => Verdict::Identifier("most rows have a value of their own"),
            false => Verdict::Feature,
        };
    }
    let span = summary.most - summary.least + 1.0;
    let can_count =
        span >= FEWEST_ROWS as f64 && (column == 0 || span * 2.0 > summary.present() as f64);
    match can_count && summary.is_whole {
        true => judge_whole_numbers(
            &Vec::from_iter(values().filter(|it| !it.is_nan())),
            summary,
            header,
            column == 0,
        ),
        false => Verdict::Feature,
    }
}

fn judge_whole_numbers(
    values: &[f64],
    summary: Summary,
    header: &Header,
    is_first: bool,
) -> Verdict {
    let (rows, span) = (values.len(), summary.most - summary.least + 1.0);
    let repeats_at_most = |most: usize| {
        let mut seen = HashSet::default();
        values.iter().filter(|value| !seen.insert(value.to_bits())).nth(most).is_none()
    };
    let steps = || values.windows(2).map(|pair| pair[1] - pair[0]);
    let counts_up = steps().filter(|&step| step == 1.0).count() * 2 > rows;
    let rises = steps().all(|step| step > 0.0);
    if (rises && counts_up) || (span == rows as f64 && repeats_at_most(0)) {
        return Verdict::Identifier("it numbers the rows");
    }
    const HINTS: [&str; 11] =
        ["id", "no", "nr", "#", "number", "code", "key", "index", "row", "record", "serial"];
    let is_hinted = words(&header.name.to_lowercase()).any(|word| HINTS.contains(&word));
    let is_telling = rises || rows >= 4 * FEWEST_ROWS;
    if (is_first || is_hinted) && is_telling && repeats_at_most(rows / 10) {
        const WHY: &str = "nearly every row has a whole number of its own";
        return if header.is_named() { Verdict::Suspect(WHY) } else { Verdict::Identifier(WHY) };
    }
    // Measurements this close together would coincide dozens of times.
    let is_crowded = (rows * rows) as f64 > 50.0 * span;
    let digits = |value: f64| (value as u64).checked_ilog10();
    let is_one_length = summary.least >= 1e5 && digits(summary.least) == digits(summary.most);
    if rises || (is_telling && (is_crowded || is_one_length) && repeats_at_most(0)) {
        Verdict::Suspect("no two rows have the same whole number")
    } else if counts_up {
        Verdict::Suspect("it mostly counts up by one")
    } else {
        Verdict::Feature
    }
}
