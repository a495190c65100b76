//! The methods of a comparison, its baseline, and the rows that they share.

use std::collections::BTreeMap;

use study::{CRITERION, VALIDATE_ON};

use crate::results::{Cell, Column};
use crate::stats::Series;
use crate::words::listed;
use crate::{Refusal, Results};

const MAX_LISTED: usize = 10;

/// Methods to compare, within each of some groups.
#[derive(Clone, Debug)]
pub struct Comparison<'a> {
    pub(super) results: &'a Results,
    /// The stages, or keys of the evaluation, that make up a method.
    pub(super) between: Vec<Column>,
    /// The settings that follow from the method, so that pairs cannot agree in them: a holdout has
    /// no `folds`, and a pipeline that chooses nothing has no `criterion`.
    pub(super) implied: Vec<Column>,
    pub(super) by: Vec<Column>,
    /// Any cell of the baseline.
    pub(super) baseline: Cell,
}

impl<'a> Comparison<'a> {
    /// Compares the levels of the factors `between`, apart for each combination of `by`.
    /// `baseline` has a label for each of those. The design suggests what is left out.
    pub fn new(
        results: &'a Results,
        between: Option<Vec<Column>>,
        mut by: Vec<Column>,
        baseline: Option<&str>,
    ) -> Result<Self, Refusal> {
        let between = between.unwrap_or_else(|| results.stages_of(baseline));
        if let Some(&column) = between.iter().find(|&&column| !results.is_paired(column)) {
            return Err(Refusal(format!(
                "the levels of `{}` have different data, so they cannot be paired; \
                 compare a stage or a key of the evaluation, or set them side by side with `summary`",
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
        let is_setting = |column| {
            results.is_evaluation(column)
                || [CRITERION, VALIDATE_ON].contains(&results.name(column))
        };
        let mut implied = results.varying();
        implied.retain(|&it| {
            is_setting(it) && !between.contains(&it) && results.determines(&between, it)
        });
        by.retain(|column| !between.contains(column) && !implied.contains(column));
        Ok(Self { results, between, implied, by, baseline })
    }

    /// The levels of one factor against that of `baseline`.
    pub(crate) fn against(
        results: &'a Results,
        method: Column,
        by: &[Column],
        baseline: Cell,
    ) -> Self {
        Self { results, between: vec![method], implied: Vec::new(), by: by.to_vec(), baseline }
    }

    pub(super) fn is_baseline(&self, method: &Results) -> bool {
        method.key(method.first(), &self.between) == method.key(self.baseline, &self.between)
    }

    pub(super) fn label(&self, cell: Cell) -> String {
        let levels = self.between.iter().map(|&column| self.results.level(cell, column).exact());
        let labels: Vec<String> = levels.filter(|label| !label.is_empty()).collect();
        if labels.is_empty() {
            self.results.describe(cell, &self.implied)
        } else {
            labels.join(", ")
        }
    }

    /// A method's cells by their sample, evaluation and other stages, which paired cells share.
    pub(super) fn settings(&self, method: &Results) -> BTreeMap<(usize, Vec<u32>), Cell> {
        let mut others: Vec<Column> = method.columns().filter(|&it| method.is_paired(it)).collect();
        others.retain(|column| !self.between.contains(column) && !self.implied.contains(column));
        method
            .cells()
            .iter()
            .map(|&it| ((method.sample(it), method.key(it, &others)), it))
            .collect()
    }

    /// A sentence on the groups that have the baseline and no other method, if there are any.
    pub(crate) fn lone_baselines(&self) -> Option<String> {
        let mut groups = self.results.split(&self.by);
        groups.retain(|group| group.count(&self.between) == 1 && self.is_baseline(group));
        let names =
            groups.iter().map(|group| format!("({})", group.describe(group.first(), &self.by)));
        let names = listed(names.collect(), MAX_LISTED);
        (!groups.is_empty())
            .then(|| format!("Left out, since only the baseline ran there: {names}."))
    }
}

/// What methods are compared by: a row's `value`, or its distance from the metric's `target`.
pub(super) fn compared(value: f64, target: Option<f64>) -> f64 {
    target.map_or(value, |target| (value - target).abs())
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
