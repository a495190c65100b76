//! Builds methods and data for the tests, and reads fixtures.

use std::path::Path;
use std::sync::OnceLock;

use ndarray::{Array2, ArrayView2};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use sim_core::generate::Generator;
use sim_core::method::Family;
use sim_core::model::{Candidates, Fit, Fitted, Model};
use sim_core::rank::Ranking;
use sim_core::{Context, Dataset, Method, Pipeline, Sample, Scores, Seed, Training};

/// The JSON that `fixtures/make_<name>.py` wrote.
pub fn fixture(name: &str) -> Value {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/fixtures/{name}.json"));
    serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap()
}

pub fn read<T: DeserializeOwned>(value: &Value) -> T {
    T::deserialize(value).unwrap()
}

/// A list of rows.
pub fn matrix(value: &Value) -> Array2<f64> {
    let rows: Vec<Vec<f64>> = read(value);
    Array2::from_shape_vec((rows.len(), rows[0].len()), rows.concat()).unwrap()
}

/// Rows whose columns are all numbers.
pub fn numeric(x: Array2<f64>, y: Vec<bool>) -> Sample {
    Sample::new(x, y).unwrap()
}

/// A table of `x`, a list of rows, and `y`, a list of 0 and 1.
pub fn sample(value: &Value) -> Sample {
    numeric(matrix(&value["x"]), read::<Vec<u8>>(&value["y"]).iter().map(|&y| y == 1).collect())
}

pub fn method<F: Family + ?Sized>(value: Value) -> Method<F> {
    Method::from_value(&value).unwrap()
}

pub fn context(seed: u64) -> Context {
    Context::new(Seed::new(seed))
}

/// Fits on every column.
pub fn fit(model: &dyn Model, rows: &Sample, context: &Context) -> Box<dyn Fitted> {
    let features: Vec<usize> = (0..rows.x.ncols()).collect();
    let training = Training::new(rows.clone());
    model.fit(&Fit { training: &training, features: &features, previous: None, context }).unwrap()
}

/// The scores of `x` under each of a tuned model's candidates, which may share their work.
pub fn candidate_scores(
    model: &Method<dyn Model>,
    training: &Training,
    features: &[usize],
    x: ArrayView2<f64>,
    context: &Context,
) -> Vec<Scores> {
    let models = Vec::from_iter(model.candidates().into_iter().map(|it| &**it));
    let scores = Vec::from_iter(models.iter().map(|_| OnceLock::new()));
    model.score_candidates(&Candidates {
        models: &models,
        fit: &Fit { training, features, previous: None, context },
        x: x.view(),
        report: &|position, reported| scores[position].set(reported.unwrap()).unwrap(),
    });
    scores.into_iter().map(|it| it.into_inner().unwrap()).collect()
}

#[track_caller]
pub fn assert_close(found: &[f64], expected: &[f64], tolerance: f64) {
    assert_eq!(found.len(), expected.len());
    for (index, (found, expected)) in found.iter().zip(expected).enumerate() {
        assert!((found - expected).abs() <= tolerance, "at {index}: {found} is not {expected}");
    }
}

/// The mean, and its standard error.
pub fn mean_and_error(values: &[f64]) -> (f64, f64) {
    let count = values.len() as f64;
    let mean = values.iter().sum::<f64>() / count;
    let squares: f64 = values.iter().map(|value| (value - mean) * (value - mean)).sum();
    (mean, (squares / (count - 1.0) / count).sqrt())
}

/// Values for the parameters that have no default, by the method's name.
fn required_parameters(name: &str) -> Value {
    match name {
        "hypercube" => json!({ "n": 203, "features": 7, "informative": 3, "redundant": 2,
            "clusters": 2, "ir": 4, "flip": 0, "noise_correlation": 0.3 }),
        "chain" => json!({ "steps": [{ "kind": "smote", "ratio": 0.5 }, "random-under"] }),
        "logistic" => json!({ "n": 203, "features": 7, "informative": 3, "correlation": 0.4,
            "structure": "ar1", "prevalence": 0.25, "auc": 0.8 }),
        "gaussians" => json!({ "n": 203, "features": 7, "informative": 3, "prevalence": 0.25,
            "shift": 0.6, "variance_ratio": 0.7, "correlation": 0.2, "correlated": 5 }),
        "fixed" => json!({ "value": 0.3 }),
        "f-beta" => json!({ "beta": 2 }),
        "net-benefit" => json!({ "threshold": 0.2 }),
        _ => json!({}),
    }
}

/// Every registered method of a family, with its defaults. None is ever left out.
pub fn registered<F: Family + ?Sized>() -> impl Iterator<Item = Method<F>> {
    F::registry().iter().map(|entry| {
        let parameters = required_parameters(entry.name);
        let built = entry.build(parameters.as_object().unwrap());
        built.unwrap_or_else(|cause| {
            panic!("add `{}` to `required_parameters`: {cause}", entry.name)
        })
    })
}

/// Rows of `hypercube`, one in four positive.
pub fn simulated(rows: usize, features: usize, informative: usize, seed: u64) -> Dataset {
    let settings = json!({
        "kind": "hypercube", "n": rows, "features": features, "informative": informative, "ir": 3,
    });
    method::<dyn Generator>(settings).generate(&context(seed)).unwrap()
}

/// Each registered method in a pipeline of otherwise plain stages, then some that meet.
pub fn every_stage() -> Vec<Pipeline> {
    let plain = Pipeline::of(Method::named("logit").unwrap());
    let smote = Pipeline { resampler: Method::named("smote").unwrap(), ..plain.clone() };
    let mut pipelines = Vec::new();
    pipelines.extend(registered().map(|reducer| Pipeline { reducer, ..plain.clone() }));
    pipelines.extend(registered().map(|resampler| Pipeline { resampler, ..plain.clone() }));
    pipelines.extend(registered().map(|selector| Pipeline { selector, ..smote.clone() }));
    pipelines.extend(registered().map(|calibration| Pipeline { calibration, ..smote.clone() }));
    pipelines.extend(registered().map(|threshold| Pipeline { threshold, ..smote.clone() }));
    pipelines.push(Pipeline {
        resampler: method(json!({ "kind": "smote", "tune": { "k": [2, 5] } })),
        selector: method(json!({ "kind": "top", "ranking": "anova", "tune": { "size": [1, 3] } })),
        criterion: method(json!("log_loss")),
        calibration: method(json!("platt")),
        threshold: method(json!("tuned")),
        ..Pipeline::of(method(json!({ "kind": "knn", "tune": { "k": [3, 9] } })))
    });
    for ranking in registered::<dyn Ranking>() {
        let selector = method(json!({ "kind": "top", "size": 2, "ranking": ranking }));
        pipelines.push(Pipeline { selector, ..smote.clone() });
    }
    for model in registered::<dyn Model>() {
        for selector in ["none", "rfe", "pclfs"].map(|name| Method::named(name).unwrap()) {
            pipelines.push(Pipeline { selector, model: model.clone(), ..smote.clone() });
        }
    }
    let mut distinct: Vec<Pipeline> = Vec::new();
    for pipeline in pipelines {
        if pipeline.check().is_ok() && !distinct.contains(&pipeline) {
            distinct.push(pipeline);
        }
    }
    distinct
}
