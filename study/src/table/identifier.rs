//! Tells columns that name rows from columns that describe them. Files are often sorted by class,
//! so a row's number would predict its label.

use super::grid::Grid;
use super::tally::Tally;

/// Among fewer rows, the values of a real feature are often all different.
const FEWEST_ROWS: usize = 12;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Verdict {
    /// Left out, for this reason.
    Identifier(&'static str),
    /// Used, with this warning.
    Suspect(&'static str),
    Feature,
}

impl Verdict {
    /// What to tell the user about the columns called `names`.
    pub fn warning(self, names: &str) -> Option<String> {
        match self {
            Self::Identifier(why) => Some(format!(
                "left out {names} as an identifier, since {why}; list it under `keep` to use it, or under `drop`"
            )),
            Self::Suspect(why) => Some(format!(
                "{names} is used, but may be an identifier, since {why}; list it under `drop` or `keep`"
            )),
            Self::Feature => None,
        }
    }
}

/// Whether the header alone marks `column` as an identifier.
pub(super) fn is_named_so(grid: &Grid, column: usize) -> bool {
    let header = &grid.columns[column];
    (column == 0 && grid.has_header && !header.is_named) || is_identifier_name(&header.name)
}

/// Judges `column` by its name and by all the file's rows, whichever classes are chosen. `tally`
/// is over those rows.
pub(super) fn judge(grid: &Grid, all: &[usize], column: usize, tally: Tally) -> Verdict {
    let header = &grid.columns[column];
    let values = || all.iter().map(|&row| grid.cell(row, column).value());
    let is_whole = || values().all(|value| value.is_nan() || value.fract() == 0.0);
    let distinct = || grid.distinct(all, column).len();
    let present = tally.present();
    if is_named_so(grid, column) && is_whole() {
        return Verdict::Identifier(if header.is_named {
            "its name says so"
        } else {
            "it holds row names"
        });
    }
    if present < FEWEST_ROWS {
        return Verdict::Feature;
    }
    if tally.words > 0 || header.is_nominal {
        let distinct = distinct();
        return match distinct >= FEWEST_ROWS && distinct * 2 > present {
            true => Verdict::Identifier("most rows have a value of their own"),
            false => Verdict::Feature,
        };
    }
    let span = tally.most - tally.least + 1.0;
    if span == all.len() as f64 && is_whole() && distinct() == all.len() {
        return Verdict::Identifier("it numbers the rows");
    }
    let steps = || values().zip(values().skip(1)).map(|(before, after)| after - before);
    if span >= all.len() as f64 && is_whole() && steps().all(|step| step > 0.0) {
        return match steps().filter(|&step| step == 1.0).count() * 2 > all.len()
            || (column == 0 && !header.is_named)
        {
            true => Verdict::Identifier("it numbers the rows"),
            false => Verdict::Suspect("its whole numbers rise from each row to the next"),
        };
    }
    if column > 0 || span < FEWEST_ROWS as f64 || !is_whole() {
        return Verdict::Feature;
    }
    const OWN_NUMBER: &str = "it comes first, and nearly every row has a whole number of its own";
    if present >= 4 * FEWEST_ROWS && distinct() * 10 > present * 9 {
        if header.is_named { Verdict::Suspect(OWN_NUMBER) } else { Verdict::Identifier(OWN_NUMBER) }
    } else if steps().filter(|&step| step == 1.0).count() * 2 > all.len() {
        Verdict::Suspect("it mostly counts up by one")
    } else {
        Verdict::Feature
    }
}

/// `id`, `patient_id`, `PassengerId`, and what pandas and R call row names; not `lipid`.
fn is_identifier_name(name: &str) -> bool {
    let lower = name.to_lowercase();
    let last_word = lower.rsplit([' ', '_', '.', '-']).next().unwrap_or_default();
    let stem = name.strip_suffix("Id").or(name.strip_suffix("ID"));
    ["id", "uuid", "guid", "identifier"].contains(&last_word)
        || stem.is_some_and(|stem| stem.ends_with(char::is_lowercase))
        || ["unnamed: 0", "rownames", "row.names", "rowid", "...1"].contains(&lower.as_str())
        || lower.starts_with("__index_level_")
}
