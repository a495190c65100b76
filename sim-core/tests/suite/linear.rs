//! `logit` and `svm-linear`.

use serde_json::{Value, json};
use sim_core::model::{Fit, Model};
use sim_core::{Sample, Training};

use crate::support::{assert_close, context, fit, fixture, method, numeric, read, sample};

const MODELS: [&str; 2] = ["logit", "svm-linear"];

fn table(name: &str) -> Sample {
    sample(fixture("linear").as_array().unwrap().iter().find(|it| it["name"] == name).unwrap())
}

/// The scores of the training rows and the importances, of a fit that converged.
fn solve(model: Value, rows: &Sample) -> (Vec<f64>, Vec<f64>) {
    let context = context(0);
    let fitted = fit(&*method::<dyn Model>(model), rows, &context);
    assert_eq!(context.into_notes().first(), None);
    (fitted.scores(rows.x.view()).unwrap().values().to_vec(), fitted.importance().unwrap().unwrap())
}

#[test]
fn fits_match_scikit_learn() {
    for case in fixture("linear").as_array().unwrap() {
        for expected in case["fits"].as_array().unwrap() {
            println!("{} by {}", case["name"], expected["model"]);
            // libsvm's single precision limits the reference.
            let tolerance = if expected["model"]["kind"] == "logit" { 1e-5 } else { 1e-3 };
            let (scores, importance) = solve(expected["model"].clone(), &sample(case));
            assert_close(&scores[..12], &read::<Vec<f64>>(&expected["scores"]), tolerance);
            assert_close(&importance, &read::<Vec<f64>>(&expected["importance"]), tolerance);
        }
    }
}

#[test]
fn the_svm_has_no_weights_where_no_hyperplane_beats_the_majority() {
    assert_eq!(solve(json!("svm-linear"), &table("rare noise")), (vec![-1.0; 80], vec![0.0; 3]));
}

#[test]
fn a_constant_column_has_no_weight() {
    for model in MODELS {
        assert_eq!(solve(json!(model), &table("constant and duplicate")).1[4], 0.0);
    }
}

#[test]
fn a_change_of_unit_is_a_change_of_c() {
    for case in fixture("linear").as_array().unwrap() {
        for (model, unit) in MODELS.into_iter().flat_map(|model| [(model, 1e-2), (model, 1e4)]) {
            println!("{} by {model} in units of {unit}", case["name"]);
            let rows = sample(case);
            let rescaled = numeric(&rows.x * unit, rows.y.clone());
            let (expected, _) = solve(json!({ "kind": model, "c": unit * unit }), &rows);
            assert_close(&solve(json!(model), &rescaled).0, &expected, 1e-3);
        }
    }
}

#[test]
fn a_column_in_huge_units_does_not_hide_the_others() {
    for (model, name) in
        MODELS.into_iter().flat_map(|it| [(it, "plain"), (it, "separable"), (it, "wide")])
    {
        println!("{name} by {model}");
        let scores_in = |unit: f64| {
            let mut rows = table(name);
            rows.x.column_mut(2).mapv_inplace(|value| value * unit);
            solve(json!(model), &rows).0
        };
        assert_close(&scores_in(1e12), &scores_in(1e3), 1e-3);
    }
}

#[test]
fn starting_from_the_previous_fit_reaches_the_same_optimum() {
    for case in fixture("linear").as_array().unwrap() {
        let (training, context) = (&Training::new(sample(case)), &context(0));
        for model in MODELS.map(|name| method::<dyn Model>(json!(name))) {
            let mut previous = None;
            for first in 0..training.x.ncols() {
                println!("{} by {model:?} from column {first}", case["name"]);
                let features = &Vec::from_iter(first..training.x.ncols());
                let [cold, warm] = [None, previous.as_deref()].map(|previous| {
                    model.fit(&Fit { training, features, previous, context }).unwrap()
                });
                let [expected, found] =
                    [&cold, &warm].map(|it| it.scores(training.x.view()).unwrap());
                assert_close(found.values(), expected.values(), 1e-3);
                previous = Some(warm);
            }
        }
    }
}
