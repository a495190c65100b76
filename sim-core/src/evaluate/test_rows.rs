//! A split's test rows, in the columns that its models take.

use std::ops::Range;
use std::sync::Arc;

use ndarray::{Array2, Axis};

use crate::data::Part;
use crate::generate::Population;
use crate::model::Fitted;
use crate::pipeline::Transform;
use crate::{Context, Dataset, Failure, Scores, Seed};

/// An independent sample is drawn in blocks of about this many values. It decides their bits.
const BLOCK_VALUES: usize = 1 << 18;
/// An independent sample of more values is not kept, but drawn again for each model.
pub const MOST_KEPT_TEST_VALUES: usize = 6_000_000;

/// Rows that a generator's population gives beside the training rows.
pub(super) struct IndependentSample {
    pub population: Box<dyn Population>,
    pub rows: usize,
    pub features: usize,
    pub seed: Seed,
}

impl IndependentSample {
    /// Its rows, a block at a time. The generator's fallbacks go to `context`.
    pub fn blocks<'a>(
        &'a self,
        context: &'a Context,
    ) -> impl Iterator<Item = Result<Dataset, Failure>> + 'a {
        let size = (BLOCK_VALUES / self.features).max(1);
        let block = move |(index, start): (usize, usize)| {
            let rows: Range<usize> = start..self.rows.min(start + size);
            context.nested(self.seed.nth("block", index), |context| {
                self.population.sample(rows, context)
            })
        };
        (0..self.rows).step_by(size).enumerate().map(block)
    }
}

/// Where a split's test rows come from.
#[derive(Clone, Copy)]
pub(super) enum TestSource<'a> {
    Part(Part<'a>),
    Independent(&'a IndependentSample),
}

#[derive(Clone)]
pub(super) struct TestRows<'a> {
    pub y: Arc<[bool]>,
    columns: Columns<'a>,
}

#[derive(Clone)]
enum Columns<'a> {
    Kept(Arc<Array2<f64>>),
    Redrawn(&'a IndependentSample, Transform),
}

impl<'a> TestRows<'a> {
    pub fn new(
        source: TestSource<'a>,
        transform: &Transform,
        context: &Context,
    ) -> Result<Self, Failure> {
        let sample = match source {
            TestSource::Part(part) => {
                return Ok(Self {
                    y: part.labels().into(),
                    columns: Columns::Kept(Arc::new(transform.apply(part))),
                });
            }
            TestSource::Independent(sample) => sample,
        };
        let is_kept = sample.rows * sample.features <= MOST_KEPT_TEST_VALUES;
        let (mut y, mut kept) = (Vec::with_capacity(sample.rows), None::<Array2<f64>>);
        for block in sample.blocks(context) {
            let block = block?;
            y.extend(&block.y);
            if is_kept {
                let columns = transform.apply(block.whole());
                let all = kept.get_or_insert_with(|| {
                    let mut all = Array2::zeros((0, columns.ncols()));
                    all.reserve_rows(sample.rows).expect("it is within the limit");
                    all
                });
                all.append(Axis(0), columns.view()).expect("every block has the same columns");
            }
        }
        let redrawn = || Columns::Redrawn(sample, transform.clone());
        Ok(Self {
            y: y.into(),
            columns: kept.map_or_else(redrawn, |all| Columns::Kept(Arc::new(all))),
        })
    }

    /// These prepared rows after the reduction of `transform`.
    pub fn reduced(&self, transform: &Transform) -> Self {
        let columns = match &self.columns {
            Columns::Kept(prepared) => Columns::Kept(
                transform.encode(prepared.view()).map_or_else(|| Arc::clone(prepared), Arc::new),
            ),
            Columns::Redrawn(sample, _) => Columns::Redrawn(sample, transform.clone()),
        };
        Self { y: Arc::clone(&self.y), columns }
    }

    pub fn scores(&self, fitted: &dyn Fitted) -> Result<Scores, Failure> {
        match &self.columns {
            Columns::Kept(columns) => fitted.checked_scores(columns.view()),
            Columns::Redrawn(sample, transform) => {
                // Its notes were taken when the labels were drawn.
                let context = Context::new(sample.seed);
                let score = |block: Result<Dataset, _>| {
                    fitted.checked_scores(transform.apply(block?.whole()).view())
                };
                sample.blocks(&context).map(score).collect::<Result<_, _>>().map(Scores::joined)
            }
        }
    }
}
