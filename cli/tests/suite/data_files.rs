//! Data files in studies.

use std::fs;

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
