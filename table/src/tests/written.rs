use ndarray::{Array2, array};
use serde_json::{Value, json};
use sim_core::Resampled;

use super::{file, load_with, options};
use crate::{Original, OutputFormat};

const SOURCE: &str = "id,size,kind,note,y\n007,1.50,True,\"=1+1\",p\n008,NA,False,\"a, b\",q\n\
    12345678901234567891,0,True,-,q\n010,4,False,x,other\n011,2,True,@x,\n";

fn settings() -> Value {
    json!({ "numeric": "*", "drop": "note", "positive": "p", "negative": "q" })
}

pub(super) fn write(
    content: impl AsRef<[u8]>,
    settings: Value,
    resampled: &Resampled,
    mark: Option<&str>,
    format: OutputFormat,
) -> Vec<u8> {
    let original = Original::load(file(content).path(), &options(settings)).unwrap();
    let mut bytes = Vec::new();
    original.resampled(resampled, mark).unwrap().write(format, &mut bytes).unwrap();
    bytes
}

fn extended() -> Resampled {
    let synthetic = array![[1.0 / 3.0, 0.0], [1.5, 1.0]];
    Resampled { kept: vec![0, 2, 0], synthetic, labels: vec![true, true] }
}

#[test]
fn original_cells_keep_their_spelling_and_new_rows_follow() {
    let expected = "id,size,kind,note,y,new\n007,1.50,True,\"'=1+1\",p,0\n12345678901234567891,0,True,-,q,0\n\
        010,4,False,x,other,0\n011,2,True,\"'@x\",,0\n007,1.50,True,\"'=1+1\",p,1\n\
        ,0.3333333333333333,False,,p,1\n,1.5,True,,p,1\n";
    let written = write(SOURCE, settings(), &extended(), Some("new"), OutputFormat::Csv);
    assert_eq!(String::from_utf8(written).unwrap(), expected);
}

#[test]
fn every_format_holds_the_same_table_and_keeps_text_as_text() {
    let as_csv = |content: &[u8]| {
        let original = Original::load(file(content).path(), &options(settings())).unwrap();
        let all = Resampled {
            kept: (0..5).collect(),
            synthetic: Array2::zeros((0, 2)),
            labels: Vec::new(),
        };
        let mut bytes = Vec::new();
        original.resampled(&all, None).unwrap().write(OutputFormat::Csv, &mut bytes).unwrap();
        (original.table.content(), String::from_utf8(bytes).unwrap().replace("1.50", "1.5"))
    };
    let expected = as_csv(&write(SOURCE, settings(), &extended(), None, OutputFormat::Csv));
    for format in [OutputFormat::Tsv, OutputFormat::Xlsx, OutputFormat::Parquet] {
        let written = write(SOURCE, settings(), &extended(), None, format);
        assert_eq!(as_csv(&written), expected, "{format:?}");
        assert_eq!(load_with(written, settings()).unwrap().content(), expected.0);
    }
}

#[test]
fn a_file_with_semicolons_and_decimal_commas_keeps_them() {
    let resampled = Resampled { kept: vec![0, 1], synthetic: array![[2.25]], labels: vec![true] };
    let written = write(
        "1,5;a\n1.200;b\n",
        json!({ "target": 2, "positive": "b", "numeric": 1 }),
        &resampled,
        None,
        OutputFormat::Csv,
    );
    assert_eq!(String::from_utf8(written).unwrap(), "1,5;a\n1.200;b\n2,25;b\n");
}
