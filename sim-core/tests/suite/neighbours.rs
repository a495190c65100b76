use ndarray::{Axis, array};
use serde_json::json;
use sim_core::model::Model;
use sim_core::neighbours::local_outlier_factors;

use crate::support::{
    assert_close, context, fit, fixture, matrix, method, numeric, read, sample, simulated,
};

#[test]
fn knn_matches_scikit_learn() {
    let fixture = fixture("neighbours");
    for case in fixture["knn"].as_array().unwrap() {
        let model = method::<dyn Model>(case["method"].clone());
        let fitted = fit(&*model, &sample(&fixture["train"]), &context(0));
        let scores = fitted.scores(matrix(&fixture["queries"]).view()).unwrap();
        assert_close(scores.values(), &read::<Vec<f64>>(&case["scores"]), 1e-12);
    }
}

#[test]
fn knn_on_fewer_rows_than_k_uses_them_all_and_says_so() {
    let rows = numeric(array![[0.0], [1.0], [2.0], [3.0]], vec![true, false, false, false]);
    let context = context(0);
    let fitted = fit(&*method::<dyn Model>(json!("knn")), &rows, &context);
    assert_eq!(fitted.scores(array![[9.0]].view()).unwrap().values(), [0.25]);
    assert!(context.into_notes().first().unwrap().contains("all 4 training rows"));
}

#[test]
fn knn_scores_a_sample_of_several_blocks_as_it_scores_its_parts() {
    let (train, test) = (simulated(600, 4, 3, 1), simulated(2500, 4, 3, 2));
    let model = method::<dyn Model>(json!({ "kind": "knn", "k": 500, "weights": "distance" }));
    let fitted = fit(&*model, &numeric(train.x, train.y), &context(0));
    let parts = test.x.axis_chunks_iter(Axis(0), 500);
    let expected = parts.flat_map(|part| fitted.scores(part).unwrap().values().to_vec());
    assert_eq!(fitted.scores(test.x.view()).unwrap().values(), Vec::from_iter(expected));
}

#[test]
fn local_outlier_factors_match_scikit_learn_in_any_unit() {
    let fixture = fixture("neighbours");
    for case in fixture["lof"].as_array().unwrap() {
        for unit in [1.0, 1e-12, 1e12] {
            let x = matrix(&fixture["x"]) * unit;
            let found = local_outlier_factors(x.view(), read(&case["k"]));
            assert_close(&found, &read::<Vec<f64>>(&case["factors"]), 1e-8);
        }
    }
}

#[test]
fn duplicates_are_not_outliers_and_a_row_far_from_them_is() {
    let found = local_outlier_factors(array![[0.1], [0.1], [0.1], [7.0]].view(), 2);
    assert_close(&found[..3], &[1.0; 3], 1e-12);
    assert!(found[3].is_finite() && found[3] > 1e6);
    assert_close(&local_outlier_factors(array![[2.0], [2.0]].view(), 20), &[1.0; 2], 1e-12);
    assert_eq!(local_outlier_factors(array![[2.0]].view(), 20), [1.0]);
}
