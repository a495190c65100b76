//! The inner cross-validation: every candidate and size is scored on rows that it did not learn
//! from, and the chosen one gives out-of-fold scores to calibrate on.

use std::sync::OnceLock;

use super::criterion::{Assessed, Curve};
use super::fold::{Fold, InnerDesign, SubsetQuery, in_inner_folds};
use super::path::Learner;
use super::rows::Resampling;
use super::trace::{Node, Trace};
use crate::data::count_informative;
use crate::model::{self, Candidates, Fit, Model};
use crate::select::{Selector, Sizing, Strategy, TIE};
use crate::{Context, Failure, Method, Pipeline, Sample, Scores};

/// One combination of tuned parameters, by its position among the candidates of each stage. The
/// fields are in the order of the stages' names, which is the order that breaks ties.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Candidate {
    pub model: usize,
    /// Among the pairs of a reducer's and a resampler's candidates.
    pub resampling: usize,
    pub selector: usize,
}

/// A candidate that could be scored.
pub(super) struct Trial {
    pub candidate: Candidate,
    pub curve: Curve,
}

/// Pipelines that agree in all but how they choose from a curve, calibrate and threshold.
#[derive(Clone, Copy)]
pub(super) struct Validation<'a, 'r> {
    /// Any one of the pipelines.
    pub pipeline: &'a Pipeline,
    pub resamplings: &'r [Node<Resampling<'a>>],
    pub design: InnerDesign,
}

impl<'a, 'r> Validation<'a, 'r> {
    pub fn query(&self, selector: usize) -> SubsetQuery<'a> {
        let selector = self.pipeline.selector.candidate(selector);
        SubsetQuery { selector, criterion: &self.pipeline.criterion, design: self.design }
    }

    pub fn learner<'f>(
        &self,
        resampling: &Resampling,
        fold: &'f Fold<'a>,
        model: usize,
    ) -> Learner<'a, 'f> {
        let informative = count_informative(resampling.rows.transform.features());
        Learner { fold, model: self.pipeline.model.candidate(model), informative }
    }

    /// Scores every candidate. One that fails is left out, with a note, unless all do.
    pub fn trials(&self, trace: &mut Trace) -> Result<Vec<Trial>, Failure> {
        let selectors = self.pipeline.selector.candidates().len();
        let pairs = (0..self.resamplings.len())
            .flat_map(|it| (0..selectors).map(move |selector| (it, selector)));
        let results = trace.each(pairs, |(resampling, selector), trace| {
            let curves = self
                .curves(resampling, selector, trace)
                .unwrap_or_else(|failure| vec![Err(failure)]);
            let trial = move |(model, curve): (usize, Result<Curve, Failure>)| {
                Ok(Trial { candidate: Candidate { model, resampling, selector }, curve: curve? })
            };
            curves.into_iter().enumerate().map(trial).collect::<Vec<_>>()
        });
        let (mut trials, mut first_failure) = (Vec::new(), None::<Failure>);
        for result in results.into_iter().flatten() {
            match result {
                Ok(trial) => trials.push(trial),
                Err(failure) => _ = first_failure.get_or_insert(failure),
            }
        }
        match first_failure {
            Some(failure) if trials.is_empty() => return Err(failure),
            Some(failure) => {
                _ = trace
                    .notes
                    .insert(format!("tuning left out combinations that failed: {failure}"))
            }
            None => {}
        }
        trials.sort_by_key(|trial| trial.candidate);
        Ok(trials)
    }

    /// The curve of each of the model's candidates.
    fn curves(
        &self,
        resampling: usize,
        selector: usize,
        trace: &mut Trace,
    ) -> Result<Vec<Result<Curve, Failure>>, Failure> {
        let resampling = self.resamplings[resampling].take(trace)?;
        let outer = self.learner(resampling, resampling.outer.take(trace)?, 0);
        let query = self.query(selector);
        let sizes = match query.selector.strategy() {
            Strategy::Path(_, sizing) => outer.sizes(sizing)?,
            Strategy::All | Strategy::Subset(_) => vec![0],
        };
        let folds = resampling.inner(self.design, trace)?.each(trace, |fold, held_out, trace| {
            let first = self.learner(resampling, fold, 0);
            self.assess_models(first, query, held_out, trace).map(Vec::into_iter)
        });
        let mut folds: Vec<_> =
            folds.into_iter().collect::<Result<_, _>>().map_err(in_inner_folds)?;
        let curve = |_| {
            let assessed: Vec<_> = folds.iter_mut().filter_map(Iterator::next).collect();
            let assessed: Vec<Assessed> =
                assessed.into_iter().collect::<Result<_, _>>().map_err(in_inner_folds)?;
            Curve::new(&sizes, &assessed, query.criterion)
        };
        Ok(self.pipeline.model.candidates().into_iter().map(curve).collect())
    }

    /// For each of the model's candidates, the worth of its scores of `held_out` at each size.
    fn assess_models(
        &self,
        first: Learner<'a, '_>,
        query: SubsetQuery<'a>,
        held_out: &Sample,
        trace: &mut Trace,
    ) -> Result<Vec<Result<Assessed, Failure>>, Failure> {
        let (models, criterion) = (self.pipeline.model.candidates(), query.criterion);
        let seed = first.fold.seed.child("criterion");
        let assess = |scores: &[Scores], trace: &mut Trace| {
            trace.run(criterion.name(), seed, |context| {
                Assessed::new(&held_out.y, scores, criterion, context)
            })
        };
        let learners = models.iter().map(|&model| Learner { model, ..first });
        match query.selector.strategy() {
            Strategy::Path(order, sizing @ Sizing::Searched(_)) => {
                Ok(trace.each(learners, |learner, trace| {
                    let scorer =
                        |fitted: &dyn model::Fitted| fitted.checked_scores(held_out.x.view());
                    let path =
                        learner.walk(order, &learner.sizes(sizing)?, Some(&scorer), trace)?;
                    assess(&path.scores, trace)
                }))
            }
            strategy if strategy.uses_model() => Ok(trace.each(learners, |learner, trace| {
                assess(&[score_at(learner, query, 0, held_out, trace)?], trace)
            })),
            _ => {
                let kept = first.select(query, 0, trace)?.kept;
                first.run(trace, |context| {
                    score_together(first, &models, &kept, held_out, context, |scores| {
                        context.nested(seed, |context| {
                            Failure::catch(criterion.name(), || {
                                Assessed::new(&held_out.y, &[scores], criterion, context)
                            })
                        })
                    })
                })
            }
        }
    }

    /// The labels and the scores of every held-out row, under one candidate and size.
    pub fn out_of_fold(
        &self,
        candidate: Candidate,
        position: usize,
        trace: &mut Trace,
    ) -> Result<(Vec<bool>, Scores), Failure> {
        let resampling = self.resamplings[candidate.resampling].take(trace)?;
        let folds = resampling.inner(self.design, trace)?.each(trace, |fold, held_out, trace| {
            let learner = self.learner(resampling, fold, candidate.model);
            Ok((
                held_out.y.clone(),
                score_at(learner, self.query(candidate.selector), position, held_out, trace)?,
            ))
        });
        let (labels, scores): (Vec<Vec<bool>>, Vec<Scores>) =
            folds.into_iter().collect::<Result<_, _>>().map_err(in_inner_folds)?;
        Ok((labels.concat(), Scores::joined(scores)))
    }
}

