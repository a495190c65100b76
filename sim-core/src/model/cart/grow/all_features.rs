//! The search for a node's best cut in every feature, with ties broken at random.

use fearless_simd::Simd;

use super::{Grower, Pending, TINY};
use crate::kernel::gini::{BATCH, Cut, Node};
use crate::random::Stream;

impl Grower<'_> {
    /// The best cut in any feature, and its column.
    #[inline(always)]
    pub(super) fn best_of_all<S: Simd>(
        &mut self,
        simd: S,
        leaf: Pending,
        stream: &mut Stream,
    ) -> Option<(usize, Cut)> {
        self.ring.turn(stream);
        let features = self.fit.features;
        // First the features that were best when an earlier tree met this node, if one did.
        let mut is_repeat = leaf.searched.is_some_and(|node| self.searches.best(node).is_some());
        loop {
            let ceiling = match leaf.searched.and_then(|node| self.searches.best(node)) {
                Some((score, contenders)) if is_repeat => {
                    let kept = contenders.iter().filter_map(|it| features.binary_search(it).ok());
                    self.ring.order_some(kept);
                    score
                }
                _ => {
                    self.ring.order_all();
                    if leaf.rows <= TINY { self.impurity(leaf).perfect() } else { f32::INFINITY }
                }
            };
            let best = self.best_in_order(simd, leaf, ceiling);
            if is_repeat && best.is_none_or(|(_, cut)| cut.score < ceiling) {
                is_repeat = false;
                continue;
            }
            if let Some((node, (_, cut))) = leaf.searched.zip(best) {
                let contenders = self.contenders.iter().map(|&column| features[column as usize]);
                self.searches.record(node, cut.score, contenders);
            }
            return best;
        }
    }

    /// The first best cut in the ring's order, where none scores above `ceiling`. For a node that
    /// is remembered, it leaves the columns that may tie with that cut in `contenders`.
    #[inline(always)]
    fn best_in_order<S: Simd>(
        &mut self,
        simd: S,
        leaf: Pending,
        ceiling: f32,
    ) -> Option<(usize, Cut)> {
        let node = Node { entries: &self.entries[leaf.start..], rows: leaf.rows };
        let (impurity, min_leaf) = (self.impurity(leaf), self.limits.min_samples_leaf);
        let mut best = None::<(usize, Cut)>;
        for (index, columns) in self.ring.order.chunks(BATCH).enumerate() {
            let mut batch = [&self.columns[0].rows; BATCH];
            for (slot, &column) in batch.iter_mut().zip(columns) {
                *slot = &self.columns[column as usize].rows;
            }
            let batch = &batch[..columns.len()];
            // Just below the best score, so that the batches that tie with it are found too.
            let to_beat = best.map(|(_, cut)| cut.score.next_down());
            let found = self.search.best(simd, (node, batch), min_leaf, impurity, to_beat);
            match found.filter(|cut| best.is_none_or(|(_, best)| cut.score > best.score)) {
                Some(cut) => {
                    best = Some((columns[cut.slot] as usize, cut));
                    self.contenders.clear();
                }
                // The slots no longer hold the keys of the best cut.
                None => self.search.slots.clear(),
            }
            let Some(cut) = found else { continue };
            let is_last = cut.score >= ceiling;
            if leaf.searched.is_some() {
                let rest = if is_last { &self.ring.order[index * BATCH..] } else { columns };
                self.contenders.extend_from_slice(&rest[cut.slot..]);
            }
            if is_last {
                break;
            }
        }
        best
    }
}
