//! Chains, tuning, calibrations, thresholds and further metrics, as study files ask for them.

use serde_json::Value;

use crate::lab::Lab;

const DATA: &str = "seed = 1\nreplicates = 2\n\
    [[data]]\nkind = 'logistic'\nn = 200\nfeatures = 4\nprevalence = 0.2\nauc = 0.8\n";

#[test]
fn a_tuned_calibrated_and_thresholded_study_records_what_it_chose_and_verifies() {
    let lab = Lab::with(&format!(
        r#"{DATA}
        [evaluation]
        test_times = 5
        metrics = ["calibration_slope", {{ kind = "f-beta", beta = 2, name = "f2" }}]
        [[methods]]
        resampler = {{ kind = "chain", steps = [{{ kind = "smote", ratio = 0.5, tune = {{ k = {{ from = 2, to = 4 }} }} }}, "random-under"] }}
        model = {{ kind = "knn", tune = {{ k = [5, 15] }} }}
        criterion = "f2"
        calibration = ["none", "platt"]
        threshold = ["default", 0.3, "tuned"]"#
    ));
    lab.run("--out out");
    let labels = lab.exported(
        "out",
        &["status", "resampler", "model", "criterion", "calibration", "threshold"],
    );
    assert_eq!(labels.len(), 12);
    assert_eq!(
        labels[8],
        "ok chain(steps=[smote(ratio=0.5, tune=k), random-under]) knn(tune=k) f2 platt 0.3"
    );
    let first_split = |column, row: usize| {
        serde_json::from_str::<Value>(&lab.exported("out", &[column])[row]).unwrap()[0].take()
    };
    let chosen: Value = serde_json::from_str(first_split("chosen", 8).as_str().unwrap()).unwrap();
    assert!(
        chosen["threshold"] == 0.3
            && chosen["resampler.steps.1.k"].is_u64()
            && chosen["model.k"].is_u64(),
        "{chosen}"
    );
    let fold = first_split("folds", 0);
    assert_eq!(
        ["tp", "fp", "fn", "tn"].map(|count| fold[count].as_u64().unwrap()).iter().sum::<u64>(),
        1000
    );
    assert!(fold["f2"].is_f64() && fold["calibration_slope"].is_f64() && fold["n_train"] == 200);
    lab.skewlab("verify out").exits(0).says("12 equal");
    lab.skewlab("replay out --row 8 --write-data rows").exits(0).says("bit for bit");
    assert_eq!(lab.read("rows/test.csv").lines().count(), 1001);
}

#[test]
fn a_criterion_that_chooses_nothing_makes_no_other_pipeline() {
    let lab = Lab::with(&format!(
        "{DATA}[[methods]]\nselector = ['none', 'rfe']\nmodel = 'logit'\ncriterion = ['f1', 'mcc']"
    ));
    lab.run("--out out --replicates 1");
    assert_eq!(lab.exported("out", &["selector", "criterion"]), ["none f1", "rfe f1", "rfe mcc"]);
}

#[test]
fn impossible_requests_are_refused_at_their_line_before_any_work() {
    for (methods, cause) in [
        ("model = 'svm-linear'\nthreshold = 'prevalence'", "add a `calibration`"),
        ("model = 'logit'\nthreshold = 1.5", "a threshold is a probability"),
        (
            "model = 'logit'\nthreshold = { kind = 'tuned', metric = 'roc_auc' }",
            "does not depend on the threshold",
        ),
        (
            "model = 'logit'\ncalibration = 'platt'\n[evaluation]\ninner_folds = 50",
            "50 folds need at least 50",
        ),
        ("resampler = 'smote'\nmodel = { kind = 'knn', tune = { kk = [1] } }", "did you mean `k`?"),
        (
            "resampler = 'smote'\nmodel = { kind = 'knn', k = 1, tune = { k = [1] } }",
            "both given and under `tune`",
        ),
        (
            "resampler = 'smote'\nmodel = { kind = 'logit', tune = { c = { from = 1, to = 20000 } } }",
            "the limit is 10000",
        ),
        (
            "model = 'logit'\nselector = { kind = 'top', tune = { ranking = [{ kind = 'pcl', tune = { components = [1, 2] } }] } }",
            "`tune` of its own",
        ),
        (
            "[evaluation]\nmetrics = [{ kind = 'f-beta', tune = { beta = [1, 2] } }]",
            "a metric takes no `tune`",
        ),
        ("model = 'logit'\nvalidate_on = 'test'", "\"real\" or \"resampled\""),
        (
            "model = 'logit'\nselector = { kind = 'top', components = 4, ranking = { kind = 'pcl', components = 3 } }",
            "leave one of them out",
        ),
    ] {
        let lab = Lab::with(&format!("{DATA}[[methods]]\n{methods}"));
        lab.skewlab("run study.toml --out out").exits(2).says(cause).says("line 11");
        assert!(!lab.path("out").exists());
    }
}

#[test]
fn more_inner_folds_than_a_class_has_groups_are_refused_before_any_work() {
    let lab = Lab::with(
        "[[data]]\nkind = 'file'\npath = 't.csv'\ntarget = 'y'\ngroup = 'subject'\n\
         [[methods]]\nmodel = 'logit'\ncalibration = 'platt'",
    );
    let rows =
        (0..120).map(|row| format!("s{},{}.5,{}\n", row / 6, row * 37 % 121, u8::from(row < 30)));
    lab.write("t.csv", format!("subject,x,y\n{}", String::from_iter(rows)));
    lab.skewlab("run study.toml --out out").exits(2).says("lower `inner_folds`");
}
