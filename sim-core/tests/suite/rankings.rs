//! The rankings that need no model.

use ndarray::{Array2, array};
use serde_json::{Value, json};
use sim_core::prepare::Preparation;
use sim_core::rank::Ranking;
use sim_core::{Dataset, Feature, Sample, Training};

use crate::support::{assert_close, context, fixture, matrix, method, numeric, read, sample};

fn scores(ranking: Value, rows: Sample) -> (Vec<f64>, usize) {
    let context = context(0);
    let scores = method::<dyn Ranking>(ranking).scores(&Training::new(rows), &context).unwrap();
    (scores, context.into_notes().len())
}

#[test]
fn scores_match_scikit_learn_and_scipy() {
    for case in fixture("rankings").as_array().unwrap() {
        for expected in case["expected"].as_array().unwrap() {
            let (found, _) = scores(expected["ranking"].clone(), sample(case));
            assert_close(&found, &read::<Vec<f64>>(&expected["scores"]), 1e-8);
        }
    }
}

#[test]
fn a_constant_column_scores_nothing_and_a_perfect_one_scores_most() {
    let x = array![[0.1, 0.3, 1.0], [0.1, 0.3, 2.0], [0.1, 0.7, 2.0], [0.1, 0.7, 3.0]];
    let rows = numeric(x, vec![false, false, true, true]);
    assert_eq!(scores(json!("anova"), rows.clone()).0, [0.0, f64::INFINITY, 2.0]);
    assert_eq!(scores(json!("correlation"), rows).0, [0.0, 1.0, 0.5_f64.sqrt()]);
}

#[test]
fn pcl_leaves_out_components_without_variance_and_says_so() {
    for (rows, width) in [(4, 3), (3, 4), (50, 60), (60, 50)] {
        let x = Array2::from_shape_fn((rows, width), |(row, column)| (row * column) as f64);
        let length = (0..width).map(|column| (column * column) as f64).sum::<f64>().sqrt();
        let expected: Vec<f64> = (0..width).map(|column| column as f64 / length).collect();
        let (found, notes) = scores(json!("pcl"), numeric(x, vec![false; rows]));
        assert_close(&found, &expected, 1e-12);
        assert_eq!(notes, 1);
    }
}

#[test]
fn several_columns_score_as_a_number_with_the_p_value_of_their_f_test() {
    let case = fixture("feature_tests");
    // JSON has no NaN, so -99 stands for a gap.
    let x = matrix(&case["x"]).mapv(|value| if value == -99.0 { f64::NAN } else { value });
    let features = read::<Vec<usize>>(&case["levels"]).into_iter().map(|count| Feature {
        levels: (count > 0).then(|| (0..count).map(|level| level.to_string()).collect()),
        ..Feature::numeric("x")
    });
    let data = Dataset::new(x, sample(&case).y, Vec::from_iter(features)).unwrap();
    let rows = Preparation::fit(data.whole(), true).unwrap().1;
    for ranking in ["anova", "correlation"] {
        let expected: Vec<f64> = read(&case[ranking]);
        assert_close(&scores(json!(ranking), rows.clone()).0, &expected, 1e-7);
    }
}
