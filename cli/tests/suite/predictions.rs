//! `predictions = true`, and `export --predictions`.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use crate::lab::{ENDLESS, Lab, SMALL, columns_of, table, until};

const KEEP: &str = "[evaluation]\npredictions = true\n";

fn predictions(lab: &Lab, directory: &str) -> String {
    lab.skewlab(&format!("export {directory} --predictions -o p.csv")).exits(0);
    lab.read("p.csv")
}

#[test]
fn predictions_give_the_metrics_of_their_rows_and_change_no_value() {
    let lab = Lab::with(SMALL);
    lab.run("--out plain");
    lab.skewlab("export plain --predictions -o p.csv").exits(2).says("predictions = true");
    lab.write("study.toml", format!("{SMALL}{KEEP}"));
    lab.run("--out out");
    let values = ["f1", "brier", "selected", "folds"];
    assert_eq!(lab.exported("out", &values), lab.exported("plain", &values));

    let (csv, cell) = (predictions(&lab, "out"), ["n", "selector", "model", "replicate"]);
    let mut by_row: BTreeMap<String, Vec<Vec<f64>>> = BTreeMap::new();
    for (key, line) in
        columns_of(&csv, &cell).into_iter().zip(columns_of(&csv, &["label", "score", "predicted"]))
    {
        by_row
            .entry(key)
            .or_default()
            .push(line.split(' ').map(|it| it.parse().unwrap()).collect());
    }
    for (key, stored) in
        lab.exported("out", &cell).iter().zip(lab.exported("out", &["f1", "brier"]))
    {
        let sum = |of: fn(&[f64]) -> f64| by_row[key].iter().map(|it| of(it)).sum::<f64>();
        let f1 = 2.0 * sum(|it| it[0] * it[2]) / sum(|it| it[0] + it[2]);
        let brier = sum(|it| (it[1] - it[0]) * (it[1] - it[0])) / sum(|_| 1.0);
        let stored = stored.split(' ').map(|it| it.parse::<f64>().unwrap());
        assert!(stored.zip([f1, brier]).all(|(stored, own)| (stored - own).abs() < 1e-12), "{key}");
    }
    for _ in 0..2 {
        lab.skewlab("export out --predictions -o p.parquet").exits(0).says("wrote 420 predictions");
    }
}

#[test]
fn a_prediction_names_its_row_of_the_file_even_in_a_subsample() {
    let lab = Lab::with(&format!(
        "replicates = 2\n[[data]]\nkind = 'file'\npath = 't.csv'\ntarget = 'y'\nn = [30, 60]\n\
         [[methods]]\nmodel = 'logit'\n{KEEP}folds = 3"
    ));
    lab.write("t.csv", table(0));
    lab.run("--out out");
    let csv = predictions(&lab, "out");
    for line in columns_of(&csv, &["row", "label"]) {
        let (row, label) = line.split_once(' ').unwrap();
        assert_eq!((row.parse::<usize>().unwrap() % 3 / 2).to_string(), label);
    }
    let distinct = |columns: &[&str]| BTreeSet::from_iter(columns_of(&csv, columns)).len();
    assert_eq!((distinct(&["n", "replicate", "row"]), distinct(&["split"])), (2 * (30 + 60), 3));
}

#[test]
fn predictions_survive_shards_a_merge_and_the_wire() {
    // One row's predictions are past gRPC's usual limit of 4 MiB a message.
    let lab = Lab::with(&format!(
        "replicates = 2\ndata = [{{ kind = 'outliers', n = 100 }}]\nmethods = [{{ model = 'logit' }}]\n{KEEP}test_n = 270000"
    ));
    let serve = lab.start("serve study.toml --out served --threads 0");
    lab.skewlab("work served/join.toml --wait 600").exits(0);
    serve.wait().exits(0);
    for shard in 0..2 {
        lab.run(&format!("--out s{shard} --shard {shard}/2"));
    }
    lab.skewlab("merge s0 s1 --out merged").exits(0);
    assert_eq!(lab.digest("served"), lab.digest("merged"));
    lab.skewlab("verify served --sample 1").exits(0);
    assert!(lab.path("served/results.parquet").metadata().unwrap().len() < 50_000);
}

#[test]
fn predictions_survive_a_kill() {
    let lab = Lab::with(&format!("{ENDLESS}{KEEP}"));
    let mut run = lab.start("run study.toml --out out --threads 1");
    until("a saved part", || !lab.parts("out").is_empty());
    run.signal_all("KILL");
    run.wait();
    lab.skewlab("verify out --sample 2").exits(0);
    assert_eq!(predictions(&lab, "out").lines().count() as u64, 1 + 150 * lab.rows_done("out"));
}

#[test]
fn lost_predictions_fail_verify_and_are_computed_again() {
    let lab = Lab::with(&format!("{SMALL}{KEEP}"));
    lab.run("--out out");
    let (before, digest) = (predictions(&lab, "out"), lab.digest("out"));
    lab.parts("out").iter().for_each(|part| fs::remove_file(part).unwrap());
    lab.skewlab("summary out").exits(0);
    lab.skewlab("verify out --sample 0").exits(1).says("predictions of 24 of the rows are lost");
    lab.skewlab("export out --predictions -o p.csv").exits(0).says("are lost");
    lab.run("--out out");
    assert_eq!((predictions(&lab, "out"), lab.digest("out")), (before, digest));
}

#[test]
fn too_many_predictions_are_refused_before_any_work() {
    for (replicates, models, rows, limit) in [
        (1, 1, 2_000_001, "one row of results, and the limit is 2000000"),
        (1, 26, 2_000_000, "one replicate of a scenario, and the limit is 50000000"),
        (501, 1, 1_000_000, "all, and the limit is 500000000"),
    ] {
        let lab = Lab::with(&format!(
            "replicates = {replicates}\ndata = [{{ kind = 'outliers' }}]\n\
             methods = [{{ model = {{ kind = 'knn', k = {{ from = 1, to = {models} }} }} }}]\n{KEEP}test_n = {rows}"
        ));
        lab.skewlab("run study.toml --out out").exits(2).says("line 5").says(limit);
        assert!(!lab.path("out").exists());
    }
}
