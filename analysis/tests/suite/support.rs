//! Results with any values, through the same columns that the store has.

use serde_json::json;
use sim_core::Shape;
use sim_core::select::Point;
use skewlab_analysis::report::{Report, Resamplings, Sources};
use skewlab_analysis::results::{Column, Reader, Wanted};
use skewlab_analysis::summary::Precision;
use skewlab_analysis::table::Value;
use skewlab_analysis::{Metric, Results, Table};
use store::stored_batch;
use study::row::Split;
use study::{Id, Row, Slot, Snapshot};

use crate::fixture::get;

pub const PRECISION: Precision = Precision { level: 0.95, decimals: 4 };

/// The entries of `columns` in one row.
pub fn row<const N: usize>(table: &Table, at: usize, columns: [&str; N]) -> [f64; N] {
    columns.map(|name| table.column(name).unwrap()[at].number().unwrap_or(f64::NAN))
}

pub fn numbers(table: &Table, name: &str) -> Vec<f64> {
    table.column(name).unwrap().iter().filter_map(Value::number).collect()
}

pub fn columns(results: &Results, names: &[&str]) -> Vec<Column> {
    names.iter().map(|name| results.column(name).unwrap()).collect()
}

pub fn only(results: &Results, condition: &str) -> Results {
    results.clone().filter(&[condition.parse().unwrap()]).unwrap()
}

/// A study of every scenario, selector and model. A selector called "peek" is optimistic.
pub struct Design<'a> {
    /// Each one's name and `n`.
    pub scenarios: Vec<(&'a str, usize)>,
    pub real: bool,
    pub selectors: &'a [&'a str],
    pub models: &'a [&'a str],
    pub replicates: usize,
    pub folds: usize,
}

impl Design<'_> {
    pub fn snapshot(&self) -> Snapshot {
        let scenario = |(index, &(name, rows)): (usize, &(&str, usize))| {
            let data = Id::of(name.into());
            let source = match self.real {
                true => json!({ "table": { "content": data, "values": data } }),
                false => json!({ "generated": { "kind": "hypercube" } }),
            };
            let shape =
                Shape { rows, features: 3, informative: None, positives: rows / 4, ir: 3.0 };
            json!({
                "id": Id(index as u128), "name": name, "shape": shape, "columns": {},
                "source": source, "versions": {},
            })
        };
        let stages =
            self.selectors.iter().flat_map(|it| self.models.iter().map(move |model| (it, model)));
        let pipeline = |(index, (selector, model)): (usize, (&&str, &&str))| {
            json!({
                "id": Id(index as u128), "optimistic": *selector == "peek", "versions": {},
                "labels": { "reducer": "none", "resampler": "none", "selector": selector, "model": model },
                "methods": { "selector": { "kind": selector }, "model": { "kind": model } },
            })
        };
        get(&json!({
            "format": 1, "version": "0.1.0", "seed": 1, "replicates": self.replicates,
            "evaluation": { "folds": self.folds }, "text": self.selectors.concat(),
            "scenarios": Vec::from_iter(self.scenarios.iter().enumerate().map(scenario)),
            "pipelines": Vec::from_iter(stages.enumerate().map(pipeline)),
        }))
    }

    /// `f1` gives each fold's value from the scenario, selector, model and replicate. No values
    /// make a failed row, and `None` a row that is not done.
    pub fn results(&self, f1: impl FnMut([usize; 4]) -> Option<Vec<f64>>) -> Results {
        self.results_of(self.snapshot(), f1)
    }

    /// As [`Self::results`], for an edited [`Self::snapshot`]. A metric `own` has F1's values.
    pub fn results_of(
        &self,
        snapshot: Snapshot,
        mut f1: impl FnMut([usize; 4]) -> Option<Vec<f64>>,
    ) -> Results {
        let metrics = |f1: f64| -> Vec<Option<f64>> {
            let known = [("f1", f1), ("mcc", f1 - 0.2), ("n_selected", 1.0), ("own", f1)];
            snapshot
                .all_metrics()
                .map(|it| Some(known.iter().find(|known| known.0 == it.name)?.1))
                .collect()
        };
        let split = |f1: f64| Split {
            n_train: 80,
            n_test: 20,
            metrics: metrics(f1),
            counts: None,
            chosen: None,
            selected: Some(vec![self.selectors[0].to_owned()]),
            curve: vec![Point { size: 1, f1 }, Point { size: 3, f1: f1 / 2.0 }],
        };
        let rows = (0..snapshot.grid().rows()).filter_map(|index| {
            let slot = snapshot.grid().slot(index);
            let (selector, model) =
                (slot.pipeline / self.models.len(), slot.pipeline % self.models.len());
            let values = f1([slot.scenario, selector, model, slot.replicate])?;
            let message = values.is_empty().then(|| format!("{} broke", self.selectors[0]));
            Some(Row {
                slot,
                metrics: if values.is_empty() {
                    Vec::new()
                } else {
                    metrics(values.iter().sum::<f64>() / values.len() as f64)
                },
                splits: values.into_iter().map(split).collect(),
                predictions: Vec::new(),
                message,
                seconds: 1.0,
            })
        });
        read(&snapshot, &Vec::from_iter(rows))
    }
}

/// The results that have these rows, which are in order.
pub fn read(snapshot: &Snapshot, rows: &[Row]) -> Results {
    let slots: Vec<Slot> = rows.iter().map(|row| row.slot).collect();
    let wanted = Wanted { metrics: Metric::all(snapshot).collect(), folds: true, selections: true };
    let mut reader = Reader::new(snapshot.clone(), &wanted).unwrap();
    reader.take(&stored_batch(snapshot, rows), &slots);
    reader.finish(None)
}

/// The share of a table's intervals that take in `truth`.
pub fn covered(table: &Table, truth: f64) -> f64 {
    let ends = (0..table.rows()).map(|at| row(table, at, ["lower", "upper"]));
    ends.filter(|&[lower, upper]| lower <= truth && truth <= upper).count() as f64
        / table.rows() as f64
}

/// A report that judges methods by `scores`, or else by the usual metrics.
pub fn report_by(results: &Results, scores: &[Metric]) -> Report {
    let resamplings = &Resamplings::default();
    Report::new(Sources {
        results,
        scores,
        conditions: &[],
        resamplings,
        title: "t",
        folder: "a b",
    })
}
