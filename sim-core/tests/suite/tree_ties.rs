//! A tie between features never favours a column by its position.

use ndarray::Array2;
use serde_json::{Value, json};
use sim_core::model::{Fit, Fitted, Model};
use sim_core::random::uniform;
use sim_core::{Evaluation, Method, Pipeline, Replicate, Sample, Seed, Source, Training};

use crate::support::{context, fit, fixture, mean_and_error, method, numeric, read};

/// Noise of `levels` distinct values a column, and a positive row in every three.
fn noise(rows: usize, columns: usize, levels: f64) -> Sample {
    let stream = &mut Seed::new(5).stream();
    let x = Array2::from_shape_simple_fn((rows, columns), || uniform(0.0, levels, stream).floor());
    numeric(x, (0..rows).map(|row| row % 3 == 0).collect())
}

fn fit_on(
    model: &Value,
    training: &Training,
    features: &[usize],
    previous: Option<&dyn Fitted>,
) -> Box<dyn Fitted> {
    let fit = Fit { training, features, previous, context: &context(1) };
    method::<dyn Model>(model.clone()).fit(&fit).unwrap()
}

#[test]
fn copies_of_a_column_have_the_same_importance_on_average() {
    // More than the eight features that one vector holds.
    const COPIES: usize = 11;
    let one = noise(90, 1, 1000.0);
    let x = Array2::from_shape_fn((90, COPIES), |(row, _)| one.x[(row, 0)]);
    let copies = numeric(x, one.y);
    for model in [
        json!("tree"),
        json!({ "kind": "forest", "n_estimators": 3 }),
        json!({ "kind": "forest", "n_estimators": 3, "max_features": 1.0 }),
        json!({ "kind": "boost", "n_estimators": 3 }),
    ] {
        let learner = method::<dyn Model>(model.clone());
        let draws =
            Vec::from_iter((0..400).map(|seed| {
                fit(&*learner, &copies, &context(seed)).importance().unwrap().unwrap()
            }));
        for column in 0..COPIES {
            let shares = draws.iter().map(|draw| draw[column] / draw.iter().sum::<f64>());
            let (mean, error) = mean_and_error(&Vec::from_iter(shares));
            assert!((mean - 1.0 / COPIES as f64).abs() < 4.0 * error, "{model}, {column}: {mean}");
        }
    }
}

#[test]
fn each_tree_of_a_path_breaks_its_ties_anew() {
    // Two copies of a column, then constants, which no tree uses.
    let one = noise(90, 1, 1000.0);
    let value = |(row, column)| if column < 2 { one.x[(row, 0)] } else { 0.0 };
    let training = Training::new(numeric(Array2::from_shape_fn((90, 40), value), one.y.clone()));
    let (stump, mut previous, mut first_won) = (json!({ "kind": "tree", "max_depth": 1 }), None, 0);
    for size in (2..=40).rev() {
        let fitted = fit_on(&stump, &training, &Vec::from_iter(0..size), previous.as_deref());
        first_won += fitted.importance().unwrap().unwrap()[0] as usize;
        previous = Some(fitted);
    }
    assert!((8..=31).contains(&first_won), "{first_won} of 39");
}

#[test]
fn what_a_path_shares_changes_no_bit_where_ties_are_common() {
    for levels in [2.0, 4.0, 1000.0] {
        let training = Training::new(noise(120, 45, levels));
        for model in [
            json!("tree"),
            json!({ "kind": "tree", "min_samples_leaf": 3, "class_weight": "balanced" }),
            json!({ "kind": "boost", "n_estimators": 3, "min_child_samples": 5, "num_leaves": 6 }),
        ] {
            let (mut features, mut previous) = (Vec::from_iter(0..45), None);
            while !features.is_empty() {
                let [warm, cold] = [previous.as_deref(), None]
                    .map(|previous| fit_on(&model, &training, &features, previous));
                assert_eq!(warm.importance(), cold.importance(), "{model} on {features:?}");
                assert_eq!(warm.scores(training.x.view()), cold.scores(training.x.view()));
                features.remove(17 % features.len());
                previous = Some(warm);
            }
        }
    }
}

#[test]
fn rfe_with_a_tree_keeps_what_it_keeps_in_scikit_learn() {
    let fixture = fixture("tree_rfe");
    let source = Source::Generated(method(fixture["data"].clone()));
    let pipelines = [Pipeline {
        resampler: Method::named("smote").unwrap(),
        selector: Method::named("rfe").unwrap(),
        ..Pipeline::of(Method::named("tree").unwrap())
    }];
    let evaluation = &Evaluation::default();
    let draws = Vec::from_iter((0..600).map(|seed| {
        let replicate = Replicate { source: &source, evaluation, seed: Seed::new(seed) };
        let split = replicate.outcomes(&pipelines).remove(0).splits.unwrap().remove(0);
        ["n_selected", "tpr_fs"].map(|name| split.metrics.get(name).unwrap())
    }));
    let (means, errors): ([f64; 2], [f64; 2]) = (read(&fixture["mean"]), read(&fixture["se"]));
    for metric in 0..2 {
        let (mean, error) = mean_and_error(&Vec::from_iter(draws.iter().map(|it| it[metric])));
        let allowed = 4.0 * (error * error + errors[metric] * errors[metric]).sqrt();
        let name = &fixture["metrics"][metric];
        println!("{name}: {mean} with error {error}");
        assert!((mean - means[metric]).abs() < allowed, "{name} is not {}", means[metric]);
    }
}

#[test]
fn equal_scores_are_ordered_by_the_seed_and_a_top_that_they_pad_says_so() {
    // A stump gives all but one feature an importance of 0.
    let Sample { x, y, .. } = noise(60, 21, 1000.0);
    let source = &Source::Table(sim_core::Dataset::numeric(x, y).unwrap().into());
    let pipelines = [1, 5].map(|size| {
        read::<Pipeline>(&json!({ "selector": { "kind": "top", "size": size, "ranking": { "kind": "tree", "max_depth": 1 } } }))
    });
    let positions = (0..200).flat_map(|seed| {
        let replicate =
            Replicate { source, evaluation: &Evaluation::default(), seed: Seed::new(seed) };
        let [one, five] = <[_; 2]>::try_from(replicate.outcomes(&pipelines)).unwrap();
        assert!(one.notes.is_empty() && five.message().unwrap().contains("chance picked"));
        five.splits.unwrap().remove(0).selection.kept.into_iter().skip(1).map(|it| it as f64)
    });
    let (mean, error) = mean_and_error(&Vec::from_iter(positions));
    assert!((mean - 10.0).abs() < 4.0 * error, "{mean}");
}
