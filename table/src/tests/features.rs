//! Flags, one-hot columns, dates and missing values.

use serde_json::json;

use super::{
    assert_refused, assert_warns, column, load, load_with, names, noise, refusal, rows, with_column,
};
use crate::{Role, Table};

fn values(table: &Table) -> String {
    format!("{:?}", table.data.x.as_slice())
}

fn with_cells(header: &str, cells: impl Fn(usize) -> String) -> String {
    rows(&format!("x,{header},y"), 120, |row| {
        format!("{},{},{}", noise(row), cells(row), row % 7 / 5)
    })
}

#[test]
fn a_flag_gives_one_table_however_it_is_spelled() {
    // The second period gives a tie.
    for period in [3, 2] {
        let spelled = |header, pair: [&str; 2]| {
            load(with_cells(header, |row| pair[usize::from(row % period == 1)].into()))
        };
        let expected = values(&spelled("f", ["0", "1"]));
        for pair in [
            ["1", "0"],
            ["F", "M"],
            ["yes", "no"],
            ["2", "1"],
            ["-0.5", "7"],
            ["False", "True"],
            ["?", "t"],
            ["1", ""],
        ] {
            let table = spelled("f", pair);
            assert_eq!(
                (values(&table), table.description.columns[1].role),
                (expected.clone(), Role::Categorical(2))
            );
        }
        assert_eq!(values(&spelled("sex_F,sex_M", ["1,0", "0,1"])), expected);
        assert_eq!(values(&spelled("male,female", ["True,False", "False,True"])), expected);
    }
}

#[test]
fn a_column_under_numeric_is_a_plain_number() {
    let content = with_cells("dose,sex,ward", |row| {
        format!("{},{},{}", [5, 20][row % 2], ["M", "F"][row / 60], ["n", "s", "w"][row % 3])
    });
    let table = load_with(&content, json!({ "numeric": "*" })).unwrap();
    assert_eq!(
        Vec::from_iter(table.data.features.iter().map(|it| it.levels.is_none())),
        [true, true, true, false]
    );
    assert_eq!([table.data.x[[1, 1]], table.data.x[[1, 2]]], [20.0, 1.0]);
    assert_refused(
        &content,
        json!({ "numeric": "ward" }),
        "2:4 `ward` holds `n` and more than two",
    );
    assert_refused(
        &content,
        json!({ "numeric": "dose", "categorical": "dose" }),
        "0:2 `dose` is both",
    );
}

#[test]
fn one_hot_columns_are_one_category() {
    let expected = load(with_cells("ward", |row| ["north", "south_east", "west"][row % 3].into()));
    let coded = |header| with_cells(header, |row| ["1,0,0", "0,1,0", "0,0,1"][row % 3].into());
    for header in ["ward_north,ward_south_east,ward_west", "wardnorth,wardsouth_east,wardwest"] {
        assert_eq!(load(coded(header)).content(), expected.content());
    }
    let nameless = load(coded("V2,V3,V4"));
    assert_eq!((names(&nameless), values(&nameless)), (vec!["x", "V2..V4"], values(&expected)));
    let beside_zeros =
        load(with_cells("a,male,female,b", |row| ["0,1,0,0", "0,0,1,0"][row % 2].into()));
    assert_eq!(names(&beside_zeros), ["x", "a", "male..female", "b"]);
    let without_first =
        load(with_cells("ward_s,ward_w", |row| ["0,0", "1,0", "0,1"][row % 3].into()));
    assert_eq!(without_first.data.features[1].levels.as_deref().unwrap(), ["s", "w", "(none)"]);
    assert_warns(&without_first, "`ward` (2 columns)");
    let apart = load_with(coded("w_a,w_b,w_c"), json!({ "categorical": "w_*" })).unwrap();
    assert_eq!(apart.data.features.len(), 4);
}

