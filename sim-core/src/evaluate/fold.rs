//! The rows of one split on their way to a model: prepared, reduced, then resampled.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::tally::Branch;
use crate::data::{Part, class_counts};
use crate::model::Training;
use crate::prepare::Preparation;
use crate::reduce::{Reduced, Reducer};
use crate::resample::Resampler;
use crate::{
    Context, Dataset, Evaluation, Failure, Feature, Method, Pipeline, Sample, Seed, split,
};

/// A split's rows as numbers.
pub(super) struct Prepared {
    pub train: Arc<Training>,
    pub test: Arc<Sample>,
    pub features: Arc<[Feature]>,
}

impl Prepared {
    pub fn new([train, test]: [Part; 2], scale: bool) -> Result<Self, Failure> {
        require_both_classes(&train.labels(), "the training rows")?;
        let (preparation, train) = Preparation::fit(train, scale)?;
        Ok(Self {
            train: Arc::new(Training::new(train)),
            test: Arc::new(preparation.apply(test)),
            features: Arc::clone(preparation.features()),
        })
    }

    /// The rows in the reducer's columns, if it has any.
    pub fn reduced(
        &self,
        reducer: &dyn Reducer,
        context: &Context,
    ) -> Result<Option<Self>, Failure> {
        Ok(reducer.fit(&self.train, context)?.map(|Reduced { projection, latent }| {
            let features =
                (1..=latent.ncols()).map(|number| Feature::numeric(format!("z{number}")));
            let test = projection.encode(self.test.x.view());
            Self {
                features: features.collect(),
                train: Arc::new(Training::new(Sample::numeric(latent, self.train.y.clone()))),
                test: Arc::new(Sample::numeric(test, self.test.y.clone())),
            }
        }))
    }
}

pub(super) fn reducer_seed(split: Seed) -> Seed {
    split.child("reducer")
}

fn resampler_seed(fold: Seed) -> Seed {
    fold.child("resampler")
}

fn resample(
    rows: &Arc<Training>,
    resampler: &dyn Resampler,
    context: &Context,
) -> Result<Training, Failure> {
    let resampled = Training::resampled(rows, &resampler.resample(rows, context)?);
    require_both_classes(&resampled.y, "the resampled rows")?;
    Ok(resampled)
}

fn require_both_classes(y: &[bool], rows: &str) -> Result<(), Failure> {
    match class_counts(y) {
        [0, _] => Err(Failure(format!("{rows} are all positive"))),
        [_, 0] => Err(Failure(format!("{rows} are all negative"))),
        _ => Ok(()),
    }
}

/// Resampled rows to learn from, and real rows to score.
pub(super) struct Fold {
    pub training: Training,
    pub held_out: Arc<Sample>,
    pub seed: Seed,
}

/// The folds that all the pipelines of one resampler share.
pub(super) struct Folds<'a> {
    pub rows: &'a Prepared,
    pub evaluation: &'a Evaluation,
    /// The training rows against the test rows.
    pub outer: Fold,
    /// Folds of the training rows, by their number.
    pub inner: BTreeMap<usize, Result<Vec<Fold>, Failure>>,
}

impl<'a> Folds<'a> {
    /// Resamples for `branch`, or ends it if the training rows cannot be resampled.
    pub fn new(
        rows: &'a Prepared,
        resampler: &Method<dyn Resampler>,
        branch: &Branch,
        evaluation: &'a Evaluation,
        seed: Seed,
    ) -> Option<Self> {
        let fold = |branch: &Branch, train: &Arc<Training>, held_out, seed| {
            branch.attempt(resampler.name(), resampler_seed(seed), |context| {
                Ok(Fold { training: resample(train, &**resampler, context)?, held_out, seed })
            })
        };
        let outer = branch.or_fail(fold(branch, &rows.train, Arc::clone(&rows.test), seed))?;
        let inner_folds = |count: usize, users: Branch| {
            let seed = seed.nth("inner folds", count);
            let splits = split::folds(&rows.train.y, count, true, seed)?;
            users.each_fold(count, |index| {
                let split = &splits[index];
                let held_out = Arc::new(rows.train.take(&split.test));
                let train = Arc::new(Training::new(rows.train.take(&split.train)));
                let mut fold = fold(&users, &train, held_out, seed.nth("fold", index))?;
                // These real rows are this resampler's own copy, so there is nothing to share.
                fold.training.forget_real();
                Ok(fold)
            })
        };
        let inner = (branch.divide(|pipeline| pipeline.inner_folds(evaluation)).into_iter())
            .filter_map(|(count, users)| Some((count?, inner_folds(count?, users))));
        Some(Self { rows, evaluation, outer, inner: inner.collect() })
    }
}

/// The rows that one pipeline sees in one split.
#[derive(Clone, Debug)]
pub struct Inputs {
    /// The training rows, as drawn.
    pub train: Dataset,
    /// The test rows, as drawn.
    pub test: Dataset,
    /// The training rows after preparation and reduction.
    pub prepared_train: Sample,
    /// The test rows after preparation and reduction.
    pub prepared_test: Sample,
    /// What the selector and the model learn from.
    pub resampled: Sample,
    /// The columns of the three samples.
    pub features: Arc<[Feature]>,
}

impl Inputs {
    pub(super) fn new(
        train: Dataset,
        test: Dataset,
        pipeline: &Pipeline,
        scale: bool,
        seed: Seed,
    ) -> Result<Self, Failure> {
        let prepared = Prepared::new([train.whole(), test.whole()], scale)?;
        let rows = prepared
            .reduced(&*pipeline.reducer, &Context::new(reducer_seed(seed)))?
            .unwrap_or(prepared);
        let resampled =
            resample(&rows.train, &*pipeline.resampler, &Context::new(resampler_seed(seed)))?;
        let prepared_test = Arc::unwrap_or_clone(rows.test);
        Ok(Self {
            train,
            test,
            prepared_train: Sample::clone(&rows.train),
            prepared_test,
            resampled: Sample::clone(&resampled),
            features: rows.features,
        })
    }
}
