//! One set of training rows after resampling, with the work on them that all models share.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::trace::{Node, Trace, in_parallel};
use crate::metrics::Metric;
use crate::model::Model;
use crate::pipeline::ValidateOn;
use crate::rank::{self, Ranked, Ranking};
use crate::resample::{Resampler, require_both_classes};
use crate::select::{InnerRows, Order, Selecting, Selector, Strategy};
use crate::split::Design;
use crate::{Evaluation, Failure, Method, Pipeline, Sample, Seed, Training};

/// Which inner cross-validation a pipeline has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct InnerDesign {
    pub count: usize,
    pub validate_on: ValidateOn,
}

impl InnerDesign {
    pub fn of(pipeline: &Pipeline, evaluation: &Evaluation) -> Self {
        Self { count: pipeline.fold_count(evaluation), validate_on: pipeline.validate_on }
    }
}

/// One inner fold before resampling. Every resampler has the same.
pub(super) struct InnerSplit {
    pub train: Arc<Training>,
    pub held_out: Arc<Sample>,
    pub seed: Seed,
}

/// The first `wanted` of `count` stratified folds of `rows`, whose seed is `seed`.
pub(super) fn inner_splits(
    rows: &Sample,
    [wanted, count]: [usize; 2],
    seed: Seed,
) -> Result<Vec<InnerSplit>, Failure> {
    let seed = seed.nth("inner folds", count);
    let splits =
        Design::Folds { count, stratify: true }.splits(&rows.y, rows.groups.as_deref(), seed)?;
    let split = |(index, split): (usize, crate::split::Split)| InnerSplit {
        train: Arc::new(Training::new(rows.take(&split.train))),
        held_out: Arc::new(rows.take(&split.test)),
        seed: seed.nth("fold", index),
    };
    Ok(splits.iter().take(wanted).enumerate().map(split).collect())
}

pub(super) fn resampler_seed(fold: Seed) -> Seed {
    fold.child("resampler")
}

/// A selector that finds its own subset, with all else that decides the subset but the model.
#[derive(Clone, Copy)]
pub(super) struct SubsetQuery<'a> {
    pub selector: &'a Method<dyn Selector>,
    pub criterion: &'a Method<dyn Metric>,
    pub design: InnerDesign,
}

impl<'a> SubsetQuery<'a> {
    fn key(&self) -> (&'a str, &'a str, InnerDesign) {
        (self.selector.identity(), self.criterion.identity(), self.design)
    }
}

/// The rankings and subsets that some pipelines need, whatever their models.
#[derive(Default)]
pub(super) struct Needs<'a> {
    rankings: BTreeMap<&'a str, &'a Method<dyn Ranking>>,
    subsets: BTreeMap<(&'a str, &'a str, InnerDesign), SubsetQuery<'a>>,
}

impl<'a> Needs<'a> {
    pub fn of(pipelines: impl Iterator<Item = &'a Pipeline>, evaluation: &Evaluation) -> Self {
        let mut needs = Self::default();
        for pipeline in pipelines {
            for selector in pipeline.selector.candidates() {
                match selector.strategy() {
                    Strategy::Path(Order::Ranked(ranking), _) => {
                        _ = needs.rankings.insert(ranking.identity(), ranking)
                    }
                    Strategy::Subset(subset) if !subset.uses_model() => {
                        let design = InnerDesign::of(pipeline, evaluation);
                        let query =
                            SubsetQuery { selector, criterion: &pipeline.criterion, design };
                        needs.subsets.insert(query.key(), query);
                    }
                    _ => {}
                }
            }
        }
        needs
    }
}

/// Resampled rows to learn from.
pub(super) struct Fold<'a> {
    pub training: Arc<Training>,
    pub seed: Seed,
    real: Arc<Training>,
    /// `None` if the rows were resampled before they were split.
    resampler: Option<&'a Method<dyn Resampler>>,
    rankings: BTreeMap<&'a str, Node<Ranked>>,
    subsets: BTreeMap<(&'a str, &'a str, InnerDesign), Node<Vec<usize>>>,
}

