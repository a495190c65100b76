//! From scores to an order that favours no position.

use std::sync::Arc;

use rand::seq::SliceRandom;

use crate::{Failure, Sample, Seed};

/// Features from best to worst.
#[derive(Clone, Debug, PartialEq)]
pub struct Ranked {
    /// Their positions.
    pub order: Arc<[usize]>,
    /// What each was sorted by: whether it is constant, and its negated score.
    keys: Vec<(bool, f64)>,
}

impl Ranked {
    /// Whether only chance puts some of the first `size` before the next.
    pub(crate) fn is_tied_at(&self, size: usize) -> bool {
        self.keys.get(size).is_some_and(|next| *next == self.keys[size - 1])
    }
}

/// `features` from best to worst by their `scores`. Constant ones come last, and `seed` orders
/// those with equal scores.
///
/// # Errors
/// Unless each has a score that is a number.
pub fn order(
    rows: &Sample,
    features: &[usize],
    scores: &[f64],
    seed: Seed,
) -> Result<Ranked, Failure> {
    if scores.len() != features.len() || scores.iter().any(|score| score.is_nan()) {
        return Err(Failure(format!("the ranking did not score all {} features", features.len())));
    }
    let keyed = |(&feature, &score): (&usize, &f64)| ((rows.is_constant(feature), -score), feature);
    let mut ranked: Vec<_> = features.iter().zip(scores).map(keyed).collect();
    ranked.sort_unstable_by(|left, right| left.partial_cmp(right).expect("no score is NaN"));
    let mut stream = seed.stream();
    for tied in ranked.chunk_by_mut(|left, right| left.0 == right.0) {
        tied.shuffle(&mut stream);
    }
    let (keys, order): (Vec<_>, Vec<_>) = ranked.into_iter().unzip();
    Ok(Ranked { order: order.into(), keys })
}
