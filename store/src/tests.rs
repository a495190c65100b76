//! Directories whose parts were written with other columns than this release writes.

use std::fs;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use arrow_array::cast::AsArray;
use arrow_array::types::Float64Type;
use arrow_array::{Array, ArrayRef, ListArray, RecordBatch, StructArray};
use arrow_schema::{DataType, Field};
use study::Row;
use study::row::Split;

use crate::compact::Compactor;
use crate::parts::NewPart;
use crate::stored::{numbers, structure, texts};
use crate::{Exported, Format, Publication, Store, StoreError, fingerprints, stored_batch};

static GO_ON: AtomicBool = AtomicBool::new(false);

/// A directory for one cell.
pub(crate) fn store(folder: &Path, seed: u64, replicates: usize) -> Store {
    let file = tempfile::NamedTempFile::new().unwrap();
    let cell = "data = [{ kind = 'outliers' }]\nmethods = [{ model = 'logit' }]";
    fs::write(&file, format!("seed = {seed}\n{cell}")).unwrap();
    Store::adopt(folder, &study::load(file.path(), Some(replicates)).unwrap()).unwrap().0
}

fn row(store: &Store, index: usize) -> RecordBatch {
    let slot = store.snapshot.grid().slot(index);
    let splits = vec![Split { n_test: index, ..Split::default() }];
    stored_batch(
        &store.snapshot,
        &[Row {
            slot,
            splits,
            metrics: Vec::new(),
            predictions: Vec::new(),
            message: None,
            seconds: 1.0,
        }],
    )
}

fn save(store: &Store, batch: &RecordBatch) {
    let mut part = NewPart::new(store, batch.schema()).unwrap();
    part.write(batch).unwrap();
    part.commit("gone").unwrap();
}

type Columns = Vec<(String, ArrayRef)>;

fn edit_fields(values: &StructArray, change: &dyn Fn(&mut Columns)) -> StructArray {
    let names = values.fields().iter().map(|field| field.name().clone());
    let mut columns = names.zip(values.columns().iter().cloned()).collect();
    change(&mut columns);
    structure(columns)
}

/// A row of one split, with the same change to its own columns and to those in `folds`.
fn edit(row: &RecordBatch, change: impl Fn(&mut Columns)) -> RecordBatch {
    let (_, offsets, folds, nulls) = row["folds"].as_list::<i32>().clone().into_parts();
    let folds = edit_fields(folds.as_struct(), &change);
    let item = Arc::new(Field::new_list_field(folds.data_type().clone(), true));
    let folds: ArrayRef = Arc::new(ListArray::new(item, offsets, Arc::new(folds), nulls));
    let change = |columns: &mut Columns| {
        columns.iter_mut().find(|(name, _)| name == "folds").unwrap().1 = folds.clone();
        change(columns);
    };
    edit_fields(&row.clone().into(), &change).into()
}

fn with(row: &RecordBatch, name: &str, value: Option<f64>) -> RecordBatch {
    edit(row, |columns| columns.insert(1, (name.to_owned(), numbers([value].into_iter()))))
}

fn without(row: &RecordBatch, name: &str) -> RecordBatch {
    edit(row, |columns| columns.retain(|column| column.0 != name))
}

/// A column's values at the top, and then in `folds`.
fn values(store: &Store, name: &str) -> Vec<Option<f64>> {
    let mut found = Vec::new();
    let gathered = store.read(
        |_| true,
        |rows| {
            let folds = rows.batch["folds"].as_list::<i32>().values().as_struct();
            for column in [rows.batch.column_by_name(name), folds.column_by_name(name)] {
                found.extend(column.into_iter().flat_map(|it| it.as_primitive::<Float64Type>()));
            }
        },
    );
    let gathered = gathered.unwrap();
    assert!(gathered.is_complete && gathered.damaged.is_empty() && gathered.conflicts.is_empty());
    found
}

