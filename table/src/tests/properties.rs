use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::Config;
use serde_json::json;

use super::formats::{ARFF, DENSE, KEEL, SPARSE};
use super::{CLEAN, load, load_with};
use crate::Decimal;
use crate::number::{self, Spelling};

fn config(cases: u32) -> Config {
    Config { cases, ..crate::property_config() }
}

fn finite() -> impl Strategy<Value = f64> {
    let short = (-99_999_999..99_999_999, select(&[1.0, 10.0, 1e3, 1e6][..]));
    prop_oneof![short.prop_map(|(digits, unit)| f64::from(digits) / unit), prop::num::f64::NORMAL]
}

/// A number, a word with awkward characters, or neither.
fn rows() -> impl Strategy<Value = Vec<(Option<f64>, Option<String>)>> {
    let word = "[a-z ,;'\"%{}\\\\é]{0,4}".prop_map(|middle| format!("w{middle}w"));
    vec((prop::option::weighted(0.9, finite()), prop::option::weighted(0.9, word)), 0..8)
}

proptest! {
    #![proptest_config(config(2000))]

    #[test]
    fn numbers_read_back_exactly_with_either_mark(value in finite()) {
        for text in [number::shortest(value), number::name(value), format!("{value:e}")] {
            let read = |text: &str, mark| number::parse(text).map(|it| number::settle(it.0, it.1, Some(mark)));
            prop_assert_eq!(read(&text, Decimal::Point), Some(value));
            prop_assert_eq!(read(&text.replace('.', ","), Decimal::Comma), Some(value));
        }
    }

    #[test]
    fn a_number_without_marks_between_thousands_is_what_the_standard_library_reads(text in "[-+]?[0-9.e]{0,20}") {
        match (number::parse(&text), text.parse::<f64>()) {
            (Some((_, Spelling::Shows(Decimal::Comma))), expected) => prop_assert!(expected.is_err()),
            (read, expected) => prop_assert_eq!(read.map(|it| it.0), expected.ok()),
        }
    }
}

proptest! {
    #![proptest_config(config(100))]

    #[test]
    fn any_table_is_the_same_as_csv_arff_sparse_arff_and_keel(mut rows in rows()) {
        rows.extend([(Some(0.5), Some("u".into())), (Some(0.0), Some("v".into())), (Some(0.25), None)]);
        let escaped = |word: &String| format!("'{}'", word.replace('\\', "\\\\").replace('\'', "\\'"));
        let levels = Vec::from_iter(rows.iter().filter_map(|row| row.1.as_ref().map(escaped))).join(", ");
        let header = format!("@relation r\n@attribute x real\n@attribute w {{{levels}}}\n@attribute y {{0,1}}\n");
        let (mut dense, mut sparse) = (format!("{header}@data\n"), format!("{header}@data\n"));
        let (mut csv, mut keel) = ("x,w,y\n".to_owned(), format!("{header}@inputs x, w\n@outputs y\n@data\n"));
        for ((number, word), y) in rows.iter().zip([0, 1].iter().cycle()) {
            let x = number.map_or("?".into(), number::name);
            let w = word.as_ref().map_or("?".into(), escaped);
            csv += &format!("{x},\"{}\",{y}\n", word.clone().unwrap_or_default().replace('"', "\"\""));
            dense += &format!("{x},{w},{y}\n");
            keel += &format!("{x}, {w}, {y}\n").replace('?', "<null>");
            let first = if *number == Some(0.0) { String::new() } else { format!("0 {x}, ") };
            sparse += &format!("{{{first}1 {w}{}}}\n", ["", ", 2 1"][*y]);
        }
        let table = load(csv);
        for (read, (number, word)) in table.data.x.rows().into_iter().zip(&rows) {
            prop_assert_eq!(Some(read[0]).filter(|it| !it.is_nan()), *number);
            let levels = table.data.features[1].levels.as_ref().unwrap();
            prop_assert_eq!((!read[1].is_nan()).then(|| &levels[read[1] as usize]), word.as_ref());
        }
        for content in [dense, sparse, keel] {
            prop_assert_eq!(&load(content).content(), &table.content());
        }
    }
}

proptest! {
    #![proptest_config(config(1500))]

    #[test]
    fn a_damaged_file_gives_a_sound_table_or_an_error_and_never_a_panic(
        content in select(vec![
            format!("{ARFF}{DENSE}"), format!("{ARFF}{SPARSE}"), format!("{KEEL}{DENSE}"),
            CLEAN.to_owned(), CLEAN.replace(',', " "),
        ]),
        edits in vec((any::<Index>(), 0..12_usize, vec(select(&b"\n\r\t ,;'\"\\%{}@?#.-e09\0\xc3\xff"[..]), 0..4)), 1..5),
        target in select(vec![json!("y"), json!(4), json!(1)]),
    ) {
        let mut content = content.into_bytes();
        for (place, removed, inserted) in edits {
            let start = place.index(content.len() + 1);
            content.splice(start..content.len().min(start + removed), inserted);
        }
        if let Ok(table) = load_with(content, json!({ "target": target })) {
            prop_assert!(table.data.x.iter().all(|value| !value.is_infinite()));
            prop_assert!(table.data.y.contains(&true) && table.data.y.contains(&false));
        }
    }
}
