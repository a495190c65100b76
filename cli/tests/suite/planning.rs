//! What `plan` costs and refuses.

use crate::lab::{Lab, SMALL};

/// The numbers on the line of `plan` that starts with `heading`.
fn figures(plan: &str, heading: &str) -> Vec<f64> {
    let line = plan.lines().find(|line| line.starts_with(heading)).unwrap();
    line.split(' ').filter_map(|word| word.parse().ok()).collect()
}

#[test]
fn a_table_too_large_once_coded_is_refused_by_its_column_before_any_work() {
    let study = "replicates = 1\n[[methods]]\nmodel = 'logit'\n\
                 [[data]]\nkind = 'file'\npath = 't.csv'\ntarget = 'y'\n";
    let lab = Lab::with(study);
    let row = |row: usize| format!("{}.5,z{},{}\n", row % 997, row * 7 % 15_013, row % 10 / 9);
    lab.write("t.csv", "a,zip,y\n".to_owned() + &(0..60_000).map(row).collect::<String>());
    for command in ["plan", "run", "submit --time 1h --workers 1 --cpus 1 --dry-run"] {
        let refused = lab.skewlab(&format!("{command} study.toml")).exits(2);
        refused.says("the column `zip` has 15013 levels").says("`drop`");
    }
    assert!(!lab.path("results").exists());
    lab.write("study.toml", format!("{study}n = 200"));
    lab.run("--out out");
}

#[test]
fn with_a_directory_only_the_missing_rows_are_costed() {
    let lab = Lab::with(SMALL);
    let plan = || lab.skewlab("plan study.toml --out out").exits(0).stdout;
    assert!(plan().contains("24 rows are missing from out"));
    assert!(!lab.path("out").exists());

    lab.run("--out out");
    let complete = plan();
    assert!(complete.contains("nothing to compute") && !complete.contains("Time:"), "{complete}");

    let stored = lab.read("out/study.json");
    lab.write("study.toml", format!("{SMALL}[[methods]]\nmodel = 'knn'"));
    let grown = plan();
    assert!(grown.contains("6 rows are missing from out"), "{grown}");
    assert!(grown.contains("submit study.toml --out out --time"), "{grown}");
    assert!(figures(&grown, "Time:")[0] > 0.0);
    assert_eq!(lab.read("out/study.json"), stored);
}

#[test]
fn memory_counts_a_forests_trees_and_submit_asks_for_it() {
    let study = |trees: usize| {
        format!(
            "replicates = 8\n[[methods]]\nmodel = {{ kind = 'forest', n_estimators = {trees} }}\n\
             [[data]]\nkind = 'hypercube'\nn = 300\nfeatures = 2\ninformative = 1\nseparation = 0.01"
        )
    };
    let each_thread = |trees: usize| {
        let plan = Lab::with(&study(trees)).skewlab("plan study.toml --threads 1").exits(0);
        figures(&plan.stdout, "Memory:")[1]
    };
    // On noise a tree has at least 30 leaves, of 48 bytes.
    assert!(each_thread(10_100) > each_thread(100) + 14.0);

    let submit = "submit study.toml --time 1h --workers 1 --cpus 4 --chain 1 --dry-run";
    let gigabytes = |trees: usize| {
        let script = Lab::with(&study(trees)).skewlab(submit).exits(0).stdout;
        let (_, amount) = script.split_once("--mem=").unwrap();
        amount.split_once('G').unwrap().0.parse::<usize>().unwrap()
    };
    assert!(gigabytes(100_000) > gigabytes(100));
}

#[test]
fn threads_without_a_job_add_little_memory() {
    let total = |replicates: usize| {
        let lab = Lab::with(&format!(
            "replicates = {replicates}\n[[methods]]\nselector = {{ kind = 'top', size = 1, ranking = 'random' }}\n\
             [[data]]\nkind = 'hypercube'\nn = 20_000\nfeatures = 200\ninformative = 1"
        ));
        figures(&lab.skewlab("plan study.toml --threads 16").exits(0).stdout, "        which is")[0]
    };
    assert!(3.0 * total(1) < total(16));
}
