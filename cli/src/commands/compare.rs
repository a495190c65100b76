//! `skewlab compare`.

use analysis::compare::Comparison;
use analysis::results::Column;

use crate::analyse::{Input, Metrics, Output, columns};
use crate::error::Result;

/// Test methods against a baseline on paired rows, or rank them across scenarios
#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    input: Input,
    #[command(flatten)]
    metrics: Metrics,
    /// The stages, or keys of the evaluation, whose levels are compared [default: the stage of
    /// --baseline, else the one with the most levels]
    #[arg(long, value_name = "FACTORS", value_delimiter = ',')]
    between: Vec<String>,
    /// The label to compare with, one for each stage [default: `none`, else the first in the study]
    #[arg(long, value_name = "LABEL")]
    baseline: Option<String>,
    /// The factors to compare within, `all` or `none`; the others are averaged over [default: the
    /// other stages, and `data` unless ranking]
    #[arg(long, value_name = "FACTORS", value_delimiter = ',')]
    by: Vec<String>,
    /// Mean ranks across scenarios or data sets, with Friedman's, Nemenyi's and Wilcoxon's tests
    #[arg(long)]
    ranks: bool,
    /// Wilcoxon's and Nemenyi's tests of every pair, across scenarios or data sets
    #[arg(long, conflicts_with = "ranks")]
    pairs: bool,
    #[command(flatten)]
    output: Output,
}

impl Arguments {
    pub fn run(self) -> Result {
        let ranking = self.ranks || self.pairs;
        let (results, metrics) = self.metrics.read(&self.input, !ranking)?;
        let by = columns(&results, &self.by)?.unwrap_or_else(|| {
            results.coarse().into_iter().filter(|&it| !ranking || it != Column::DATA).collect()
        });
        let between = columns(&results, &self.between)?;
        let comparison = Comparison::new(&results, between, by, self.baseline.as_deref())?;
        let precision = self.output.precision();
        let table = match (self.ranks, self.pairs) {
            (true, _) => comparison.ranks(&metrics, precision)?,
            (_, true) => comparison.all_pairs(&metrics, precision)?,
            _ => comparison.paired(&metrics, precision),
        };
        self.output.write(&table)
    }
}
