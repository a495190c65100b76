//! Rankings, which order features before any is selected.

mod importance;
mod pcl;
mod random;
mod univariate;

pub use pcl::Pcl;
pub use random::RandomOrder;
pub use univariate::{Anova, Correlation};

use crate::method::{Entry, family};
use crate::model::Training;
use crate::{Context, Extent, Failure, Footprint};

/// Scores every column of the training rows.
pub trait Ranking: Send + Sync + 'static {
    /// One score a column; higher ranks earlier. It must not use rayon: pipelines that share the
    /// ranking wait for it.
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

/// `features` from best to worst by their `scores`. Constant columns come last, and ties go to
/// the lower index.
pub fn order(
    training: &Training,
    features: &[usize],
    scores: &[f64],
) -> Result<Vec<usize>, Failure> {
    if scores.len() != features.len() || scores.iter().any(|score| score.is_nan()) {
        return Err(Failure(format!("the ranking did not score all {} features", features.len())));
    }
    let mut ranked: Vec<_> = (features.iter().zip(scores))
        .map(|(&feature, &score)| (training.is_constant(feature), -score, feature))
        .collect();
    ranked.sort_unstable_by(|left, right| left.partial_cmp(right).expect("no score is NaN"));
    Ok(ranked.into_iter().map(|(_, _, feature)| feature).collect())
}
