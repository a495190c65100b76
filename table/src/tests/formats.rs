use std::sync::Arc;

use arrow_array::types::{Int8Type, Int32Type};
use arrow_array::{
    ArrayRef, BooleanArray, Date32Array, Decimal128Array, DictionaryArray, Float32Array,
    Float64Array, Int16Array, ListArray, RecordBatch, StringArray,
};
use parquet::arrow::ArrowWriter;
use rust_xlsxwriter::{ExcelDateTime, Format, Workbook, Worksheet};
use serde_json::json;

use super::{CLEAN, assert_refused, column, load, load_with, names};

pub(super) const ARFF: &str = "% A comment\n@RELATION 'a test'\n\n@ATTRIBUTE size\tREAL\n@attribute 'cost' numeric % in cents\n\
    @attribute \"colour\" { red, 'blue', unused}\n@attribute y {no,yes}\n@DATA\n";
pub(super) const KEEL: &str = "@relation test\n@attribute size real [-2, 4]\n@attribute cost real[30.0,45000.5]\n\
    @attribute colour{red, blue}\n@attribute y {yes, no}\n@inputs size, cost, colour\n@outputs y\n@data\n";
pub(super) const DENSE: &str =
    "1.5,1200,red,no % one\n-2,?,'blue',yes\n%\n0.25,30,\"red\",no\n4,45000.5,?,no\n";
pub(super) const SPARSE: &str =
    "{0 1.5, 1 1200}\n{0 -2,1 ?,2 'blue',3 yes}\n{ 0 0.25, 1 30 }\n{0 4, 1 45000.5, 2 ?} % four\n";

#[test]
fn arff_and_keel_give_the_table_of_the_csv() {
    for content in [
        format!("{ARFF}{DENSE}"),
        format!("{ARFF}{DENSE}").replace('\n', "\r\n"),
        format!("{ARFF}{}", DENSE.replace(',', "\t")),
        format!("{ARFF}{SPARSE}"),
        format!("{KEEL}{}", DENSE.replace(',', ", ").replace('?', "<null>")),
    ] {
        assert_eq!(load(&content).content(), load(CLEAN).content(), "{content}");
    }
    let coded = load("@attribute a {1,2,3}\n@attribute y {0,1}\n@data\n3,0\n1.0,1\n");
    assert_eq!(coded.data.features[0].levels.as_deref().unwrap(), ["3", "1"]);
}

#[test]
fn a_broken_arff_file_is_refused_at_its_line() {
    for (old, new, expected) in [
        (
            "'blue',yes",
            "green,yes",
            "10:3 `colour` holds `green`, which its `@attribute` line does not list",
        ),
        ("'blue',yes", "'blue,yes", "10:3 the quotes"),
        ("-2,?,", "-2,", "10:4 this row"),
        ("-2,?,'blue',yes", "{1 3, 0 2}", "10:0 a sparse row"),
        ("-2,?,'blue',yes", "{4 3}", "10:0 a sparse row"),
        ("REAL", "relational", "4:0 the type of `size`"),
        ("unused}", "unused", "6:0 a list of levels"),
        ("@DATA\n", "", "8:0 expected `@attribute` or `@data`"),
    ] {
        assert_refused(format!("{ARFF}{DENSE}").replace(old, new), json!({}), expected);
    }
}

/// Types `csv` into `sheet`, with its first cell at `corner`.
fn type_in(sheet: &mut Worksheet, csv: &str, corner: (u32, u16)) {
    for (row, line) in (corner.0..).zip(csv.lines()) {
        for (column, field) in (corner.1..).zip(line.split(',')) {
            match field.parse::<f64>() {
                Ok(number) => sheet.write(row, column, number).unwrap(),
                Err(_) => sheet.write(row, column, field).unwrap(),
            };
        }
    }
}

fn workbook(sheets: &[(&str, (u32, u16))], edit: impl FnOnce(&mut Worksheet)) -> Vec<u8> {
    let mut workbook = Workbook::new();
    sheets.iter().for_each(|&(csv, corner)| type_in(workbook.add_worksheet(), csv, corner));
    edit(workbook.worksheet_from_index(0).unwrap());
    workbook.save_to_buffer().unwrap()
}

