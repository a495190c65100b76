//! `logit` with `penalty = "none"`.

use serde_json::{Value, json};
use sim_core::model::Model;
use sim_core::{Method, Sample};

use crate::support::{
    assert_close, context, fit, fixture, method, numeric, read, sample, simulated,
};

fn table(name: &str) -> Sample {
    let cases = fixture("unpenalised");
    sample(cases.as_array().unwrap().iter().find(|it| it["name"] == name).unwrap())
}

/// The scores of the training rows, the importances and the notes.
fn solve(rows: &Sample, class_weight: &str) -> (Vec<f64>, Vec<f64>, String) {
    let model = json!({ "kind": "logit", "penalty": "none", "class_weight": class_weight });
    let context = context(0);
    let fitted = fit(&*method::<dyn Model>(model), rows, &context);
    let scores = fitted.scores(rows.x.view()).unwrap().values().to_vec();
    assert!(scores.iter().all(|score| (0.0..=1.0).contains(score)));
    (scores, fitted.importance().unwrap().unwrap(), String::from_iter(context.into_notes()))
}

#[test]
fn it_matches_scikit_learn_unless_a_linear_programme_separates_the_rows_and_then_says_so() {
    for case in fixture("unpenalised").as_array().unwrap() {
        for class_weight in ["none", "balanced"] {
            println!("{} with weights {class_weight}", case["name"]);
            let (scores, _, notes) = solve(&sample(case), class_weight);
            if case["separates"] == true {
                assert!(notes.starts_with("the training rows separate"), "{notes}");
            } else {
                assert_eq!(notes, "");
                assert_close(&scores[..12], &read::<Vec<f64>>(&case[class_weight]), 1e-7);
            }
        }
    }
}

#[test]
fn rows_that_separate_get_their_labels_and_the_others_their_own_fit() {
    let wide = simulated(20, 50, 3, 1);
    for rows in [table("complete"), numeric(wide.x, wide.y)] {
        let (scores, _, notes) = solve(&rows, "none");
        assert_close(&scores, &Vec::from_iter(rows.y.iter().map(|&it| f64::from(it))), 1e-6);
        assert!(notes.contains("separate"), "{notes}");
    }
    let rows = table("a level of positives");
    let others = Vec::from_iter((0..rows.y.len()).filter(|&row| rows.x[(row, 4)] == 0.0));
    let scores = solve(&rows, "none").0;
    let of_others = Vec::from_iter(others.iter().map(|&row| scores[row]));
    assert_close(&of_others, &solve(&rows.take(&others), "none").0, 1e-6);
}

#[test]
fn equal_columns_share_their_weight_and_a_constant_has_none() {
    let importance = solve(&table("constant, duplicate and sum"), "none").1;
    let alone = solve(&table("plain"), "none").1[1];
    assert_close(&[1, 5, 4].map(|at| importance[at]), &[alone / 2.0, alone / 2.0, 0.0], 1e-4);
}

#[test]
fn the_default_penalty_stays_out_of_keys_and_none_takes_no_c() {
    let build = |value: Value| Method::<dyn Model>::from_value(&value);
    let released = r#"{"c":1.0,"class_weight":"none","kind":"logit"}"#;
    assert_eq!(build(json!({ "kind": "logit", "penalty": "l2" })).unwrap().identity(), released);
    let unpenalised = build(json!({ "kind": "logit", "penalty": "none" })).unwrap();
    assert_eq!(build(json!(unpenalised)), Ok(unpenalised));
    let refusal = build(json!({ "kind": "logit", "penalty": "none", "c": 1 })).unwrap_err();
    assert_eq!(refusal.key.as_deref(), Some("c"));
    assert!(build(json!({ "kind": "logit", "penalty": "none", "tune": { "c": [1, 2] } })).is_err());
}
