//! Rankings, which order features before any is selected.

mod importance;
mod order;
mod pcl;
mod quantified;
mod random;
mod univariate;

pub use order::{Ranked, order};
pub use pcl::Pcl;
pub use random::RandomOrder;
pub use univariate::{Anova, Correlation};

use crate::method::{Entry, family};
use crate::{Context, Extent, Failure, Footprint, Training};

/// Scores every feature of the training rows.
pub trait Ranking: Send + Sync + 'static {
    /// One score a feature; higher ranks earlier.
    fn scores(&self, training: &Training, context: &Context) -> Result<Vec<f64>, Failure>;

    /// The memory of ranking rows of this size.
    fn footprint(&self, input: Extent) -> Footprint {
        Footprint::usual(input)
    }
}

family!(
    Ranking,
    "ranking",
    [
        Entry::of::<Pcl>(),
        Entry::of::<Anova>(),
        Entry::of::<Correlation>(),
        Entry::of::<RandomOrder>(),
    ]
    .into_iter()
    .chain(importance::entries()),
    crate::external::entries
);
