//! `skewlab replay`.

mod choose;
mod inputs;

use std::path::PathBuf;

use sim_core::Outcome;
use sim_core::evaluate::SplitOutcome;
use sim_core::metrics::Metrics;
use store::Store;
use study::{Slot, Snapshot};
use worker::{RecomputeError, recompute};

use crate::error::{Error, Result};
use crate::output::{note, print};
use crate::stored_code::{RunCode, advice};

/// Rerun one row verbosely, and write its training and test data if asked
#[derive(clap::Args)]
pub struct Arguments {
    /// The results directory
    #[arg(value_name = "DIR")]
    directory: PathBuf,
    /// Values of columns that pick one row, as in `n=200 model=forest replicate=3`
    #[arg(value_name = "COLUMN=VALUE")]
    conditions: Vec<String>,
    /// The row's position in results.parquet, from 0
    #[arg(long, value_name = "N", conflicts_with = "conditions")]
    row: Option<usize>,
    /// Write each split's rows to this folder, as CSV
    #[arg(long, value_name = "FOLDER")]
    write_data: Option<PathBuf>,
    #[command(flatten)]
    code: RunCode,
}

impl Arguments {
    pub fn run(self) -> Result {
        let store = Store::open(&self.directory)?;
        let slot = match self.row {
            Some(row) => choose::by_position(store.snapshot(), row)?,
            None => choose::by_columns(store.snapshot(), &self.conditions)?,
        };
        print(heading(store.snapshot(), slot))?;
        worker::host::show_output();
        let again = recompute(&store, slot, self.code.choice()).map_err(|error| match error {
            RecomputeError::NeedsStoredCode(_) => {
                Error::input(format!("{error}. {}", advice(store.snapshot())))
            }
            RecomputeError::Rebuild(_) => Error::failure(error),
        })?;
        print(account(&again.outcome))?;
        if let Some(folder) = &self.write_data {
            let replicate = again.cell.replicate(0, slot.replicate);
            let splits = replicate.inputs(&again.cell.pipelines()[0].pipeline);
            let splits =
                splits.map_err(|cause| Error::failure(format!("no data to write: {cause}")))?;
            inputs::write(&splits, again.outcome.splits.as_deref().unwrap_or_default(), folder)?;
            note(format!("wrote its data to {}", folder.display()));
        }
        let mut stored = None;
        let read = store.read(|it| it == slot, |rows| stored = Some(rows.fingerprints[0]))?;
        read.damaged.iter().for_each(|damage| note(format!("{damage}, and is left out")));
        match stored {
            None => note("this row is not stored yet"),
            Some(stored) if stored == again.fingerprint => {
                note("equal to the stored row, bit for bit")
            }
            Some(_) => return Err(Error::failure("the stored row has other values")),
        }
        Ok(())
    }
}

fn heading(snapshot: &Snapshot, slot: Slot) -> String {
    let source = serde_json::json!(snapshot.scenarios[slot.scenario].source);
    let mut lines = vec![
        snapshot.describe(slot),
        format!("  seed: {}", snapshot.seed),
        format!("  source: {source}"),
        format!("  evaluation: {}", snapshot.evaluation_of(slot.scenario)),
    ];
    let methods = snapshot.pipelines[slot.pipeline].methods.as_object().into_iter().flatten();
    lines.extend(methods.map(|(stage, method)| format!("  {stage}: {method}")));
    lines.join("\n")
}

fn account(outcome: &Outcome) -> String {
    let mut lines = Vec::new();
    for (index, split) in outcome.splits.iter().flatten().enumerate() {
        let SplitOutcome { train_rows, test_rows, .. } = split;
        lines.push(format!("split {index}: {train_rows} training rows, {test_rows} test rows"));
        if let Some(ranking) = &split.selection.ranking {
            let names: Vec<&str> =
                ranking.iter().map(|&it| split.features[it].name.as_str()).collect();
            lines.push(format!("  ranking: {}", names.join(" ")));
        }
        lines.extend(
            split
                .selected()
                .map(|names| format!("  selected: {}", Vec::from_iter(names).join(" "))),
        );
        if !split.chosen.is_empty() {
            lines.push(format!("  chosen: {}", serde_json::json!(split.chosen)));
        }
        if !split.selection.curve.is_empty() {
            let points = split
                .selection
                .curve
                .iter()
                .map(|point| format!(" {}:{:.3}", point.size, point.f1));
            lines.push(format!("  F1 by size:{}", String::from_iter(points)));
        }
        let values = named(&split.metrics);
        lines.push(format!(
            " {}",
            String::from_iter(values.map(|(name, it)| format!(" {name}={it:.4}")))
        ));
    }
    let status = if outcome.splits.is_ok() { study::row::OK } else { study::row::FAILED };
    lines.push(format!("status: {status}"));
    lines.extend(outcome.message().map(|message| format!("message: {message}")));
    let means = named(&outcome.metrics);
    lines.extend(means.map(|(name, value)| format!("{name}: {value}")));
    lines.join("\n")
}

/// The metrics that are defined.
fn named(metrics: &Metrics) -> impl Iterator<Item = (&str, f64)> {
    metrics.iter().filter_map(|(name, value)| Some((name, value?)))
}
