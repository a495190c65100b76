//! The tree of work in one split. Pipelines branch by reducer, resampler, model, selector,
//! calibration and threshold. Each node runs once, and results return up the tree.

use std::sync::Arc;

use super::branch::{Branch, Leaf, Leaves};
use super::criterion::{Assessed, Curve};
use super::ending::{Ending, Refit};
use super::fold::InnerDesign;
use super::path::Path;
use super::rows::{RealRows, Reduction, Resampling, Settings};
use super::test_rows::TestSource;
use super::trace::{Node, Trace, in_parallel};
use super::validation::{Candidate, Trial, Validation, best, needs_fallback};
use crate::calibrate::Calibrator;
use crate::data::Part;
use crate::pipeline::{Decision, FittedModel};
use crate::select::{Order, Selection, Selector, Sizing, Strategy};
use crate::threshold::Thresholding;
use crate::{Context, Failure, Method, Pipeline, Scores};

/// Turns an ending into what returns up the tree.
pub(super) type Conclude<'c, T> = &'c (dyn Fn(Ending, &Context) -> Result<T, Failure> + Sync);

pub(super) struct Tree<'t, T> {
    pub settings: Settings<'t>,
    pub conclude: Conclude<'t, T>,
}

impl<T: Clone + Send> Tree<'_, T> {
    /// The leaf of each of `pipelines`, in order. `observer` sees each as soon as it exists.
    pub fn run(
        &self,
        pipelines: &[Pipeline],
        (train, test): (Part, Option<TestSource>),
        observer: &(dyn Fn(&Leaf<T>) + Sync),
    ) -> Vec<Leaf<T>> {
        let Settings { evaluation, seed, .. } = self.settings;
        Branch::root(pipelines, observer, |all| {
            let prepared = all.trace.run("preparation", seed, |context| {
                RealRows::prepare(train, test, evaluation.scale, context)
            })?;
            Ok(all.fork(|it| &it.reducer, |_, branch| self.reduce(&prepared, branch)))
        })
    }

    fn reduce(&self, prepared: &RealRows, branch: &mut Branch<T>) -> Leaves<T> {
        let pipelines: Vec<&Pipeline> = branch.pipelines().collect();
        let reductions = in_parallel(branch.first().reducer.candidates(), |reducer| {
            Node::new(|trace| {
                Reduction::new(prepared, reducer, pipelines.iter().copied(), self.settings, trace)
            })
        });
        Ok(branch.fork(|it| &it.resampler, |_, branch| self.resample(&reductions, branch)))
    }

    fn resample(&self, reductions: &[Node<Reduction>], branch: &mut Branch<T>) -> Leaves<T> {
        let pipelines: Vec<&Pipeline> = branch.pipelines().collect();
        let resamplers = branch.first().resampler.candidates();
        let of_reduction = |reduction| {
            let resampling = |resampler| {
                Node::new(|trace| {
                    let reduction = Node::take(reduction, trace)?;
                    Ok(Resampling::new(reduction, resampler, &pipelines, self.settings))
                })
            };
            // The last candidate has the largest `k`, so its search for neighbours serves the others.
            let (&last, others) = resamplers.split_last().expect("there is a candidate");
            let last = resampling(last);
            in_parallel(others.iter().copied(), resampling).into_iter().chain([last])
        };
        let resamplings =
            Vec::from_iter(in_parallel(reductions, of_reduction).into_iter().flatten());
        let design = |pipeline: &Pipeline| InnerDesign::of(pipeline, self.settings.evaluation);
        Ok(branch.fork(
            |it| (&it.model, SharedFits::of(&it.selector), &it.criterion, design(it)),
            |(.., design), branch| {
                self.search(
                    Validation { pipeline: branch.first(), resamplings: &resamplings, design },
                    branch,
                )
            },
        ))
    }

    /// Chooses the tuned parameters and the size.
    fn search(&self, validation: Validation, branch: &mut Branch<T>) -> Leaves<T> {
        let pipeline = validation.pipeline;
        if !pipeline.is_searching() {
            return self.refit(validation, Choice::default(), branch);
        }
        let (trials, on_test_rows) = match pipeline.is_optimistic() {
            true => search_on_test_rows(validation, &mut branch.trace)
                .map(|(trial, path)| (vec![trial], Some(path)))?,
            false => (validation.trials(&mut branch.trace)?, None),
        };
        if needs_fallback(&trials) {
            branch.trace.notes.insert("F1 was 0 for every choice, so PR-AUC decided".to_owned());
        }
        let features = |candidate: Candidate| {
            let resampling =
                validation.resamplings[candidate.resampling].take(&mut Trace::default());
            resampling.map_or(1, |it| it.rows.transform.features().len())
        };
        Ok(branch.fork(
            |it| best(&trials, &it.selector, features),
            |(trial, position), branch| {
                let Trial { candidate, curve } = &trials[trial];
                let scored =
                    on_test_rows.as_ref().map(|path| (&path.ranking, &path.scores[position]));
                self.refit(
                    validation,
                    Choice { candidate: *candidate, position, curve: Some(curve), scored },
                    branch,
                )
            },
        ))
    }

    /// Selects and fits on all the training rows.
    fn refit(&self, validation: Validation, choice: Choice, branch: &mut Branch<T>) -> Leaves<T> {
        let (Choice { candidate, position, .. }, trace) = (choice, &mut branch.trace);
        let resampling = validation.resamplings[candidate.resampling].take(trace)?;
        let learner =
            validation.learner(resampling, resampling.outer.take(trace)?, candidate.model);
        let query = validation.query(candidate.selector);
        let curve = choice.curve.filter(|_| query.selector.strategy().search().is_some());
        let curve = curve.map_or_else(Vec::new, |curve| curve.points.clone());
        let refit = match choice.scored {
            Some((ranking, scores)) => {
                let kept = ranking[..curve[position].size].to_vec();
                let selection =
                    Selection { kept, is_chosen: true, ranking: Some(Arc::clone(ranking)), curve };
                Refit {
                    rows: resampling.rows,
                    candidate,
                    selection,
                    model: None,
                    scores: Some(scores.clone()),
                }
            }
            None => {
                let selection = Selection { curve, ..learner.select(query, position, trace)? };
                let fit = |context: &Context| {
                    let fitted = learner.fit(&selection.kept, None, context)?;
                    let scores = resampling
                        .rows
                        .test
                        .as_ref()
                        .map(|test| test.scores(&*fitted))
                        .transpose()?;
                    let method = (!selection.kept.is_empty()).then(|| learner.model.clone());
                    Ok((Some(FittedModel { method, fitted: fitted.into() }), scores))
                };
                let (model, scores) =
                    if learner.model.predicts() { learner.run(trace, fit)? } else { (None, None) };
                Refit { rows: resampling.rows, candidate, selection, model, scores }
            }
        };
        Ok(branch.fork(Pipeline::needs_out_of_fold, |needs_out_of_fold, branch| {
            let out_of_fold = needs_out_of_fold
                .then(|| validation.out_of_fold(candidate, position, &mut branch.trace));
            let out_of_fold = out_of_fold.transpose()?;
            let out_of_fold = out_of_fold.as_ref().map(|(y, scores)| (&y[..], scores));
            Ok(branch
                .fork(|it| &it.calibration, |_, branch| self.decide(&refit, out_of_fold, branch)))
        }))
    }

    /// Calibrates, chooses the threshold and concludes.
    fn decide(
        &self,
        refit: &Refit,
        out_of_fold: Option<(&[bool], &Scores)>,
        branch: &mut Branch<T>,
    ) -> Leaves<T> {
        let (Pipeline { calibration, model, .. }, seed) = (branch.first(), self.settings.seed);
        let (calibrator, calibrated) =
            branch.trace.run(calibration.name(), seed.child("calibration"), |context| {
                let fit = |y: &[bool], scores: &Scores| {
                    calibration.fit(y, scores, model.output(), context)
                };
                let calibrator = match out_of_fold {
                    _ if calibration.is_in_sample() => {
                        fit(&refit.rows.train.y, &refit.training_scores()?)?
                    }
                    Some((y, scores)) => fit(y, scores)?,
                    None => Calibrator::Identity,
                };
                let calibrated = out_of_fold.map(|(y, scores)| (y, calibrator.apply(scores)));
                Ok((calibrator, calibrated))
            })?;
        let out_of_fold = calibrated.as_ref().map(|(y, scores)| (*y, scores));
        Ok(branch.fork(|it| &it.threshold, |threshold, branch| {
            let cut = branch.trace.run(threshold.name(), seed.child("threshold"), |context| {
                let are_margins = refit.scores.as_ref().is_some_and(|it| !it.are_probabilities());
                if threshold.needs_probabilities() && are_margins && calibration.is_omitted() {
                    return Err(Failure(format!("the threshold `{}` needs probabilities, and the model gave margins", threshold.name())));
                }
                threshold.choose(&Thresholding { y: &refit.rows.train.y, out_of_fold, context })
            })?;
            let (pipeline, decision) = (branch.first(), Decision { calibrator: calibrator.clone(), threshold: cut });
            let concluded = branch.trace.run("scoring", seed.child("metrics"), |context| {
                (self.conclude)(refit.ending(pipeline, decision), context)
            });
            Ok(branch.leaves(concluded))
        }))
    }
}

