//! Generators of simulated data.

mod gaussians;
mod hypercube;
mod labelled_rows;
mod logistic;
mod outliers;
mod ratio;
mod risk;
mod subsample;

pub use gaussians::Gaussians;
pub use hypercube::Hypercube;
pub use logistic::{Beta, Logistic, Structure};
pub use outliers::Outliers;
pub use ratio::ImbalanceRatio;
pub use subsample::{Subsample, SubsampleSizes};

use std::ops::Range;

use crate::data::MAX_VALUES;
use crate::method::{Entry, family};
use crate::{Context, Dataset, Failure, Invalid, Shape};

/// Raised whenever the blocks in which an independent test sample is drawn change.
pub(crate) const TEST_SAMPLE_VERSION: u32 = 1;

/// Draws data sets whose minority is the positive class.
pub trait Generator: Send + Sync + 'static {
    /// The sizes of what it draws.
    fn shape(&self) -> Shape;

    /// Draws one data set.
    fn generate(&self, context: &Context) -> Result<Dataset, Failure>;

    /// The memory of drawing, besides the data set. Unless it says otherwise, one more copy.
    fn working_bytes(&self) -> usize {
        let Shape { rows, features, .. } = self.shape();
        rows * features * size_of::<f64>()
    }

    /// The population of which [`Self::generate`] draws a sample from the same seed.
    fn population(&self, _context: &Context) -> Result<Box<dyn Population>, Failure> {
        Err(Failure("this generator cannot draw an independent test sample".to_owned()))
    }
}

/// One replicate's distribution of rows, such as one draw of cluster centres and covariances.
pub trait Population: Send + Sync {
    /// The rows at these positions of a further sample. Where a generator fixes the class counts,
    /// the positions say how many of each class fall to this block.
    fn sample(&self, rows: Range<usize>, context: &Context) -> Result<Dataset, Failure>;
}

family!(
    Generator,
    "generator",
    [
        Entry::of::<Hypercube>(),
        Entry::of::<Outliers>(),
        Entry::of::<Logistic>(),
        Entry::of::<Gaussians>()
    ],
    crate::external::entries
);

/// Refuses a shape that is too large to hold, or that has no minority rows.
pub(crate) fn check_shape(
    Shape { rows, features, positives, ir, .. }: Shape,
) -> Result<(), Invalid> {
    if rows * features > MAX_VALUES {
        let message =
            format!("{rows} rows of {features} features pass the limit of {MAX_VALUES} values");
        return Err(Invalid::at("n", message));
    }
    if positives == 0 || positives == rows {
        return Err(Invalid::at(
            "ir",
            format!("{rows} rows at an `ir` of {ir} leave no minority row"),
        ));
    }
    Ok(())
}

/// The count under `key` of some of `features` features, which is `None` for all of them.
fn count_of_features(
    key: &str,
    count: Option<usize>,
    features: usize,
) -> Result<Option<usize>, Invalid> {
    match count {
        Some(count) if count > features => Err(Invalid::at(
            key,
            format!("`{key}` ({count}) must be at most `features` ({features})"),
        )),
        count => Ok(count.filter(|&count| count < features)),
    }
}
