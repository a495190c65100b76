//! Two evaluations of one scenario share its data, and are analysed as paired.

use serde_json::json;
use sim_core::Seed;
use sim_core::random::normal;
use skewlab_analysis::compare::Comparison;
use skewlab_analysis::summary::summary;
use skewlab_analysis::{Metric, Results};

use crate::support::{Design, PRECISION, columns, covered, numbers, only};

const TRIALS: usize = 1000;
const F1: &[Metric] = &[Metric::F1];

/// Each `n` is a trial: a source under 2 and under 3 folds, with two selectors. Every true mean is
/// 0, and most of a row's luck is that of its data. If not `declared`, the snapshot has the same
/// rows as unrelated scenarios.
fn results(trials: usize, declared: bool) -> Results {
    let design = Design {
        scenarios: (0..2 * trials).map(|at| ("cube", 100 + at / 2)).collect(),
        real: false,
        selectors: &["a", "b"],
        models: &["logit"],
        replicates: 8,
        folds: 2,
    };
    let mut snapshot = design.snapshot();
    if declared {
        snapshot.more_evaluations = vec![json!({ "folds": 3 })];
        snapshot.scenarios.iter_mut().skip(1).step_by(2).for_each(|it| it.evaluation = 1);
    }
    let stream = &mut Seed::new(11).stream();
    let luck: Vec<f64> = (0..trials * 16).map(|_| normal(stream)).collect();
    design.results_of(snapshot, |[scenario, selector, _, replicate]| {
        let of_data = luck[(scenario / 2 * 8 + replicate) * 2 + selector];
        Some(vec![of_data + 0.3 * normal(stream); 2 + scenario % 2])
    })
}

#[test]
fn intervals_cover_over_evaluations_and_between_them() {
    let coverages = |results: &Results, between: &[&str]| {
        let by = columns(results, &["n"]);
        let mean = summary(results, &by, F1, &[], PRECISION);
        let comparison = Comparison::new(results, Some(columns(results, between)), by, None);
        [mean, comparison.unwrap().paired(F1, PRECISION)].map(|table| covered(&table, 0.0))
    };
    let paired = results(TRIALS, true);
    let found = [coverages(&paired, &["selector"]), coverages(&paired, &["folds"])];
    let unrelated = coverages(&results(TRIALS, false), &["selector"]);
    println!("paired {found:?}, taken as unrelated {unrelated:?}");
    // Three standard errors of a share of 1,000 trials.
    assert!(found.as_flattened().iter().all(|it| (it - 0.95).abs() < 0.021), "{found:?}");
    assert!(unrelated.iter().all(|&it| it < 0.9), "{unrelated:?}");
}

#[test]
fn with_one_method_the_evaluations_are_what_is_compared() {
    let results = only(&results(3, true), "selector=a");
    let table =
        Comparison::new(&results, None, Vec::new(), Some("3")).unwrap().paired(F1, PRECISION);
    assert_eq!((numbers(&table, "folds"), numbers(&table, "pairs")), (vec![2.0], vec![24.0]));
    // The luck of the data cancels, which alone would give about 0.3.
    assert!(numbers(&table, "se")[0] < 0.12);
}

#[test]
fn the_evaluations_of_a_scenario_are_one_block_of_ranks() {
    let results = results(3, true);
    let comparison = Comparison::new(&results, None, Vec::new(), None).unwrap();
    assert_eq!(numbers(&comparison.ranks(F1, PRECISION).unwrap(), "blocks"), [3.0; 2]);
}
