//! The small data set on which the examples of this documentation run.

use ndarray::Array2;
use serde_json::Value;

use crate::evaluate::SplitOutcome;
use crate::random::normal;
use crate::{
    Context, Dataset, Evaluation, Failure, Pipeline, Replicate, Sample, Seed, Source, Training,
};

/// 200 rows of 6 normal features. Every fourth row is positive, and 2 higher in the first two.
pub fn data() -> Dataset {
    let (stream, y) =
        (&mut Seed::new(1).stream(), Vec::from_iter((0..200).map(|row| row % 4 == 0)));
    let x = Array2::from_shape_fn((200, 6), |(row, feature)| {
        normal(stream) + if y[row] && feature < 2 { 2.0 } else { 0.0 }
    });
    Dataset::numeric(x, y).expect("finite numbers")
}

/// Those rows, as a stage takes them.
pub fn rows() -> Training {
    let Dataset { x, y, .. } = data();
    Training::new(Sample::numeric(x, y))
}

/// A context with a fixed seed.
pub fn context() -> Context {
    Context::new(Seed::new(1))
}

/// The result on one holdout of the pipeline that `methods` describes, as a study file would.
///
/// # Errors
/// If that is no pipeline, or one of its methods fails.
pub fn holdout(methods: Value) -> Result<SplitOutcome, Failure> {
    let pipeline: Pipeline =
        serde_json::from_value(methods).map_err(|cause| Failure(cause.to_string()))?;
    let (source, evaluation) = (&Source::Table(data().into()), &Evaluation::default());
    let mut outcomes = Replicate { source, evaluation, seed: Seed::new(1) }.outcomes(&[pipeline]);
    Ok(outcomes.remove(0).splits?.remove(0))
}
