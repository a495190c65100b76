//! What is chosen on inner folds: tuned parameters, sizes, calibrations and thresholds.

use ndarray::Array2;
use serde_json::{Value, json};
use sim_core::calibrate::Calibration;
use sim_core::metrics::{Confusion, Metric};
use sim_core::model::Output;
use sim_core::threshold::{Threshold, Thresholding};
use sim_core::{Dataset, Evaluation, Outcome, Pipeline, Replicate, Scores, Seed, Source};

use crate::support::{assert_close, context, fixture, mean_and_error, method, read, simulated};

fn run(data: Dataset, pipelines: &[Pipeline], seed: u64) -> Vec<Outcome> {
    let (source, evaluation) = (&Source::Table(data.into()), &Evaluation::default());
    Replicate { source, evaluation, seed: Seed::new(seed) }.outcomes(pipelines)
}

/// The rows of `make_inner_folds.py`.
fn paired_rows(replicate: u64) -> Dataset {
    let mut state = replicate + 1;
    let mut uniform = || {
        state = state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (state >> 40) as f64 / f64::from(1 << 24)
    };
    let x = Array2::from_shape_fn((1440, 4), |(row, column)| {
        uniform() + uniform() + uniform() + if row % 6 == 0 && column < 2 { 0.5 } else { 0.0 }
    });
    Dataset::numeric(x, (0..1440).map(|row| row % 6 == 0).collect())
        .unwrap()
        .with_test_rows(1200)
        .unwrap()
}

#[test]
fn tuning_thresholds_and_calibrations_agree_with_scikit_learn_on_the_same_rows() {
    let cases: Vec<Value> = read(&fixture("inner_folds")["cases"]);
    let pipelines: Vec<Pipeline> = cases.iter().map(|case| read(&case["pipeline"])).collect();
    let outcomes = Vec::from_iter((0..100).map(|seed| run(paired_rows(seed), &pipelines, seed)));
    let mut furthest: f64 = 0.0;
    for (at, case) in cases.iter().enumerate() {
        for (name, theirs) in case["values"].as_object().unwrap() {
            let pairs = outcomes.iter().zip(read::<Vec<f64>>(theirs));
            let differences = Vec::from_iter(
                pairs.map(|(ours, theirs)| ours[at].metrics.get(name).unwrap() - theirs),
            );
            let (mean, error) = mean_and_error(&differences);
            println!("{} {name}: {mean:+.4} ({error:.4})", case["pipeline"]);
            furthest = furthest.max(mean.abs() / error);
        }
    }
    assert!(furthest < 4.0, "{furthest} paired standard errors");
}

#[test]
fn calibrations_of_given_margins_are_scikit_learns_and_the_intercept_restores_the_base_rate() {
    let example = &fixture("inner_folds")["example"];
    let y = Vec::from_iter(read::<Vec<u8>>(&example["y"]).into_iter().map(|label| label == 1));
    let [seen, new] = ["seen", "new"].map(|key| Scores::margins(read(&example[key])));
    let fitted = |name: &str| {
        method::<dyn Calibration>(json!(name)).fit(&y, &seen, Output::Margin, &context(1)).unwrap()
    };
    for name in ["platt", "isotonic"] {
        assert_close(fitted(name).apply(&new).values(), &read::<Vec<f64>>(&example[name]), 1e-5);
    }
    assert_close(&[fitted("intercept").apply(&seen).values().iter().sum()], &[15.0], 1e-6);
}

#[test]
fn an_in_sample_intercept_restores_the_base_rate_of_the_real_training_rows() {
    // The test rows are the training rows again.
    let rows = paired_rows(1);
    let twice = ndarray::concatenate![ndarray::Axis(0), rows.x, rows.x];
    let data = Dataset::numeric(twice, rows.y.repeat(2)).unwrap().with_test_rows(1440).unwrap();
    let pipelines =
        [("default", true), ("tuned", true), ("default", false)].map(|(cut, in_sample)| {
            read::<Pipeline>(&json!({
                "resampler": "random-under",
                "model": "logit",
                "calibration": { "kind": "intercept", "in_sample": in_sample },
                "threshold": cut,
            }))
        });
    let evaluation = &read(&json!({ "metrics": ["calibration_intercept"] }));
    let source = &Source::Table(data.into());
    let mut furthest = [0.0_f64; 3];
    for seed in (1..=5).map(Seed::new) {
        let outcomes = Replicate { source, evaluation, seed }.outcomes(&pipelines);
        for (furthest, outcome) in furthest.iter_mut().zip(outcomes) {
            *furthest = furthest.max(outcome.metrics.get("calibration_intercept").unwrap().abs());
        }
    }
    assert!(furthest[0] < 1e-6 && furthest[1] < 1e-6 && furthest[2] > 0.005, "{furthest:?}");
}

#[test]
fn calibrations_are_finite_where_scores_are_equal_certain_or_separate() {
    let y = [false, false, false, true, true];
    for values in
        [[0.3; 5], [0.0; 5], [1.0; 5], [0.0, 0.0, 0.0, 1.0, 1.0], [1.0, 1.0, 0.9, 0.0, 0.1]]
    {
        for scores in [
            Scores::probabilities(values.to_vec()),
            Scores::margins(values.map(|it| it * 1e6).to_vec()),
        ] {
            for name in ["intercept", "platt", "isotonic"] {
                let calibrator = method::<dyn Calibration>(json!(name)).fit(
                    &y,
                    &scores,
                    Output::Logistic,
                    &context(1),
                );
                let calibrated = calibrator.unwrap().apply(&scores);
                assert!(
                    calibrated.values().iter().all(|it| (0.0..=1.0).contains(it)),
                    "{name} {scores:?}"
                );
            }
        }
    }
}

