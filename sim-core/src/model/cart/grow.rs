//! Grows trees depth first, one node's rows at a time.

mod all_features;
mod ring;

use fearless_simd::Simd;
use rand::RngExt;

use super::searches::{NodeId, Searches};
use super::{Grown, Limits};
use crate::kernel::gini::{BATCH, Cut, CutSearch, Impurity, Node};
use crate::kernel::node_rows::{self, Counts, LANES, MAX_ROWS, PAYLOAD_BITS, Weighted};
use crate::model::Fit;
use crate::model::nodes::Trees;
use crate::model::ranked::{PerColumn, RankedColumn, threshold_between};
use crate::random::Stream;
use crate::{Failure, kernel};
use ring::Ring;

/// A node of no more rows nearly always has a perfect cut in the first features that it tries,
/// so its search is not worth remembering.
const TINY: usize = 8;

/// A leaf that may yet be split.
#[derive(Clone, Copy)]
struct Pending {
    node: u32,
    depth: usize,
    /// Where its entries start.
    start: usize,
    rows: usize,
    totals: Counts,
    /// Its place among the remembered searches, if it has one.
    searched: Option<NodeId>,
}

/// Adds trees to one model, reusing its buffers.
pub(in crate::model) struct Grower<'a> {
    fit: &'a Fit<'a>,
    limits: &'a Limits,
    columns: Vec<&'a RankedColumn>,
    /// The weight of a positive row over that of a negative one.
    positive_weight: f64,
    /// Positions in `columns`. A split that does not try all draws `tried` of them to the front,
    /// and the earliest drawn wins a tie.
    candidates: Vec<u32>,
    tried: usize,
    /// The rows of the pending leaves. The lighter child of a split goes on top of the heavier,
    /// which stays in place, so they never take more than twice the rows.
    entries: Vec<i32>,
    pending: Vec<Pending>,
    search: CutSearch,
    searches: Searches,
    ring: Ring,
    contenders: Vec<u32>,
    decreases: Vec<f64>,
    grown: Grown,
}

