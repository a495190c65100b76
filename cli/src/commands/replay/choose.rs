//! Which row the user means.

use sim_core::generate::ImbalanceRatio;
use study::{Slot, Snapshot};

use crate::error::{Error, Result};

const VALUES_SHOWN: usize = 8;

/// The columns of one scenario or pipeline.
type Cells<'a> = Vec<(&'a str, String)>;

pub fn by_position(snapshot: &Snapshot, row: usize) -> Result<Slot> {
    match snapshot.grid() {
        grid if row < grid.rows() => Ok(grid.slot(row)),
        grid => Err(Error::input(format!("rows count from 0 to {}, not {row}", grid.rows() - 1))),
    }
}

/// The one row that meets every `column=value`. The replicate is 0 unless it is given.
pub fn by_columns(snapshot: &Snapshot, conditions: &[String]) -> Result<Slot> {
    let mut scenarios: Vec<_> =
        snapshot.scenarios.iter().map(|it| it.cells()).enumerate().collect();
    let mut pipelines: Vec<_> =
        snapshot.pipelines.iter().map(|it| it.cells()).enumerate().collect();
    let mut replicate = 0;
    for condition in conditions {
        let (column, wanted) = (condition.split_once('='))
            .ok_or_else(|| Error::input(format!("write COLUMN=VALUE, not `{condition}`")))?;
        if column == "replicate" {
            let last = snapshot.replicates - 1;
            replicate = (wanted.parse().ok().filter(|&it| it <= last)).ok_or_else(|| {
                Error::input(format!("replicates count from 0 to {last}, not {wanted}"))
            })?;
            continue;
        }
        let side =
            if values(&pipelines, column).is_empty() { &mut scenarios } else { &mut pipelines };
        let known = values(side, column);
        side.retain(|(_, cells)| {
            cells.iter().any(|(name, it)| *name == column && same(it, wanted))
        });
        if side.is_empty() {
            return Err(Error::input(match known.is_empty() {
                true => format!("`{column}` is not a column of these rows' scenarios or labels"),
                false => {
                    format!("no such row has {condition}; there is {}", listed(column, &known))
                }
            }));
        }
    }
    match (&scenarios[..], &pipelines[..]) {
        ([(scenario, _)], [(pipeline, _)]) => {
            Ok(Slot { scenario: *scenario, pipeline: *pipeline, replicate })
        }
        _ => {
            let open = [choices(&scenarios), choices(&pipelines)].concat().join("\n");
            Err(Error::input(format!("several rows fit; give --row, or choose among\n{open}")))
        }
    }
}

fn same(value: &str, wanted: &str) -> bool {
    let ratio = || ImbalanceRatio::try_from(serde_json::Value::from(wanted)).ok().map(|it| it.0);
    let number = wanted.parse().ok().or_else(ratio);
    value == wanted || number.is_some() && value.parse::<f64>().ok() == number
}

fn distinct<'a>(items: impl Iterator<Item = &'a str>) -> Vec<&'a str> {
    let mut seen = std::collections::HashSet::new();
    items.filter(|item| seen.insert(*item)).collect()
}

fn values(side: &[(usize, Cells)], column: &str) -> Vec<String> {
    let cells = side.iter().flat_map(|(_, cells)| cells).filter(|(name, _)| *name == column);
    distinct(cells.map(|(_, value)| value.as_str())).into_iter().map(str::to_owned).collect()
}

/// A line for each column that still has several values.
fn choices(side: &[(usize, Cells)]) -> Vec<String> {
    let columns = distinct(side.iter().flat_map(|(_, cells)| cells).map(|(name, _)| *name));
    let lines = columns.into_iter().map(|column| (column, values(side, column)));
    lines.filter(|(_, values)| values.len() > 1).map(|(it, values)| listed(it, &values)).collect()
}

fn listed(column: &str, values: &[String]) -> String {
    let more = if values.len() > VALUES_SHOWN { " | ..." } else { "" };
    format!("{column}={}{more}", values[..values.len().min(VALUES_SHOWN)].join(" | "))
}