#[test]
fn flags_that_merely_look_exclusive_stay_apart() {
    let flags = |header, cells: fn(usize) -> [bool; 2]| {
        load(with_cells(header, |row| cells(row).map(|it| u8::from(it).to_string()).join(",")))
            .data
            .features
            .len()
    };
    assert_eq!(flags("has_cat,has_dog", |row| [row % 2 == 0, row % 3 == 0]), 3);
    assert_eq!(flags("snp_1,snp_2", |row| [row % 20 == 0, row % 20 == 1]), 3);
    assert_eq!(flags("m1,m2", |row| [row % 2 == 0, row % 2 == 1]), 3);
}

#[test]
fn dates_are_left_out_unless_they_are_kept_as_days() {
    for spell in [
        |day| format!("1970-02-{day:02}"),
        |day| format!("{day}/2/1970"),
        |day| format!("02/{day:02}/1970 00:00"),
        |day| format!("{day:02}.02.1970"),
    ] as [fn(usize) -> String; 4]
    {
        let content = with_cells("visit", |row| spell(row % 20 + 1));
        assert_eq!(names(&load(&content)), ["x"]);
        assert_warns(&load(&content), "left out `visit`, which holds dates");
        let kept = load_with(&content, json!({ "keep": "visit" })).unwrap();
        assert_eq!(
            (kept.data.features[1].levels.is_none(), &column(&kept, 1)[..2]),
            (true, &[31.0, 32.0][..])
        );
        let levels = load_with(&content, json!({ "categorical": "visit" })).unwrap();
        assert_eq!(levels.description.columns[1].role, Role::Categorical(20));
    }
    let unclear = with_cells("visit", |row| format!("{}/2/2020", row % 9 + 1));
    assert!(refusal(unclear, json!({ "keep": "visit" })).contains("the day or the month"));
}

#[test]
fn missing_goes_by_column_and_spares_the_target() {
    let content = "insulin,births,y\n0,0,0\n90,1,0\n80,2,1\n70,0,0\n60,3,9\n";
    let missing = |missing| {
        let table = load_with(content, json!({ "missing": missing, "positive": 1 })).unwrap();
        let columns = &table.description.columns;
        (table.data.y.len(), columns[0].missing, columns[1].missing)
    };
    assert_eq!(missing(json!([0])), (5, 1, 2));
    assert_eq!(missing(json!({ "Insulin": [0] })), (5, 1, 0));
    assert_eq!(missing(json!([2, { "*": 0, "y": 9 }])), (4, 1, 3));
    assert_refused(
        content,
        json!({ "missing": { "insuline": 0 } }),
        "0:0 there is no column `insuline`",
    );
}

#[test]
fn a_sentinel_is_refused_until_it_is_missing_or_kept() {
    let with = |sentinel: &str| {
        with_column(
            40,
            |row| if row % 9 == 1 { sentinel.into() } else { (noise(row) - 0.5).to_string() },
        )
    };
    for sentinel in ["-999", "-99", "9999"] {
        let refusal = refusal(with(sentinel), json!({}));
        assert!(
            refusal.starts_with("3:1 ") && refusal.contains(&format!("`missing = [{sentinel}]`")),
            "{refusal}"
        );
        assert!(
            column(&load_with(with(sentinel), json!({ "missing": sentinel })).unwrap(), 0)[1]
                .is_nan()
        );
        assert!(
            column(&load_with(with(sentinel), json!({ "keep": "a" })).unwrap(), 0)[1].abs() > 9.0
        );
    }
    assert_warns(&load(with("99")), "99 lies far");
    let prices = with_column(40, |row| (999 - row % 9 * 100).to_string());
    assert_eq!(load(prices).description.warnings, [""; 0]);
}

#[test]
fn a_tie_of_labels_is_settled_only_for_a_usual_pair() {
    let tie = |first, second| format!("x,y\n1,{first}\n2,{second}\n");
    for [negative, positive] in
        [["0", "1"], ["-1", "1"], ["no", "Yes"], ["FALSE", "TRUE"], ["negative", "Positive"]]
    {
        assert_eq!(load(tie(positive, negative)).data.y, [true, false]);
    }
    for [first, second] in [["case", "control"], ["fraud", "normal"], ["1", "2"]] {
        assert_refused(
            tie(first, second),
            json!({}),
            "0:2 neither label is the rarer, so say which is `positive`",
        );
    }
}
