//! Small invented tables on which a careless preparation, split or average gives a wrong score.

use std::fs;
use std::path::Path;

use serde_json::Value;
use sim_core::Seed;
use sim_core::random::normal;

use crate::lab::Lab;

fn fixture(name: &str) -> String {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/tables");
    fs::read_to_string(folder.join(format!("{name}.csv"))).unwrap()
}

/// A finished study of `table`. `rest` goes on from its `[[data]]` block.
fn studied(table: &str, rest: &str) -> Lab {
    let data = "[[data]]\nkind = 'file'\npath = 'd.csv'\ntarget = 'y'";
    let lab = Lab::with(&format!("seed = 1\nreplicates = 30\n{data}\n{rest}\n"));
    lab.write("d.csv", table);
    lab.run("--out out");
    lab
}

fn values(lab: &Lab, metric: &str) -> Vec<f64> {
    lab.exported("out", &[metric]).iter().map(|value| value.parse().unwrap()).collect()
}

fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

#[track_caller]
fn assert_mean(lab: &Lab, metric: &str, expected: f64, tolerance: f64) {
    let found = mean(&values(lab, metric));
    assert!((found - expected).abs() <= tolerance, "{metric} is {found}, and not {expected}");
}

fn selection(table: &str, arguments: &str) -> Value {
    let lab = Lab::with("");
    lab.write("d.csv", table);
    let ended = lab.skewlab(&format!("select d.csv --target y --json {arguments}")).exits(0);
    serde_json::from_str(&ended.stdout).unwrap()
}

#[test]
fn two_levels_of_text_make_no_component_of_their_own() {
    let text = fixture("two-level-text");
    let coded = text
        .replace(",F,", ",1,")
        .replace(",M,", ",0,")
        .replace(",N,", ",1,")
        .replace(",S,", ",0,");
    assert!(!coded.contains(char::is_uppercase));
    let [text, coded] = [text, coded].map(|table| selection(&table, "--method pclfs"));
    for key in ["ranking", "selected", "curve", "scores"] {
        assert_eq!(text[key], coded[key]);
    }
    let ranking = text["ranking"].as_array().unwrap();
    assert_eq!(ranking.len(), 8);
    assert!(ranking[0] != "sex" && ranking[0] != "site", "{ranking:?}");
}

#[test]
fn rare_levels_do_not_swamp_distances() {
    let lab = studied(&fixture("rare-levels-scaled"), "[[methods]]\nmodel = 'knn'");
    // scikit-learn gives 0.62 with indicators of 0 and 1. Z-scored ones give 0.36.
    assert_mean(&lab, "f1", 0.62, 0.06);
}

#[test]
fn being_missing_is_information() {
    let lab = studied(&fixture("informative-missing"), "[[methods]]\nmodel = 'logit'");
    // scikit-learn gives 0.78 with a `MissingIndicator`. The median alone gives 0.
    assert_mean(&lab, "f1", 0.78, 0.06);
}

#[test]
fn noise_with_every_row_twice_scores_at_chance() {
    let (table, methods) = (fixture("duplicate-rows"), "[[methods]]\nmodel = 'forest'");
    assert_mean(&studied(&table, methods), "mcc", 0.0, 0.2);
    assert_mean(&studied(&table, &format!("duplicates = 'apart'\n{methods}")), "mcc", 0.8, 0.15);
}

#[test]
fn folds_that_predict_no_positive_row_do_not_count_as_zero() {
    let with = |evaluation| {
        let rest = format!("[evaluation]\n{evaluation}\n[[methods]]\nmodel = 'logit'");
        studied(&fixture("fold-mean-f1"), &rest)
    };
    for lab in ["folds = 5", "folds = 10"].map(with) {
        assert_mean(&lab, "precision", 0.94, 0.06);
        assert_mean(&lab, "f1", 0.80, 0.04);
    }
    assert_mean(&with("folds = 10\naverage = 'folds'"), "precision", 0.68, 0.04);
}

