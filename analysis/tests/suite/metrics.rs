//! The sense in which a metric is best, and the error of a median.

use sim_core::Seed;
use sim_core::metrics::{Best, Input, Properties};
use sim_core::random::normal;
use skewlab_analysis::compare::Comparison;
use skewlab_analysis::summary::summary;
use skewlab_analysis::table::Value;
use skewlab_analysis::{Metric, Results};
use study::snapshot::MetricRecord;

use crate::support::{Design, PRECISION, columns, numbers, report_by, row};

/// The metric `own` is 1.5 for `high`, 0.9 for `near` and 0.6 for `low`, give or take 0.01. For
/// `wild` it is 0.3 and 1.7 in turn.
fn results(best: Best) -> (Results, [Metric; 1]) {
    let design = Design {
        scenarios: vec![("cube", 100), ("cube", 200)],
        real: false,
        selectors: &["wild", "high", "near", "low"],
        models: &["logit"],
        replicates: 6,
        folds: 1,
    };
    let mut snapshot = design.snapshot();
    let properties = Properties {
        title: "Slope".to_owned(),
        least: None,
        most: None,
        best,
        input: Input::Probabilities,
    };
    snapshot.metrics.push(MetricRecord { name: "own".to_owned(), properties });
    let metric = Metric::named("own", &snapshot).unwrap();
    let results = design.results_of(snapshot, |[_, selector, _, replicate]| {
        let (centre, reach) = [(1.0, 0.7), (1.5, 0.01), (0.9, 0.01), (0.6, 0.01)][selector];
        Some(vec![if replicate % 2 == 0 { centre - reach } else { centre + reach }])
    });
    (results, [metric])
}

#[test]
fn ranks_and_findings_follow_the_sense_of_the_metric() {
    for (best, order, finding) in [
        (Best::Highest, ["high", "wild", "near", "low"], "high has the highest mean slope, 1.500"),
        (Best::Lowest, ["low", "near", "wild", "high"], "low has the lowest mean slope, 0.600"),
        (
            Best::At(1.0),
            ["near", "low", "high", "wild"],
            "near has the slope nearest to 1, with a mean of 0.900",
        ),
    ] {
        let (results, metric) = results(best);
        let ranks =
            Comparison::new(&results, None, Vec::new(), None).unwrap().ranks(&metric, PRECISION);
        assert_eq!(ranks.unwrap().column("selector").unwrap(), order.map(Value::from));
        assert!(report_by(&results, &metric).findings[0].contains(finding), "{finding}");
        assert!(report_by(&results, &[]).findings[1].contains(finding), "{finding}");
    }
}

#[test]
fn differences_in_a_slope_are_of_its_distance_from_1() {
    let (results, metric) = results(Best::At(1.0));
    let table = Comparison::new(&results, None, Vec::new(), Some("high"))
        .unwrap()
        .paired(&metric, PRECISION);
    for (at, expected) in [[1.0, 0.2], [0.9, -0.4], [0.6, -0.1]].into_iter().enumerate() {
        let found = row(&table, at, ["mean", "difference"]);
        assert!(
            found.iter().zip(expected).all(|(found, it)| (found - it).abs() < 1e-12),
            "{found:?}"
        );
    }
    assert!(table.notes.iter().any(|note| note.contains("distance from 1")));
}

#[test]
fn the_error_of_a_median_is_its_spread_over_repeated_studies() {
    // Log-normal values, whose median is 1. The models of a replicate nearly agree.
    for (models, replicates) in [(&["logit"][..], 30), (&["logit"], 100), (&["logit", "tree"], 50)]
    {
        let scenarios = (0..1000).map(|trial| ("cube", 100 + trial)).collect();
        let design =
            Design { scenarios, real: false, selectors: &["a"], models, replicates, folds: 1 };
        let stream = &mut Seed::new(5).stream();
        let luck: Vec<f64> = (0..1000 * replicates).map(|_| normal(stream)).collect();
        let results = design.results(|[trial, _, _, replicate]| {
            Some(vec![libm::exp(luck[trial * replicates + replicate] + 0.1 * normal(stream))])
        });
        let table = summary(&results, &columns(&results, &["n"]), &[Metric::F1], &[], PRECISION);
        let (medians, errors) = (numbers(&table, "median"), numbers(&table, "median_mcse"));
        let spread =
            (medians.iter().map(|it| (it - 1.0) * (it - 1.0)).sum::<f64>() / 1000.0).sqrt();
        let ratio = errors.iter().sum::<f64>() / 1000.0 / spread;
        let covered = medians
            .iter()
            .zip(&errors)
            .filter(|(it, error)| (*it - 1.0).abs() < 1.96 * *error)
            .count();
        println!("{models:?}, {replicates} replicates: ratio {ratio:.3}, covered {covered}");
        assert!((ratio - 1.0).abs() < 0.08 && (910..=970).contains(&covered), "{ratio} {covered}");
    }
}
