//! Runs pipelines on one replicate of a scenario, doing the work that they share once.
//!
//! Pipelines branch like a tree: by split, then reducer, resampler and model. Branches run on the
//! current rayon pool. A stage's seed names the split and the stage, never the pipeline, so
//! comparisons are paired and no result depends on its companions.

mod fold;
mod outcome;
mod path;
mod rehearsal;
mod selection;
mod tally;

use std::sync::Arc;

use rayon::prelude::*;

pub use fold::Inputs;
pub use outcome::{Outcome, SplitOutcome};
pub use rehearsal::Rehearsal;

use crate::data::Part;
use crate::generate::{Generator, Subsample};
use crate::{Context, Dataset, Evaluation, Failure, Method, Pipeline, Seed, Shape};
use fold::{Folds, Prepared};
use tally::{Branch, Tally};

/// Where a scenario's rows come from.
#[derive(Clone, Debug)]
pub enum Source {
    /// Drawn anew in each replicate.
    Generated(Method<dyn Generator>),
    /// The same rows in each replicate, split anew.
    Table(Arc<Dataset>),
    /// Some of a table's rows and features, drawn anew in each replicate.
    Subsample(Arc<Dataset>, Subsample),
}

impl Source {
    /// A table, or a subsample of it.
    pub fn of_table(table: Arc<Dataset>, subsample: Option<Subsample>) -> Self {
        match subsample {
            Some(subsample) => Self::Subsample(table, subsample),
            None => Self::Table(table),
        }
    }

    /// The most columns that a pipeline gets from it: one for each numeric feature, and one for
    /// each level of a categorical feature.
    pub fn most_columns(&self) -> usize {
        let features = self.shape().features;
        let (Self::Table(table) | Self::Subsample(table, _)) = self else { return features };
        let mut widths: Vec<usize> =
            table.features.iter().map(|it| it.levels.as_ref().map_or(1, Vec::len)).collect();
        // A subsample may draw the widest features.
        widths.sort_unstable();
        widths.iter().rev().take(features).sum()
    }

    /// Its sizes.
    pub fn shape(&self) -> Shape {
        match self {
            Self::Generated(generator) => generator.shape(),
            Self::Table(table) => table.shape(),
            Self::Subsample(_, subsample) => subsample.shape(),
        }
    }
}

/// One replicate of one scenario.
#[derive(Clone, Copy, Debug)]
pub struct Replicate<'a> {
    /// The scenario's rows.
    pub source: &'a Source,
    /// How they are split and prepared.
    pub evaluation: &'a Evaluation,
    /// Particular to the scenario and the replicate.
    pub seed: Seed,
}

impl Replicate<'_> {
    /// Calls `finished` once for each pipeline, with its position, as soon as it is done. A
    /// method that fails or panics fails its own pipelines and no others.
    pub fn run(&self, pipelines: &[Pipeline], finished: &(dyn Fn(usize, Outcome) + Sync)) {
        let tally = Tally::new(pipelines, self.evaluation.folds.unwrap_or(1), finished);
        let drawn = tally.every_split().step("the generator", self.data_seed(), |context| {
            let data = self.draw(context)?;
            Ok((self.evaluation.splits(&data.y, self.seed.child("splits"))?, data))
        });
        let Some((splits, data)) = drawn else { return };
        splits.par_iter().enumerate().for_each(|(index, split)| {
            let parts = [data.part(&split.train), data.part(&split.test)];
            run_split(&tally.split(index), parts, self.evaluation, self.split_seed(index));
        });
    }

    /// The outcome of each pipeline, in order.
    pub fn outcomes(&self, pipelines: &[Pipeline]) -> Vec<Outcome> {
        tally::collect(|finished| self.run(pipelines, finished))
    }

    /// The rows that `pipeline` sees in each split, for checking a result elsewhere.
    pub fn inputs(&self, pipeline: &Pipeline) -> Result<Vec<Inputs>, Failure> {
        self.first_inputs(pipeline, usize::MAX)
    }

    /// As [`Self::inputs`], for no more than `count` splits.
    pub fn first_inputs(&self, pipeline: &Pipeline, count: usize) -> Result<Vec<Inputs>, Failure> {
        let data = self.draw(&Context::new(self.data_seed()))?;
        let splits = self.evaluation.splits(&data.y, self.seed.child("splits"))?;
        let inputs = splits.iter().enumerate().map(|(index, split)| {
            let (train, test) = (data.take(&split.train), data.take(&split.test));
            Inputs::new(train, test, pipeline, self.evaluation.scale, self.split_seed(index))
        });
        inputs.take(count).collect()
    }

    fn draw(&self, context: &Context) -> Result<Arc<Dataset>, Failure> {
        match self.source {
            Source::Generated(generator) => generator.generate(context).map(Arc::new),
            Source::Table(table) => Ok(Arc::clone(table)),
            Source::Subsample(table, subsample) => {
                Ok(Arc::new(subsample.draw(table, context.seed)))
            }
        }
    }

    fn data_seed(&self) -> Seed {
        self.seed.child("data")
    }

    fn split_seed(&self, index: usize) -> Seed {
        self.seed.nth("split", index)
    }
}

/// The outcome of each pipeline on training and test rows that the caller chose.
pub fn on_split(
    (train, test): (&Dataset, &Dataset),
    pipelines: &[Pipeline],
    evaluation: &Evaluation,
    seed: Seed,
) -> Vec<Outcome> {
    tally::collect(|finished| {
        let tally = Tally::new(pipelines, 1, finished);
        run_split(&tally.split(0), [train.whole(), test.whole()], evaluation, seed);
    })
}

fn run_split(all: &Branch, parts: [Part; 2], evaluation: &Evaluation, seed: Seed) {
    let prepared = all.step("preparation", seed, |_| Prepared::new(parts, evaluation.scale));
    let Some(prepared) = prepared else { return };
    all.fork(
        |pipeline| &pipeline.reducer,
        |reducer, branch| {
            let reduced = branch.step(reducer.name(), fold::reducer_seed(seed), |context| {
                prepared.reduced(&**reducer, context)
            });
            let Some(reduced) = reduced else { return };
            let rows = reduced.as_ref().unwrap_or(&prepared);
            branch.fork(
                |pipeline| &pipeline.resampler,
                |resampler, branch| {
                    let Some(folds) = Folds::new(rows, resampler, branch, evaluation, seed) else {
                        return;
                    };
                    branch.fork(
                        |pipeline| &pipeline.model,
                        |model, branch| selection::run(&folds, model, branch),
                    );
                },
            );
        },
    );
}
