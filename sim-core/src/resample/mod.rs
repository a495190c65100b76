//! Resamplers, which change the balance of the training rows.

mod adasyn;
mod borderline;
mod chain;
mod extsmote;
mod minority;
mod random;
mod smote;
mod smote_lof;
mod svm_smote;
mod synthetic;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use adasyn::Adasyn;
pub use borderline::{BorderlineSmote, BorderlineVariant};
pub use chain::Chain;
pub use extsmote::{Alpha, BgmmSmote, DirichletExtSmote, DistanceExtSmote, FcrpSmote, WeightPrior};
pub use random::{RandomOver, RandomUnder};
pub use smote::Smote;
pub use smote_lof::SmoteLof;
pub use svm_smote::SvmSmote;

use crate::data::class_counts;
use crate::method::{Entry, Parameters, family};
use crate::{Context, Extent, Failure, Footprint, Resampled, Training};

pub(crate) const EXTSMOTE_PAPER: &str = "Matharaarachchi, Domaratzki and Muthukumarana (2024), Machine Learning with Applications 18, 100597";

/// Adds or removes training rows. Its minority is [`Training::minority`].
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
        Entry::of::<BgmmSmote>(),
        Entry::of::<Chain>(),
    ],
    crate::external::entries
);

/// Fails unless `y`, the labels of what messages call `rows`, has both classes.
pub(crate) fn require_both_classes(y: &[bool], rows: &str) -> Result<(), Failure> {
    match class_counts(y) {
        [0, _] => Err(Failure(format!("{rows} are all positive"))),
        [_, 0] => Err(Failure(format!("{rows} are all negative"))),
        _ => Ok(()),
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
