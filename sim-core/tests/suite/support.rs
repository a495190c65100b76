//! Builds methods and data for the tests, and reads fixtures.

use std::path::Path;

use ndarray::Array2;
use serde::de::DeserializeOwned;
use serde_json::Value;
use sim_core::method::Family;
use sim_core::model::{Fit, Fitted, Model, Training};
use sim_core::{Context, Method, Sample, Seed};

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

/// A table of `x`, a list of rows, and `y`, a list of 0 and 1.
pub fn sample(value: &Value) -> Sample {
    Sample::numeric(
        matrix(&value["x"]),
        read::<Vec<u8>>(&value["y"]).iter().map(|&y| y == 1).collect(),
    )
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

#[track_caller]
pub fn assert_close(found: &[f64], expected: &[f64], tolerance: f64) {
    assert_eq!(found.len(), expected.len());
    for (index, (found, expected)) in found.iter().zip(expected).enumerate() {
        assert!((found - expected).abs() <= tolerance, "at {index}: {found} is not {expected}");
    }
}
