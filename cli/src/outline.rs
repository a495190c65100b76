//! The short table at the end of a run.

use std::collections::BTreeMap;

use comfy_table::{Table, presets};
use coordinator::Store;
use study::Labels;

use crate::error::Result;

const MOST_LINES: usize = 40;

/// A running mean and sum of squared deviations.
#[derive(Clone, Copy, Default)]
struct Moments {
    count: f64,
    mean: f64,
    squares: f64,
}

/// Sums over the cells of one pipeline and one `data` name.
#[derive(Default)]
struct Line {
    cells: f64,
    means: f64,
    variances: f64,
}

/// Mean F1 by `data` and pipeline; empty if no row has an F1.
pub fn outline(store: &Store) -> Result<String> {
    let snapshot = store.snapshot();
    let mut cells: Vec<((usize, usize), Moments)> = Vec::new();
    store.published_values("f1", |slot, value| {
        if cells.last().is_none_or(|(cell, _)| *cell != (slot.scenario, slot.pipeline)) {
            cells.push(((slot.scenario, slot.pipeline), Moments::default()));
        }
        let (_, moments) = cells.last_mut().expect("just pushed");
        let step = value - moments.mean;
        moments.count += 1.0;
        moments.mean += step / moments.count;
        moments.squares += step * (value - moments.mean);
    })?;
    let mut lines: BTreeMap<(&str, usize), Line> = BTreeMap::new();
    for ((scenario, pipeline), Moments { count, mean, squares }) in cells {
        let line = lines.entry((&snapshot.scenarios[scenario].name, pipeline)).or_default();
        line.cells += 1.0;
        line.means += mean;
        line.variances += squares / (count - 1.0) / count;
    }
    if lines.is_empty() {
        return Ok(String::new());
    }
    let mut table = Table::new();
    table.load_preset(presets::NOTHING);
    table.set_header(["data"].iter().chain(&Labels::NAMES).chain(&["F1", "MCSE"]));
    for (&(data, pipeline), line) in lines.iter().take(MOST_LINES) {
        let pipeline = &snapshot.pipelines[pipeline];
        let mark = if pipeline.optimistic { " (optimistic)" } else { "" };
        let mean = format!("{:.3}{mark}", line.means / line.cells);
        let error = line.variances.sqrt() / line.cells;
        let error = if error.is_nan() { String::new() } else { format!("{error:.3}") };
        table.add_row([data].into_iter().chain(pipeline.labels.values()).chain([&*mean, &*error]));
    }
    let more = match lines.len().saturating_sub(MOST_LINES) {
        0 => String::new(),
        more => format!(" and {more} more, which `skewlab summary` shows\n"),
    };
    Ok(format!("{}\n{more}\n", table.trim_fmt()))
}
