use ndarray::{Array2, s};
use serde_json::{Value, json};
use sim_core::Sample;
use sim_core::model::Model;

use crate::support::{assert_close, context, fit, fixture, method, numeric, read, sample};

fn train_and_test(fixture: &Value) -> (Sample, Sample) {
    let (data, train) = (sample(&fixture["data"]), read::<usize>(&fixture["train"]));
    (data.take(&Vec::from_iter(0..train)), data.take(&Vec::from_iter(train..data.y.len())))
}

/// The test rows' scores, and the importances.
fn answer(model: &Value, (train, test): &(Sample, Sample), seed: u64) -> (Vec<f64>, Vec<f64>) {
    let fitted = fit(&*method::<dyn Model>(model.clone()), train, &context(seed));
    (fitted.scores(test.x.view()).unwrap().values().to_vec(), fitted.importance().unwrap().unwrap())
}

fn mean(values: impl ExactSizeIterator<Item = f64>) -> f64 {
    let count = values.len() as f64;
    values.sum::<f64>() / count
}

fn brier(scores: &[f64], y: &[bool]) -> f64 {
    mean(scores.iter().zip(y).map(|(score, &y)| (score - f64::from(y)) * (score - f64::from(y))))
}

#[test]
fn trees_and_boosters_without_ties_match_their_peers() {
    let fixture = fixture("trees");
    let data = train_and_test(&fixture);
    for case in fixture["exact"].as_array().unwrap() {
        println!("{}", case["model"]);
        let (scores, importance) = answer(&case["model"], &data, 0);
        assert_close(&importance, &read::<Vec<f64>>(&case["importance"]), 1e-8);
        assert_close(&scores, &read::<Vec<f64>>(&case["scores"]), 1e-6);
    }
}

#[test]
fn a_fully_grown_tree_on_one_feature_matches_scikit_learn() {
    let fixture = fixture("trees");
    let (train, test) = train_and_test(&fixture);
    // The shift keeps test values off the midpoints, where scikit-learn's 32-bit floats decide.
    let first = |rows: Sample, shift| numeric(&rows.x.slice(s![.., ..1]) + shift, rows.y);
    let (scores, _) = answer(&json!("tree"), &(first(train, 0.0), first(test, 1e-4)), 0);
    assert_close(&scores, &read::<Vec<f64>>(&fixture["first_column"]), 1e-12);
}

#[test]
fn forests_match_scikit_learn_in_distribution() {
    const SEEDS: u64 = 40;
    let fixture = fixture("trees");
    let data = train_and_test(&fixture);
    for case in fixture["statistical"].as_array().unwrap() {
        let draws = Vec::from_iter((0..SEEDS).map(|seed| {
            let (scores, importance) = answer(&case["model"], &data, seed);
            [vec![brier(&scores, &data.1.y)], importance].concat()
        }));
        let (means, errors): (Vec<f64>, Vec<f64>) = (read(&case["mean"]), read(&case["se"]));
        for (index, (expected, error)) in means.into_iter().zip(errors).enumerate() {
            let found = mean(draws.iter().map(|draw| draw[index]));
            let allowed = 4.0 * 2.0_f64.sqrt() * error;
            assert!(
                (found - expected).abs() < allowed,
                "{} at {index}: {found} {expected}",
                case["model"]
            );
        }
    }
}

#[test]
fn a_whole_booster_is_close_to_lightgbm() {
    let fixture = fixture("trees");
    let (data, case) = (train_and_test(&fixture), &fixture["boost"]);
    let (scores, splits) = answer(&case["model"], &data, 0);
    let (peer_scores, peer_splits): (Vec<f64>, Vec<f64>) =
        (read(&case["scores"]), read(&case["importance"]));
    assert_close(&[brier(&scores, &data.1.y)], &[brier(&peer_scores, &data.1.y)], 0.01);
    assert!(mean(scores.iter().zip(&peer_scores).map(|(a, b)| (a - b).abs())) < 0.025);
    for (found, expected) in splits.iter().zip(&peer_splits) {
        assert!((found - expected).abs() < 3.0 * expected.sqrt(), "{splits:?} {peer_splits:?}");
    }
}

#[test]
fn boost_on_under_40_rows_predicts_the_base_rate_and_says_so() {
    let y: Vec<bool> = (0..39).map(|row| row < 13).collect();
    let rows = numeric(Array2::from_shape_fn((39, 1), |(row, _)| row as f64), y);
    let context = context(0);
    let fitted = fit(&*method::<dyn Model>(json!("boost")), &rows, &context);
    assert_close(fitted.scores(rows.x.view()).unwrap().values(), &[1.0 / 3.0; 39], 1e-12);
    assert!(context.into_notes().first().unwrap().contains("base rate"));
}

#[test]
fn a_tree_splits_even_where_no_single_cut_gains() {
    let x = ndarray::array![[0.0, 0.0], [0.0, 1.0], [1.0, 0.0], [1.0, 1.0]];
    let exclusive_or = numeric(x, vec![false, true, true, false]);
    let (scores, _) = answer(&json!("tree"), &(exclusive_or.clone(), exclusive_or), 0);
    assert_eq!(scores, [0.0, 1.0, 1.0, 0.0]);
}
