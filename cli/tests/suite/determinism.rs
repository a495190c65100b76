//! A row depends on its key and on nothing else.

use crate::lab::{Lab, SMALL};

const VALUES: [&str; 7] = ["n", "selector", "model", "replicate", "pr_auc", "curve", "folds"];

#[test]
fn the_digest_is_the_same_for_any_threads_order_spelling_and_labels() {
    let lab = Lab::with(SMALL);
    let expected = lab.serial_digest("");
    let reordered = SMALL
        .replace("[60, 80]", "[80, 60]\nname = \"mine\"")
        .replace("ir = 2", "ir = \"2:1\"")
        .replace(r#"["logit", "tree"]"#, r#"["tree", { kind = "logit", c = 1, name = "plain" }]"#);
    lab.write("study.toml", reordered);
    lab.run("--out other --threads 3");
    assert_eq!(lab.digest("other"), expected);
}

#[test]
fn the_digest_is_the_same_at_each_simd_level() {
    let models = r#"["logit", "svm-linear", "tree", "forest", "boost", "knn"]"#;
    let study = SMALL.replace(r#"["logit", "tree"]"#, models).replace("[60, 80]", "90");
    let lab = Lab::with(&format!(
        "{}resampler = \"smote\"",
        study.replace(r#"["none", "rfe"]"#, r#""pclfs""#)
    ));
    let expected = lab.serial_digest("--replicates 1");
    for level in sim_core::instruction_sets() {
        let arguments = format!("run study.toml --out {level} --replicates 1");
        lab.start_after(&format!("export SKEWLAB_SIMD={level}"), &arguments).wait().exits(0);
        assert_eq!(lab.digest(level), expected, "{level}");
    }
}

#[test]
fn a_mistyped_simd_level_is_refused_before_any_work() {
    let lab = Lab::with(SMALL);
    let run = lab.start_after("export SKEWLAB_SIMD=axv2", "run study.toml --out out");
    run.wait().exits(2).says("SKEWLAB_SIMD is \"axv2\"").says("avx2");
    assert!(!lab.path("out").exists());
}

#[test]
fn a_row_is_the_same_whatever_else_is_in_the_study() {
    let lab = Lab::with(SMALL);
    lab.run("--out all");
    let alone =
        SMALL.replace("[60, 80]", "80").replace(r#""none", "#, "").replace(r#""logit", "#, "");
    lab.write("study.toml", alone);
    lab.run("--out alone");
    assert_eq!(lab.exported("alone", &VALUES), lab.exported("all", &VALUES)[21..]);
}

#[test]
fn shards_merge_into_the_results_of_one_run() {
    let lab = Lab::with(SMALL);
    let expected = lab.serial_digest("");
    lab.run("--out a --shard 0/3").says("this shard is complete");
    lab.run("--out b --shard 1/3");
    lab.run("--out b --shard 2/3");
    assert_eq!([lab.rows_done("a"), lab.rows_done("b")], [8, 16]);
    assert!(!lab.path("b/results.parquet").exists());

    lab.skewlab("merge a a --out both").exits(0).says("8 of 24 rows");
    lab.skewlab("merge b --out both").exits(0);
    assert!(lab.path("both/results.parquet").exists());
    assert_eq!(lab.digest("both"), expected);

    lab.write("study.toml", SMALL.replace("seed = 7", "seed = 8"));
    lab.run("--out c --shard 0/3");
    lab.skewlab("merge a c --out mixed").exits(2).says("different studies");
    assert!(!lab.path("mixed").exists());
}
