//! One replicate of a scenario: its data, its splits, and each pipeline's outcome over them.

use std::sync::Arc;

use super::branch::Leaf;
use super::outcome::{Outcome, SplitOutcome};
use super::rows::Settings;
use super::source::Source;
use super::test_rows::{IndependentSample, TestSource};
use super::trace::{Trace, in_parallel};
use super::tree::Tree;
use crate::metrics::MetricSet;
use crate::pipeline::FittedPipeline;
use crate::split::{Design, Splits};
use crate::{Dataset, Evaluation, Failure, Pipeline, Seed};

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

/// A replicate's rows, and how they are split.
pub(super) struct Drawn {
    pub data: Arc<Dataset>,
    pub splits: Splits,
    pub independent: Option<IndependentSample>,
}

/// How much of a split's work is done, and what is kept of it.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Purpose {
    /// Rows of results.
    Rows,
    /// Outcomes with every score.
    Scores,
    /// Timing.
    Rehearsal,
}

impl Replicate<'_> {
    /// Calls `finished` once for each pipeline, with its position and its outcome, which has
    /// scores only if the evaluation keeps predictions. A method that fails or panics fails its own
    /// pipelines and no others.
    pub fn run(&self, pipelines: &[Pipeline], finished: &(dyn Fn(usize, Outcome) + Sync)) {
        self.evaluate(pipelines, Purpose::Rows, Some(finished));
    }

    /// The outcome of each pipeline, in order, with its scores.
    pub fn outcomes(&self, pipelines: &[Pipeline]) -> Vec<Outcome> {
        self.evaluate(pipelines, Purpose::Scores, None)
    }

    /// The seed from which [`fit`] repeats the fit of one split.
    pub fn split_seed(&self, index: usize) -> Seed {
        self.seed.nth("split", index)
    }

    /// The outcomes that were not given to `finished`.
    fn evaluate(
        &self,
        pipelines: &[Pipeline],
        purpose: Purpose,
        finished: Option<&(dyn Fn(usize, Outcome) + Sync)>,
    ) -> Vec<Outcome> {
        let (set, mut drawing) = (self.evaluation.metric_set(), Trace::default());
        let drawn = self.draw(&mut drawing);
        let outcome = |splits: Vec<SplitResult>| combine(&set, self.evaluation, &drawing, splits);
        let outcomes = match (drawn, finished) {
            (Err(failure), _) => vec![outcome(vec![SplitResult::failed(failure)]); pipelines.len()],
            // With one split, a pipeline's row need not wait for the others.
            (Ok(drawn), Some(finished)) if drawn.splits.iter().len() == 1 => {
                let report = |leaf: &Leaf<SplitOutcome>| {
                    finished(leaf.member, outcome(vec![SplitResult::of(leaf)]))
                };
                self.run_split(&drawn, 0, pipelines, purpose, &report);
                return Vec::new();
            }
            (Ok(drawn), _) => {
                let run = |index| {
                    Vec::from_iter(
                        self.run_split(&drawn, index, pipelines, purpose, &|_| ())
                            .iter()
                            .map(SplitResult::of),
                    )
                };
                let splits = in_parallel(0..drawn.splits.iter().len(), run);
                let mut splits: Vec<_> = splits.into_iter().map(Vec::into_iter).collect();
                pipelines
                    .iter()
                    .map(|_| outcome(splits.iter_mut().filter_map(Iterator::next).collect()))
                    .collect()
            }
        };
        let Some(finished) = finished else { return outcomes };
        outcomes.into_iter().enumerate().for_each(|(member, outcome)| finished(member, outcome));
        Vec::new()
    }

    pub(super) fn draw(&self, trace: &mut Trace) -> Result<Drawn, Failure> {
        trace.run("the generator", self.data_seed(), |context| {
            let design =
                self.source.design(self.evaluation).map_err(|invalid| Failure(invalid.message))?;
            let data = self.source.draw(context)?;
            let splits =
                design.splits(&data.y, data.groups.as_deref(), self.seed.child("splits"))?;
            let independent = match (design, self.source) {
                (Design::Independent { rows }, Source::Generated(generator)) => {
                    Some(IndependentSample {
                        population: generator.population(context)?,
                        rows,
                        features: data.features.len(),
                        seed: self.seed.child("test sample"),
                    })
                }
                _ => None,
            };
            Ok(Drawn { data, splits, independent })
        })
    }

    pub(super) fn run_split(
        &self,
        drawn: &Drawn,
        index: usize,
        pipelines: &[Pipeline],
        purpose: Purpose,
        observer: &(dyn Fn(&Leaf<SplitOutcome>) + Sync),
    ) -> Vec<Leaf<SplitOutcome>> {
        let split = drawn.splits.get(index);
        let test = drawn
            .independent
            .as_ref()
            .map_or(TestSource::Part(drawn.data.part(&split.test)), TestSource::Independent);
        let settings = Settings {
            evaluation: self.evaluation,
            seed: self.split_seed(index),
            is_rehearsal: purpose == Purpose::Rehearsal,
        };
        let set = self.evaluation.metric_set();
        let positions =
            self.evaluation.predictions.then(|| self.test_positions(drawn, &split.test));
        let keeps_scores = purpose == Purpose::Scores || positions.is_some();
        let tree = Tree {
            settings,
            conclude: &|ending, context| {
                let outcome = SplitOutcome::new(ending, &set, keeps_scores, context)?;
                Ok(SplitOutcome { test_positions: positions.clone(), ..outcome })
            },
        };
        tree.run(pipelines, (drawn.data.part(&split.train), Some(test)), observer)
    }

    /// The [`SplitOutcome::test_positions`] of the drawn rows `test`.
    fn test_positions(&self, drawn: &Drawn, test: &[usize]) -> Arc<[u32]> {
        let apart = drawn.independent.as_ref().map_or(drawn.data.test_rows, |sample| sample.rows);
        match self.source {
            _ if apart > 0 => (0..apart as u32).collect(),
            Source::Subsample(table, subsample) => {
                let in_table = subsample.rows(table, &mut self.data_seed().stream());
                test.iter().map(|&row| in_table[row] as u32).collect()
            }
            _ => test.iter().map(|&row| row as u32).collect(),
        }
    }

    fn data_seed(&self) -> Seed {
        self.seed.child("data")
    }
}

