use sim_core::metrics::{Evidence, Input, Metric, MetricSet, Metrics, Selected};
use sim_core::{Feature, Scores};

use crate::support::{context, fixture, read, registered};

fn usual(evidence: &Evidence) -> Metrics {
    MetricSet::usual().score(evidence, &context(1)).unwrap()
}

#[test]
fn metrics_match_scikit_learn() {
    for case in fixture("metrics").as_array().unwrap() {
        let y: Vec<bool> = read::<Vec<u8>>(&case["y"]).iter().map(|&y| y == 1).collect();
        let scores = Scores::probabilities(read(&case["scores"]));
        let of_scores =
            registered::<dyn Metric>().filter(|it| it.properties().input != Input::Selection);
        for metric in of_scores {
            let (name, expected) = (metric.name(), &case["expected"][metric.name()]);
            let found =
                metric.value(&Evidence::of_scores(&y, &scores), &context(1)).unwrap().unwrap();
            assert!(
                (found - expected.as_f64().unwrap()).abs() < 1e-8,
                "{name}: {found} is not {expected}"
            );
        }
    }
}

#[test]
fn margins_have_no_brier_score_and_one_class_has_no_areas() {
    let found = usual(&Evidence::of_scores(&[false, false], &Scores::margins(vec![0.0, 0.1])));
    assert_eq!(["brier", "roc_auc", "pr_auc", "recall"].map(|name| found.get(name)), [None; 4]);
    assert_eq!(["f1", "precision", "mcc"].map(|name| found.get(name)), [Some(0.0); 3]);
}

#[test]
fn a_selection_is_scored_against_the_informative_features() {
    let score = |truth: &[bool], kept, ranking| {
        let feature = |&it| Feature { informative: Some(it), ..Feature::numeric("x") };
        let features = &Vec::from_iter(truth.iter().map(feature));
        let found = usual(&Evidence::default().with_selected(Selected { features, kept, ranking }));
        ["n_selected", "tpr_fs", "tnr_fs", "correct_fs", "rank_rate"].map(|name| found.get(name))
    };
    let some =
        score(&[true, false, true, false, false, false], &[0, 1, 2], Some(&[2, 1, 0, 3, 4, 5]));
    assert_eq!(some, [3.0, 1.0, 0.75, 0.875, 0.5].map(Some));
    assert_eq!(score(&[true, true], &[0], None), [Some(1.0), Some(0.5), None, None, None]);
}
