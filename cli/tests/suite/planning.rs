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
