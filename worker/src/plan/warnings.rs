//! What a study allows, but its author may not intend.

use std::collections::{BTreeMap, BTreeSet};

use sim_core::data::class_counts;
use sim_core::split::Design;
use study::Study;
use study::snapshot::ScenarioRecord;

/// With fewer minority rows than this to test on, F1 takes only a handful of values.
const FEW_TEST_ROWS: usize = 3;

/// One sentence for each thing to know before running `study`, which has its [`scarcity`].
pub fn warnings(study: &Study) -> Vec<String> {
    study.snapshot().warnings.iter().cloned().chain(optimistic(study)).collect()
}

/// One sentence for each way in which the minority's rows are too few.
pub fn scarcity(study: &Study) -> Vec<String> {
    too_few_neighbours(study).into_iter().chain(too_few_test_rows(study)).collect()
}

/// The scenarios that a warning is about, each with its count of minority rows.
type Affected<'a> = Vec<(usize, &'a ScenarioRecord)>;

/// The scenario with the fewest rows, and how many others there are.
fn worst(affected: &Affected) -> Option<(usize, String)> {
    let &(fewest, ScenarioRecord { name, shape, .. }) = affected.iter().min_by_key(|it| it.0)?;
    let others = match affected.len() - 1 {
        0 => String::new(),
        1 => " and in 1 more scenario".to_owned(),
        count => format!(" and in {count} more scenarios"),
    };
    Some((fewest, format!("`{name}` (n = {}, IR {:.2}){others}", shape.rows, shape.ir)))
}

fn too_few_neighbours(study: &Study) -> Vec<String> {
    let mut by_k: BTreeMap<usize, (BTreeSet<&str>, Affected)> = BTreeMap::new();
    for (position, scenario) in study.snapshot().scenarios.iter().enumerate() {
        let mut fewest = BTreeMap::new();
        for it in study.pipelines() {
            let rows = it.pipeline.check_against(scenario.shape, study.evaluation(position));
            if let (Some(k), Ok(rows)) = (it.pipeline.resampler.neighbours(), rows)
                && rows <= k
            {
                by_k.entry(k).or_default().0.insert(it.labels.get("resampler"));
                fewest.entry(k).and_modify(|it| *it = rows.min(*it)).or_insert(rows);
            }
        }
        for (k, rows) in fewest {
            by_k.entry(k).or_default().1.push((rows, scenario));
        }
    }
    let warning = |(k, (labels, affected)): (usize, (BTreeSet<&str>, Affected))| {
        let (rows, place) = worst(&affected)?;
        let outcome = match rows {
            1 => "With one row they fail",
            _ => "They use the neighbours that there are",
        };
        Some(format!(
            "Training folds have as few as {rows} minority rows in {place}, too few for the \
             {k} neighbours of {}. {outcome}, and say so in `message`.",
            list(labels)
        ))
    };
    by_k.into_iter().filter_map(warning).collect()
}

fn too_few_test_rows(study: &Study) -> Option<String> {
    let scenarios = study.scenarios().iter().zip(&study.snapshot().scenarios);
    let affected = scenarios.enumerate().filter_map(
        |(position, (study::Scenario { source, .. }, scenario))| {
            let counts = [scenario.shape.rows - scenario.shape.positives, scenario.shape.positives];
            let [negatives, positives] = match source.design(study.evaluation(position)).ok()? {
                Design::Independent { rows } => {
                    counts.map(|count| count * rows / scenario.shape.rows)
                }
                Design::Given { rows } => {
                    source.table().map(|it| class_counts(&it.y[it.y.len() - rows..]))?
                }
                design => design
                    .training_counts(counts)
                    .map(|it| [counts[0] - it[0], counts[1] - it[1]])
                    .ok()?,
            };
            let rows = negatives.min(positives);
            (rows < FEW_TEST_ROWS).then_some((rows, scenario))
        },
    );
    let (rows, place) = worst(&affected.collect())?;
    Some(format!(
        "A split tests on only about {rows} of the minority's rows in {place}, so its scores are \
         coarse."
    ))
}

fn optimistic(study: &Study) -> Option<String> {
    let pipelines = study.pipelines().iter().filter(|it| it.pipeline.is_optimistic());
    let labels: BTreeSet<_> = pipelines.map(|it| it.labels.get("selector")).collect();
    (!labels.is_empty()).then(|| {
        format!(
            "The test rows choose the subset in {}, which flatters the scores. Those rows are \
             marked `optimistic`.",
            list(labels)
        )
    })
}

fn list(labels: BTreeSet<&str>) -> String {
    labels.into_iter().map(|label| format!("`{label}`")).collect::<Vec<_>>().join(", ")
}
