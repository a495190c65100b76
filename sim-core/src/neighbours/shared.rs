//! One search within a pool, for all the resamplers that need it.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use ndarray::ArrayView2;

use super::Neighbours;
use crate::cost::{self, Cost, Piece};

/// What a search found, and how long it took.
struct Search {
    found: Neighbours,
    seconds: f64,
}

/// The deepest search so far for the neighbours of all of some rows, called its members.
#[derive(Default)]
pub(crate) struct SharedSearch {
    deepest: Mutex<Option<Arc<Search>>>,
    piece: Piece,
}

impl SharedSearch {
    /// As [`Neighbours::within`], for the `chosen` positions in `members`, which ascend. Every call
    /// has the same `pool` and `members`.
    ///
    /// Threads that come at once each search: one that waited could be the one that rayon needs.
    pub fn within(
        &self,
        (pool, members): (ArrayView2<f64>, &[usize]),
        chosen: &[usize],
        k: usize,
    ) -> Neighbours {
        let known = self.deepest().clone().filter(|known| known.found.k >= k);
        if let Some(known) = known {
            let share = chosen.len() as f64 / members.len() as f64;
            cost::charge(&Cost::of(self.piece, share * known.seconds));
            let found = chosen.iter().flat_map(|&member| &known.found.of(member)[..k]);
            return Neighbours { k, found: found.copied().collect() };
        }
        let rows: Vec<usize> = chosen.iter().map(|&member| members[member]).collect();
        let (found, cost) = cost::measure(|| Neighbours::within(pool, &rows, k));
        let seconds = cost.seconds();
        cost::charge(&Cost::of(self.piece, seconds));
        let mut deepest = self.deepest();
        if chosen.len() == members.len() && deepest.as_ref().is_none_or(|it| it.found.k < k) {
            *deepest = Some(Arc::new(Search { found: found.clone(), seconds }));
        }
        found
    }

    fn deepest(&self) -> MutexGuard<'_, Option<Arc<Search>>> {
        self.deepest.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::kernel::noise;

    #[test]
    fn earlier_searches_change_no_later_one() {
        let (pool, members) = (noise(40, 2).mapv(f64::round), [3, 8, 20, 21]);
        let shared = SharedSearch::default();
        for (chosen, k) in [(&[1, 2][..], 9), (&[0, 1, 2, 3], 6), (&[0, 3], 2), (&[2], 7)] {
            let rows: Vec<usize> = chosen.iter().map(|&member| members[member]).collect();
            let found = shared.within((pool.view(), &members), chosen, k);
            assert_eq!(found, Neighbours::within(pool.view(), &rows, k));
        }
    }
}