#[test]
fn a_tuned_threshold_is_the_best_of_all_cuts() {
    let data = simulated(200, 1, 1, 3);
    let scores = Scores::margins(data.x.iter().map(|value| (value * 4.0).round()).collect());
    let counts_at = |cut: f64| Confusion::new(&data.y, scores.values().iter().map(|&it| it > cut));
    for settings in [json!("f1"), json!("mcc"), json!({ "kind": "cost", "fn": 5 })] {
        let metric = method::<dyn Metric>(settings.clone());
        let merit = |cut| {
            let value =
                metric.value(&sim_core::metrics::Evidence::of_counts(counts_at(cut)), &context(1));
            metric.properties().best.merit(value.unwrap().unwrap())
        };
        let given = Thresholding {
            y: &data.y,
            out_of_fold: Some((&data.y, &scores)),
            context: &context(1),
        };
        let chosen =
            method::<dyn Threshold>(json!({ "kind": "tuned", "metric": settings })).choose(&given);
        let best = (-99..99).map(|cut| merit(f64::from(cut))).fold(f64::NEG_INFINITY, f64::max);
        assert_eq!(merit(chosen.unwrap().unwrap()), best);
    }
}

#[test]
fn validating_on_resampled_rows_prefers_the_model_that_memorises_them() {
    let pipelines = ["real", "resampled"].map(|rows| {
        read::<Pipeline>(&json!({
            "resampler": "random-over", "model": { "kind": "knn", "tune": { "k": [1, 35] } }, "validate_on": rows,
        }))
    });
    let mut memorising = [0, 0];
    for seed in 0..20 {
        for (count, outcome) in memorising.iter_mut().zip(run(paired_rows(seed), &pipelines, seed))
        {
            *count += usize::from(outcome.splits.unwrap()[0].chosen["model.k"] == 1);
        }
    }
    assert!(memorising[0] <= 6 && memorising[1] == 20, "{memorising:?}");
}

#[test]
fn a_tuned_pipeline_ends_as_the_pipeline_of_its_chosen_values_and_ties_go_to_the_first() {
    let tuned: Pipeline = read(&json!({
        "reducer": { "kind": "pca", "tune": { "components": [1, 4] } },
        "resampler": { "kind": "smote", "tune": { "k": [2, 7] } },
        // No tree is this deep, so every value gives the same fit.
        "model": { "kind": "tree", "tune": { "max_depth": [900, 500, 700] } },
    }));
    let split = run(paired_rows(1), &[tuned], 1).remove(0).splits.unwrap().remove(0);
    assert_eq!((split.chosen.len(), &split.chosen["model.max_depth"]), (3, &json!(500)));
    let fixed = run(paired_rows(1), &[split.tuned.clone().unwrap()], 1).remove(0);
    assert_eq!(fixed.splits.unwrap()[0].scores(), split.scores());
}

#[test]
fn where_f1_is_0_at_every_size_pr_auc_chooses_and_the_row_says_so() {
    // So strong a penalty predicts no positive, but still orders the rows.
    let pipeline = read(
        &json!({ "selector": { "kind": "pclfs", "ranking": "anova" }, "model": { "kind": "logit", "c": 1e-4 } }),
    );
    let outcome = run(paired_rows(1), &[pipeline], 1).remove(0);
    assert!(outcome.message().unwrap().contains("PR-AUC decided"));
    assert!(outcome.metrics.get("n_selected").unwrap() >= 2.0);
}

#[test]
fn impossible_requests_are_refused_at_their_key() {
    for (pipeline, key) in [
        (json!({ "model": "svm-linear", "threshold": "prevalence" }), "threshold"),
        (
            json!({ "model": { "kind": "svm-linear", "tune": { "c": [1, 2] } }, "criterion": "log_loss" }),
            "criterion",
        ),
        (json!({ "model": "logit", "selector": "rfe", "criterion": "n_selected" }), "criterion"),
        (json!({ "selector": "top", "calibration": "platt" }), "calibration"),
        (
            json!({ "model": "logit", "selector": { "kind": "rfe", "tune": { "inner_folds": [2, 3] } } }),
            "selector",
        ),
        (
            json!({
                "resampler": { "kind": "smote", "tune": { "k": Vec::from_iter(1..=101) } },
                "model": { "kind": "knn", "tune": { "k": Vec::from_iter(1..=100) } },
            }),
            "model",
        ),
    ] {
        assert_eq!(
            read::<Pipeline>(&pipeline).check().unwrap_err().key.as_deref(),
            Some(key),
            "{pipeline}"
        );
    }
}

#[test]
fn a_candidate_that_predicts_no_positive_wins_where_the_criterion_prefers_it() {
    let pipeline = read(&json!({
        "model": { "kind": "knn", "tune": { "k": [1, 150] } }, "criterion": { "kind": "cost", "fp": 20 },
    }));
    let outcome = run(paired_rows(1), &[pipeline], 1).remove(0);
    assert_eq!(outcome.message(), None);
    assert_eq!(outcome.splits.unwrap()[0].chosen["model.k"], 150);
}

#[test]
fn calibrating_a_confident_logit_keeps_the_order_of_its_scores() {
    let scores = Scores::probabilities(vec![1e-90, 1e-40, 1e-15, 0.2, 0.9]);
    for name in ["intercept", "platt"] {
        let calibration = method::<dyn Calibration>(json!(name));
        let fitted = calibration.fit(
            &[false, false, true, false, true],
            &scores,
            Output::Logistic,
            &context(1),
        );
        assert!(
            fitted.unwrap().apply(&scores).values().is_sorted_by(|low, high| low < high),
            "{name}"
        );
    }
}
