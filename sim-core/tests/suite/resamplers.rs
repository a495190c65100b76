use ndarray::array;
use serde_json::json;
use sim_core::Sample;
use sim_core::resample::Resampler;

use crate::support::{context, method};

#[test]
fn smote_balances_with_points_between_minority_rows() {
    let x = array![[0.0], [1.0], [5.0], [6.0], [7.0], [8.0], [9.0]];
    let rows = Sample::numeric(x, (0..7).map(|row| row < 2).collect());
    let new = method::<dyn Resampler>(json!("smote")).resample(&rows, &context(0)).unwrap();
    assert_eq!(new.labels, [true; 3]);
    assert!(new.synthetic.iter().all(|&value| 0.0 < value && value < 1.0));
}
