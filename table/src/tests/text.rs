use std::io::Write;

use flate2::write::GzEncoder;
use serde_json::json;

use super::{CLEAN, assert_refused, column, load, load_with, names, refusal};

#[test]
fn a_clean_file_gives_its_values() {
    let table = load(CLEAN);
    assert_eq!(names(&table), ["size", "cost", "colour"]);
    let values = "[1.5, 1200.0, 0.0, -2.0, NaN, 1.0, 0.25, 30.0, 0.0, 4.0, 45000.5, NaN]";
    assert_eq!(format!("{:?}", table.data.x.as_slice().unwrap()), values);
    assert_eq!(table.data.y, [false, true, false, false]);
    assert_eq!(table.data.features[2].levels.as_deref().unwrap(), ["red", "blue"]);
}

#[test]
fn the_usual_ways_of_saving_give_one_table() {
    let european = CLEAN.replace(',', ";").replace('.', ",");
    let filled = CLEAN.replace(",,", ",NA,");
    let each_line = |edit: fn(usize, &str) -> String| -> String {
        CLEAN.lines().enumerate().map(|(number, line)| edit(number, line) + "\n").collect()
    };
    let mut variants = vec![
        CLEAN.replace(',', "\t"),
        CLEAN.replace(',', "|"),
        CLEAN.replace(',', " , "),
        CLEAN.replace('\n', "\r\n"),
        CLEAN.replace('\n', "\r"),
        CLEAN.replace('\n', ",\n"),
        CLEAN.replace('\n', "\n\n  \n,,,\n"),
        CLEAN.replace("1200", "１２００．０").replace("-2", "－２"),
        CLEAN.replace("1200", "1.2E3").replace("30", "+30.0").replace("-2", "\u{2212}2"),
        CLEAN.replace("1200", "\"1,200\"").replace("45000.5", "\"45,000.5\""),
        CLEAN.replace("red", "'red'"),
        CLEAN.trim_end().to_owned(),
        european.replace("1200", "1.200").replace("45000", "45.000"),
        european.replace("1200", "1\u{a0}200").replace("45000", "45 000"),
        format!("sep=;\n{european}"),
        CLEAN.replacen('\n', "\ncm,$,,\n", 1),
        european,
        filled.replace(',', "   "),
        filled.replace(',', " ").replace('.', ","),
        format!("\u{feff}{CLEAN}\u{1a}"),
        format!("Sizes, as measured\n\n{CLEAN}"),
        format!("Exported,2024,\nBy,me,\n{CLEAN}"),
        format!("measured,,seen,\n{CLEAN}"),
        format!("# a comment, with; marks\n# {CLEAN}"),
        each_line(|_, line| format!("\"{}\"", line.replace(',', "\", \""))),
        each_line(|_, line| format!(",{line}")),
        each_line(
            |row, line| if row == 0 { format!("\"\",{line}") } else { format!("\"{row}\",{line}") },
        ),
        each_line(|row, line| if row == 0 { line.to_owned() } else { format!("r{row},{line}") }),
    ];
    variants.extend(
        ["NA", "na", "?", "<null>", "NaN", "#N/A", "."]
            .map(|mark| CLEAN.replace(",,", &format!(",{mark},"))),
    );
    let clean = load(CLEAN).content();
    for variant in variants {
        assert_eq!(
            load_with(&variant, json!({})).map(|it| it.content()),
            Ok(clean.clone()),
            "{variant}"
        );
    }
}

#[test]
fn a_header_is_found_without_the_targets_name() {
    let by_number = |content: &str| load_with(content, json!({ "target": 4 })).unwrap();
    for above in ["", "A title\n", "# made by a script\n"] {
        assert_eq!(by_number(&format!("{above}{CLEAN}")).content(), load(CLEAN).content());
    }
    let bare = by_number(CLEAN.split_once('\n').unwrap().1);
    assert_eq!((names(&bare), bare.data.y.len()), (vec!["V1", "V2", "V3"], 4));
    assert_eq!(names(&by_number("0,1,2,3\n.5,7,7,0\n.6,7,8,1\n")), ["0", "1", "2"]);
    assert_eq!(by_number("a,b,c,d\nx,p,u,no\nx,q,v,yes\n").data.y.len(), 2);
    assert_eq!(by_number("x,p,u,no\nx,q,v,yes\nz,p,v,no\n").data.y.len(), 3);
}

