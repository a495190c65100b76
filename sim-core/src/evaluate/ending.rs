//! The end of a branch: a model that is fitted on all the training rows becomes a fitted pipeline.

use serde_json::{Map, Value};

use super::rows::RealRows;
use super::validation::Candidate;
use crate::method::Family;
use crate::pipeline::{Decision, FittedModel, FittedPipeline};
use crate::select::Selection;
use crate::{Failure, Method, Pipeline, Scores};

/// A fitted pipeline at the end of a branch.
pub(super) struct Ending<'e> {
    pub fitted: FittedPipeline,
    /// The pipeline with its tuned parameters fixed, if it has any.
    pub tuned: Option<Pipeline>,
    pub train_rows: usize,
    /// The labels of the test rows, if there are any.
    pub test_labels: Option<&'e [bool]>,
    /// The pipeline's scores of them, if it has a model.
    pub scores: Option<Scores>,
}

/// A model that is fitted on all the training rows, and its scores of the test rows.
pub(super) struct Refit<'r> {
    pub rows: &'r RealRows<'r>,
    pub candidate: Candidate,
    pub selection: Selection,
    pub model: Option<FittedModel>,
    pub scores: Option<Scores>,
}

impl Refit<'_> {
    /// The model's scores of the real training rows.
    pub fn training_scores(&self) -> Result<Scores, Failure> {
        let model = self.model.as_ref().ok_or_else(|| {
            Failure("`in_sample` needs a model whose features the training rows chose".to_owned())
        })?;
        model.fitted.checked_scores(self.rows.train.x.view())
    }

    pub fn ending(&self, pipeline: &Pipeline, decision: Decision) -> Ending<'_> {
        let resamplers = pipeline.resampler.candidates().len();
        let mut chosen = Map::new();
        let tuned = Pipeline {
            reducer: fixed(&pipeline.reducer, self.candidate.resampling / resamplers, &mut chosen),
            resampler: fixed(
                &pipeline.resampler,
                self.candidate.resampling % resamplers,
                &mut chosen,
            ),
            selector: fixed(&pipeline.selector, self.candidate.selector, &mut chosen),
            model: fixed(&pipeline.model, self.candidate.model, &mut chosen),
            ..pipeline.clone()
        };
        chosen
            .extend(decision.threshold.map(|threshold| ("threshold".to_owned(), threshold.into())));
        Ending {
            tuned: pipeline.is_tuned().then_some(tuned),
            train_rows: self.rows.train.y.len(),
            test_labels: self.rows.test.as_ref().map(|test| &test.y[..]),
            scores: self.scores.as_ref().map(|scores| decision.apply(scores)),
            fitted: FittedPipeline {
                transform: self.rows.transform.clone(),
                selection: self.selection.clone(),
                model: self.model.clone(),
                decision,
                chosen,
                notes: Default::default(),
            },
        }
    }
}

/// One candidate of `method`, whose tuned values go into `chosen`.
fn fixed<F: Family + ?Sized>(
    method: &Method<F>,
    candidate: usize,
    chosen: &mut Map<String, Value>,
) -> Method<F> {
    chosen.extend(
        method
            .tuned_values(candidate)
            .map(|(key, value)| (format!("{}.{key}", F::NAME), value.clone())),
    );
    method.candidate(candidate).clone()
}
