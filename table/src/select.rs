//! One selector on a user's table, scored on rows that had no part in its choice.

use std::collections::BTreeSet;
use std::sync::Arc;

use sim_core::evaluate::{SplitOutcome, fit};
use sim_core::metrics::Metrics;
use sim_core::select::Selection;
use sim_core::{
    Evaluation, Failure, Feature, FittedPipeline, Invalid, Method, Pipeline, Replicate, Seed,
    Source,
};

use crate::load::Table;

/// What [`Table::select`] gives.
#[derive(Clone)]
pub struct SelectedFeatures {
    /// The choice: on the training rows of a holdout, or on all rows under cross-validation.
    pub selection: Selection,
    /// The features that it was made from.
    pub features: Arc<[Feature]>,
    /// The number of rows that it was made on.
    pub train_rows: usize,
    /// Under cross-validation, the pipeline as fitted to all rows.
    pub fitted: Option<FittedPipeline>,
    /// The splits whose test rows had no part in their choice.
    pub scored: Vec<SplitOutcome>,
    /// The metrics over those splits.
    pub metrics: Metrics,
    /// The same with every feature; `None` without a model.
    pub unselected: Option<Metrics>,
    /// The fallbacks that the methods took.
    pub notes: BTreeSet<String>,
}

/// Refuses a pipeline whose selection [`Table::select`] could not score honestly.
///
/// # Errors
/// If it has no selector, chooses on test rows, or has methods that cannot work together.
pub fn check_selecting(pipeline: &Pipeline) -> Result<(), Failure> {
    if pipeline.selector.is_omitted() {
        return Err(Failure(
            "`none` selects nothing; `skewlab methods` lists the selectors".to_owned(),
        ));
    }
    if pipeline.is_optimistic() {
        return Err(Failure(
            "with `choose_on=test` no row is held out, so the score would be too good; use it only in a study".to_owned(),
        ));
    }
    pipeline.check().map_err(failure)
}

impl Table {
    /// Chooses features with `pipeline`, and scores them beside all features.
    ///
    /// # Errors
    /// As [`check_selecting`]; or if the table is too small for `evaluation`, or a method fails.
    pub fn select(
        &self,
        pipeline: &Pipeline,
        evaluation: &Evaluation,
        seed: Seed,
    ) -> Result<SelectedFeatures, Failure> {
        check_selecting(pipeline)?;
        let source = Source::Table(Arc::clone(&self.data));
        source.design(evaluation).map_err(failure)?;
        pipeline.check_against(source.shape(), evaluation).map_err(failure)?;
        pipeline.check_size(source.shape()).map_err(failure)?;

        let mut pipelines = vec![pipeline.clone()];
        if pipeline.model.predicts() {
            pipelines.push(Pipeline {
                selector: Method::named("none").map_err(failure)?,
                ..pipeline.clone()
            });
        }
        let outcomes = Replicate { source: &source, evaluation, seed }.outcomes(&pipelines);
        let splits: Result<Vec<_>, Failure> = outcomes.iter().map(|it| it.splits.clone()).collect();
        let scored = splits?.swap_remove(0);
        let on_all_rows = |_| fit(pipeline, &self.data, evaluation, seed.child("all rows"));
        let fitted = evaluation.folds.map(on_all_rows).transpose()?;
        let (selection, features, train_rows) = match &fitted {
            Some(fitted) => (fitted.selection(), fitted.features(), self.data.y.len()),
            None => (&scored[0].selection, &scored[0].features, scored[0].train_rows),
        };
        let notes =
            outcomes.iter().map(|it| &it.notes).chain(fitted.iter().map(FittedPipeline::notes));
        Ok(SelectedFeatures {
            selection: selection.clone(),
            features: Arc::clone(features),
            train_rows,
            metrics: outcomes[0].metrics.clone(),
            unselected: outcomes.get(1).map(|outcome| outcome.metrics.clone()),
            notes: notes.flatten().cloned().collect(),
            fitted,
            scored,
        })
    }
}

fn failure(invalid: Invalid) -> Failure {
    Failure(invalid.message)
}