/// What one split adds to an outcome.
struct SplitResult {
    result: Result<SplitOutcome, Failure>,
    notes: std::collections::BTreeSet<String>,
    seconds: f64,
}

impl SplitResult {
    fn of(Leaf { result, trace, .. }: &Leaf<SplitOutcome>) -> Self {
        Self { result: result.clone(), notes: trace.notes.clone(), seconds: trace.cost.seconds() }
    }

    fn failed(failure: Failure) -> Self {
        Self { result: Err(failure), notes: Default::default(), seconds: 0.0 }
    }
}

fn combine(
    set: &MetricSet,
    evaluation: &Evaluation,
    drawing: &Trace,
    parts: Vec<SplitResult>,
) -> Outcome {
    let seconds = drawing.cost.seconds() + parts.iter().map(|part| part.seconds).sum::<f64>();
    let mut notes: std::collections::BTreeSet<String> =
        parts.iter().flat_map(|part| &part.notes).chain(&drawing.notes).cloned().collect();
    let splits: Result<Vec<SplitOutcome>, Failure> =
        parts.into_iter().map(|part| part.result).collect();
    let lacks_positives = |split: &SplitOutcome| {
        split.counts.is_some_and(|it| it.true_positives + it.false_negatives == 0)
    };
    if !evaluation.is_pooled() && splits.iter().flatten().any(lacks_positives) {
        notes.insert(
            "the test rows of a split have no positive row, so its F1 and MCC are 0".to_owned(),
        );
    }
    let pooled = splits.as_ref().ok().filter(|_| evaluation.is_pooled());
    let pooled = pooled.and_then(|splits| splits.iter().map(|split| split.counts).sum());
    let metrics =
        set.over(&Vec::from_iter(splits.iter().flatten().map(|split| &split.metrics)), pooled);
    Outcome { splits, metrics, notes, seconds }
}

/// Fits `pipeline` to every row of `train`, exactly as a study fits it to a split's training rows.
/// Of `evaluation` it uses `scale` and `inner_folds`.
///
/// # Errors
/// If its methods cannot work together, or one of them fails.
pub fn fit(
    pipeline: &Pipeline,
    train: &Dataset,
    evaluation: &Evaluation,
    seed: Seed,
) -> Result<FittedPipeline, Failure> {
    pipeline.check().map_err(|invalid| Failure(invalid.message))?;
    let tree = Tree {
        settings: Settings { evaluation, seed, is_rehearsal: false },
        conclude: &|ending, _| Ok(ending.fitted),
    };
    let Leaf { result, trace, .. } =
        tree.run(std::slice::from_ref(pipeline), (train.whole(), None), &|_| ()).remove(0);
    Ok(FittedPipeline { notes: trace.notes, ..result? })
}