#[test]
fn a_hash_goes_by_the_names_of_the_columns_that_have_values() {
    let folder = tempfile::tempdir().unwrap();
    let plain = row(&store(folder.path(), 1, 1), 0);
    let hash = |row: RecordBatch| fingerprints(&row)[0];
    let usual = hash(plain.clone());
    assert_eq!(hash(with(&plain, "novel", None)), usual);
    assert_eq!(hash(without(&plain, "brier")), usual);
    assert_eq!(hash(with(&plain, "tp", Some(3.0))), usual);

    let both = with(&with(&plain, "a", Some(1.0)), "b", Some(2.0));
    assert_eq!(hash(edit(&both, |columns| columns.reverse())), hash(both.clone()));
    let others = [("a", 1.0), ("a", 2.0), ("b", 1.0)].map(|it| with(&plain, it.0, Some(it.1)));
    let hashes =
        std::collections::BTreeSet::from_iter(others.into_iter().chain([both, plain]).map(hash));
    assert_eq!(hashes.len(), 5);
}

#[test]
fn parts_of_different_columns_survive_joining_merging_and_publishing() {
    const ROWS: usize = 40;
    let folder = tempfile::tempdir().unwrap();
    let other = store(&folder.path().join("first"), 2, 1);
    save(&other, &with(&row(&other, 0), "unwanted", Some(1.0)));
    let first = store(&folder.path().join("first"), 1, ROWS);
    let novel = |index: usize| index.is_multiple_of(3).then_some(index as f64);
    for index in 0..ROWS {
        let row = row(&first, index);
        let row = if index % 2 == 0 { without(&without(&row, "mcc"), "curve") } else { row };
        save(&first, &novel(index).map_or(row.clone(), |it| with(&row, "novel", Some(it))));
    }
    let digest = |store: &Store| store.read(|_| true, |_| {}).unwrap().digest;
    let expected = digest(&first);
    let assert_whole = |store: &Store| {
        assert_eq!(values(store, "novel"), Vec::from_iter((0..ROWS).chain(0..ROWS).map(novel)));
        assert_eq!(values(store, "mcc"), [None; 2 * ROWS]);
        assert_eq!((values(store, "unwanted"), digest(store)), (Vec::new(), expected));
    };
    assert_whole(&first);

    let mut compactor = Compactor::new(first.clone(), "new".to_owned());
    compactor.adopt_orphans().unwrap();
    compactor.compact(&GO_ON).unwrap();
    assert!(first.part_paths().unwrap().len() < ROWS / 2);
    assert_whole(&first);

    let (merged, _) = Store::merge(&[first], &folder.path().join("merged"), &GO_ON).unwrap();
    assert!(matches!(merged.publish(&GO_ON).unwrap(), Publication::Published(_)));
    fs::remove_dir_all(merged.directory.join("parts")).unwrap();
    assert_whole(&merged);
    assert_eq!(values(&store(&folder.path().join("first"), 2, 1), "unwanted"), [Some(1.0); 2]);
}

#[test]
fn a_column_of_another_type_is_refused_and_is_not_damage() {
    let folder = tempfile::tempdir().unwrap();
    let store = store(folder.path(), 1, 1);
    let text = |columns: &mut Columns| columns.push(("f1".into(), texts([Some("1")].into_iter())));
    let row = edit(&without(&row(&store, 0), "f1"), text);
    assert_eq!(row["f1"].data_type(), &DataType::Utf8);
    save(&store, &row);
    assert!(store.survey().unwrap().damaged.is_empty());
    assert!(matches!(store.read(|_| true, |_| {}), Err(StoreError::ColumnType { .. })));
}

#[test]
fn a_changed_bit_is_noticed_anywhere_in_an_export_or_in_the_study() {
    let folder = tempfile::tempdir().unwrap();
    let store = store(folder.path(), 1, 1);
    save(&store, &row(&store, 0));
    let export = folder.path().join("rows.parquet");
    store.export(&export, Format::Parquet, &GO_ON).unwrap();
    let opens: [(_, &dyn Fn() -> bool); 2] = [
        (export.clone(), &|| Exported::open(&export).is_ok()),
        (folder.path().join("study.json"), &|| Store::open(folder.path()).is_ok()),
    ];
    for (path, opens) in opens {
        let intact = fs::read(&path).unwrap();
        // Every byte near the checksum, and a sample of the rest.
        for at in (0..intact.len()).filter(|at| at % 23 == 0 || at + 400 > intact.len()) {
            let mut bytes = intact.clone();
            bytes[at] ^= 1 << (at % 8);
            fs::write(&path, bytes).unwrap();
            assert!(!opens(), "byte {at} of {}", path.display());
        }
        fs::write(&path, intact).unwrap();
        assert!(opens());
    }
}
