//! Columns that give the class away.

use serde_json::json;

use super::{assert_warns, load, load_with, names, noise, refusal, rows};

/// 30 subjects of 4 rows each, of whom every third is positive. `cell` has the row and its class.
fn with_cell(name: &str, cell: impl Fn(usize, usize) -> String) -> String {
    let class = |row| usize::from(row / 4 % 3 == 0);
    rows(&format!("x,y,{name}"), 120, |row| {
        format!("{},{},{}", noise(row), class(row), cell(row, class(row)))
    })
}

#[test]
fn a_column_that_recodes_the_target_is_refused_until_it_is_dropped_or_kept() {
    for cell in [
        |_, y| y.to_string(),
        |_, y| ["alive", "dead"][y].into(),
        |row, y| if row % 5 == 0 { String::new() } else { (2 - y).to_string() },
        |row, y| [["none", "mild"], ["severe", "fatal"]][y][row % 2].into(),
        |row, y| if y == 1 { noise(row).to_string() } else { String::new() },
    ] as [fn(usize, usize) -> String; 5]
    {
        let content = with_cell("outcome", cell);
        assert!(
            refusal(&content, json!({})).starts_with("0:3 `outcome` gives the class away"),
            "{content}"
        );
        assert_eq!(names(&load_with(&content, json!({ "drop": "outcome" })).unwrap()), ["x"]);
        assert_eq!(
            load_with(&content, json!({ "keep": "outcome" })).unwrap().data.features.len(),
            2
        );
    }
    let plain = with_cell("outcome", |_, y| y.to_string());
    assert!(refusal(plain, json!({ "numeric": "*" })).contains("gives the class away"));
    let coded = with_cell("is_a,is_b", |_, y| ["1,0", "0,1"][y].into());
    assert!(refusal(coded, json!({})).contains("the category in `is_a`, `is_b` gives"));
}

#[test]
fn a_code_that_fixes_the_class_is_refused_until_it_is_the_group() {
    for cell in [
        |row, _| format!("S{}", row / 4),
        |row, _| (row / 4).to_string(),
        |row, y| (row / 4 + 100 * y).to_string(),
    ] as [fn(usize, usize) -> String; 3]
    {
        let content = with_cell("subject", cell);
        assert!(refusal(&content, json!({})).contains("make it the `group`"), "{content}");
        assert_eq!(
            load_with(&content, json!({ "group": "subject" })).unwrap().description.groups,
            Some(30)
        );
    }
    let with_weight =
        with_cell("patient_id,weight", |row, _| format!("{},{}", row / 4, 50 + row / 4));
    assert_eq!(names(&load(with_weight)), ["x", "weight"]);
}

#[test]
fn the_marker_of_resample_is_refused_under_any_name() {
    for name in ["synthetic", "new"] {
        let content = rows(&format!("x,y,{name}"), 60, |row| {
            format!(
                "{},{},{}",
                noise(row),
                usize::from(row % 4 == 0 || row >= 40),
                usize::from(row >= 40)
            )
        });
        assert!(refusal(&content, json!({})).contains("marks the rows that `resample` added"));
        assert_eq!(names(&load_with(&content, json!({ "drop": name })).unwrap()), ["x"]);
    }
}

#[test]
fn a_number_that_separates_the_classes_gets_a_warning() {
    for cell in
        [|row, y| (noise(row) + y as f64).to_string(), |row, y| (row % 7 + 10 * y).to_string()]
            as [fn(usize, usize) -> String; 2]
    {
        assert_warns(&load(with_cell("marker", cell)), "`marker` separates the classes by itself");
    }
}

#[test]
fn neither_doubled_rows_nor_a_strong_predictor_is_a_leak() {
    let doubled = rows("count,x,y", 200, |row| {
        format!("{},{},{}", row % 100 * 7 % 101, noise(row % 100), row % 100 % 3 / 2)
    });
    for settings in [json!({}), json!({ "duplicates": "apart" })] {
        assert_eq!(names(&load_with(&doubled, settings).unwrap()), ["count", "x"]);
    }
    let strong = load(with_cell("test", |row, y| if row == 50 { 1 - y } else { y }.to_string()));
    assert_eq!(strong.description.warnings, [""; 0]);
}
