//! Times a replicate without running all of it.

use std::sync::{Mutex, PoisonError};
use std::time::Instant;

use super::tally::{self, Tally};
use super::{Replicate, run_split};
use crate::{Context, Failure, Pipeline};

/// What a part of a replicate showed of the whole.
#[derive(Clone, Debug)]
pub struct Rehearsal {
    /// How long the whole replicate would take.
    pub seconds: f64,
    /// The pipelines that failed, by position.
    pub failures: Vec<(usize, Failure)>,
}

impl Replicate<'_> {
    /// Runs the first split with one inner fold, and scales the time up to all of them. Call it
    /// on a pool of one thread.
    pub fn rehearse(&self, pipelines: &[Pipeline]) -> Result<Rehearsal, Failure> {
        let start = Instant::now();
        let data = Failure::catch("the generator", || self.draw(&Context::new(self.data_seed())))?;
        let splits = self.evaluation.splits(&data.y, self.seed.child("splits"))?;
        let drawing = start.elapsed().as_secs_f64();

        let skipped = Mutex::new(0.0);
        let outcomes = tally::collect(|finished| {
            let tally = Tally::new(pipelines, 1, finished).rehearsing(&skipped);
            let parts = [data.part(&splits[0].train), data.part(&splits[0].test)];
            run_split(&tally.split(0), parts, self.evaluation, self.split_seed(0));
        });
        let skipped = skipped.into_inner().unwrap_or_else(PoisonError::into_inner);
        let split = start.elapsed().as_secs_f64() - drawing + skipped;
        let failures = outcomes
            .into_iter()
            .enumerate()
            .filter_map(|(position, outcome)| Some((position, outcome.splits.err()?)));
        Ok(Rehearsal {
            seconds: drawing + split * splits.len() as f64,
            failures: failures.collect(),
        })
    }
}