impl Grower<'_> {
    /// The model of the trees that `plant` grows, where a split tries `tried` features.
    pub fn run(
        fit: &Fit,
        limits: &Limits,
        (tried, positive_weight): (usize, f64),
        plant: impl FnOnce(&mut Grower),
    ) -> Result<Grown, Failure> {
        let (rows, features) = (fit.training.y.len(), fit.features.len());
        if rows > MAX_ROWS {
            return Err(Failure(format!(
                "a tree takes at most {MAX_ROWS} rows, and there are {rows}"
            )));
        }
        let ranked = PerColumn::of(fit.training, "ranks");
        let mut grower = Grower {
            fit,
            limits,
            columns: ranked.get(fit.features, |feature| RankedColumn::new(fit.training, feature)),
            positive_weight,
            candidates: (0..features as u32).collect(),
            tried,
            entries: vec![0; 2 * rows + 2 * LANES * (rows.ilog2() as usize + 2)],
            pending: Vec::new(),
            search: CutSearch::new(rows),
            searches: Searches::default(),
            ring: Ring::default(),
            contenders: Vec::new(),
            decreases: vec![0.0; features],
            grown: Grown {
                trees: Trees::default(),
                importance: vec![0.0; features],
                node_rows: Vec::new(),
            },
        };
        plant(&mut grower);
        normalise(&mut grower.grown.importance);
        Ok(grower.grown)
    }

    /// Grows one tree.
    pub fn grow(&mut self, sample: &Weighted, stream: &mut Stream) {
        self.grow_from(None, sample, stream);
    }

    /// As [`Self::grow`], where a split tries every feature. `searches` are those of earlier trees
    /// on the same sample and more features: they save time and change nothing.
    pub fn grow_after(&mut self, searches: &mut Searches, sample: &Weighted, stream: &mut Stream) {
        // One batch of features is searched as quickly as some of it.
        let root = (self.candidates.len() > BATCH).then_some(Searches::ROOT);
        std::mem::swap(&mut self.searches, searches);
        self.grow_from(root, sample, stream);
        std::mem::swap(&mut self.searches, searches);
    }

    fn grow_from(&mut self, root: Option<NodeId>, sample: &Weighted, stream: &mut Stream) {
        let (node, rows, totals) = (self.grown.trees.plant(), sample.entries.len(), sample.totals);
        self.entries[..rows].copy_from_slice(&sample.entries);
        self.grown.node_rows.push(rows as u32);
        let searched = root.filter(|_| rows > TINY);
        self.add_leaf(Pending { node, depth: 0, start: 0, rows, totals, searched });
        if self.tried < self.candidates.len() {
            dispatch!(kernel::level(), simd => {
                while let Some(leaf) = self.pending.pop() {
                    if let Some((column, cut)) = self.best_of_drawn(simd, leaf, stream) {
                        self.split(simd, leaf, column, cut);
                    }
                }
            });
        } else {
            self.ring.shuffle(self.tried, stream);
            dispatch!(kernel::level(), simd => {
                while let Some(leaf) = self.pending.pop() {
                    if let Some((column, cut)) = self.best_of_all(simd, leaf, stream) {
                        self.split(simd, leaf, column, cut);
                    }
                }
            });
        }
        normalise(&mut self.decreases);
        for (importance, decrease) in self.grown.importance.iter_mut().zip(&mut self.decreases) {
            *importance += std::mem::take(decrease);
        }
    }

    #[inline(always)]
    fn add_leaf(&mut self, leaf: Pending) {
        let positives = f64::from(leaf.totals[1]) * self.positive_weight;
        self.grown.trees.set_value(leaf.node, positives / self.weight(leaf.totals));
        let Limits { max_depth, min_samples_split, min_samples_leaf } = *self.limits;
        if leaf.totals[0].min(leaf.totals[1]) > 0
            && leaf.rows >= min_samples_split.max(2 * min_samples_leaf)
            && max_depth.is_none_or(|limit| leaf.depth < limit)
        {
            self.pending.push(leaf);
        }
    }

    #[inline(always)]
    fn weight(&self, [negatives, positives]: Counts) -> f64 {
        f64::from(negatives) + f64::from(positives) * self.positive_weight
    }

    #[inline(always)]
    fn impurity(&self, leaf: Pending) -> Impurity {
        Impurity { totals: leaf.totals, positive_weight: self.positive_weight as f32 }
    }

    /// The best cut in features drawn at random, and its column.
    #[inline(always)]
    fn best_of_drawn<S: Simd>(
        &mut self,
        simd: S,
        leaf: Pending,
        stream: &mut Stream,
    ) -> Option<(usize, Cut)> {
        let node = Node { entries: &self.entries[leaf.start..], rows: leaf.rows };
        let impurity = self.impurity(leaf);
        let (features, min_leaf) = (self.candidates.len(), self.limits.min_samples_leaf);
        let mut best = None::<(usize, Cut)>;
        let (mut drawn, mut wanted, mut all_constant) = (0, self.tried, true);
        while drawn < wanted {
            let slots = (wanted - drawn).min(BATCH);
            let mut batch = [&self.columns[0].rows; BATCH];
            let batch = &mut batch[..slots];
            for (slot, column) in batch.iter_mut().enumerate() {
                let pick = stream.random_range((drawn + slot) as u32..features as u32);
                self.candidates.swap(drawn + slot, pick as usize);
                *column = &self.columns[self.candidates[drawn + slot] as usize].rows;
            }
            let to_beat = best.map(|(_, cut)| cut.score);
            let found = self.search.best(simd, (node, batch), min_leaf, impurity, to_beat);
            if found.is_none() {
                // The slots no longer hold the keys of the best cut.
                self.search.slots.clear();
            }
            best = found.map(|cut| (self.candidates[drawn + cut.slot] as usize, cut)).or(best);
            drawn += slots;
            // As in scikit-learn, the draw goes on for as long as every feature has been constant.
            all_constant &= best.is_none() && batch.iter().all(|it| is_constant(node, &it.ranks));
            if all_constant && drawn == wanted {
                wanted = features.min(wanted + 1);
            }
        }
        best
    }

    #[inline(always)]
    fn split<S: Simd>(&mut self, simd: S, parent: Pending, column: usize, cut: Cut) {
        let node = Node { entries: &self.entries[parent.start..], rows: parent.rows };
        let keys = self.search.slots.keys(simd, cut.slot, node, &self.columns[column].rows);
        let node_rows::Sides { left, gap } = node_rows::sides(simd, keys, cut.rank);
        let totals = [left, [parent.totals[0] - left[0], parent.totals[1] - left[1]]];
        let light = usize::from(totals[1][0] + totals[1][1] < left[0] + left[1]);
        let top = parent.start + keys.len() + LANES;
        let (below, above) = self.entries.split_at_mut(top);
        let moved = node_rows::partition(
            simd,
            (keys, cut.rank),
            light == 1,
            &mut below[parent.start..],
            above,
        );

        let skew = f64::from(left[1]) * f64::from(parent.totals[0])
            - f64::from(left[0]) * f64::from(parent.totals[1]);
        let sizes = self.weight(left) * self.weight(totals[1]) * self.weight(parent.totals);
        self.decreases[column] += skew * skew / sizes;

        let values = &self.columns[column].values;
        let threshold = threshold_between(values[gap[0]], values[gap[1]]);
        let feature = self.fit.features[column];
        let nodes = self.grown.trees.split(parent.node, feature, threshold);
        let left_rows = if light == 0 { moved } else { parent.rows - moved };
        self.grown.node_rows.extend([left_rows as u32, (parent.rows - left_rows) as u32]);
        let searched = parent.searched.map(|node| self.searches.children(node, feature));
        for (side, start, rows) in
            [(1 - light, parent.start, parent.rows - moved), (light, top, moved)]
        {
            self.add_leaf(Pending {
                node: nodes[side],
                depth: parent.depth + 1,
                start,
                rows,
                totals: totals[side],
                searched: searched.filter(|_| rows > TINY).map(|children| children[side]),
            });
        }
    }
}

fn is_constant(node: Node, ranks: &[u32]) -> bool {
    let rank = |entry: &i32| ranks[(entry >> PAYLOAD_BITS) as usize];
    node.entries[..node.rows].iter().all(|entry| rank(entry) == rank(&node.entries[0]))
}

fn normalise(values: &mut [f64]) {
    let total: f64 = values.iter().sum();
    if total > 0.0 {
        values.iter_mut().for_each(|value| *value /= total);
    }
}
