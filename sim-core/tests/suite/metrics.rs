use sim_core::Feature;
use sim_core::metrics::{Metrics, SelectionMetrics};
use sim_core::model::Scores;

use crate::support::{assert_close, fixture, read};

#[test]
fn metrics_match_scikit_learn() {
    for case in fixture("metrics").as_array().unwrap() {
        let y: Vec<bool> = read::<Vec<u8>>(&case["y"]).iter().map(|&y| y == 1).collect();
        let found = Metrics::new(&y, &Scores::probabilities(read(&case["scores"])));
        let expected = Metrics::NAMES.map(|name| read(&case["expected"][name]));
        assert_close(&found.values().map(Option::unwrap), &expected, 1e-12);
    }
}

#[test]
fn margins_have_no_brier_score_and_one_class_has_no_areas() {
    let found = Metrics::new(&[false, false], &Scores::margins(vec![0.0, 0.1]));
    assert_eq!((found.brier, found.roc_auc, found.pr_auc, found.recall), (None, None, None, None));
    assert_eq!((found.f1, found.precision, found.mcc), (Some(0.0), Some(0.0), Some(0.0)));
}

#[test]
fn a_selection_is_scored_against_the_informative_features() {
    let features = |truth: &[bool]| -> Vec<Feature> {
        truth.iter().map(|&it| Feature { informative: Some(it), ..Feature::numeric("x") }).collect()
    };
    let some = features(&[true, false, true, false, false, false]);
    let found = SelectionMetrics::new(&some, &[0, 1, 2], Some(&[2, 1, 0, 3, 4, 5]));
    assert_eq!(found.values(), [3.0, 1.0, 0.75, 0.875, 0.5].map(Some));
    let all = SelectionMetrics::new(&features(&[true, true]), &[0], None);
    assert_eq!(all.values(), [Some(1.0), Some(0.5), None, None, None]);
}
