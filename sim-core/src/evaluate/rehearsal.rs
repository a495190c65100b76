//! Times a replicate without running all of it.

use super::replicate::{Purpose, Replicate};
use super::trace::Trace;
use crate::{Failure, Pipeline};

/// What a part of a replicate showed of the whole.
#[derive(Clone, Debug)]
pub struct Rehearsal {
    /// How long the whole replicate would take on one thread.
    pub seconds: f64,
    /// The pipelines that failed, by position.
    pub failures: Vec<(usize, Failure)>,
}

impl Replicate<'_> {
    /// Runs the first split with one inner fold, and scales the time up to all of them.
    ///
    /// # Errors
    /// If the data cannot be drawn or split.
    pub fn rehearse(&self, pipelines: &[Pipeline]) -> Result<Rehearsal, Failure> {
        let (mut drawing, mut split) = (Trace::default(), Trace::default());
        let drawn = self.draw(&mut drawing)?;
        let leaves = self.run_split(&drawn, 0, pipelines, Purpose::Rehearsal, &|_| ());
        leaves.iter().for_each(|leaf| split.add(&leaf.trace));
        Ok(Rehearsal {
            seconds: drawing.cost.seconds()
                + split.cost.seconds() * drawn.splits.iter().len() as f64,
            failures: leaves
                .into_iter()
                .filter_map(|leaf| Some((leaf.member, leaf.result.err()?)))
                .collect(),
        })
    }
}
