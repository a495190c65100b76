//! Resamplers, which change the balance of the training rows.

mod adasyn;
mod borderline;
mod extsmote;
mod minority;
mod random;
mod smote;
mod smote_lof;
mod svm_smote;
mod synthetic;

use ndarray::Array2;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use adasyn::Adasyn;
pub use borderline::{BorderlineSmote, BorderlineVariant};
pub use extsmote::{Alpha, BgmmSmote, DirichletExtSmote, DistanceExtSmote, FcrpSmote, WeightPrior};
pub use random::{RandomOver, RandomUnder};
pub use smote::Smote;
pub use smote_lof::SmoteLof;
pub use svm_smote::SvmSmote;

use crate::method::{Entry, Parameters, family};
use crate::model::Training;
use crate::{Context, Extent, Failure, Footprint, Sample};

pub(crate) const EXTSMOTE_PAPER: &str = "Matharaarachchi, Domaratzki and Muthukumarana (2024), Machine Learning with Applications 18, 100597";

/// Adds or removes training rows. Its minority is the rarer class of the rows that it is given.
pub trait Resampler: Send + Sync + 'static {
    /// The rows to train on in place of `sample`, which has both classes.
    fn resample(&self, sample: &Training, context: &Context) -> Result<Resampled, Failure>;

    /// How many minority neighbours it looks for, so that a plan can warn of too few.
    fn neighbours(&self) -> Option<usize> {
        None
    }

    /// The memory of resampling rows of this size, and the most rows that it gives.
    fn footprint(&self, input: Extent) -> Footprint {
        Footprint::oversampling(input, 1.0).plus(Footprint::usual(input).working)
    }
}

family!(
    Resampler,
    "resampler",
    [
        Entry::of::<NoResampler>(),
        Entry::of::<RandomOver>(),
        Entry::of::<RandomUnder>(),
        Entry::of::<Smote>(),
        Entry::of::<BorderlineSmote>(),
        Entry::of::<SvmSmote>(),
        Entry::of::<Adasyn>(),
        Entry::of::<SmoteLof>(),
        Entry::of::<DistanceExtSmote>(),
        Entry::of::<DirichletExtSmote>(),
        Entry::of::<FcrpSmote>(),
        Entry::of::<BgmmSmote>()
    ],
    crate::external::entries
);

/// A resampler's result: some of the rows that it was given, then new ones.
#[derive(Clone, Debug)]
pub struct Resampled {
    /// The positions of the given rows that stay. A position may repeat.
    pub kept: Vec<usize>,
    /// The new rows, row-major.
    pub synthetic: Array2<f64>,
    /// The labels of the new rows.
    pub labels: Vec<bool>,
}

impl Resampled {
    /// Every row of `sample`, and no new one.
    pub fn unchanged(sample: &Sample) -> Self {
        Self {
            kept: (0..sample.y.len()).collect(),
            synthetic: Array2::zeros((0, sample.x.ncols())),
            labels: Vec::new(),
        }
    }

    /// The kept rows of `sample`, followed by the new ones.
    pub fn apply(&self, sample: &Sample) -> Sample {
        let (real, width) = (sample.x.as_standard_layout(), sample.x.ncols());
        let (real, new) =
            (real.as_slice().expect("standard layout"), self.synthetic.as_standard_layout());
        let shape = (self.kept.len() + self.labels.len(), width);
        let mut values = Vec::with_capacity(shape.0 * width);
        for run in self.kept.chunk_by(|row, next| row + 1 == *next) {
            values.extend_from_slice(&real[run[0] * width..][..run.len() * width]);
        }
        values.extend_from_slice(new.as_slice().expect("standard layout"));
        Sample {
            x: Array2::from_shape_vec(shape, values).expect("new rows have every column"),
            y: self
                .kept
                .iter()
                .map(|&row| sample.y[row])
                .chain(self.labels.iter().copied())
                .collect(),
            categories: sample.categories.clone(),
        }
    }
}

/// Trains on the rows as they are.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct NoResampler {}

impl Parameters for NoResampler {
    const NAME: &str = "none";
    const VERSION: u32 = 1;
    const SOURCE: &str = "";
}

impl Resampler for NoResampler {
    fn resample(&self, sample: &Training, _: &Context) -> Result<Resampled, Failure> {
        Ok(Resampled::unchanged(sample))
    }

    fn footprint(&self, input: Extent) -> Footprint {
        Footprint::new(input, input.rows * size_of::<usize>())
    }
}