#[test]
fn a_sheet_gives_the_table_of_the_csv_wherever_it_lies() {
    for content in [
        workbook(&[(CLEAN, (0, 0))], |_| ()),
        workbook(&[(CLEAN, (3, 2))], |sheet| _ = sheet.write(0, 2, "A title")),
        workbook(&[("Notes", (0, 0)), (CLEAN, (0, 0))], |_| ()),
        workbook(&[(CLEAN, (0, 0))], |sheet| _ = sheet.write(1, 0, "1,5")),
    ] {
        assert_eq!(load(&content).content(), load(CLEAN).content());
        assert_eq!(
            load_with(content, json!({ "target": 4 })).unwrap().content(),
            load(CLEAN).content()
        );
    }
    let as_text =
        |sheet: &mut Worksheet| _ = sheet.write_row_matrix(1, 0, [["0,5", "3.000"], ["1", "800"]]);
    assert_eq!(
        column(&load(workbook(&[("a,b,y\n,,0\n,,1", (0, 0))], as_text)), 1),
        [3000.0, 800.0]
    );
    let sparse = workbook(&[("y,a,b,c\n0,1.234\n1,2\n1,3,4,5", (0, 0))], |_| ());
    assert_eq!(
        column(&load_with(sparse, json!({ "decimal": "," })).unwrap(), 0),
        [1.234, 2.0, 3.0]
    );
}

#[test]
fn a_doubtful_workbook_is_refused() {
    let two = workbook(&[(CLEAN, (0, 0)), (&CLEAN.replace("1.5", "9"), (0, 0))], |_| ());
    assert_refused(
        &two,
        json!({}),
        "0:0 several sheets hold a table; set `sheet` to one of `Sheet1`, `Sheet2`",
    );
    assert_eq!(column(&load_with(&two, json!({ "sheet": "sheet2" })).unwrap(), 0)[0], 9.0);
    assert_refused(
        &two[..two.len() / 2],
        json!({}),
        "0:0 this is a zip archive, but not a sound xlsx",
    );
    let date = |sheet: &mut Worksheet| {
        let day = ExcelDateTime::from_ymd(2024, 5, 1).unwrap();
        sheet.write_with_format(1, 0, &day, &Format::new().set_num_format("d-mmm")).unwrap();
    };
    assert_refused(
        workbook(&[(CLEAN, (0, 0))], date),
        json!({}),
        "2:1 `size` holds `2024-05-01` among 3 numbers",
    );
    let far = workbook(&[(CLEAN, (0, 0))], |sheet| _ = sheet.write(1_000_000, 16_000, "note"));
    assert_refused(far, json!({}), "1000001:5 this row");
}

pub(super) fn parquet(columns: Vec<(&str, ArrayRef)>) -> Vec<u8> {
    let batch = RecordBatch::try_from_iter(columns).unwrap();
    let mut writer = ArrowWriter::try_new(Vec::new(), batch.schema(), None).unwrap();
    writer.write(&batch).unwrap();
    writer.into_inner().unwrap()
}

#[test]
fn parquet_gives_the_table_of_the_csv() {
    let colours: DictionaryArray<Int8Type> =
        [Some("red"), Some("blue"), Some("red"), None].into_iter().collect();
    let content = parquet(vec![
        ("size", Arc::new(Float32Array::from(vec![1.5, -2.0, 0.25, 4.0]))),
        ("cost", Arc::new(Float64Array::from(vec![Some(1200.0), None, Some(30.0), Some(45000.5)]))),
        ("colour", Arc::new(colours)),
        ("y", Arc::new(StringArray::from(vec!["no", "yes", "no", "no"]))),
        ("__index_level_0__", Arc::new(Int16Array::from(vec![3, 1, 4, 9]))),
    ]);
    assert_eq!(load(&content).content(), load(CLEAN).content());
    assert_refused(
        &content[..content.len() - 20],
        json!({}),
        "0:0 this Parquet file cannot be read",
    );
}

#[test]
fn parquet_types_read_as_their_text_would() {
    let content = parquet(vec![
        (
            "price",
            Arc::new(Decimal128Array::from(vec![1234, -5]).with_precision_and_scale(9, 3).unwrap()),
        ),
        ("day", Arc::new(Date32Array::from(vec![0, 365]))),
        ("y", Arc::new(BooleanArray::from(vec![true, false]))),
        (
            "tags",
            Arc::new(ListArray::from_iter_primitive::<Int32Type, _, _>([Some([Some(1)]), None])),
        ),
    ]);
    assert_refused(&content, json!({}), "0:4 `tags` has the type List");
    let table = load_with(content, json!({ "drop": "tags" })).unwrap();
    assert_eq!(names(&table), ["price"]);
    assert_eq!(
        table.content(),
        load("price,day,y\n1.234,1970-01-01,True\n-0.005,1971-01-01,False\n").content()
    );
}

