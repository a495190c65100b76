//! The rows of one split on their way to a model: prepared, reduced, then resampled.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::fold::{Fold, InnerDesign, InnerSplit, Needs, in_inner_folds, inner_splits};
use super::test_rows::{TestRows, TestSource};
use super::trace::{Node, Trace, in_parallel};
use crate::data::Part;
use crate::pipeline::{Transform, ValidateOn};
use crate::reduce::Reducer;
use crate::resample::{Resampler, require_both_classes};
use crate::{Context, Evaluation, Failure, Method, Pipeline, Sample, Seed, Training};

/// What the whole tree of one split has in common.
#[derive(Clone, Copy)]
pub(super) struct Settings<'a> {
    pub evaluation: &'a Evaluation,
    /// Particular to the split.
    pub seed: Seed,
    /// Whether one inner fold stands for all, to time the work without doing all of it.
    pub is_rehearsal: bool,
}

impl Settings<'_> {
    /// How many of `count` inner folds are made, and of how many.
    fn folds_made(self, count: usize) -> [usize; 2] {
        [if self.is_rehearsal { 1 } else { count }, count]
    }

    /// How many folds each one that is made stands for.
    fn fold_weight(self, count: usize) -> f64 {
        if self.is_rehearsal { count as f64 } else { 1.0 }
    }
}

pub(super) fn reducer_seed(split: Seed) -> Seed {
    split.child("reducer")
}

/// A split's real rows as numbers.
#[derive(Clone)]
pub(super) struct RealRows<'a> {
    pub transform: Transform,
    pub train: Arc<Training>,
    pub test: Option<TestRows<'a>>,
}

impl<'a> RealRows<'a> {
    pub fn prepare(
        train: Part,
        test: Option<TestSource<'a>>,
        scale: bool,
        context: &Context,
    ) -> Result<Self, Failure> {
        require_both_classes(&train.labels(), "the training rows")?;
        let (transform, train) = Transform::prepare(train, scale)?;
        let test = test.map(|source| TestRows::new(source, &transform, context)).transpose()?;
        Ok(Self { transform, train: Arc::new(Training::new(train)), test })
    }

    /// The rows in the reducer's columns.
    pub fn reduced(
        &self,
        reducer: &Method<dyn Reducer>,
        context: &Context,
    ) -> Result<Self, Failure> {
        let Some((transform, train)) = self.transform.reduce(reducer, &self.train, context)? else {
            return Ok(self.clone());
        };
        let test = self.test.as_ref().map(|test| test.reduced(&transform));
        Ok(Self { transform, train: Arc::new(Training::new(train)), test })
    }
}

/// The rows after one candidate of a reducer, with the inner folds that all resamplers share.
pub(super) struct Reduction<'a> {
    pub rows: RealRows<'a>,
    inner: BTreeMap<usize, Node<Vec<InnerSplit>>>,
}

impl<'a> Reduction<'a> {
    pub fn new<'p>(
        prepared: &RealRows<'a>,
        reducer: &Method<dyn Reducer>,
        pipelines: impl Iterator<Item = &'p Pipeline>,
        settings: Settings,
        trace: &mut Trace,
    ) -> Result<Self, Failure> {
        let rows = trace.run(reducer.name(), reducer_seed(settings.seed), |context| {
            prepared.reduced(reducer, context)
        })?;
        let designs = inner_designs(pipelines, settings.evaluation).into_iter();
        let of_real_rows = designs.filter(|design| design.validate_on == ValidateOn::Real);
        let split = |InnerDesign { count, .. }| {
            (count, Node::new(|trace| split_rows(&rows.train, count, settings, trace)))
        };
        let inner = of_real_rows.map(split).collect();
        Ok(Self { rows, inner })
    }
}

fn inner_designs<'p>(
    pipelines: impl Iterator<Item = &'p Pipeline>,
    evaluation: &Evaluation,
) -> BTreeSet<InnerDesign> {
    pipelines.filter(|it| it.is_validated()).map(|it| InnerDesign::of(it, evaluation)).collect()
}

fn split_rows(
    rows: &Sample,
    count: usize,
    settings: Settings,
    trace: &mut Trace,
) -> Result<Vec<InnerSplit>, Failure> {
    trace.weighted(settings.fold_weight(count), |trace| {
        trace.run("splitting", settings.seed, |_| {
            inner_splits(rows, settings.folds_made(count), settings.seed)
        })
    })
}

/// The inner cross-validation of one reducer and resampler.
pub(super) struct InnerFolds<'a> {
    /// Each fold's rows to learn from, and its rows to score.
    folds: Vec<(Fold<'a>, Arc<Sample>)>,
    weight: f64,
}

impl<'a> InnerFolds<'a> {
    /// Does `work` in each fold, in parallel.
    pub fn each<T: Send>(
        &self,
        trace: &mut Trace,
        work: impl Fn(&Fold<'a>, &Sample, &mut Trace) -> T + Sync,
    ) -> Vec<T> {
        trace.weighted(self.weight, |trace| {
            trace.each(&self.folds, |(fold, held_out), trace| work(fold, held_out, trace))
        })
    }
}

/// The rows after one candidate of a reducer and one of a resampler.
pub(super) struct Resampling<'a> {
    pub rows: &'a RealRows<'a>,
    /// All the training rows.
    pub outer: Node<Fold<'a>>,
    inner: BTreeMap<InnerDesign, Node<InnerFolds<'a>>>,
}

impl<'a> Resampling<'a> {
    pub fn new(
        reduction: &'a Reduction<'a>,
        resampler: &'a Method<dyn Resampler>,
        pipelines: &[&'a Pipeline],
        settings: Settings,
    ) -> Self {
        let (rows, evaluation) = (&reduction.rows, settings.evaluation);
        let needs = Needs::of(pipelines.iter().copied(), evaluation);
        let outer = Node::new(|trace| {
            Fold::new(&rows.train, Some(resampler), &needs, settings.seed, trace)
        });
        let inner_folds = |design: InnerDesign, trace: &mut Trace| {
            let of_resampled_rows;
            let (splits, resampler) = match design.validate_on {
                ValidateOn::Real => (reduction.inner[&design.count].take(trace)?, Some(resampler)),
                ValidateOn::Resampled => {
                    let resampled = &outer.take(trace)?.training;
                    of_resampled_rows = split_rows(resampled, design.count, settings, trace)?;
                    (&of_resampled_rows, None)
                }
            };
            let users = pipelines
                .iter()
                .filter(|it| it.is_validated() && InnerDesign::of(it, evaluation) == design);
            let (needs, weight) =
                (Needs::of(users.copied(), evaluation), settings.fold_weight(design.count));
            let fold = |split: &InnerSplit, trace: &mut Trace| {
                Ok((
                    Fold::new(&split.train, resampler, &needs, split.seed, trace)?,
                    Arc::clone(&split.held_out),
                ))
            };
            let folds = trace.weighted(weight, |trace| trace.each(splits, fold));
            Ok(InnerFolds { folds: folds.into_iter().collect::<Result<_, _>>()?, weight })
        };
        let designs = inner_designs(pipelines.iter().copied(), evaluation);
        let inner =
            in_parallel(designs, |design| (design, Node::new(|trace| inner_folds(design, trace))));
        Self { rows, outer, inner: inner.into_iter().collect() }
    }

    /// The inner folds of a pipeline that is validated.
    pub fn inner(
        &self,
        design: InnerDesign,
        trace: &mut Trace,
    ) -> Result<&InnerFolds<'a>, Failure> {
        self.inner[&design].take(trace).map_err(in_inner_folds)
    }
}
