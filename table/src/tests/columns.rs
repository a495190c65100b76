use std::path::Path;

use serde_json::{Value, json};

use super::{CLEAN, assert_refused, column, load, load_with, names, options, with_column};
use crate::{Role, Table};

const KINDS: &str = "x,y\n1,a\n2,b\n3,b\n4,c\n5,c\n6,c\n7,\n";

#[test]
fn positive_and_negative_reduce_many_labels_to_two() {
    let classes = |settings| {
        let table = load_with(KINDS, settings).unwrap();
        let left_out = (table.description.other_rows, table.description.unlabelled_rows);
        (Vec::from_iter(table.data.y.iter().map(|&label| u8::from(label))), left_out)
    };
    assert_eq!(classes(json!({ "positive": "B" })), (vec![0, 1, 1, 0, 0, 0], (0, 1)));
    assert_eq!(classes(json!({ "negative": ["c"] })), (vec![1, 1, 1, 0, 0, 0], (0, 1)));
    assert_eq!(classes(json!({ "positive": "c", "negative": "a" })), (vec![0, 1, 1, 1], (2, 1)));
    assert_eq!(
        load_with("x,y\n1,1.0\n2,1\n3,0\n", json!({ "positive": 1 })).unwrap().data.y,
        [true, true, false]
    );
    assert_eq!(
        load_with("x,y\n1,TRUE\n2,False\n", json!({ "negative": true })).unwrap().data.y,
        [false, true]
    );
    assert_eq!(load("x,y\n1,1\n2,0\n").data.y, [true, false]);
}

#[test]
fn a_target_that_gives_no_two_classes_is_refused_with_its_labels() {
    let labels = "the target `y` has `a` (1 row), `b` (2 rows), `c` (3 rows)";
    assert_refused(
        KINDS,
        json!({}),
        &format!("0:2 there are 3 labels, so say which are `positive`; {labels}"),
    );
    assert_refused(KINDS, json!({ "positive": "d" }), "0:2 no row has the `positive` label `d`");
    assert_refused(KINDS, json!({ "positive": ["a", "b", "c"] }), "0:2 every label is `positive`");
    assert_refused(KINDS, json!({ "positive": "a", "negative": "a" }), "0:0 `a` is both");
    assert_refused("x,y\n1,a\n2,a\n3,NA\n", json!({}), "0:2 two classes are needed");
    assert_refused(
        CLEAN,
        json!({ "target": "color" }),
        "0:0 there is no column `color` for `target`; did you mean `colour`?",
    );
    assert_refused(CLEAN, json!({ "target": 5 }), "0:0 there is no column `5`");
    assert_refused(CLEAN, json!({ "drop": "Y" }), "0:4 `drop` names the target");
}

#[test]
fn a_slip_in_a_label_never_becomes_a_negative_row() {
    let yes = || json!({ "positive": "yes" });
    for slip in ["Yes", "yes.", "ｙｅｓ"] {
        assert_refused(
            format!("{CLEAN}1,2,red,yes\n1,2,red,{slip}\n"),
            yes(),
            &format!("7:4 `y` holds `{slip}` here and `yes`"),
        );
    }
    assert_refused(format!("{CLEAN}1,2,red,#REF!\n"), yes(), "6:4 `y` holds `#REF!`");
    assert_refused(format!("{CLEAN}{CLEAN}"), yes(), "6:0 the header is repeated");
    assert_refused(
        "a,x,y\nu,1,1\nu,2,1\nv,2,0\nTotal,5,2\n",
        json!({ "positive": 1 }),
        "5:0 this row, which starts with `Total`",
    );
    assert_refused(
        with_column(30, |_| "1".into()) + "1,2,unknown\n",
        json!({ "positive": 1 }),
        "32:3 `y` holds `unknown`",
    );
}

#[test]
fn numbers_never_silently_become_categories() {
    let stray = |word: &'static str| {
        with_column(30, move |row| if row == 9 { word.into() } else { format!("{row}.5") })
    };
    for word in ["none", "-", "<0.1", "#DIV/0!", "1.2.3"] {
        assert_refused(
            stray(word),
            json!({}),
            &format!("11:1 `a` holds `{word}` among 29 numbers"),
        );
        assert!(
            column(&load_with(stray(word), json!({ "missing": word })).unwrap(), 0)[9].is_nan()
        );
    }
    for infinite in ["inf", "-Inf", "1e999"] {
        assert!(super::refusal(stray(infinite), json!({})).contains("an infinite value"));
    }
    assert_refused(stray("Inf"), json!({}), "11:1 `a` holds `inf`");
    for unit in ["{} kg", "${}", "{}%"] {
        let content = with_column(30, |row| unit.replace("{}", &(row % 9).to_string()));
        assert!(super::refusal(content, json!({})).contains("a number with a unit"));
    }
    for [before, after] in [["(", ")"], ["", "-"]] {
        let content = with_column(20, |row| format!("{before}{row}.5{after}"));
        assert!(super::refusal(content, json!({})).contains("perhaps a negative number"));
    }
    assert_eq!(names(&load_with(stray("none"), json!({ "drop": "a" })).unwrap()), ["x"]);
    assert_eq!(names(&load(stray("7").replacen('\n', "\nkg,-,\n", 1))), ["a", "x"]);
    assert!(column(&load_with(stray("-999"), json!({ "missing": -999 })).unwrap(), 0)[9].is_nan());
}

