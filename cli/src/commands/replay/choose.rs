//! Which row the user means.

use std::collections::BTreeSet;

use analysis::results::Factor;
use sim_core::method::same_name;
use study::{Slot, Snapshot};

use crate::error::{Error, Result};

const VALUES_SHOWN: usize = 8;

pub fn by_position(snapshot: &Snapshot, row: usize) -> Result<Slot> {
    match snapshot.grid() {
        grid if row < grid.rows() => Ok(grid.slot(row)),
        grid => Err(Error::input(format!("rows count from 0 to {}, not {row}", grid.rows() - 1))),
    }
}

/// The one row that meets every `column=value`. The replicate is 0 unless it is given.
pub fn by_columns(snapshot: &Snapshot, conditions: &[String]) -> Result<Slot> {
    let factors = Factor::all(snapshot);
    // The scenarios that still fit, and the pipelines.
    let mut fitting =
        [snapshot.scenarios.len(), snapshot.pipelines.len()].map(|count| Vec::from_iter(0..count));
    let mut replicate = 0;
    for condition in conditions {
        let (column, wanted) = (condition.split_once('='))
            .ok_or_else(|| Error::input(format!("write COLUMN=VALUE, not `{condition}`")))?;
        if same_name(column.trim(), "replicate") {
            let last = snapshot.replicates - 1;
            replicate = (wanted.trim().parse().ok().filter(|&it| it <= last)).ok_or_else(|| {
                Error::input(format!("replicates count from 0 to {last}, not {wanted}"))
            })?;
            continue;
        }
        let factor = &factors[Factor::position(&factors, column)?];
        let side = &mut fitting[usize::from(factor.is_stage)];
        let (known, named) = (levels(factor, side), factor.named(wanted).unwrap_or_default());
        side.retain(|&position| named.contains(&factor.codes[position]));
        if side.is_empty() {
            let known = listed(factor, &known);
            return Err(Error::input(format!("no such row has {condition}; there is {known}")));
        }
    }
    if let [&[scenario], &[pipeline]] = fitting.each_ref().map(Vec::as_slice) {
        return Ok(Slot { scenario, pipeline, replicate });
    }
    let open = factors.iter().filter_map(|factor| {
        let levels = levels(factor, &fitting[usize::from(factor.is_stage)]);
        (levels.len() > 1).then(|| listed(factor, &levels))
    });
    let open = Vec::from_iter(open).join("\n");
    Err(Error::input(format!("several rows fit; give --row, or choose among\n{open}")))
}

/// The levels of the scenarios or pipelines at `positions`.
fn levels(factor: &Factor, positions: &[usize]) -> BTreeSet<u32> {
    positions.iter().map(|&position| factor.codes[position]).collect()
}

fn listed(factor: &Factor, levels: &BTreeSet<u32>) -> String {
    let shown = levels.iter().take(VALUES_SHOWN).map(|&code| factor.spelling(code));
    let shown = shown.map(|text| if text.is_empty() { "''".to_owned() } else { text });
    let more = if levels.len() > VALUES_SHOWN { " | ..." } else { "" };
    format!("{}={}{more}", factor.name, Vec::from_iter(shown).join(" | "))
}
