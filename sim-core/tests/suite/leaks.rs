//! Nothing about the test rows may reach a stage that learns. Every registered method is covered.

use rand::seq::SliceRandom;
use serde_json::json;
use sim_core::{Dataset, Evaluation, Pipeline, Replicate, Seed, Source};

use crate::support::{every_stage, method, simulated};

const REPLICATES: u64 = 30;

/// Each pipeline's mean MCC on shuffled labels, in standard errors of that mean under no signal.
fn skill_on_shuffled_labels(pipelines: &[Pipeline]) -> Vec<f64> {
    const TEST_ROWS: f64 = 40.0;
    let evaluation = Evaluation { test: Some(1.0 / 3.0), inner_folds: 2, ..Evaluation::default() };
    let mut sums = vec![0.0; pipelines.len()];
    for replicate in 0..REPLICATES {
        let (mut data, seed) = (simulated(120, 5, 3, replicate), Seed::new(replicate));
        data.y.shuffle(&mut seed.child("labels").stream());
        let source = Source::Table(data.into());
        let outcomes =
            Replicate { source: &source, evaluation: &evaluation, seed }.outcomes(pipelines);
        for (sum, outcome) in sums.iter_mut().zip(outcomes) {
            *sum += outcome.metrics.get("mcc").unwrap_or_else(|| panic!("{:?}", outcome.message()));
        }
    }
    sums.iter().map(|sum| sum * (TEST_ROWS / REPLICATES as f64).sqrt()).collect()
}

#[test]
fn no_default_pipeline_predicts_shuffled_labels() {
    let pipelines = every_stage();
    for (pipeline, skill) in pipelines.iter().zip(skill_on_shuffled_labels(&pipelines)) {
        assert!(skill.abs() < 3.5, "{skill} for {pipeline:?}");
    }
}

#[test]
fn choosing_on_the_test_rows_is_a_leak_that_shuffled_labels_reveal() {
    let selector = method(json!({ "kind": "pclfs", "choose_on": "test" }));
    let optimistic = Pipeline { selector, ..Pipeline::of(method(json!("tree"))) };
    assert!(optimistic.is_optimistic());
    assert!(skill_on_shuffled_labels(&[optimistic])[0] > 3.5);
}

#[test]
fn other_test_rows_leave_the_selection_and_the_model_unchanged() {
    const PROBES: usize = 20;
    let mut data = simulated(200, 6, 3, 1);
    data.x.column_mut(0).iter_mut().step_by(7).for_each(|value| *value = f64::NAN);
    data = data.with_test_rows(60).unwrap();
    // The first test rows stay, so that their scores show the model; all labels and the rest change.
    let mut changed = data.take(&Vec::from_iter(0..187)).with_test_rows(47).unwrap();
    changed.x.slice_mut(ndarray::s![140 + PROBES.., ..]).mapv_inplace(|value| 50.0 - 9.0 * value);
    changed.y[140..].iter_mut().for_each(|label| *label = !*label);

    let pipelines = every_stage();
    let learned = |data: &Dataset| {
        let (source, evaluation) = (&Source::Table(data.clone().into()), &Evaluation::default());
        let outcomes = Replicate { source, evaluation, seed: Seed::new(1) }.outcomes(&pipelines);
        Vec::from_iter(outcomes.into_iter().map(|outcome| {
            let split = outcome.splits.unwrap().remove(0);
            let scores = split.scores().unwrap();
            let probes = Vec::from_iter(
                scores.values().iter().copied().zip(scores.predictions()).take(PROBES),
            );
            (split.selection, split.chosen, probes)
        }))
    };
    for ((before, after), pipeline) in learned(&data).iter().zip(learned(&changed)).zip(&pipelines)
    {
        assert_eq!(*before, after, "{pipeline:?}");
    }
}
