//! What a table must allow: its size once categories are one-hot coded, and enough groups to split.

use std::cmp::Reverse;

use sim_core::Source;
use sim_core::data::MAX_VALUES;
use sim_core::split::{Design, groups_by_class};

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

/// The most groups that the rarer class can have in every split's training rows, if there are groups.
pub(super) fn fewest_training_groups(source: &Source, design: Design) -> Option<usize> {
    let table = source.table()?;
    let [negative, positive] =
        groups_by_class(&table.y[..table.y.len() - table.test_rows], table.groups.as_ref()?);
    let groups = negative.min(positive);
    Some(if table.test_rows > 0 {
        groups
    } else {
        groups.saturating_sub(match design {
            Design::Folds { count, .. } => groups.div_ceil(count),
            _ => 1,
        })
    })
}
