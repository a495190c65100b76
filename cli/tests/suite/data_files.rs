//! Data files in studies.

use std::fs;

use sim_core::Seed;
use sim_core::random::normal;

use crate::lab::{Lab, table};

const METHODS: &str = "[[methods]]\nresampler = ['none', 'smote']\nmodel = 'logit'\n";

/// A study of one block, whose target is `y`.
fn study(keys: &str) -> String {
    format!("replicates = 4\n[[data]]\nkind = 'file'\ntarget = 'y'\n{keys}\n{METHODS}")
}

/// With three different tables of one size, each called `train.csv`.
fn sites(study: &str) -> Lab {
    let lab = Lab::with(study);
    for (shift, site) in ["a", "b", "c"].into_iter().enumerate() {
        fs::create_dir(lab.path(site)).unwrap();
        lab.write(&format!("{site}/train.csv"), table(shift));
    }
    lab
}

fn labels(lab: &Lab) -> Vec<String> {
    let mut labels = lab.exported("out", &["data"]);
    labels.dedup();
    labels
}

fn comparison(lab: &Lab) -> String {
    lab.skewlab("compare out --metric roc_auc --by none").exits(0).stdout
}

#[test]
fn files_of_one_stem_are_different_data_sets() {
    let lab = sites(&study("path = '*/train.csv'"));
    lab.run("--out out");
    assert_eq!(labels(&lab), ["a", "b", "c"]);
    assert!(comparison(&lab).contains(" data sets "), "{}", comparison(&lab));
}

#[test]
fn files_of_one_stem_are_told_apart_under_a_name() {
    let lab = sites(&study("path = '*/train.csv'\nname = 'sites'"));
    lab.run("--out out");
    assert_eq!(labels(&lab), ["sites(path=a)", "sites(path=b)", "sites(path=c)"]);
}

#[test]
fn one_file_that_is_read_in_several_ways_is_one_data_set() {
    let lab = sites(&study("path = ['a/train.csv', 'b/../a/train.csv']\ndrop = [['a'], ['b']]"));
    lab.run("--out out");
    assert_eq!(labels(&lab), ["train"]);
    assert!(comparison(&lab).contains(" corrected "), "{}", comparison(&lab));
}

/// 40 subjects of 4 nearly equal rows each, whose classes have nothing to do with their values.
fn subjects() -> String {
    let mut stream = Seed::new(5).stream();
    let mut table = "patient_id,a,b,c,y\n".to_owned();
    for subject in 0..40 {
        let centre = [(); 3].map(|()| normal(&mut stream));
        for _ in 0..4 {
            let [a, b, c] = centre.map(|it| it + 0.02 * normal(&mut stream));
            table += &format!("{subject},{a:.4},{b:.4},{c:.4},{}\n", subject % 5 / 3);
        }
    }
    table
}

#[test]
fn a_subject_is_never_scored_by_a_model_that_has_seen_it() {
    let mean_mcc = |keys: &str| {
        let study = study(&format!("path = 'd.csv'\n{keys}")).replace("= 4", "= 20");
        let lab = Lab::with(&study.replace("'logit'", "{ kind = 'knn', k = 1 }"));
        lab.write("d.csv", subjects());
        lab.run("--out out");
        // The stored table must have the groups too.
        lab.skewlab("verify out").exits(0);
        let values = lab.exported("out", &["mcc"]);
        values.iter().map(|it| it.parse::<f64>().unwrap()).sum::<f64>() / values.len() as f64
    };
    assert!(mean_mcc("drop = 'patient_id'") > 0.8);
    assert!(mean_mcc("").abs() < 0.25);
}

#[test]
fn a_test_file_scores_every_replicate() {
    let lab = Lab::with(&study("path = 'd.csv'\ntest_path = 't.csv'"));
    let table = |rows: usize, shift: f64| {
        let row = |row: usize| {
            format!("{},{}\n", row as f64 / 1e3 + shift * (row % 3 / 2) as f64, row % 3 / 2)
        };
        "a,y\n".to_owned() + &String::from_iter((0..rows).map(row))
    };
    lab.write("d.csv", table(60, 1.0));
    lab.write("t.csv", table(30, -1.0));
    lab.run("--out out");
    assert_eq!(lab.exported("out", &["n", "roc_auc"]).concat().replace(".0", ""), "60 0".repeat(8));
    lab.skewlab("verify out").exits(0);
}

#[test]
fn run_and_the_report_give_the_warnings_of_plan() {
    let lab = Lab::with(&study("path = 'd.csv'"));
    lab.write("d.csv", table(0));
    let digest = lab.serial_digest("");
    lab.write("d.csv", table(0) + &"1,2,\n".repeat(30));
    const WARNING: &str = "left out 30 rows without a label";
    assert!(lab.skewlab("plan study.toml").exits(0).stdout.contains(WARNING));
    lab.run("--out out").says(WARNING);
    lab.skewlab("run out").exits(0).says(WARNING);
    lab.skewlab("report out -o report.html").exits(0);
    assert!(lab.read("report.html").contains(WARNING));
    assert_eq!(lab.digest("out"), digest, "a warning is in no key");
}