#[test]
fn a_header_of_numbers_is_never_taken_for_a_row() {
    let spectra = "400,402,404,y\n.1,.2,.3,a\n.2,.3,.4,b\n.3,.4,.5,b\n";
    assert_eq!(names(&load(spectra)), ["400", "402", "404"]);
    assert_refused(
        spectra,
        json!({ "target": 4, "positive": "a" }),
        "1:4 `V4` holds `y` only here",
    );
    assert_eq!(load_with(spectra, json!({ "target": 4, "header": 1 })).unwrap().data.y.len(), 3);
}

#[test]
fn every_encoding_and_gzip_give_one_table() {
    for (word, encoding) in [
        ("Größe für Mädchen", encoding_rs::WINDOWS_1252),
        ("красный цвет", encoding_rs::WINDOWS_1251),
        ("あかい色です", encoding_rs::SHIFT_JIS),
    ] {
        let text = CLEAN.replace("red", word);
        let expected = load(&text).content();
        assert_eq!(load(encoding.encode(&text).0).content(), expected, "{word}");
        let named = load_with(encoding.encode(&text).0, json!({ "encoding": encoding.name() }));
        assert_eq!(named.unwrap().content(), expected);
        let wide: Vec<_> =
            format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
        assert_eq!(load(&wide).content(), expected);
        assert_refused(&wide[2..], json!({}), "0:0 this is not text");
        let mut packed = GzEncoder::new(Vec::new(), flate2::Compression::fast());
        packed.write_all(text.as_bytes()).unwrap();
        let packed = packed.finish().unwrap();
        assert_eq!(load(&packed).content(), expected);
        load_with(&packed[..packed.len() - 9], json!({})).unwrap_err();
    }
    let spaced = CLEAN.replace("1200", "1\u{a0}200").replace("45000", "45\u{a0}000");
    assert_eq!(load(encoding_rs::WINDOWS_1252.encode(&spaced).0).content(), load(CLEAN).content());
    assert_eq!(
        load(CLEAN.replace("red", "rose\u{301}")).content(),
        load(CLEAN.replace("red", "rosé")).content()
    );
}

#[test]
fn a_mark_that_may_set_off_thousands_is_never_guessed() {
    let open = "a;y\n7;0\n1,234;1\n";
    assert_refused(open, json!({}), "3:1 `1,234` may be 1.234 or 1234; set `decimal`");
    assert_refused(open.replace(',', "."), json!({}), "3:1 `1.234` may be 1.234 or 1234");
    assert_eq!(column(&load_with(open, json!({ "decimal": "," })).unwrap(), 0), [7.0, 1.234]);
    assert_eq!(column(&load_with(open, json!({ "decimal": "." })).unwrap(), 0), [7.0, 1234.0]);
    assert_refused("a\ty\n800\t0\n3.000\t1\n", json!({}), "3:1 `3.000` may be 3 or 3000");
    assert_eq!(column(&load("a,y\n7,0\n1.234,1\n"), 0), [7.0, 1.234]);
    assert_eq!(column(&load("a;b;y\n7;0,5;0\n-1.234;1;1\n"), 0), [7.0, -1234.0]);
}

#[test]
fn a_broken_row_is_refused_at_its_line_and_column() {
    for end in ["\n", "\r\n", "\r"] {
        let broken = |old, new| {
            refusal(
                CLEAN.replace("blue", "\"sky\nblue\"").replace(old, new).replace('\n', end),
                json!({}),
            )
        };
        assert_eq!(
            broken("30,red,no", "30,no"),
            "5:4 this row, which starts with `0.25`, has 3 fields and the table has 4 columns"
        );
        assert!(broken("30,red,no", "30,red,no,7").starts_with("5:5 this row"));
        assert_eq!(broken("30,red", "30,\"red"), "5:3 a quote opens here and is never closed");
        assert!(broken("1200,red", "1200,\"red").starts_with("2:3 this field goes on"));
        assert!(broken("30,red", "30,\"red\"dish").starts_with("5:3 this field goes on"));
    }
    assert_refused(
        CLEAN.replace('\n', ",\n").replace("30,red,no,", "30,red,no,7"),
        json!({}),
        "4:5 `V5` holds `7`",
    );
    for empty in ["", "\n \n", "a,y\n"] {
        assert_refused(empty, json!({}), "0:0 the file has no rows of data");
    }
}

#[test]
fn a_table_past_the_limits_is_refused() {
    let wide = "1,".repeat(sim_core::data::MAX_FEATURES) + "1\n";
    let settings = json!({ "separator": ",", "target": 1 });
    assert_refused(wide, settings, "1:0 the table passes the limit of 1000000 columns");
}
