//! What each resampler makes, against imbalanced-learn and against examples worked by hand.

use ndarray::{Array2, Axis, array, concatenate};
use serde_json::{Value, json};
use sim_core::Training;
use sim_core::generate::Generator;
use sim_core::resample::Resampler;

use crate::support::{assert_close, context, fixture, method, numeric, read, sample};

#[test]
fn new_rows_lie_where_those_of_imbalanced_learn_do() {
    const SEEDS: usize = 400;
    let fixture = fixture("resamplers");
    let rows = sample(&fixture);
    for case in fixture["cases"].as_array().unwrap() {
        let resampler = method::<dyn Resampler>(case["method"].clone());
        let mut moments = Array2::zeros((SEEDS, 4));
        for (seed, mut moments) in (0..).zip(moments.rows_mut()) {
            let all = resampler
                .resample(&Training::new(rows.clone()), &context(seed))
                .unwrap()
                .apply(&rows)
                .x;
            let (_, new) = all.view().split_at(Axis(0), rows.y.len());
            moments.assign(&concatenate![Axis(1), new, &new * &new].mean_axis(Axis(0)).unwrap());
        }
        let (means, errors): (Vec<f64>, Vec<f64>) = (read(&case["mean"]), read(&case["error"]));
        for (found, (mean, error)) in moments.columns().into_iter().zip(means.iter().zip(errors)) {
            let combined = (found.var(1.0) / SEEDS as f64 + error * error).sqrt();
            let found = found.mean().unwrap();
            assert!((found - mean).abs() < 4.0 * combined, "{resampler:?}: {found} is not {mean}");
        }
    }
}

/// The distinct new values made from one feature's `minority`, in order.
fn new_values(resampler: Value, minority: &[f64]) -> Vec<f64> {
    let x = Array2::from_shape_fn((300, 1), |(row, _)| *minority.get(row).unwrap_or(&-50.0));
    let rows = numeric(x, (0..300).map(|row| row < minority.len()).collect());
    let new = method::<dyn Resampler>(resampler)
        .resample(&Training::new(rows.clone()), &context(0))
        .unwrap();
    let mut values: Vec<f64> = new.synthetic.into_iter().collect();
    values.sort_by(f64::total_cmp);
    values.dedup_by(|a, b| (*a - *b).abs() < 1e-9);
    values
}

#[test]
fn extsmote_averages_a_rows_neighbours_and_not_the_row_itself() {
    // The median is 2. The rows' neighbours are (1, 3), (0, 3), (1, 0) and (3, 1).
    let minority = [0.0, 1.0, 3.0, 10.0];
    let by_distance = [2.0 / 3.0, 2.0];
    for resampler in [
        json!({"kind": "distance-extsmote", "k": 2}),
        json!({"kind": "fcrp-smote", "k": 2, "a": 0}),
        json!({"kind": "fcrp-smote", "k": 2, "customers": 0}),
    ] {
        assert_close(&new_values(resampler, &minority), &by_distance, 1e-12);
    }
    let evenly = json!({"kind": "bgmm-smote", "k": 2, "components": 1});
    assert_close(&new_values(evenly, &minority), &[0.5, 1.5, 2.0], 1e-12);
}

#[test]
fn a_neighbour_on_the_median_takes_all_the_weight() {
    for name in ["distance-extsmote", "dirichlet-extsmote", "fcrp-smote"] {
        let values = new_values(json!({"kind": name, "k": 2}), &[0.0, 1.0, 1.0, 1.0, 5.0]);
        assert_eq!(values, [1.0], "{name}");
    }
}

#[test]
fn the_mixture_gives_outliers_almost_no_weight() {
    let minority: Vec<f64> = (0..30).map(|row| f64::from(row) / 30.0).chain([90.0, 95.0]).collect();
    let values = new_values(json!("bgmm-smote"), &minority);
    assert!(values[values.len() - 1] < 1.0, "{values:?}");
}

#[test]
fn the_outliers_generator_draws_its_three_groups() {
    let generator = method::<dyn Generator>(json!({
        "kind": "outliers", "n": 20_000, "ir": 3, "outlier_share": 0.2,
        "majority_mean": [-30, 0], "minority_mean": [30, 40], "box": 6,
    }));
    let data = generator.generate(&context(0)).unwrap();
    assert_eq!(data.shape(), generator.shape());
    for (class, scattered, count, mean, variance) in [
        (false, false, 15_000, array![-30.0, 0.0], 2.0),
        (true, false, 4000, array![30.0, 40.0], 2.0),
        (true, true, 1000, array![0.0, 0.0], 12.0),
    ] {
        let is_in =
            |&row: &usize| data.y[row] == class && (data.x[(row, 0)].abs() <= 6.0) == scattered;
        let group = data.take(&(0..20_000).filter(is_in).collect::<Vec<_>>()).x;
        assert_eq!(group.nrows(), count);
        let error = (variance / count as f64).sqrt();
        assert_close(&group.mean_axis(Axis(0)).unwrap().to_vec(), &mean.to_vec(), 4.0 * error);
        assert_close(&group.var_axis(Axis(0), 1.0).to_vec(), &[variance; 2], 0.1 * variance);
    }
}