#[test]
fn what_an_arff_or_keel_file_declares_holds() {
    let data = "@data\n0.1,EU,7.5,0\n0.2,NA,2.5,1\n0.3,AS,1.5,0\n0.4,?,3.5,0\n";
    let header = |levels| {
        format!(
            "@attribute a real\n@attribute c {{{levels}}}\n@attribute b real\n@attribute y {{0,1}}\n"
        )
    };
    for levels in ["EU,NA,AS", "EU NA AS", " 'EU' 'NA'\tAS "] {
        let table = load(header(levels) + data);
        assert_eq!(table.data.features[1].levels.as_deref().unwrap(), ["AS", "EU", "NA"]);
        assert_eq!(table.description.columns[1].missing, 1);
    }
    let keel = header("EU,NA,AS") + "@inputs a, C\n@outputs b, y\n" + data;
    assert_eq!(names(&load(&keel)), ["a", "c"]);
    assert_eq!(names(&load_with(&keel, json!({ "keep": "b" })).unwrap()), ["a", "c", "b"]);
    let stray = format!("% low, middle or\n  high, as it was\n{}{data}", header("EU,NA,AS"));
    assert_refused(stray, json!({}), "2:0 expected `@attribute` or `@data`, not `high,`");
}

#[test]
fn libsvm_gives_the_table_of_the_csv() {
    let expected = load("y,x1,x2,x3\n-1,9,1.5,0\n-1,0,0,0\n1,8,0,2\n-1,7,1,-1\n").content();
    let sparse = "-1 1:9 2:1.5 # first\n-1\n+1 1:8 3:2\n\n-1 1:7 2:1 3:-1\n";
    let dense = "-1 1:9 2:1.5 3:0\n-1 1:0 2:0 3:0\n1 1:8 2:0 3:2\n-1 1:7 2:1 3:-1\n";
    for (content, target) in [(sparse, json!("y")), (sparse, json!(1)), (dense, json!("label"))] {
        assert_eq!(load_with(content, json!({ "target": target })).unwrap().content(), expected);
    }
    assert_eq!(names(&load(sparse.replace(" 1:", " 0:"))), ["x0", "x1", "x2", "x3"]);
    assert_refused(sparse.replace("3:2", "1:2"), json!({}), "3:0 expected `index:value`");
    assert_refused(sparse.replace("3:2", "99999999999:2"), json!({}), "3:0 the table passes");
}

#[test]
fn features_in_rows_are_refused_until_they_are_transposed() {
    let (samples, labels) = ("gene,s1,s2,s3,s4,s5,s6\n", "y,a,b,a,a,b,a\n");
    let genes =
        |count| String::from_iter((0..count).map(|it| format!("g{it},.1,.2,.3,.4,.5,{it}.5\n")));
    for content in [
        [samples, &genes(2), labels].concat(),
        [samples, labels, &genes(2)].concat(),
        [labels, &genes(2)].concat(),
        [samples, &genes(300), labels].concat(),
    ] {
        assert!(super::refusal(&content, json!({})).contains("set `transpose`"), "{content}");
        let table = load_with(&content, json!({ "transpose": true })).unwrap();
        assert_eq!(table.data.y, [false, true, false, false, true, false]);
        assert_eq!((&names(&table)[..2], column(&table, 1)[5]), (&["g0", "g1"][..], 1.5));
    }
    let stray = [samples, "\n", &genes(2).replace("1.5", "oops"), labels].concat();
    assert_refused(stray, json!({ "transpose": true }), "4:7 `g1` holds `oops`");
}

#[test]
fn a_file_of_another_program_is_named_with_the_way_to_export_it() {
    let sas = [&[0; 12][..], b"\xc2\xea\x81\x60"].concat();
    for (start, format, way) in [
        (&b"\x72\x02\x01\0"[..], "Stata", "export delimited"),
        (b"<stata_dta><header>", "Stata", "export delimited"),
        (b"$FL2@(#) IBM", "SPSS", "CSV Data"),
        (&sas, "SAS", "PROC EXPORT"),
    ] {
        let refusal = super::refusal([start, &[0; 99]].concat(), json!({}));
        assert!(refusal.contains(format) && refusal.contains(way), "{refusal}");
    }
}
