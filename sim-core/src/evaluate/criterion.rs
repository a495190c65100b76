//! How good held-out scores are at each size of a path, and over folds.

use crate::metrics::{Evidence, Input, Metric, mean};
use crate::select::Point;
use crate::{Context, Failure, Method, Scores};

/// What one fold's scores are worth, at each size.
pub(super) struct Assessed {
    f1: Vec<f64>,
    criterion: Vec<Option<f64>>,
    /// PR-AUC, where no size finds a positive row and the criterion can therefore see nothing.
    fallback: Option<Vec<Option<f64>>>,
}

impl Assessed {
    /// `scores` has one entry a size, for rows with the labels `y`.
    pub fn new(
        y: &[bool],
        scores: &[Scores],
        criterion: &Method<dyn Metric>,
        context: &Context,
    ) -> Result<Self, Failure> {
        let evidence: Vec<Evidence> = scores.iter().map(|it| Evidence::of_scores(y, it)).collect();
        let values =
            |metric: &dyn Metric| evidence.iter().map(|it| metric.value(it, context)).collect();
        let f1: Vec<f64> = evidence.iter().filter_map(|it| Some(it.counts?.f1())).collect();
        let is_blind =
            f1.iter().all(|&f1| f1 == 0.0) && criterion.properties().input == Input::Counts;
        let fallback =
            || values(&*Method::<dyn Metric>::named("pr_auc").expect("it is registered"));
        Ok(Self {
            criterion: values(&**criterion)?,
            fallback: is_blind.then(fallback).transpose()?,
            f1,
        })
    }
}

/// A candidate's means over the folds, at each size.
pub(super) struct Curve {
    pub points: Vec<Point>,
    /// Higher is better.
    pub merits: Vec<f64>,
    /// PR-AUC, if F1 is 0 at every size.
    pub fallback: Option<Vec<f64>>,
}

impl Curve {
    pub fn new(
        sizes: &[usize],
        folds: &[Assessed],
        criterion: &Method<dyn Metric>,
    ) -> Result<Self, Failure> {
        let best = criterion.properties().best;
        let merit = |at: usize| {
            mean(folds.iter().filter_map(|fold| fold.criterion[at])).map(|it| best.merit(it))
        };
        let pr_auc = |at: usize| {
            mean(folds.iter().filter_map(|fold| fold.fallback.as_ref()?[at])).unwrap_or(0.0)
        };
        let merits: Vec<Option<f64>> = (0..sizes.len()).map(merit).collect();
        if merits.iter().all(Option::is_none) {
            return Err(Failure(format!(
                "the criterion `{}` has no value for these scores",
                criterion.name()
            )));
        }
        let point = |(at, &size): (usize, &usize)| Point {
            size,
            f1: folds.iter().map(|fold| fold.f1[at]).sum::<f64>() / folds.len() as f64,
        };
        Ok(Self {
            points: sizes.iter().enumerate().map(point).collect(),
            merits: merits.into_iter().map(|merit| merit.unwrap_or(f64::NEG_INFINITY)).collect(),
            fallback: folds
                .iter()
                .all(|fold| fold.fallback.is_some())
                .then(|| (0..sizes.len()).map(pr_auc).collect()),
        })
    }
}
