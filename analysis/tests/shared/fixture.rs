//! The reference values that make_statistics.py writes, for unit and integration tests alike.

use std::sync::LazyLock;

use serde::de::DeserializeOwned;
use serde_json::Value;

pub static FIXTURE: LazyLock<Value> =
    LazyLock::new(|| serde_json::from_str(include_str!("../fixtures/statistics.json")).unwrap());

pub fn get<T: DeserializeOwned>(value: &Value) -> T {
    T::deserialize(value).unwrap()
}

#[track_caller]
pub fn assert_close(ours: impl IntoIterator<Item = f64>, expected: &Value) {
    let ours: Vec<f64> = ours.into_iter().collect();
    let expected: Vec<f64> = expected.as_f64().map_or_else(|| get(expected), |one| vec![one]);
    assert_eq!(ours.len(), expected.len());
    let close = |(a, b): (&f64, &f64)| (a - b).abs() <= 1e-7 * b.abs() + 1e-12;
    assert!(ours.iter().zip(&expected).all(close), "{ours:?} against {expected:?}");
}
