//! The exact best Gini cut of a tree's node, found without sorting.
//!
//! A few rows are compared in all pairs. Many rows are counted into 64 buckets of ranks, which
//! gives the exact score at each bucket's edge and an upper bound inside it; only buckets whose
//! bound reaches the best score so far are looked into, in the same way.

mod slots;

use fearless_simd::{f32x16, i32x16, prelude::*};

pub use slots::{BATCH, Node, Slots};

use super::buckets::{Buckets, Column, DEPTH, EMPTY, Range, count_entries, count_keys};
use super::node_rows::{Counts, LANES, PAYLOAD_BITS, class_weights, load, pad, select_ranks};

/// The most rows that are compared in all pairs.
const FEW: usize = 3 * LANES;
/// The most buckets that are looked into together, so each look narrows the ranks eightfold.
const WINDOW: u32 = 8;
/// Ranks have 24 bits, and the search ends when they span no more than the buckets.
const MOST_LOOKS: usize = 8;
const RANK_BITS: u32 = 24;
/// Covers the rounding of a bound.
const SLACK: f32 = 0.999;
const NO_CUT: f32 = -1.0;

/// Sends the rows whose rank in a feature is at most `rank` to the left.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cut {
    /// The feature's position in its batch.
    pub slot: usize,
    /// The highest rank that goes left.
    pub rank: i32,
    /// Proportional to the decrease in impurity, within one node.
    pub score: f32,
}

/// A node's class totals, and the weight of a positive row over that of a negative one.
#[derive(Clone, Copy)]
pub struct Impurity {
    pub totals: Counts,
    pub positive_weight: f32,
}

impl Impurity {
    /// The score of a cut that separates the classes, which no other beats.
    #[inline(always)]
    pub fn perfect(self) -> f32 {
        let [negatives, positives] = [self.totals[0] as f32, self.totals[1] as f32];
        let skew = negatives * positives;
        skew * skew / (negatives * (positives * self.positive_weight))
    }

    /// The score of each lane's left side; `NO_CUT` where a side is empty.
    #[inline(always)]
    fn score<S: Simd>(self, simd: S, [negatives, positives]: [f32x16<S>; 2]) -> f32x16<S> {
        let [all_negatives, all_positives] = [self.totals[0] as f32, self.totals[1] as f32];
        let skew = positives * all_negatives - negatives * all_positives;
        let left = negatives + positives * self.positive_weight;
        let right =
            (all_negatives - negatives) + (all_positives - positives) * self.positive_weight;
        let sizes = left * right;
        sizes.simd_gt(0.0).select(skew * skew / sizes, f32x16::splat(simd, NO_CUT))
    }
}

/// The best cut that each lane has seen. A tag is a slot and a rank, and the lower wins a tie.
#[derive(Clone, Copy)]
struct Leaders<S: Simd> {
    scores: f32x16<S>,
    tags: i32x16<S>,
}

impl<S: Simd> Leaders<S> {
    #[inline(always)]
    fn offer(&mut self, scores: f32x16<S>, slot: usize, ranks: i32x16<S>) {
        let tags = ranks | ((slot as i32) << RANK_BITS);
        let wins =
            scores.simd_gt(self.scores) | (scores.simd_eq(self.scores) & tags.simd_lt(self.tags));
        self.scores = self.scores.max(scores);
        self.tags = wins.select(tags, self.tags);
    }
}

/// What counting rows into buckets showed.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
struct Survey {
    /// The weight of each class to the left of each bucket.
    before: Buckets,
    /// No cut inside a bucket scores above this.
    bounds: [[f32; LANES]; DEPTH],
}

/// Room for the search in nodes of up to a given number of rows.
pub struct CutSearch {
    pub slots: Slots,
    scratch: Vec<i32>,
    buckets: [Buckets; BATCH],
    surveys: [Survey; BATCH],
}

impl CutSearch {
    pub fn new(rows: usize) -> Self {
        let stride = rows.next_multiple_of(LANES) + LANES;
        Self {
            slots: Slots::new(stride),
            scratch: vec![0; (MOST_LOOKS + 1) * stride],
            buckets: [EMPTY; BATCH],
            surveys: Default::default(),
        }
    }