#[test]
fn categories_are_taken_as_declared() {
    let levels = |content: &str, settings| {
        load_with(content, settings).unwrap().data.features[0].levels.clone().unwrap()
    };
    let doors = with_column(30, |row| ["10", "2", "2.0", "more"][row / 2 % 4].into());
    assert_eq!(levels(&doors, json!({ "categorical": 1 })), ["2", "10", "more"]);
    let genotypes = with_column(30, |row| ["AA", "Aa", "aa"][row % 3].into());
    assert!(super::refusal(&genotypes, json!({})).contains("write them alike"));
    assert_eq!(levels(&genotypes, json!({ "categorical": "*" })), ["AA", "Aa", "aa"]);
    assert_eq!(names(&load_with(CLEAN, json!({ "drop": "C*O*" })).unwrap()), ["size"]);
}

#[test]
fn an_identifier_is_left_out_with_a_warning_unless_kept() {
    let shuffled = |row: usize| row * 37 % 60;
    let named = |name: &str| with_column(60, |row| (row / 3).to_string()).replacen('a', name, 1);
    for content in [
        with_column(60, |row| (row + 1).to_string()),
        with_column(60, |row| shuffled(row).to_string()),
        with_column(60, |row| (row + row / 5).to_string()),
        with_column(60, |row| format!("P{row:03}")),
        with_column(60, |row| (row * 1009).to_string()).replacen('a', "PassengerId", 1),
        with_column(60, |row| format!("{}{}", ["AB ", "", "", ""][row % 4], 1000 + row * 37)),
        named("Unnamed: 0"),
        named(""),
    ] {
        let table = load(&content);
        assert_eq!(table.description.columns[0].role, Role::Identifier, "{content}");
        assert!(table.description.warnings[0].contains("as an identifier"));
        let kept = load_with(&content, json!({ "keep": 1 })).unwrap();
        assert_eq!((kept.data.features.len(), kept.description.warnings.len()), (2, 0));
    }
    for (content, warnings) in
        [(named("lipid"), 0), (with_column(60, |row| (shuffled(row) * 977).to_string()), 1)]
    {
        let table = load(content);
        assert_eq!((table.data.features.len(), table.description.warnings.len()), (2, warnings));
    }
}

#[test]
fn the_description_says_what_became_of_each_column() {
    let content = "id,x,x,kind,none,note,y\n1,1,,a,,u,p\n2,2,3,b,,v,q\n3,2,3,c,,v,q\n4,1,1,a,,v,\n5,3,4,b,,v,q\n";
    let expected = "format: text separated by `,`\npositive: 1 row labelled `p`\nnegative: 3 rows labelled `q`\n\
        left out: 1 row without a label\ntarget: `y`\nnumeric: `x`\ntwo-valued: `x.3` (1 missing)\n\
        categorical: `kind` (3 levels)\ndropped: `note`\nleft out as identifiers: `id`\nleft out as empty: `none`";
    assert_eq!(
        load_with(content, json!({ "drop": "note" })).unwrap().description.to_string(),
        expected
    );
}

#[test]
fn the_shipped_files_give_the_published_counts() {
    let yeast = |positive: Value, negative: Value| {
        ("yeast", json!({ "target": "site", "positive": positive, "negative": negative }))
    };
    let glass = |positive: Value, negative: Value| {
        ("glass", json!({ "target": "type", "positive": positive, "negative": negative }))
    };
    let rest = || json!([]);
    for ((file, settings), counts) in [
        (("spectf", json!({ "target": "class" })), (267, 44, 55)),
        (yeast(json!("EXC"), rest()), (1484, 8, 35)),
        (yeast(json!(["EXC", "ERL"]), rest()), (1484, 8, 40)),
        (yeast(json!("ME2"), rest()), (1484, 8, 51)),
        (yeast(json!("ME3"), rest()), (1484, 8, 163)),
        (yeast(json!("VAC"), json!(["NUC", "CYT", "ERL", "POX"])), (947, 8, 30)),
        (yeast(json!("VAC"), json!(["NUC", "ME3", "ME2", "POX"])), (693, 8, 30)),
        (yeast(json!("VAC"), json!("NUC")), (459, 8, 30)),
        (yeast(json!("POX"), json!("CYT")), (483, 8, 20)),
        (glass(json!(6), rest()), (214, 9, 9)),
        (glass(json!(5), rest()), (214, 9, 13)),
        (glass(json!(5), json!([1, 2])), (159, 9, 13)),
        (glass(json!([5, 6, 7]), rest()), (214, 9, 51)),
        (glass(json!(1), rest()), (214, 9, 70)),
        (
            ("abalone", json!({ "target": "rings", "positive": 18, "negative": 9, "drop": "sex" })),
            (731, 7, 42),
        ),
    ] {
        let path =
            Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("../examples/data/{file}.csv"));
        let shape = Table::load(&path, None, &options(settings.clone())).unwrap().data.shape();
        assert_eq!((shape.rows, shape.features, shape.positives), counts, "{settings}");
    }
}

#[test]
fn a_class_called_na_is_explained() {
    const CAUSE: &str = "2 rows without a label; `NA`, `?` and the like mean \"missing\"";
    let (two, three) = ("x,y\n1,EU\n2,NA\n4,NA\n", "x,y\n1,EU\n2,NA\n4,NA\n8,AS\n9,EU\n");
    for (content, settings) in [
        (two, json!({})),
        (two, json!({ "positive": "NA" })),
        (three, json!({ "positive": "EU", "negative": "NA" })),
    ] {
        let refusal = super::refusal(content, settings);
        assert!(refusal.starts_with("0:2 ") && refusal.contains(CAUSE), "{refusal}");
    }
    assert!(load(three).description.warnings[0].contains(CAUSE));
}
