//! Refuses users' methods whose own inner folds would not be independent of what they learn from.

use std::collections::{HashMap, HashSet};

use sim_core::pipeline::ValidateOn;
use sim_core::{Dataset, Evaluation, Source};

use super::error::Fault;
use super::external::Externals;
use super::{pipelines, placed, trial};
use crate::{Inspection, Validator};

/// Groups count once this share of rows repeat one. A file's few identical rows, which are grouped
/// too, cannot sway a choice.
const REPEATING_SHARE: f64 = 0.1;

const INSTEAD: &str = "Use `tune`, `threshold` and `calibration` in its place";

/// A method's own folds know neither which rows a resampler made, nor the rows' groups.
pub(super) fn check(
    scenarios: &[placed::Placed],
    pipelines: &[pipelines::Placed],
    evaluations: &[Evaluation],
    externals: &Externals,
) -> Result<(), Fault> {
    let (mut adds_rows, mut sizes) = (HashMap::new(), None);
    for placed @ pipelines::Placed { pipeline, labels, .. } in pipelines {
        // A `tune` outside an external method may give it arguments that are new.
        externals.inspect_within(pipeline.resampler.spec(), placed.place(Some("resampler")))?;
        for stage in [pipeline.selector.spec(), pipeline.model.spec()] {
            let (span, label) = (placed.place(Some(stage.family)), labels.get(stage.family));
            for Inspection { validator, takes, .. } in externals.inspect_within(stage, span)?.iter()
            {
                let Some(Validator { name, above_rows }) = validator else { continue };
                let sizes = sizes.get_or_insert_with(|| Sizes::of(scenarios, evaluations));
                let resampler = &pipeline.resampler;
                if pipeline.validate_on == ValidateOn::Real
                    && sizes.most_oversampled > *above_rows
                    && *(adds_rows.entry(resampler.identity()))
                        .or_insert_with(|| trial::adds_rows(resampler))
                {
                    let message = format!(
                        "{name} in `{label}` would validate on rows that `{}` made or repeated, \
                         and so reward overfitting. {INSTEAD}: they resample inside each fold. To \
                         follow a study that did otherwise, set `validate_on = \"resampled\"`",
                        labels.get("resampler")
                    );
                    return Err(Fault::new(span, message));
                }
                if let Some((rows, data)) = sizes.largest_grouped
                    && rows > *above_rows
                    && !takes.iter().any(|it| it == "groups")
                {
                    let message = format!(
                        "{name} in `{label}` would split the groups or identical rows of `{data}`, \
                         and so reward overfitting. {INSTEAD}: they keep groups together. Or \
                         call it from a function that takes `groups`"
                    );
                    return Err(Fault::new(span, message));
                }
            }
        }
    }
    Ok(())
}

/// The largest numbers of training rows among a study's scenarios.
struct Sizes<'a> {
    /// Once the classes are balanced by adding rows.
    most_oversampled: usize,
    /// Among those that have groups, with its name.
    largest_grouped: Option<(usize, &'a str)>,
}

impl<'a> Sizes<'a> {
    fn of(scenarios: &'a [placed::Placed], evaluations: &[Evaluation]) -> Self {
        let (mut most_oversampled, mut largest_grouped) = (0, None);
        for placed::Placed { scenario, .. } in scenarios {
            let counts = evaluations.iter().map(|it| training_counts(&scenario.source, it));
            let [negatives, positives] = counts.max().unwrap_or_default();
            most_oversampled = most_oversampled.max(2 * negatives.max(positives));
            if scenario.source.table().is_some_and(|table| has_groups(table)) {
                largest_grouped =
                    largest_grouped.max(Some((negatives + positives, &*scenario.name)));
            }
        }
        Self { most_oversampled, largest_grouped }
    }
}

fn training_counts(source: &Source, evaluation: &Evaluation) -> [usize; 2] {
    let shape = source.shape();
    let all = [shape.rows - shape.positives, shape.positives];
    source.design(evaluation).ok().and_then(|it| it.training_counts(all).ok()).unwrap_or(all)
}

fn has_groups(table: &Dataset) -> bool {
    let Some(groups) = &table.groups else { return false };
    let repeats = groups.len() - HashSet::<&u32>::from_iter(groups).len();
    repeats as f64 >= REPEATING_SHARE * groups.len() as f64
}
