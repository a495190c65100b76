//! What each fold adds to a metric that comes from the sum of the folds' confusion counts.

use sim_core::metrics::{Confusion, Evidence, MetricColumn};
use sim_core::{Context, Seed};

use crate::stats::pseudo_values;

/// The pseudo-value of each of `folds`. No metric is ever taken of one fold alone, which may lack a
/// class.
pub(super) fn fold_values(formula: &MetricColumn, folds: &[Confusion]) -> Vec<f64> {
    let context = Context::new(Seed::new(0));
    let value = |counts: Confusion| {
        let value = formula.metric.value(&Evidence::of_counts(counts), &context);
        value.ok().flatten().unwrap_or(f64::NAN)
    };
    let all: Confusion = folds.iter().copied().sum();
    let without = |fold: &Confusion| {
        value(std::array::from_fn(|at| all.counts()[at] - fold.counts()[at]).into())
    };
    pseudo_values(value(all), &Vec::from_iter(folds.iter().map(without))).collect()
}