/// Selectors with the same value here need the same fits, however they then choose.
#[derive(PartialEq)]
enum SharedFits<'a> {
    Path(Order<'a>, Sizing<'a>),
    Own(&'a str),
}

impl<'a> SharedFits<'a> {
    fn of(selector: &'a Method<dyn Selector>) -> Self {
        match selector.strategy() {
            Strategy::Path(order, sizing) if !selector.is_tuned() => Self::Path(order, sizing),
            _ => Self::Own(selector.identity()),
        }
    }
}

/// What a search came to. Without one, it is the only candidate and the only size.
#[derive(Clone, Copy, Default)]
struct Choice<'c> {
    candidate: Candidate,
    /// The position of the size.
    position: usize,
    curve: Option<&'c Curve>,
    /// The ranking and the test rows' scores, if those rows chose the size.
    scored: Option<(&'c Arc<[usize]>, &'c Scores)>,
}

/// The one trial of a selector whose size the test rows choose, and its path.
fn search_on_test_rows(
    validation: Validation,
    trace: &mut Trace,
) -> Result<(Trial, Path), Failure> {
    let resampling = validation.resamplings[0].take(trace)?;
    let learner = validation.learner(resampling, resampling.outer.take(trace)?, 0);
    let Pipeline { selector, criterion, .. } = validation.pipeline;
    let (Strategy::Path(order, sizing), Some(test)) = (selector.strategy(), &resampling.rows.test)
    else {
        return Err(Failure("`choose_on = \"test\"` needs test rows".to_owned()));
    };
    let sizes = learner.sizes(sizing)?;
    let path = learner.walk(order, &sizes, Some(&|fitted| test.scores(fitted)), trace)?;
    let curve = trace.run(criterion.name(), learner.fold.seed.child("criterion"), |context| {
        Curve::new(&sizes, &[Assessed::new(&test.y, &path.scores, criterion, context)?], criterion)
    })?;
    Ok((Trial { candidate: Candidate::default(), curve }, path))
}