#[test]
fn a_size_is_chosen_by_pr_auc_where_f1_is_always_zero() {
    let lab =
        studied(&fixture("flat-f1-curve"), "[[methods]]\nselector = 'pclfs'\nmodel = 'logit'");
    let rows = lab.exported("out", &["n_selected", "message"]);
    let flat = Vec::from_iter(rows.iter().filter(|row| row.contains("PR-AUC decided")));
    assert!(flat.len() >= 15, "{rows:?}");
    assert!(2 * flat.iter().filter(|row| row.starts_with('1')).count() < flat.len(), "{rows:?}");
}

#[test]
fn a_flag_stays_a_flag_in_a_study() {
    let coded = fixture("fractional-flags");
    let respell = |line: &str| {
        let mut cells = Vec::from_iter(line.split(','));
        cells[2] = match cells[2] {
            "0" => "no",
            "1" => "yes",
            name => name,
        };
        cells.join(",") + "\n"
    };
    let words = String::from_iter(coded.lines().map(respell));
    // Unscaled, a number of 0 and 1 differs from a flag only in the rows that a resampler makes.
    let brier = |table: &str, keys: &str, resampler: &str| {
        let methods = format!("[[methods]]\nresampler = '{resampler}'\nmodel = 'logit'");
        let lab = studied(table, &format!("{keys}\n[evaluation]\nscale = false\n{methods}"));
        values(&lab, "brier")
    };
    assert_eq!(brier(&coded, "", "smote"), brier(&words, "", "smote"));
    assert_ne!(brier(&coded, "", "smote"), brier(&coded, "numeric = 'smoker'", "smote"));
}

/// The same 200 rows, with the flag `smoker` and the category `ward` written in the given ways.
fn patients(header: &str, smoker: [&str; 2], ward: [&str; 3]) -> String {
    let stream = &mut Seed::new(8).stream();
    let row = |_| {
        let [a, b, habit, place, luck] = [(); 5].map(|()| normal(stream));
        let (smokes, level) =
            (habit + a > 0.7, usize::from(place > -0.5) + usize::from(place > 0.6));
        let y = a + f64::from(smokes) + f64::from(level == 1) + luck > 1.8;
        format!("{a:.3},{b:.3},{},{},{}\n", smoker[usize::from(smokes)], ward[level], u8::from(y))
    };
    format!("a,b,{header},y\n{}", String::from_iter((0..200).map(row)))
}

#[test]
fn recoding_a_flag_or_a_category_changes_no_mean_beyond_noise() {
    const METHODS: &str = "[[methods]]\nresampler = 'smote'\nselector = ['rfe', 'pclfs']\nmodel = 'logit'\n\
        [[methods]]\nmodel = ['knn', 'tree']";
    let one_hot = "smoker_no,smoker_yes,ward_n,ward_s,ward_w";
    let tables = [
        patients("smoker,ward", ["no", "yes"], ["north", "south", "west"]),
        patients("smoker,ward", ["0", "1"], ["c", "a", "b"]),
        patients("smoker,ward_n,ward_s,ward_w", ["2", "1"], ["1,0,0", "0,1,0", "0,0,1"]),
        patients("smoker,ward_s,ward_w", ["TRUE", "FALSE"], ["0,0", "1,0", "0,1"]),
        patients(one_hot, ["1,0", "0,1"], ["0,0,1", "1,0,0", "0,1,0"]),
    ];
    // For each table, the mean and its squared standard error in each cell and metric.
    let estimates = tables.map(|table| {
        let lab = studied(&table, METHODS);
        let mut rows = lab.exported("out", &["selector", "model", "mcc", "roc_auc", "n_selected"]);
        rows.sort();
        let estimate = |cell: &[String], field: usize| {
            let values = Vec::from_iter(
                cell.iter().map(|row| row.split(' ').nth(field).unwrap().parse::<f64>().unwrap()),
            );
            let centre = mean(&values);
            (
                centre,
                values.iter().map(|it| (it - centre) * (it - centre)).sum::<f64>() / (30.0 * 29.0),
            )
        };
        Vec::from_iter(
            rows.chunks(30).flat_map(|cell| [2, 3, 4].map(|field| estimate(cell, field))),
        )
    });
    for other in &estimates[1..] {
        assert_eq!(other.len(), 12);
        for (first, other) in estimates[0].iter().zip(other) {
            assert!((first.0 - other.0).abs() <= 4.0 * (first.1 + other.1).sqrt(), "{estimates:?}");
        }
    }
}