    /// The best cut in a batch of `columns` that scores above `to_beat` and leaves at least
    /// `min_leaf` rows on each side. Ties go to the lower slot, then the lower rank.
    #[inline(always)]
    pub fn best<S: Simd>(
        &mut self,
        simd: S,
        (node, columns): (Node, &[&Column]),
        min_leaf: usize,
        impurity: Impurity,
        to_beat: Option<f32>,
    ) -> Option<Cut> {
        let floor = to_beat.unwrap_or(NO_CUT);
        let leaders = Leaders { scores: f32x16::splat(simd, floor), tags: i32x16::splat(simd, -1) };
        let mut search = Search { simd, impurity, leaders };
        if node.rows <= FEW || min_leaf > 1 {
            self.slots.load_all(simd, node, columns);
            for slot in 0..columns.len() {
                let keys = (&self.slots.keys[slot * self.slots.stride..], node.rows);
                match min_leaf {
                    1 => search.all_pairs(slot, keys, [0; 2]),
                    _ => search.within_leaf_limit(slot, keys, min_leaf, &mut self.scratch),
                }
            }
        } else {
            self.slots.clear();
            unrolled!(count_entries, columns.len())(
                &node.entries[..node.rows],
                columns,
                &mut self.buckets,
            );
            // Every feature's edges first: the higher the best score, the fewer buckets are opened.
            for (slot, column) in columns.iter().enumerate() {
                search.survey(
                    slot,
                    (&self.buckets[slot], column.range),
                    [0; 2],
                    &mut self.surveys[slot],
                );
                self.buckets[slot] = EMPTY;
            }
            for (slot, column) in columns.iter().enumerate() {
                let open = search.promising(&self.surveys[slot], column.range);
                if open != 0 {
                    let keys = (self.slots.keys(simd, slot, node, column), node.rows);
                    search.open_buckets(
                        slot,
                        keys,
                        (&self.surveys[slot], column.range),
                        open,
                        &mut self.scratch,
                    );
                }
            }
        }
        let Leaders { scores, tags } = search.leaders;
        let score = scores.reduce_max();
        let tag = scores.simd_eq(score).select(tags, i32x16::splat(simd, i32::MAX)).reduce_min();
        let (slot, rank) = ((tag >> RANK_BITS) as usize, tag & ((1 << RANK_BITS) - 1));
        (score > floor).then_some(Cut { slot, rank, score })
    }
}

/// Padded keys, and how many of them are rows.
type Keys<'a> = (&'a [i32], usize);

struct Search<S: Simd> {
    simd: S,
    impurity: Impurity,
    leaders: Leaders<S>,
}

impl<S: Simd> Search<S> {
    /// Offers the cut after each key, given the weight `before` them all.
    #[inline(always)]
    fn all_pairs(&mut self, slot: usize, keys: Keys, before: Counts) {
        match keys.1.div_ceil(LANES) {
            1 => self.all_pairs_in::<1>(slot, keys, before),
            2 => self.all_pairs_in::<2>(slot, keys, before),
            _ => self.all_pairs_in::<3>(slot, keys, before),
        }
    }

    #[inline(always)]
    fn all_pairs_in<const VECTORS: usize>(
        &mut self,
        slot: usize,
        (keys, rows): Keys,
        before: Counts,
    ) {
        const UNROLL: usize = 8;
        let (simd, zero) = (self.simd, i32x16::splat(self.simd, 0));
        let keys = &keys[..VECTORS * LANES];
        // Both classes' weights share a lane, 16 bits each.
        let mut weights = [[0; LANES]; VECTORS];
        let mut limits = [zero; VECTORS];
        for vector in 0..VECTORS {
            let keys = load(simd, keys, vector);
            let [negative, positive] = class_weights(simd, keys);
            weights[vector] = (negative | (positive << 16)).to_array();
            limits[vector] = (keys | ((1 << PAYLOAD_BITS) - 1)) + 1;
        }
        let mut sums = [zero; VECTORS];
        let groups =
            keys.as_chunks::<UNROLL>().0.iter().zip(weights.as_flattened().as_chunks::<UNROLL>().0);
        for (keys, weights) in groups.take(rows.div_ceil(UNROLL)) {
            for (&key, &weight) in keys.iter().zip(weights) {
                for (sum, limit) in sums.iter_mut().zip(limits) {
                    *sum += limit.simd_gt(key).select(i32x16::splat(simd, weight), zero);
                }
            }
        }
        for (vector, sum) in sums.into_iter().enumerate() {
            let left =
                [((sum & 0xffff) + before[0]).to_float(), ((sum >> 16) + before[1]).to_float()];
            let scores = self.impurity.score(simd, left);
            self.leaders.offer(scores, slot, load(simd, keys, vector) >> PAYLOAD_BITS);
        }
    }

    /// Offers the cut after each bucket, and bounds the cuts inside it.
    #[inline(always)]
    fn survey(
        &mut self,
        slot: usize,
        (counts, range): (&Buckets, Range),
        before: Counts,
        survey: &mut Survey,
    ) {
        let (simd, zero) = (self.simd, i32x16::splat(self.simd, 0));
        let mut start = [zero; 2];
        for class in 0..2 {
            let mut lane_totals = zero;
            for counts in &counts[class] {
                lane_totals += i32x16::load_array_ref(simd, counts);
            }
            start[class] = running_sum(lane_totals) - lane_totals + before[class];
        }
        let first_buckets = i32x16::from_fn(simd, |lane| (lane * DEPTH) as i32);
        for (depth, (negatives, positives)) in counts[0].iter().zip(&counts[1]).enumerate() {
            let negatives = i32x16::load_array_ref(simd, negatives);
            let positives = i32x16::load_array_ref(simd, positives);
            let end = [start[0] + negatives, start[1] + positives];
            let from: [f32x16<S>; 2] = [start[0].to_float(), start[1].to_float()];
            let to: [f32x16<S>; 2] = [end[0].to_float(), end[1].to_float()];
            let edges = ((first_buckets + (depth as i32 + 1)) << range.shift) - 1;
            self.leaders.offer(
                self.impurity.score(simd, to),
                slot,
                edges.min(range.span) + range.lowest,
            );
            // Inside a bucket, no order of its rows scores above all of one class coming first.
            let bounds = (self.impurity.score(simd, [to[0], from[1]]))
                .max(self.impurity.score(simd, [from[0], to[1]]));
            let occupied = (negatives | positives).simd_gt(0);
            survey.bounds[depth] = occupied.select(bounds, f32x16::splat(simd, NO_CUT)).to_array();
            (survey.before[0][depth], survey.before[1][depth]) =
                (start[0].to_array(), start[1].to_array());
            start = end;
        }
    }

