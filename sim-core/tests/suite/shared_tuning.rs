//! Candidates that share a fit get the scores that they would get alone.

use ndarray::Array2;
use serde_json::{Value, json};
use sim_core::model::{Fit, Model};
use sim_core::{Method, Sample, Scores, Training};

use crate::support::{
    assert_close, candidate_scores, context, fixture, method, numeric, sample, simulated,
};

/// Each candidate, with its scores when they share their work, and then when it is fitted alone.
fn both_ways(model: &Value, rows: &Sample, seed: u64) -> Vec<(String, [Scores; 2])> {
    let model: Method<dyn Model> = method(model.clone());
    // Leaving a column out shows that the right ones are read.
    let features = &Vec::from_iter((0..rows.x.ncols()).filter(|&column| column != 1));
    let (training, context) = (&Training::new(rows.clone()), &context(seed));
    let (fit, x) = (&Fit { training, features, previous: None, context }, &rows.x * 0.9);
    let shared = candidate_scores(&model, training, features, x.view(), context);
    let pair = |(candidate, shared): (&Method<dyn Model>, Scores)| {
        let alone = candidate.fit(fit).unwrap().scores(x.view()).unwrap();
        (candidate.identity().to_owned(), [shared, alone])
    };
    model.candidates().into_iter().zip(shared).map(pair).collect()
}

fn rows(count: usize, features: usize) -> Sample {
    let data = simulated(count, features, 3, 1);
    numeric(data.x, data.y)
}

#[track_caller]
fn assert_same_bits(model: Value, rows: &Sample) {
    for (candidate, [shared, alone]) in both_ways(&model, rows, 1) {
        assert_eq!(shared, alone, "{candidate}");
    }
}

#[test]
fn rounds_of_boosting_trees_of_a_forest_and_neighbours_are_shared_to_the_bit() {
    let rows = rows(300, 6);
    let counts = [1, 2, 7, 30];
    // With 200 rows in a leaf, boosting ends before its first round.
    let boost = json!({ "n_estimators": counts, "learning_rate": [0.1, 0.5], "min_child_samples": [5, 200] });
    assert_same_bits(json!({ "kind": "boost", "tune": boost }), &rows);
    let forest = json!({ "n_estimators": counts, "max_features": [1, "sqrt", 2, 5],
        "min_samples_leaf": [1, 4], "class_weight": ["none", "balanced"] });
    assert_same_bits(json!({ "kind": "forest", "tune": forest }), &rows);
    let knn = json!({ "k": [1, 4, 25, 400], "weights": ["uniform", "distance"] });
    assert_same_bits(json!({ "kind": "knn", "tune": knn }), &numeric(rows.x.round(), rows.y));
}

#[test]
fn where_nothing_is_left_to_chance_a_tree_cut_back_is_the_tree_grown_under_those_limits() {
    // One feature leaves none to draw and no tie to break. More limits than one walk serves.
    let noise = simulated(300, 4, 3, 1);
    let x = Array2::from_shape_fn((300, 1), |(row, _)| (noise.x[(row, 0)] * 30.0).round());
    let rows = numeric(x, noise.y);
    let limits = json!({ "max_depth": [1, 2, 3, 6, null], "min_samples_split": [2, 3, 10, 11, 60, 400],
        "min_samples_leaf": [1, 3], "class_weight": ["none", "balanced"] });
    assert_same_bits(json!({ "kind": "tree", "tune": limits }), &rows);
    let mut with_counts = limits;
    with_counts["n_estimators"] = json!([1, 4]);
    assert_same_bits(json!({ "kind": "forest", "tune": with_counts }), &rows);
}

#[test]
fn trees_cut_back_have_the_distribution_of_trees_grown_under_those_limits() {
    const SEEDS: u64 = 60;
    let rows = rows(120, 7);
    // Rounding makes ties for a single tree to break.
    let rows = numeric(rows.x.round(), rows.y);
    let limits = json!({ "max_depth": [3, 30], "min_samples_split": [2, 6, 30] });
    let forest = json!({ "kind": "forest", "n_estimators": 5, "max_features": 2, "tune": limits });
    for model in [forest, json!({ "kind": "tree", "tune": limits })] {
        let runs = Vec::from_iter((0..SEEDS).map(|seed| both_ways(&model, &rows, seed)));
        for (position, (candidate, _)) in runs[0].iter().enumerate() {
            let brier = |scores: &Scores| -> f64 {
                let errors = scores.values().iter().zip(&rows.y).map(|(p, &y)| p - f64::from(y));
                errors.map(|error| error * error).sum()
            };
            let difference = |[shared, alone]: &[Scores; 2]| brier(shared) - brier(alone);
            let differences =
                ndarray::Array1::from_iter(runs.iter().map(|it| difference(&it[position].1)));
            let (mean, error) =
                (differences.mean().unwrap(), differences.std(1.0) / (SEEDS as f64).sqrt());
            assert!(mean.abs() <= 4.0 * error, "{candidate}: {mean} with error {error}");
        }
    }
}

#[test]
fn a_path_of_penalties_reaches_each_optimum() {
    let spaced = |count: u32, step: f64| {
        Vec::from_iter((0..count).map(|at| 1e-4 * libm::exp(step * f64::from(at))))
    };
    let uneven = vec![1e-12, 1e-3, 1.000_001e-3, 1.5e-3, 2e-3, 2.1e-3, 4e-3, 0.5, 0.6, 30.0];
    let cases = fixture("linear");
    let tables = cases.as_array().unwrap().iter().map(sample).chain([rows(1500, 13)]);
    for rows in tables {
        for (kind, values, tolerance) in [
            ("logit", spaced(250, 0.045), 2e-5),
            ("logit", spaced(25, 0.6), 2e-5),
            ("logit", uneven.clone(), 2e-5),
            ("svm-linear", spaced(8, 1.5), 2e-3),
        ] {
            let tune = json!({ "c": values, "class_weight": ["none", "balanced"] });
            for (candidate, [shared, alone]) in
                both_ways(&json!({ "kind": kind, "tune": tune }), &rows, 1)
            {
                println!("{candidate} on {:?}", rows.x.dim());
                assert_eq!(shared.are_probabilities(), alone.are_probabilities());
                assert_close(shared.values(), alone.values(), tolerance);
            }
        }
    }
}
