//! The limit on the size of a table once its categories are one-hot coded.

use std::cmp::Reverse;

use sim_core::Source;
use sim_core::data::MAX_VALUES;

/// Refuses a source whose `training_rows` would pass the limit, naming the feature most to blame.
pub(super) fn check_coded_size(source: &Source, training_rows: usize) -> Result<(), String> {
    let (Source::Table(table) | Source::Subsample(table, _)) = source else { return Ok(()) };
    let mut features: Vec<(usize, &str)> = (table.features.iter())
        .map(|feature| (feature.levels.as_ref().map_or(1, Vec::len), feature.name.as_str()))
        .collect();
    // A subsample may draw the widest features.
    features.sort_by_key(|&(levels, _)| Reverse(levels));
    features.truncate(source.shape().features);
    let columns: usize = features.iter().map(|&(levels, _)| levels.min(training_rows)).sum();
    match features.first() {
        Some((levels, name)) if training_rows * columns > MAX_VALUES => Err(format!(
            "the column `{name}` has {levels} levels, so one-hot coding gives {training_rows} \
             training rows of up to {columns} columns, past the limit of {MAX_VALUES} values. \
             Put it under `drop`, merge its levels, or take fewer rows with `n`"
        )),
        _ => Ok(()),
    }
}
