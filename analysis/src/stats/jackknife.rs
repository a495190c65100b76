//! Gives each fold a value of a statistic that only the folds together have.

use super::describe::Moments;

/// Tukey's pseudo-values of the statistic `whole`, from its value without each fold in turn, moved
/// so that their mean is `whole`. Those of a plain mean are the folds' own values.
pub fn pseudo_values(whole: f64, without_each: &[f64]) -> impl Iterator<Item = f64> {
    let centre = Moments::of(without_each.iter().copied()).mean();
    let others = without_each.len() as f64 - 1.0;
    without_each.iter().map(move |without| whole + others * (centre - without))
}