    /// The buckets that could hold a cut as good as the best so far, as bits.
    #[inline(always)]
    fn promising(&self, survey: &Survey, range: Range) -> u64 {
        let floor = self.leaders.scores.reduce_max().max(0.0) * SLACK;
        let mut open = 0;
        for (depth, bounds) in survey.bounds.iter().enumerate() {
            let lanes = f32x16::load_array_ref(self.simd, bounds).simd_ge(floor).to_bitmask();
            open |= spread_bits(lanes) << depth;
        }
        // A bucket of one rank has no cut but its edge.
        if range.shift == 0 { 0 } else { open }
    }

    /// Searches inside the buckets whose bits are set in `open`.
    #[inline(always)]
    fn open_buckets(
        &mut self,
        slot: usize,
        keys: Keys,
        (survey, range): (&Survey, Range),
        mut open: u64,
        scratch: &mut [i32],
    ) {
        while open != 0 {
            let first = open.trailing_zeros();
            let window = (open >> first) & ((1 << WINDOW) - 1);
            open ^= window << first;
            let edge = |bucket: u32| range.lowest + (bucket << range.shift) as i32;
            let (depth, lane) = (first as usize % DEPTH, first as usize / DEPTH);
            let before = [survey.before[0][depth][lane], survey.before[1][depth][lane]];
            self.between(
                slot,
                keys,
                [edge(first), edge(first + window.ilog2() + 1)],
                before,
                scratch,
            );
        }
    }

    /// Searches the cuts at ranks from `low` up to but not including `high`. It recurses, so it
    /// cannot be inlined and has to turn the instruction set on again.
    fn between(
        &mut self,
        slot: usize,
        (keys, rows): Keys,
        ranks: [i32; 2],
        before: Counts,
        scratch: &mut [i32],
    ) {
        let simd = self.simd;
        simd.vectorize(
            #[inline(always)]
            || {
                let rows =
                    select_ranks(simd, &keys[..rows.next_multiple_of(LANES)], ranks, scratch);
                pad(simd, scratch, rows);
                let (keys, scratch) = scratch.split_at_mut(rows.next_multiple_of(LANES));
                if rows > FEW {
                    let (mut buckets, mut survey) = (EMPTY, Survey::default());
                    let range = count_keys(simd, keys, &mut buckets);
                    self.survey(slot, (&buckets, range), before, &mut survey);
                    let open = self.promising(&survey, range);
                    self.open_buckets(slot, (keys, rows), (&survey, range), open, scratch);
                } else if rows > 0 {
                    self.all_pairs(slot, (keys, rows), before);
                }
            },
        );
    }

    /// Searches the cuts that leave `min_leaf` rows on each side, of at least twice as many.
    fn within_leaf_limit(
        &mut self,
        slot: usize,
        (keys, rows): Keys,
        min_leaf: usize,
        scratch: &mut [i32],
    ) {
        let ordered = &mut scratch[..rows];
        ordered.copy_from_slice(&keys[..rows]);
        let ranks = [min_leaf - 1, rows - min_leaf]
            .map(|at| *ordered.select_nth_unstable(at).1 >> PAYLOAD_BITS);
        let below = keys[..rows].iter().filter(|&key| key >> PAYLOAD_BITS < ranks[0]);
        self.between(slot, (keys, rows), ranks, super::node_rows::totals(below), scratch);
    }
}

#[inline(always)]
fn running_sum<S: Simd>(mut sums: i32x16<S>) -> i32x16<S> {
    sums += sums.shift_elements_right::<1>(0);
    sums += sums.shift_elements_right::<2>(0);
    sums += sums.shift_elements_right::<4>(0);
    sums + sums.shift_elements_right::<8>(0)
}

/// Moves bit `i` of 16 to bit `DEPTH * i`.
#[inline(always)]
fn spread_bits(mut bits: u64) -> u64 {
    bits = (bits | bits << 24) & 0x0000_00ff_0000_00ff;
    bits = (bits | bits << 12) & 0x000f_000f_000f_000f;
    bits = (bits | bits << 6) & 0x0303_0303_0303_0303;
    (bits | bits << 3) & 0x1111_1111_1111_1111
}

#[cfg(test)]
mod tests;
