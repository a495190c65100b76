//! The short table at the end of a run.

use analysis::results::Wanted;
use analysis::summary::{USUAL, overview, usual_metrics};
use coordinator::Store;

use crate::analyse::read_store;
use crate::error::Result;
use crate::output::note;

const MOST_LINES: usize = 40;
/// The table reads every row into memory, which a run of any size should not need.
const MOST_ROWS: usize = 2_000_000;

/// Means by `data` and pipeline, with their errors in brackets.
pub fn outline(store: &Store) -> Result<String> {
    if store.snapshot().grid().rows() > MOST_ROWS && store.snapshot().precision.is_none() {
        return Ok("`skewlab summary` gives the means.\n".to_owned());
    }
    let wanted = Wanted { metrics: USUAL.into(), folds: false, selections: false };
    let results = read_store(store, &wanted)?;
    let mut table = overview(&results, &results.coarse(), &usual_metrics(&results));
    let more = match table.rows().saturating_sub(MOST_LINES) {
        0 => String::new(),
        more => format!(" and {more} more, which `skewlab summary` shows\n"),
    };
    table.truncate(MOST_LINES);
    table.notes.iter().for_each(note);
    Ok(format!("{}{more}\n", table.terminal()))
}
