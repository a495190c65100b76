//! Parquet as pandas, R and Spark write it.

use std::collections::HashMap;
use std::fs;
use std::sync::Arc;

use arrow_array::types::Int8Type;
use arrow_array::*;
use arrow_schema::{DataType, Schema};
use ndarray::array;
use parquet::arrow::arrow_reader::ParquetRecordBatchReaderBuilder;
use parquet::arrow::arrow_writer::ArrowWriterOptions;
use parquet::arrow::{ArrowWriter, encode_arrow_schema};
use parquet::file::metadata::KeyValue;
use serde_json::json;
use sim_core::Resampled;

use super::formats::parquet;
use super::{column, load, load_with, names, options, written};
use crate::{OutputFormat, Role, Table};

fn plain() -> Vec<(&'static str, ArrayRef)> {
    vec![
        ("x", Arc::new(Float64Array::from(vec![0.5, 1.5, 2.5, 3.5]))),
        ("y", Arc::new(BooleanArray::from(vec![false, true, false, false]))),
    ]
}

fn with(name: &'static str, array: impl Array + 'static) -> Vec<(&'static str, ArrayRef)> {
    [plain(), vec![(name, Arc::new(array) as ArrayRef)]].concat()
}

/// A file whose Arrow schema is the text that `declare` makes of the true one.
fn declaring(columns: Vec<(&str, ArrayRef)>, declare: impl Fn(Schema) -> String) -> Vec<u8> {
    let batch = RecordBatch::try_from_iter(columns).unwrap();
    let options = ArrowWriterOptions::new().with_skip_arrow_metadata(true);
    let mut writer =
        ArrowWriter::try_new_with_options(Vec::new(), batch.schema(), options).unwrap();
    writer.append_key_value_metadata(KeyValue::new(
        "ARROW:schema".into(),
        declare(Schema::clone(&batch.schema())),
    ));
    writer.write(&batch).unwrap();
    writer.into_inner().unwrap()
}

#[test]
fn an_arrow_schema_that_cannot_be_read_is_not_needed() {
    let content = declaring(plain(), |schema| encode_arrow_schema(&schema)[..40].to_owned());
    assert_eq!(load(content).content(), load(parquet(plain())).content());
}

#[test]
fn a_category_of_booleans_decimals_and_durations_are_read() {
    let content =
        declaring(with("c", BooleanArray::from(vec![true, true, false, true])), |schema| {
            let kind = DataType::Dictionary(DataType::Int8.into(), DataType::Boolean.into());
            let fields = [
                schema.field(0).clone(),
                schema.field(1).clone(),
                schema.field(2).clone().with_data_type(kind),
            ];
            encode_arrow_schema(&Schema::new(fields.to_vec()))
        });
    assert_eq!(load(content).data.features[1].levels.as_deref().unwrap(), ["true", "false"]);
    let prices =
        Decimal64Array::from(vec![150, 250, 1234, 0]).with_precision_and_scale(12, 2).unwrap();
    let waits = DurationMillisecondArray::from(vec![1500, 2500, 12_340, 0]);
    for columns in [with("c", prices), with("c", waits)] {
        assert_eq!(column(&load(parquet(columns)), 1), [1.5, 2.5, 12.34, 0.0]);
    }
}

#[test]
fn a_declared_index_is_an_identifier_and_text_stays_text() {
    let content = declaring(with("subject", Int64Array::from(vec![60, 30, 90, 10])), |schema| {
        let pandas = HashMap::from([(
            "pandas".to_owned(),
            json!({ "index_columns": ["subject"] }).to_string(),
        )]);
        encode_arrow_schema(&schema.with_metadata(pandas))
    });
    assert_eq!(load(content).description.columns[2].role, Role::Identifier);
    let digits = parquet(with("zip", StringArray::from(vec!["10", "20", "30", "10"])));
    assert_eq!(load(&digits).description.columns[2].role, Role::Categorical(3));
    assert_eq!(
        load_with(digits, json!({ "numeric": "zip" })).unwrap().description.columns[2].role,
        Role::Numeric
    );
}

#[test]
fn a_folder_of_parts_is_one_table() {
    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str, columns: Vec<(&'static str, ArrayRef)>, start| {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(
            path,
            parquet(columns.into_iter().map(|(name, it)| (name, it.slice(start, 2))).collect()),
        )
        .unwrap();
    };
    let load_folder = |name| Table::load(&folder.path().join(name), None, &options(json!({})));
    write("t/part.10.parquet", plain(), 2);
    write("t/part.2.parquet", plain(), 0);
    fs::write(folder.path().join("t/_SUCCESS"), "").unwrap();
    assert_eq!(load_folder("t").unwrap().content(), load(parquet(plain())).content());
    write("hive/site=a/part-0.parquet", plain(), 0);
    write("hive/site=b/part-0.parquet", plain(), 2);
    assert_eq!(names(&load_folder("hive").unwrap()), ["x", "site"]);
    write("t/part.3.parquet", with("c", Int8Array::from(vec![1; 4])), 0);
    assert!(load_folder("t").unwrap_err().message.contains("part.3.parquet has other columns"));
    write("two/train.parquet", plain(), 0);
    assert!(load_folder("two").unwrap_err().message.contains("not one of Parquet parts"));
}

#[test]
fn types_survive_resampling() {
    let mut columns = with("site", DictionaryArray::<Int8Type>::from_iter(["1", "3", "NA", "1"]));
    columns.extend([
        ("kids", Arc::new(UInt8Array::from(vec![0, 1, 2, 3])) as ArrayRef),
        ("dose", Arc::new(Float32Array::from(vec![0.5, 1.0, 2.0, 3.0]))),
        (
            "price",
            Arc::new(
                Decimal128Array::from(vec![150, 250, 1234, 0])
                    .with_precision_and_scale(9, 2)
                    .unwrap(),
            ),
        ),
        ("wait", Arc::new(DurationMillisecondArray::from(vec![1, 2, 3, 4000]))),
        ("day", Arc::new(Date32Array::from(vec![1, 2, 3, 4]))),
    ]);
    let synthetic = array![[1.25, 2.0, 2.0, 0.75, 3.456, 2.5]];
    let resampled = Resampled { kept: vec![0, 1, 2, 3], synthetic, labels: vec![true] };
    let output = written::write(
        parquet(columns.clone()),
        json!({}),
        &resampled,
        None,
        OutputFormat::Parquet,
    );
    let reader =
        ParquetRecordBatchReaderBuilder::try_new(bytes::Bytes::from(output.clone())).unwrap();
    let types = Vec::from_iter(reader.schema().fields().iter().map(|it| it.data_type()));
    assert_eq!(types, Vec::from_iter(columns.iter().map(|it| it.1.data_type())));
    assert_eq!(load(output).data.x.row(4), array![1.25, 2.0, 2.0, 0.75, 3.46, 2.5]);
}
