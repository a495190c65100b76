//! A share of the study that is reported as one, and what its design is.

use study::snapshot::SourceRecord;

use crate::figure::layer::MAX_LINES;
use crate::results::{Cell, Column};
use crate::stats::Moments;
use crate::summary::usual_metrics;
use crate::{Metric, Results};

/// With more sources of a kind than this, they are the levels of one part.
const MAX_APART: usize = 2;

pub struct Part {
    pub title: String,
    /// With the study's own stages.
    pub plain: Results,
    /// With the stages that are compared as the one factor `method`.
    pub results: Results,
    pub method: Column,
    /// A cell of the method that the others are set against.
    pub baseline: Cell,
    /// The other stages that vary.
    pub contexts: Vec<Column>,
    /// The scenario's columns that vary. They are the same in `plain` and in `results`.
    pub factors: Vec<Column>,
    /// What methods are judged by, the chief first.
    pub scores: Vec<Metric>,
}

impl Part {
    /// Simulated data first. A part with no value yet is left out.
    pub fn all(results: &Results, scores: &[Metric]) -> Vec<Self> {
        let parts = results.split_by(|cell| results.data_set(cell).is_some()).into_iter();
        let parts = parts.flat_map(|kind| match kind.split(&[Column::DATA]) {
            sources if sources.len() <= MAX_APART => sources
                .into_iter()
                .map(|it| Self::new(it.label(it.first(), Column::DATA), it, scores))
                .collect(),
            sources => {
                let real = kind.data_set(kind.first()).is_some();
                let title = format!(
                    "{} {} data sets",
                    sources.len(),
                    if real { "real" } else { "simulated" }
                );
                vec![Self::new(title, kind, scores)]
            }
        });
        parts.filter(|part| part.results.has(part.scores[0])).collect()
    }

    fn new(title: String, plain: Results, scores: &[Metric]) -> Self {
        let (results, method) = plain.by_method();
        let varying = results.varying().into_iter().filter(|&column| column != method);
        let (contexts, factors) = varying.partition(|&column| results.is_stage(column));
        let baseline = results.usual_baseline(&[method]);
        let mut scores: Vec<Metric> =
            scores.iter().copied().filter(|&it| results.has(it)).collect();
        if scores.is_empty() {
            scores = usual_metrics(&results);
        }
        Self { title, plain, results, method, baseline, contexts, factors, scores }
    }

    /// The metrics that the study asks for and has values of, beyond [`Self::scores`].
    pub fn requested(&self) -> impl Iterator<Item = Metric> {
        let requested = Metric::requested(self.results.snapshot());
        requested.filter(|&it| !self.scores.contains(&it) && self.results.has(it))
    }

    pub fn methods(&self) -> usize {
        self.results.count(&[self.method])
    }

    pub fn label(&self, cell: Cell) -> String {
        self.results.label(cell, self.method)
    }

    /// A method's name in a sentence, where "none" would mislead.
    pub fn phrase(&self, cell: Cell) -> String {
        let name = self.results.describe(cell, &[self.method]);
        if self.label(cell) == "none" { format!("the pipeline with {name}") } else { name }
    }

    pub fn is_real(&self) -> bool {
        self.results.data_set(self.results.first()).is_some()
    }

    /// The scores' names: "F1 and MCC".
    pub fn score_titles(&self) -> String {
        self.scores
            .iter()
            .map(|it| it.title(self.results.snapshot()))
            .collect::<Vec<_>>()
            .join(" and ")
    }

    /// The numeric factor to draw lines over, if one has enough levels.
    pub fn abscissa(&self) -> Option<Column> {
        let results = &self.results;
        let numeric = |&column: &Column| {
            results.scenarios().all(|cells| results.level(cells[0], column).number().is_some())
        };
        let fewest = if self.methods() <= MAX_LINES { 3 } else { 4 };
        let most =
            self.factors.iter().copied().filter(numeric).max_by_key(|&it| results.count(&[it]));
        most.filter(|&column| results.count(&[column]) >= fewest)
    }
}

/// The F1 of calling every row positive, averaged over the scenarios.
pub fn floor(results: &Results) -> f64 {
    let f1 = |cells: &[Cell]| {
        let scenario = results.scenario(cells[0]);
        let flip = match &scenario.source {
            SourceRecord::Generated(generator) => generator.value()["flip"].as_f64().unwrap_or(0.0),
            _ => 0.0,
        };
        let share = scenario.shape.positives as f64 / scenario.shape.rows as f64;
        let share = share * (1.0 - flip) + flip / 2.0;
        2.0 * share / (1.0 + share)
    };
    Moments::of(results.scenarios().map(f1)).mean()
}