fn score_at<'a>(
    learner: Learner<'a, '_>,
    query: SubsetQuery<'a>,
    position: usize,
    held_out: &Sample,
    trace: &mut Trace,
) -> Result<Scores, Failure> {
    let kept = learner.select(query, position, trace)?.kept;
    learner
        .run(trace, |context| learner.fit(&kept, None, context)?.checked_scores(held_out.x.view()))
}

/// What `assess` makes of the scores under each of `models`, which all get the features `kept` and
/// so may share their fits.
fn score_together(
    first: Learner,
    models: &[&Method<dyn Model>],
    kept: &[usize],
    held_out: &Sample,
    context: &Context,
    assess: impl Fn(Scores) -> Result<Assessed, Failure> + Sync,
) -> Result<Vec<Result<Assessed, Failure>>, Failure> {
    let (training, x) = (&*first.fold.training, held_out.x.view());
    if kept.is_empty() {
        let scores = first.fit(kept, None, context)?.scores(x)?;
        return Ok(models.iter().map(|_| assess(scores.clone())).collect());
    }
    let assessed = Vec::from_iter(models.iter().map(|_| OnceLock::new()));
    first.model.score_candidates(&Candidates {
        models: &Vec::from_iter(models.iter().map(|&model| &**model)),
        fit: &Fit { training, features: &training.columns_of_all(kept), previous: None, context },
        x,
        report: &|position, scores| {
            let scores = scores.and_then(|scores| model::checked(scores, x.nrows()));
            assessed[position].get_or_init(|| scores.and_then(&assess));
        },
    });
    Ok(assessed.into_iter().map(|it| it.into_inner().expect("each is reported")).collect())
}

/// Whether the criterion can tell nothing apart, because no candidate finds a positive row.
pub(super) fn needs_fallback(trials: &[Trial]) -> bool {
    let first = trials[0].curve.merits[0];
    let is_flat = |curve: &Curve| curve.merits.iter().all(|merit| (merit - first).abs() <= TIE);
    trials.iter().all(|trial| trial.curve.fallback.is_some() && is_flat(&trial.curve))
}

/// The position of the best of `trials`, and of the size that `selector` keeps on its curve.
pub(super) fn best(
    trials: &[Trial],
    selector: &Method<dyn Selector>,
    features: impl Fn(Candidate) -> usize,
) -> (usize, usize) {
    let by_fallback = needs_fallback(trials);
    let choose = |Trial { candidate, curve }: &Trial| {
        let sizes: Vec<usize> = curve.points.iter().map(|point| point.size).collect();
        let merits = curve.fallback.as_ref().filter(|_| by_fallback).unwrap_or(&curve.merits);
        let position =
            selector.candidate(candidate.selector).choose(&sizes, merits, features(*candidate));
        (position, merits[position])
    };
    let choices: Vec<(usize, f64)> = trials.iter().map(choose).collect();
    let top = choices.iter().map(|choice| choice.1).fold(f64::NEG_INFINITY, f64::max);
    let winner = choices.iter().position(|choice| choice.1 >= top - TIE).expect("there is a trial");
    (winner, choices[winner].0)
}
