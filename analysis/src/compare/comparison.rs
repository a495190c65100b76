//! The methods of a comparison, its baseline, and the rows that they share.

use std::collections::BTreeMap;

use crate::results::{Cell, Column};
use crate::stats::Series;
use crate::{Refusal, Results};

/// Methods to compare, within each of some groups.
#[derive(Clone, Debug)]
pub struct Comparison<'a> {
    pub(super) results: &'a Results,
    /// The stages that make up a method.
    pub(super) between: Vec<Column>,
    pub(super) by: Vec<Column>,
    /// Any cell of the baseline.
    pub(super) baseline: Cell,
}

impl<'a> Comparison<'a> {
    /// Compares the levels of the stages `between`, apart for each combination of `by`.
    /// `baseline` has a label for each of those stages. The design suggests what is left out.
    pub fn new(
        results: &'a Results,
        between: Option<Vec<Column>>,
        mut by: Vec<Column>,
        baseline: Option<&str>,
    ) -> Result<Self, Refusal> {
        let between = between.unwrap_or_else(|| results.stages_of(baseline));
        if let Some(&column) = between.iter().find(|&&column| !results.is_stage(column)) {
            return Err(Refusal(format!(
                "the levels of `{}` have different data, so they cannot be paired; \
                 compare a stage, or set them side by side with `summary`",
                results.name(column)
            )));
        }
        if results.count(&between) < 2 {
            return Err(Refusal("these cells have only one method, so nothing to compare".into()));
        }
        let baseline = match baseline {
            Some(typed) => results.method_named(&between, typed)?,
            None => results.usual_baseline(&between),
        };
        by.retain(|column| !between.contains(column));
        Ok(Self { results, between, by, baseline })
    }

    /// The levels of one factor against that of `baseline`.
    pub(crate) fn against(
        results: &'a Results,
        method: Column,
        by: &[Column],
        baseline: Cell,
    ) -> Self {
        Self { results, between: vec![method], by: by.to_vec(), baseline }
    }

    pub(super) fn is_baseline(&self, method: &Results) -> bool {
        method.key(method.first(), &self.between) == method.key(self.baseline, &self.between)
    }

    pub(super) fn label(&self, cell: Cell) -> String {
        let labels = self.between.iter().map(|&column| self.results.level(cell, column).exact());
        labels.collect::<Vec<_>>().join(", ")
    }

    /// A method's cells by their scenario and other stages, which paired cells share.
    pub(super) fn settings(&self, method: &Results) -> BTreeMap<(usize, Vec<u32>), Cell> {
        let others = self.results.other_stages(&self.between);
        method.cells().iter().map(|&it| ((it.scenario, method.key(it, &others)), it)).collect()
    }
}

/// The replicates in which every one of `series` has a value, each with its positions in them.
pub(super) fn shared_rows(series: &[Series], mut visit: impl FnMut(u32, &[usize])) {
    let mut positions = vec![0; series.len()];
    for &replicate in series[0].replicates {
        let whole = series.iter().zip(&mut positions).all(|(series, at)| {
            *at += series.replicates[*at..].iter().take_while(|&&it| it < replicate).count();
            series.replicates.get(*at) == Some(&replicate) && !series.values[*at].is_nan()
        });
        if whole {
            visit(replicate, &positions);
        }
    }
}
