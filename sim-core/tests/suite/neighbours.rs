use ndarray::array;
use serde_json::json;
use sim_core::Sample;
use sim_core::model::Model;

use crate::support::{assert_close, context, fit, fixture, matrix, method, read, sample};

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
    let rows = Sample::numeric(array![[0.0], [1.0], [2.0], [3.0]], vec![true, false, false, false]);
    let context = context(0);
    let fitted = fit(&*method::<dyn Model>(json!("knn")), &rows, &context);
    assert_eq!(fitted.scores(array![[9.0]].view()).unwrap().values(), [0.25]);
    assert!(context.into_notes().first().unwrap().contains("all 4 training rows"));
}
