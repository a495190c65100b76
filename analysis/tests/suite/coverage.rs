//! When two methods are equally good, 95% intervals take in zero about 95% of the time.

use sim_core::Seed;
use sim_core::random::{normal, uniform};
use skewlab_analysis::Metric;
use skewlab_analysis::compare::Comparison;

use crate::support::{Design, PRECISION, columns, numbers};

const TRIALS: usize = 1000;

/// Each trial has three scenarios of unequal noise. A replicate's luck is shared by its
/// pipelines, and a selector's luck by its two models.
fn coverage(real: bool, failure_rate: f64) -> f64 {
    let names: Vec<String> = (0..3 * TRIALS).map(|it| it.to_string()).collect();
    let design = Design {
        scenarios: names
            .iter()
            .enumerate()
            .map(|(at, name)| (name.as_str(), 100 + at / 3))
            .collect(),
        real,
        selectors: &["a", "b"],
        models: &["logit", "tree"],
        replicates: if real { 1 } else { 6 },
        folds: 1,
    };
    let stream = &mut Seed::new(7).stream();
    let luck: Vec<f64> = (0..3 * TRIALS * 18).map(|_| normal(stream)).collect();
    let results = design.results(|[scenario, selector, _, replicate]| {
        let luck = &luck[(scenario * 6 + replicate) * 3..];
        let scale = if real { 1.0 } else { 1.0 + (scenario % 3) as f64 };
        let value = luck[2] + scale * (luck[selector] + 0.3 * normal(stream));
        Some(if uniform(0.0, 1.0, stream) < failure_rate { Vec::new() } else { vec![value] })
    });
    let (between, by) = (Some(columns(&results, &["selector"])), columns(&results, &["n"]));
    let table =
        Comparison::new(&results, between, by, None).unwrap().paired(&[Metric::F1], PRECISION);
    let (lower, upper) = (numbers(&table, "lower"), numbers(&table, "upper"));
    assert!(lower.len() > TRIALS * 99 / 100);
    let covered = lower.iter().zip(&upper).filter(|(lower, upper)| **lower < 0.0 && **upper > 0.0);
    covered.count() as f64 / lower.len() as f64
}

#[test]
fn null_intervals_cover_at_their_level() {
    for (real, failure_rate) in [(false, 0.0), (false, 0.05), (true, 0.0)] {
        let coverage = coverage(real, failure_rate);
        println!("real {real}, failure rate {failure_rate}: {coverage}");
        // Three standard errors of a share of 1,000 trials.
        assert!((coverage - 0.95).abs() < 0.021, "{real} {failure_rate}: {coverage}");
    }
}