impl<'a> Fold<'a> {
    /// Resamples `real`, and then finds what `needs` asks for.
    pub fn new(
        real: &Arc<Training>,
        resampler: Option<&'a Method<dyn Resampler>>,
        needs: &Needs<'a>,
        seed: Seed,
        trace: &mut Trace,
    ) -> Result<Self, Failure> {
        let training = match resampler {
            Some(resampler) => {
                Arc::new(trace.run(resampler.name(), resampler_seed(seed), |context| {
                    let resampled = Training::resampled(real, &resampler.resample(real, context)?);
                    require_both_classes(&resampled.y, "the resampled rows").map(|()| resampled)
                })?)
            }
            None => Arc::clone(real),
        };
        let (rankings, subsets) = Default::default();
        let mut fold =
            Self { training, seed, real: Arc::clone(real), resampler, rankings, subsets };
        let rank =
            |(&key, ranking): (_, &&Method<_>)| (key, Node::new(|trace| fold.rank(ranking, trace)));
        let rankings = in_parallel(&needs.rankings, rank);
        let select = |(&key, &query)| (key, Node::new(|trace| fold.select(query, None, trace)));
        let subsets = in_parallel(&needs.subsets, select);
        fold.rankings.extend(rankings);
        fold.subsets.extend(subsets);
        Ok(fold)
    }

    pub fn all_features(&self) -> Vec<usize> {
        (0..self.training.features()).collect()
    }

    pub fn model_seed(&self) -> Seed {
        self.seed.child("model")
    }

    /// Every feature in the order of `ranking`.
    pub fn ranked(
        &self,
        ranking: &Method<dyn Ranking>,
        trace: &mut Trace,
    ) -> Result<&Ranked, Failure> {
        self.rankings[ranking.identity()].take(trace)
    }

    /// The features that a selector of subsets keeps for `model`.
    pub fn subset(
        &self,
        query: SubsetQuery<'a>,
        model: &dyn Model,
        trace: &mut Trace,
    ) -> Result<Vec<usize>, Failure> {
        match self.subsets.get(&query.key()) {
            Some(shared) => shared.take(trace).cloned(),
            None => self.select(query, Some(model), trace),
        }
    }

    fn rank(&self, ranking: &Method<dyn Ranking>, trace: &mut Trace) -> Result<Ranked, Failure> {
        trace.run(ranking.name(), self.seed.child("ranking"), |context| {
            let scores = ranking.scores(&self.training, context)?;
            rank::order(&self.training, &self.all_features(), &scores, self.seed.child("ties"))
        })
    }

    fn select(
        &self,
        query: SubsetQuery,
        model: Option<&dyn Model>,
        trace: &mut Trace,
    ) -> Result<Vec<usize>, Failure> {
        let SubsetQuery { selector, criterion, design } = query;
        let Strategy::Subset(subset) = selector.strategy() else {
            unreachable!("it finds a subset")
        };
        trace.run(selector.name(), self.seed.child("selector"), |context| {
            let inner_folds = &|| {
                let mut trace = Trace::default();
                let folds = crate::cost::uncharged(|| self.inner_rows(design, &mut trace));
                trace.report_to(context);
                folds.map_err(in_inner_folds)
            };
            let kept = subset.select(&Selecting {
                training: &self.training,
                model,
                criterion,
                inner_folds,
                context,
            })?;
            let mut is_kept = vec![false; self.training.features()];
            let is_new = |&feature: &usize| {
                is_kept.get_mut(feature).is_some_and(|it| !std::mem::replace(it, true))
            };
            match kept.iter().all(is_new) {
                true => Ok(kept),
                false => Err(Failure(format!(
                    "`{}` kept a feature twice, or one that does not exist",
                    selector.name()
                ))),
            }
        })
    }

    /// Inner folds of its own rows, for a selector that validates by itself.
    fn inner_rows(
        &self,
        design: InnerDesign,
        trace: &mut Trace,
    ) -> Result<Vec<InnerRows>, Failure> {
        let (rows, resampler) = match design.validate_on {
            ValidateOn::Real => (&self.real, self.resampler),
            ValidateOn::Resampled => (&self.training, None),
        };
        let splits = trace
            .run("splitting", self.seed, |_| inner_splits(rows, [design.count; 2], self.seed))?;
        let resampled = trace.each(splits, |InnerSplit { train, held_out, seed }, trace| {
            let training = Fold::new(&train, resampler, &Needs::default(), seed, trace)?.training;
            Ok(InnerRows { training, held_out, seed })
        });
        resampled.into_iter().collect()
    }
}

pub(super) fn in_inner_folds(failure: Failure) -> Failure {
    Failure(format!("in the inner folds: {failure}"))
}
