//! Each statistic against SciPy, statsmodels or Matplotlib.

use serde_json::Value;

use super::{Estimate, Friedman, Moments, Spread, holm, quantile, ranks, sorted, wilcoxon};
use crate::fixture::{FIXTURE, assert_close, get};

fn cases(name: &str) -> &'static [Value] {
    FIXTURE[name].as_array().unwrap()
}

#[test]
fn samples_are_described_as_scipy_does() {
    for case in cases("samples") {
        let values: Vec<f64> = get(&case["values"]);
        let (moments, sorted) = (Moments::of(values.iter().copied()), sorted(values));
        let mean = Estimate::independent(moments);
        assert_close([mean.value, moments.variance(), mean.error], &case["moments"]);
        let quantiles = [0.0, 0.025, 0.25, 0.5, 0.9, 1.0].map(|share| quantile(&sorted, share));
        assert_close(quantiles, &case["quantiles"]);
        let spread = Spread::of(&sorted).unwrap();
        assert_close(spread.quartiles.into_iter().chain(spread.whiskers), &case["box"]);
        assert_close(spread.outliers, &case["outliers"]);
        let intervals = [mean.interval(0.95), mean.interval(0.8)].concat();
        assert_close(intervals.into_iter().chain([mean.p_value()]), &case["test"]);
    }
}

#[test]
fn students_law_holds_from_one_to_millions_of_degrees() {
    for case in cases("student") {
        let [df, value, ..]: [f64; 4] = get(case);
        let estimate = Estimate { value, error: 1.0, df };
        assert_close([df, value, estimate.p_value(), estimate.interval(0.95)[1] - value], case);
    }
}

#[test]
fn too_little_to_go_on_gives_no_test() {
    let of = |values: &[f64]| Estimate::independent(Moments::of(values.iter().copied()));
    assert!(of(&[0.3]).p_value().is_nan() && of(&[0.3]).interval(0.95)[0].is_nan());
    assert!(of(&[0.1 + 0.2, 0.3]).p_value().is_nan());
    assert_eq!(of(&[0.0, 0.0]).p_value(), 1.0);
    assert_eq!(wilcoxon(&[0.0; 30]), 1.0);
    assert_eq!(Friedman::new(&[vec![1.5; 2], vec![1.5; 2]]).p_value, 1.0);
    assert_eq!(holm(&[0.01, f64::NAN, 0.04])[0], 0.02);
}

#[test]
fn holm_matches_statsmodels() {
    for case in cases("holm") {
        assert_close(holm(&get::<Vec<f64>>(&case["raw"])), &case["adjusted"]);
    }
}

#[test]
fn wilcoxon_matches_scipy_with_ties_and_zeros() {
    for case in cases("wilcoxon") {
        let p_value = wilcoxon(&get::<Vec<f64>>(&case["differences"]));
        assert_close([p_value], &case["test"][1]);
    }
}

#[test]
fn friedman_and_nemenyi_match_scipy_with_ties() {
    for case in cases("friedman") {
        let blocks: Vec<Vec<f64>> = get(&case["scores"]);
        let test = Friedman::new(&Vec::from_iter(blocks.iter().map(|block| ranks(block))));
        assert_close(test.mean_ranks.clone(), &case["ranks"]);
        assert_close([test.statistic, test.p_value], &case["test"]);
        assert_close([0.95, 0.9].map(|level| test.critical_difference(level)), &case["critical"]);
        assert_close((0..blocks[0].len()).map(|method| test.nemenyi(0, method)), &case["nemenyi"]);
    }
}
