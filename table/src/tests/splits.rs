//! Groups, copies and test files.

use serde_json::{Value, json};

use super::{
    assert_refused, assert_warns, file, load, load_with, names, noise, options, refusal, rows,
};
use crate::{Table, TableError};

/// 30 subjects of 4 rows each, of whom every third is positive.
fn visits(header: &str, cells: impl Fn(usize) -> String) -> String {
    rows(&format!("{header},x,y"), 120, |row| {
        format!("{},{},{}", cells(row), noise(row), row / 4 % 3 / 2)
    })
}

fn by_subject() -> Option<Vec<u32>> {
    Some((0..120).map(|row| row / 4 * 4).collect())
}

#[test]
fn an_identifier_whose_values_repeat_becomes_the_group() {
    for content in [
        visits("patient_id", |row| (100 + row / 4).to_string()),
        visits("visit_id,PatientId", |row| format!("{},P{}", row / 2, row / 4)),
        visits("name", |row| format!("phon_S{:02}_{}", row / 4, row % 4 + 1)),
    ] {
        let table = load(&content);
        assert_eq!((names(&table), &table.data.groups), (vec!["x"], &by_subject()));
        assert_warns(&table, "is the `group`");
    }
    let dropped = load_with(visits("id", |row| (row / 4).to_string()), json!({ "drop": "id" }));
    assert_eq!(dropped.unwrap().data.groups, None);
}

#[test]
fn identifiers_that_cannot_be_the_group_are_not() {
    let sites = load(visits("site_id", |row| (row % 3).to_string()));
    assert_warns(&sites, "the values of `site_id` repeat");
    assert_eq!(
        (&sites.data.groups, &load(visits("", |row| (row % 60).to_string())).data.groups),
        (&None, &None)
    );
    let crossed = visits("user_id,item_id", |row| format!("{},{}", row / 4, row % 7));
    assert!(refusal(&crossed, json!({})).contains("set `group`"));
    assert_eq!(
        load_with(&crossed, json!({ "group": "user_id" })).unwrap().data.groups,
        by_subject()
    );
    assert_refused(&crossed, json!({ "group": "y" }), "0:4 `group` names the target");
    assert_refused(
        visits("ward", |_| "a".into()),
        json!({ "group": 1 }),
        "0:1 all rows have the same",
    );
}

#[test]
fn identical_rows_stay_together_unless_they_arise_by_chance() {
    let groups =
        |content: &str, settings| load_with(content, settings).unwrap().data.groups.clone();
    let doubled = rows("a,b,y", 120, |row| {
        format!("{},{},{}", noise(row / 4), noise(row / 4 + 99), row / 4 % 3 / 2)
    });
    assert_eq!(groups(&doubled, json!({})), by_subject());
    assert_warns(&load(&doubled), "found 90 rows with the features of an earlier row");
    assert_eq!(groups(&doubled, json!({ "duplicates": "apart" })), None);
    let coarse = rows("a,b,y", 120, |row| format!("{},{},{}", row % 2, row % 3, row % 7 / 5));
    assert_eq!(groups(&coarse, json!({})), None);
    assert!(groups(&coarse, json!({ "duplicates": "together" })).is_some());
}

const TRAIN: &str = "size,colour,note,y\n1.5,red,a,no\n2.5,blue,b,yes\n3.5,red,c,no\n";

fn with_test(test: &str, settings: Value) -> Result<Table, TableError> {
    let test = file(test);
    let table = Table::load(file(TRAIN).path(), Some(test.path()), &options(settings));
    table.inspect_err(|error| {
        assert_eq!((&*error.path, error.key), (test.path(), Some("test_path")))
    })
}

#[test]
fn a_test_file_is_aligned_by_the_names_of_columns_and_levels() {
    let table =
        with_test("Y;colour;more;size\nyes;red;1;4,5\nno;amber;2;5,5\n", json!({ "drop": "note" }))
            .unwrap();
    let joined =
        load_with(format!("{TRAIN}4.5,red,d,yes\n5.5,amber,e,no\n"), json!({ "drop": "note" }));
    assert_eq!((table.content(), table.data.test_rows), (joined.unwrap().content(), 2));
}

#[test]
fn a_fault_of_the_test_file_is_laid_at_its_door() {
    let refusal = |test, settings| with_test(test, settings).unwrap_err();
    let sound = "size,colour,note,y\n4.5,red,d,yes\n5.5,blue,e,no\n";
    assert!(
        refusal("size,note,y\n4.5,d,yes\n5.5,e,no\n", json!({}))
            .message
            .contains("no column `colour`")
    );
    assert!(
        refusal("size,colour,note\n4.5,red,d\n5.5,red,e\n", json!({}))
            .message
            .contains("no column `y`")
    );
    let (one_class, stray) = (sound.replace("yes", "no"), sound.replace("5.5", "big"));
    assert!(refusal(&one_class, json!({})).message.contains("lacks one of the two classes"));
    assert_eq!(refusal(&stray, json!({})).line, Some(3));
    assert!(refusal(sound, json!({ "group": "colour" })).message.contains("has training rows too"));
}
