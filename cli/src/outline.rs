//! The short table at the end of a run.

use analysis::results::{Source, Wanted};
use analysis::summary::{USUAL, overview, usual_metrics};
use store::Store;

use crate::analyse::read;
use crate::error::Result;
use crate::output::note;

const MOST_LINES: usize = 40;
/// The table holds every row and cell in memory, which a run of any size should not need.
const MOST_ROWS: usize = 2_000_000;
const MOST_CELLS: usize = 100_000;

/// Means by `data` and pipeline, with their errors in brackets. `rows` counts the results, which
/// in a study that runs to a precision may be far fewer than its grid has.
pub fn outline(store: &Store, rows: usize) -> Result<String> {
    let grid = store.snapshot().grid();
    if rows > MOST_ROWS || grid.scenarios * grid.pipelines > MOST_CELLS {
        return Ok("`skewlab summary` gives the means.\n".to_owned());
    }
    let wanted = Wanted { metrics: USUAL.into(), folds: false, selections: false };
    let results = read(&Source::Directory(store.clone()), &wanted)?;
    let mut table = overview(&results, &results.coarse(), &usual_metrics(&results));
    let more = match table.rows().saturating_sub(MOST_LINES) {
        0 => String::new(),
        more => format!(" and {more} more, which `skewlab summary` shows\n"),
    };
    table.truncate(MOST_LINES);
    table.notes.iter().for_each(note);
    Ok(format!("{}{more}\n", table.terminal()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_large_study_is_not_read_even_if_it_runs_to_a_precision() {
        let folder = tempfile::tempdir().unwrap();
        let is_tabled = |replicates: &str, [scenarios, pipelines]: [usize; 2], rows| {
            let path = folder.path().join("study.toml");
            let text = format!(
                "replicates = {replicates}
                data = [{{ kind = 'outliers', n = {{ from = 1001, to = {} }} }}]
                methods = [{{ model = {{ kind = 'knn', k = {{ from = 1, to = {pipelines} }} }} }}]",
                1000 + scenarios
            );
            std::fs::write(&path, text).unwrap();
            let study = crate::running::load(&path, None).unwrap().study;
            let (store, _) = Store::adopt(&folder.path().join("out"), &study).unwrap();
            outline(&store, rows).unwrap() != "`skewlab summary` gives the means.\n"
        };
        for replicates in ["3_000_000", "{ max = 3_000_000, mcse = 0.1 }"] {
            assert!(is_tabled(replicates, [1, 1], MOST_ROWS));
            assert!(!is_tabled(replicates, [1, 1], MOST_ROWS + 1));
        }
        assert!(!is_tabled("1", [1001, 100], 100_100));
    }
}
