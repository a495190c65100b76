//! The rows that a pipeline sees, for checking a result elsewhere or for use without a model.

use ndarray::{Axis, concatenate};

use super::fold::resampler_seed;
use super::replicate::{Drawn, Purpose, Replicate};
use super::rows::{RealRows, reducer_seed};
use super::trace::Trace;
use crate::data::{MAX_VALUES, Part};
use crate::pipeline::Transform;
use crate::{Context, Dataset, Failure, Pipeline, Resampled, Sample, Seed};

/// Training rows after a pipeline's preparation, reducer and resampler.
pub struct ResampledRows {
    /// The fitted map to the columns of `prepared`, and back.
    pub transform: Transform,
    /// The real rows after preparation and reduction.
    pub prepared: Sample,
    /// What the resampler made of them.
    pub resampled: Resampled,
}

/// Prepares, reduces and resamples `rows`, with the contexts of the reducer and of the resampler.
///
/// # Errors
/// If the rows lack a class, a method is tuned, or a method fails.
pub fn resample(
    pipeline: &Pipeline,
    rows: Part,
    scale: bool,
    [reducing, resampling]: [&Context; 2],
) -> Result<ResampledRows, Failure> {
    let Pipeline { reducer, resampler, .. } = pipeline;
    if reducer.is_tuned() || resampler.is_tuned() {
        return Err(Failure(
            "`tune` needs a model to choose by, so it works only in a whole pipeline".to_owned(),
        ));
    }
    let RealRows { transform, train, .. } =
        RealRows::prepare(rows, None, scale, reducing)?.reduced(reducer, reducing)?;
    let resampled = resampler.resample(&train, resampling)?;
    Ok(ResampledRows { transform, prepared: Sample::clone(&train), resampled })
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
    /// The names of the columns of the three samples.
    pub columns: Vec<String>,
}

impl Replicate<'_> {
    /// The rows that `pipeline` sees in each split.
    ///
    /// # Errors
    /// If a stage before the selector fails.
    pub fn inputs(&self, pipeline: &Pipeline) -> Result<Vec<Inputs>, Failure> {
        self.first_inputs(pipeline, usize::MAX)
    }

    /// As [`Self::inputs`], for no more than `count` splits.
    ///
    /// # Errors
    /// If a stage before the selector fails.
    pub fn first_inputs(&self, pipeline: &Pipeline, count: usize) -> Result<Vec<Inputs>, Failure> {
        let drawn = self.draw(&mut Trace::default())?;
        (0..count.min(drawn.splits.iter().len()))
            .map(|index| self.split_inputs(&drawn, index, pipeline))
            .collect()
    }

    fn split_inputs(
        &self,
        drawn: &Drawn,
        index: usize,
        pipeline: &Pipeline,
    ) -> Result<Inputs, Failure> {
        let (split, seed) = (drawn.splits.get(index), self.split_seed(index));
        let mut tuned = None;
        if pipeline.reducer.is_tuned() || pipeline.resampler.is_tuned() {
            let mut leaves = self.run_split(
                drawn,
                index,
                std::slice::from_ref(pipeline),
                Purpose::Rows,
                &|_| (),
            );
            tuned = leaves.remove(0).result?.tuned;
        }
        let (train, test) = (drawn.data.take(&split.train), test_rows(drawn, &split.test, seed)?);
        let contexts = [reducer_seed(seed), resampler_seed(seed)].map(Context::new);
        let ResampledRows { transform, prepared, resampled } = resample(
            tuned.as_ref().unwrap_or(pipeline),
            train.whole(),
            self.evaluation.scale,
            contexts.each_ref(),
        )?;
        Ok(Inputs {
            prepared_test: prepared.with_rows(transform.apply(test.whole()), test.y.clone()),
            resampled: resampled.apply(&prepared),
            prepared_train: prepared,
            columns: transform.column_names(),
            train,
            test,
        })
    }
}

fn test_rows(drawn: &Drawn, rows: &[usize], seed: Seed) -> Result<Dataset, Failure> {
    let Some(sample) = &drawn.independent else { return Ok(drawn.data.take(rows)) };
    if sample.rows * sample.features > MAX_VALUES {
        return Err(Failure(format!(
            "the test rows have over {MAX_VALUES} values, which are too many to hold"
        )));
    }
    let blocks: Vec<Dataset> = sample.blocks(&Context::new(seed)).collect::<Result<_, _>>()?;
    let x = concatenate(Axis(0), &Vec::from_iter(blocks.iter().map(|block| block.x.view())));
    let y = blocks.iter().flat_map(|block| block.y.iter().copied()).collect();
    Dataset::new(x.expect("every block has the same features"), y, drawn.data.features.clone())
        .map_err(|invalid| Failure(invalid.message))
}
