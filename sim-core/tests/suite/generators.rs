//! The generators whose truth is known in closed form, and independent test samples.

use ndarray::Axis;
use serde_json::{Value, json};
use sim_core::data::{class_counts, rows_of_class};
use sim_core::evaluate::MOST_KEPT_TEST_VALUES;
use sim_core::generate::Generator;
use sim_core::metrics::{Evidence, MetricSet};
use sim_core::{Dataset, Evaluation, Method, Pipeline, Replicate, Scores, Seed, Source};

use crate::support::{assert_close, context, method, read};

/// 100,000 rows, with the features in the order of their names.
fn draw(mut settings: Value) -> Dataset {
    settings["n"] = 100_000.into();
    let data = method::<dyn Generator>(settings).generate(&context(1)).unwrap();
    let mut order = Vec::from_iter(0..data.features.len());
    order.sort_by_key(|&column| &data.features[column].name);
    Dataset::numeric(data.x.select(Axis(1), &order), data.y).unwrap()
}

fn covariance(data: &Dataset, [left, right]: [usize; 2]) -> f64 {
    let [left, right] = [left, right].map(|column| data.x.column(column));
    (&left * &right).mean().unwrap() - left.mean().unwrap() * right.mean().unwrap()
}

fn prevalence_and_auc(data: &Dataset, informative: usize) -> [f64; 2] {
    let scores = Scores::margins(
        data.x.rows().into_iter().map(|row| row.iter().take(informative).sum()).collect(),
    );
    let metrics =
        MetricSet::usual().score(&Evidence::of_scores(&data.y, &scores), &context(1)).unwrap();
    [class_counts(&data.y)[1] as f64 / data.y.len() as f64, metrics.get("roc_auc").unwrap()]
}

#[test]
fn logistic_reaches_the_prevalence_the_area_and_the_correlations_asked_for() {
    for (structure, two_apart) in [("equal", 0.5), ("ar1", 0.25)] {
        let data =
            draw(json!({ "kind": "logistic", "features": 5, "informative": 3, "correlation": 0.5,
            "structure": structure, "prevalence": 0.1, "auc": 0.75 }));
        assert_close(&prevalence_and_auc(&data, 3), &[0.1, 0.75], 0.008);
        assert_close(
            &[[4, 4], [3, 4], [0, 2]].map(|pair| covariance(&data, pair)),
            &[1.0, 0.5, two_apart],
            0.02,
        );
    }
}

/// Van den Goorbergh et al. (2022) give a prevalence of 0.301 and an area of 0.7375 for these.
#[test]
fn logistic_follows_given_coefficients() {
    let settings = json!({ "kind": "logistic", "n": 1000, "features": 3, "intercept": -1.0043, "beta": 0.5635 });
    assert_eq!(method::<dyn Generator>(settings.clone()).shape().positives, 301);
    assert_close(&prevalence_and_auc(&draw(settings), 3), &[0.301, 0.7375], 0.005);

    let listed = |beta| {
        Method::<dyn Generator>::from_value(
            &json!({ "kind": "logistic", "n": 99, "features": 3, "intercept": 0, "beta": beta }),
        )
    };
    assert_eq!(listed(json!([1, 0, -2])).unwrap().shape().informative, Some(2));
    assert!(listed(json!([1, 2])).unwrap_err().message.contains("2 coefficients for 3"));
}

#[test]
fn gaussians_has_the_stated_means_and_covariances() {
    let data =
        draw(json!({ "kind": "gaussians", "features": 4, "informative": 2, "prevalence": 0.4,
        "shift": 0.6, "variance_ratio": 0.7, "correlation": 0.2, "correlated": 3 }));
    assert_close(&prevalence_and_auc(&data, 2)[..1], &[0.4], 0.005);
    for (class, shift, scale) in [(false, 0.0, 1.0), (true, 0.6, 0.7)] {
        let rows = data.take(&rows_of_class(&data.y, class));
        assert_close(&rows.x.mean_axis(Axis(0)).unwrap().to_vec(), &[shift, shift, 0.0, 0.0], 0.02);
        assert_close(
            &[[1, 1], [0, 2], [2, 3]].map(|pair| covariance(&rows, pair)),
            &[scale, 0.2 * scale, 0.0],
            0.02,
        );
    }
}

#[test]
fn the_size_of_the_test_sample_changes_no_fit_whether_it_is_kept_or_drawn_again() {
    const FEATURES: usize = 60;
    let data = json!({ "kind": "hypercube", "n": 200, "features": FEATURES, "informative": 4, "ir": 9, "flip": 0 });
    let source = &Source::Generated(method(data));
    let pipelines: [Pipeline; 1] = [read(&json!({
        "reducer": { "kind": "pca", "components": 5 }, "resampler": "smote", "model": "logit", "threshold": "tuned",
    }))];
    let [small, large] = [10_000, MOST_KEPT_TEST_VALUES / FEATURES + 10].map(|rows| {
        let evaluation = &Evaluation { test_n: Some(rows), ..Evaluation::default() };
        let mut outcomes =
            Replicate { source, evaluation, seed: Seed::new(1) }.outcomes(&pipelines);
        let split = outcomes.remove(0).splits.unwrap().remove(0);
        assert_eq!((split.train_rows, split.test_rows), (200, rows));
        assert_eq!(class_counts(&split.scored.as_ref().unwrap().0)[1], rows / 10);
        split
    });
    // Whole blocks are the same rows.
    assert_eq!(small.scores().unwrap().values()[..8000], large.scores().unwrap().values()[..8000]);
    assert_eq!(small.chosen, large.chosen);
    let [few, many] = [small, large].map(|split| split.metrics.get("roc_auc").unwrap());
    assert!((few - many).abs() < 0.03, "{few} {many}");
}

#[test]
fn without_signal_no_feature_is_informative() {
    for settings in [
        json!({ "kind": "logistic", "n": 99, "features": 3, "prevalence": 0.2, "auc": 0.5 }),
        json!({ "kind": "gaussians", "n": 99, "features": 3, "prevalence": 0.2, "shift": 0 }),
    ] {
        let data = method::<dyn Generator>(settings).generate(&context(1)).unwrap();
        assert!(data.shape().informative == Some(0) && (8..35).contains(&data.shape().positives));
    }
}
