//! Times one job, on fewer rows where the whole would take too long.

use std::sync::Arc;
use std::time::Instant;

use serde_json::json;
use sim_core::evaluate::Rehearsal;
use sim_core::generate::SubsampleSizes;
use sim_core::{Evaluation, Method, Pipeline, Replicate, Seed, Shape, Source};

/// A cut-down job keeps this many minority rows, so that its methods work as they do in full.
const FEWEST_MINORITY_ROWS: usize = 16;
/// This many rows outgrow the caches, so a time that has grown as the rows did goes on doing so.
const ENOUGH_ROWS: usize = 200_000;

/// The timing of one job.
#[derive(Clone, Debug)]
pub(super) struct Trial {
    /// What the whole job takes, and its failures if it ran on all its rows.
    pub rehearsal: Rehearsal,
    /// What rehearsing it on all its rows takes.
    pub effort: f64,
}

/// What the jobs of a study have in common.
pub(super) struct Work {
    pub pipelines: Vec<Pipeline>,
    pub evaluation: Evaluation,
}

impl Work {
    /// Rehearses a job on all its rows.
    pub fn whole(&self, source: &Source, seed: Seed) -> Trial {
        let start = Instant::now();
        let replicate = Replicate { source, evaluation: &self.evaluation, seed };
        let rehearsal = replicate.rehearse(&self.pipelines).unwrap_or_else(|failure| Rehearsal {
            seconds: start.elapsed().as_secs_f64(),
            failures: (0..self.pipelines.len()).map(|index| (index, failure.clone())).collect(),
        });
        Trial { rehearsal, effort: start.elapsed().as_secs_f64() }
    }

    /// Rehearses a job on twice the rows each time, for about `seconds` at most, and reports what
    /// is then known of the whole job.
    pub fn growing(&self, source: &Source, seed: Seed, seconds: f64, mut known: impl FnMut(Trial)) {
        let start = Instant::now();
        let rows = source.shape().rows;
        let halves = (1..usize::BITS).map_while(|halvings| self.cut(source, rows >> halvings));
        let mut sources: Vec<_> = [source.clone()].into_iter().chain(halves).collect();
        let (mut earlier, mut before) = (None, None);
        while let Some(smallest) = sources.pop() {
            let mut trial = self.whole(&smallest, seed);
            let (last, effort) = (trial.rehearsal.seconds, trial.effort);
            // Four times the rows cost 4 times as much if the job is linear, and 16 if quadratic.
            let is_linear = smallest.shape().rows >= ENOUGH_ROWS
                && earlier.is_some_and(|quarter: f64| last < 7.0 * quarter);
            if !sources.is_empty() {
                let half = before.filter(|_| !is_linear);
                let seconds = extrapolate(half, last, sources.len() as i32);
                let rehearsal = Rehearsal { seconds, failures: Vec::new() };
                trial = Trial { rehearsal, effort: effort * seconds / last };
            }
            let next = effort * extrapolate(before, last, 1) / last;
            known(trial);
            if is_linear || start.elapsed().as_secs_f64() + next > seconds {
                return;
            }
            (earlier, before) = (before, Some(last));
        }
    }

    /// The same data with only `rows` rows, if every pipeline can still run on it.
    fn cut(&self, source: &Source, rows: usize) -> Option<Source> {
        let cut = match source {
            Source::Generated(generator) => {
                let mut parameters = json!(generator);
                *parameters.get_mut("n")? = rows.into();
                Source::Generated(Method::from_value(&parameters).ok()?)
            }
            Source::Table(table) | Source::Subsample(table, _) => {
                let shape = source.shape();
                let sizes = SubsampleSizes { n: Some(rows), features: None, ir: None };
                Source::of_table(Arc::clone(table), sizes.of(shape).ok()?)
            }
        };
        let shape @ Shape { positives, .. } = cut.shape();
        let runs = |pipeline: &Pipeline| pipeline.check_against(shape, &self.evaluation).is_ok();
        let is_usable = positives.min(rows - positives) >= FEWEST_MINORITY_ROWS;
        (is_usable && self.pipelines.iter().all(runs)).then_some(cut)
    }
}

/// The time after `doublings` more of the rows, from the times at half the rows and at these.
/// Growth slower than the rows is taken for a fixed cost, and none is faster than their square.
fn extrapolate(half: Option<f64>, last: f64, doublings: i32) -> f64 {
    let times = |growth: f64| (0..doublings).map(|_| growth).product::<f64>();
    match half {
        Some(half) if last > 2.0 * half => last * times((last / half).min(4.0)),
        // The floor holds where a slow start, such as an interpreter's, hides the growth.
        Some(half) => last + 2.0 * (last - half).max(last / 8.0) * (times(2.0) - 1.0),
        None => last * times(2.0),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn linear_quadratic_and_fixed_costs_are_extrapolated_exactly() {
        let costs: [fn(f64) -> f64; 3] = [|n| 3.0 * n, |n| n * n, |n| 50.0 + n];
        for cost in costs {
            assert_eq!(extrapolate(Some(cost(50.0)), cost(100.0), 3), cost(800.0));
        }
    }
}
