//! A row's training and test data, as CSV.

use std::path::Path;

use ndarray::ArrayView2;
use sim_core::evaluate::{Inputs, SplitOutcome};
use sim_core::{Dataset, Feature, Sample};
use wording::guard_formula;

use crate::error::{Error, Result};

/// Writes the files of each split to `folder`, or to a folder of its own there if there are several.
pub fn write(splits: &[Inputs], outcomes: &[SplitOutcome], folder: &Path) -> Result {
    if folder.read_dir().is_ok_and(|mut entries| entries.next().is_some()) {
        let folder = folder.display();
        return Err(Error::input(format!("{folder} has files in it; give a new or empty folder")));
    }
    for (index, inputs) in splits.iter().enumerate() {
        let own = folder.join(format!("split-{index}"));
        let folder = if splits.len() == 1 { folder } else { &own };
        write_split(inputs, outcomes.get(index), folder).map_err(|cause| {
            Error::failure(format!("cannot write to {}: {cause}", folder.display()))
        })?;
    }
    Ok(())
}

fn write_split(inputs: &Inputs, outcome: Option<&SplitOutcome>, folder: &Path) -> csv::Result<()> {
    std::fs::create_dir_all(folder)?;
    for (name, Dataset { x, y, features, .. }) in
        [("train.csv", &inputs.train), ("test.csv", &inputs.test)]
    {
        write_table(&folder.join(name), x.view(), y, features)?;
    }
    let columns: Vec<_> = inputs.columns.iter().map(Feature::numeric).collect();
    for (name, Sample { x, y, .. }) in [
        ("train-prepared.csv", &inputs.prepared_train),
        ("train-resampled.csv", &inputs.resampled),
        ("test-prepared.csv", &inputs.prepared_test),
    ] {
        write_table(&folder.join(name), x.view(), y, &columns)?;
    }
    if let Some(scores) = outcome.and_then(SplitOutcome::scores) {
        let column = ndarray::aview1(scores.values()).insert_axis(ndarray::Axis(1));
        write_table(
            &folder.join("scores.csv"),
            column,
            &inputs.test.y,
            &[Feature::numeric("score")],
        )?;
    }
    Ok(())
}

/// The last column is the class: 1 for positive.
fn write_table(
    path: &Path,
    x: ArrayView2<f64>,
    y: &[bool],
    features: &[Feature],
) -> csv::Result<()> {
    let mut out = csv::Writer::from_path(path)?;
    let mut class = "class".to_owned();
    while features.iter().any(|feature| feature.name == class) {
        class.push('_');
    }
    let names = features.iter().map(|feature| guard_formula(&feature.name).into_owned());
    out.write_record(names.chain([class]))?;
    for (row, &positive) in x.rows().into_iter().zip(y) {
        let cells = row.iter().zip(features).map(|(&value, feature)| match &feature.levels {
            _ if value.is_nan() => String::new(),
            Some(levels) => guard_formula(&levels[value as usize]).into_owned(),
            None => format!("{value:?}"),
        });
        out.write_record(cells.chain([u8::from(positive).to_string()]))?;
    }
    Ok(out.flush()?)
}
