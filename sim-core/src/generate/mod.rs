//! Generators of simulated data.

mod hypercube;
mod outliers;
mod ratio;
mod subsample;

pub use hypercube::Hypercube;
pub use outliers::Outliers;
pub use ratio::ImbalanceRatio;
pub use subsample::{Subsample, SubsampleSizes};

use crate::method::{Entry, family};
use crate::{Context, Dataset, Failure, Invalid, Shape};

/// The most rows in a data set.
pub const MAX_ROWS: usize = 5_000_000;
/// The most features in a data set.
pub const MAX_FEATURES: usize = 1_000_000;
/// The most values in a data set: 4 GB of numbers.
pub const MAX_VALUES: usize = 500_000_000;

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
}

family!(
    Generator,
    "generator",
    [Entry::of::<Hypercube>(), Entry::of::<Outliers>()],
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
    if positives == 0 {
        return Err(Invalid::at(
            "ir",
            format!("{rows} rows at an `ir` of {ir} leave no minority row"),
        ));
    }
    Ok(())
}
