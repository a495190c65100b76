//! The evaluation as a factor, and the analysis of studies that tune, calibrate and move thresholds.

use std::collections::BTreeSet;

use crate::lab::{Lab, table};

const DATA: &str = "replicates = 4\n[[data]]\nkind = 'outliers'\nn = [120, 160]\nir = 3\n";
const METHODS: &str = "[[methods]]\nresampler = ['none', 'smote']\nmodel = 'logit'\n";
const BLOCKS: &str = "[[evaluation]]\nfolds = [2, 3]\n[[evaluation]]\ntest_n = 50\n";

/// The given columns of each line of a command's table, joined by spaces.
fn lines(lab: &Lab, command: &str, columns: &[&str]) -> Vec<String> {
    let csv = lab.skewlab(&format!("{command} --format csv")).exits(0).stdout;
    crate::lab::columns_of(&csv, columns)
}

#[test]
fn each_evaluation_has_the_keys_and_values_of_a_study_of_it_alone() {
    let lab = Lab::with(&format!("{DATA}{METHODS}{BLOCKS}"));
    let serve = lab.start("serve study.toml --out all --threads 0");
    lab.skewlab("work all/join.toml --wait 600").exits(0);
    serve.wait().exits(0);
    lab.skewlab("verify all --sample 48").exits(0);
    let columns = ["scenario_id", "pipeline_id", "replicate", "f1", "folds"];
    let mut alone = BTreeSet::new();
    for setting in ["folds = 2", "folds = 3", "test_n = 50"] {
        lab.write("study.toml", format!("{DATA}{METHODS}[evaluation]\n{setting}"));
        lab.run("--out one");
        alone.extend(lab.exported("one", &columns));
    }
    assert_eq!(BTreeSet::from_iter(lab.exported("all", &columns)), alone);
    let mut levels = lab.exported("all", &["n", "evaluation.folds", "test_n"]);
    levels.dedup();
    assert_eq!(levels, ["120 2 ", "120 3 ", "120  50", "160 2 ", "160 3 ", "160  50"]);

    let compared = lines(
        &lab,
        "compare all --between folds --by none --metric f1",
        &["folds", "test_n", "baseline", "pairs"],
    );
    assert_eq!(compared, ["3  2 16", " 50 2 16"]);
    assert_eq!(
        lines(&lab, "summary all --by none --where evaluation.folds=3 --metric f1", &["rows"]),
        ["16"]
    );
    lab.skewlab("report all").exits(0);
    let page = lab.read("all/report.html");
    assert!(
        page.contains(
            "stratified 3-fold cross-validation and an independent test sample of 50 rows"
        )
    );
}

#[test]
fn on_one_file_the_test_between_evaluations_depends_on_whether_they_split_alike() {
    let lab = Lab::with(
        "replicates = 3\ndata = [{ kind = 'file', path = 't.csv', target = 'y' }]\n\
         methods = [{ model = 'knn' }]\n[evaluation]\nfolds = [2, 3]\nscale = [true, false]",
    );
    lab.write("t.csv", table(0));
    lab.run("--out out");
    for (key, expected) in [("scale", "corrected 6"), ("folds", "splits 6")] {
        let command = format!("compare out --between {key} --metric f1");
        assert_eq!(lines(&lab, &command, &["test", "pairs"]), [expected]);
    }
}

#[test]
fn a_metric_of_probabilities_is_refused_beside_a_margin() {
    let study = |more: &str| {
        format!(
            "{DATA}[evaluation]\nmetrics = [\n'specificity',\n'log_loss']\n[[methods]]\nmodel = ['logit', 'svm-linear']\n{more}"
        )
    };
    let lab = Lab::with(&study(""));
    lab.skewlab("run study.toml --out out")
        .exits(2)
        .says("line 9")
        .says("`svm-linear`")
        .says("`calibration`");
    assert!(!lab.path("out").exists());
    lab.write("study.toml", study("calibration = 'platt'"));
    lab.run("--out out");
    assert!(lab.exported("out", &["log_loss"]).iter().all(|it| it.parse::<f64>().is_ok()));
}

#[test]
fn no_pipeline_is_left_out_in_silence_when_later_stages_vary() {
    let lab = Lab::with(&format!(
        "{DATA}[evaluation]\ninner_folds = 2\nmetrics = ['log_loss']\n{METHODS}\
         [[methods]]\nmodel = 'logit'\nthreshold = [0.3, 'tuned']\n\
         [[methods]]\nmodel = 'logit'\ncalibration = 'platt'\n\
         [[methods]]\nmodel = {{ kind = 'knn', tune = {{ k = [3, 9] }} }}\ncriterion = ['f1', 'mcc']"
    ));
    lab.run("--out out");
    assert_eq!(lines(&lab, "summary out --where n=120 --metric log_loss", &["rows"]), ["4"; 7]);
    let command = "compare out --metric f1 --baseline smote";
    let pairs = lines(&lab, command, &["resampler", "calibration", "threshold", "pairs"]);
    assert_eq!(
        pairs[..4],
        ["none none default 8", "none none 0.3 8", "none none tuned 8", "none platt default 8"]
    );
    lab.skewlab("compare out").exits(0).says("only the baseline ran there").says("criterion = mcc");
    lab.skewlab("report out").exits(0).says("the lowest mean log loss");
    assert_eq!(lab.read("out/report-figures/outliers-means.csv").lines().count(), 1 + 7);
    let page = lab.read("out/report.html");
    for words in [
        "only the baseline ran there",
        "threshold 0.3",
        "by mean F1 or mcc",
        "Calibrations were fitted",
        "Tuned thresholds",
    ] {
        assert!(page.contains(words), "{words}");
    }
}

#[test]
fn validating_on_resampled_rows_is_marked_and_pairs_with_no_resampler() {
    let lab = Lab::with(&format!(
        "{DATA}[[methods]]\nresampler = ['none', 'smote']\nvalidate_on = 'resampled'\n\
         model = {{ kind = 'knn', tune = {{ k = [3, 9] }} }}"
    ));
    lab.run("--out out");
    let mark = "validated_on_resampled";
    assert_eq!(lines(&lab, "summary out --by resampler --metric f1", &[mark]), ["false", "true"]);
    assert_eq!(
        lines(&lab, "compare out --between resampler --metric f1", &["pairs", mark]),
        ["8 true"]
    );
    assert_eq!(lines(&lab, "compare out --pairs --metric f1", &[mark]), ["true"]);
    lab.skewlab("report out").exits(0).says("marked ‡");
    let figure = lab.read("out/report-figures/outliers-boxes.svg");
    assert!(figure.contains("resampled‡") && figure.contains("‡ The inner folds"));
}

#[test]
fn a_requested_metric_can_be_the_target_of_a_precision() {
    let precise = DATA.replace("= 4", "= { min = 3, max = 99, mcse = 0.03, metric = 'log_loss' }");
    let lab = Lab::with(&format!(
        "{precise}{METHODS}[evaluation]\ntest = [0.2, 0.5]\nmetrics = ['log_loss']"
    ));
    lab.run("--out out");
    let numbers = |column| {
        lines(&lab, "summary out --metric log_loss", &[column])
            .into_iter()
            .map(|it| it.parse::<f64>().unwrap())
    };
    assert!(numbers("mcse").all(|it| it <= 0.03) && numbers("rows").any(|it| it > 3.0));
}
