//! The rows of a tree's node, packed one to a lane.
//!
//! An entry is a row's index, its class (1 bit) and its weight (6 bits). A key is the same with
//! the row's rank in one feature in place of its index. Keys are padded to whole vectors with
//! weightless copies of a real one, so that no pass over them needs a mask.

use fearless_simd::{i32x16, prelude::*};

pub const LANES: usize = 16;
pub const PAYLOAD_BITS: u32 = 7;
/// The most rows that entries can index.
pub const MAX_ROWS: usize = (1 << (31 - PAYLOAD_BITS)) - 1;

pub const CLASS: i32 = 1 << (PAYLOAD_BITS - 1);
pub const WEIGHT: i32 = CLASS - 1;
const PAYLOAD: i32 = CLASS | WEIGHT;

/// The weight of the negative and of the positive rows.
pub type Counts = [i32; 2];

/// The rows that a tree is grown on.
pub struct Weighted {
    pub entries: Vec<i32>,
    pub totals: Counts,
}

impl Weighted {
    /// The rows whose weight is not 0. The weights sum to at most their number. A row too heavy
    /// for one entry, as a balanced bootstrap of a very rare class makes, takes several.
    pub fn new(weights: &[i32], y: &[bool]) -> Self {
        let (mut entries, mut count) = (vec![0; weights.len() + 1], 0);
        for (row, (&weight, &positive)) in weights.iter().zip(y).enumerate() {
            let labelled = ((row as i32) << PAYLOAD_BITS) | (i32::from(positive) * CLASS);
            let mut left = weight;
            while left > WEIGHT {
                entries[count] = labelled | WEIGHT;
                (left, count) = (left - WEIGHT, count + 1);
            }
            entries[count] = labelled | left;
            count += usize::from(left > 0);
        }
        entries.truncate(count);
        Self { totals: totals(entries.iter()), entries }
    }
}

#[inline(always)]
pub fn totals<'a>(entries: impl Iterator<Item = &'a i32>) -> Counts {
    entries.fold([0; 2], |[negatives, positives], &entry| {
        let positive = if entry & CLASS == 0 { 0 } else { entry & WEIGHT };
        [negatives + (entry & WEIGHT) - positive, positives + positive]
    })
}

#[inline(always)]
pub(super) fn load<S: Simd>(simd: S, values: &[i32], vector: usize) -> i32x16<S> {
    i32x16::from_slice(simd, &values[vector * LANES..][..LANES])
}

/// Each lane's weight as a negative row and as a positive one.
#[inline(always)]
pub(super) fn class_weights<S: Simd>(simd: S, keys: i32x16<S>) -> [i32x16<S>; 2] {
    let weights = keys & WEIGHT;
    let positive = (keys & CLASS).simd_gt(0).select(weights, i32x16::splat(simd, 0));
    [weights - positive, positive]
}

/// Pads the first `rows` keys. There must be room for a vector after them.
#[inline(always)]
pub(super) fn pad<S: Simd>(simd: S, keys: &mut [i32], rows: usize) {
    i32x16::splat(simd, keys[0] & !PAYLOAD).store_slice(&mut keys[rows..][..LANES]);
}

/// Writes the rank of each entry's row in one feature.
#[inline(always)]
pub(super) fn gather(entries: &[i32], rows: usize, ranks: &[u32], keys: &mut [i32]) {
    // Going past the last row to a whole group spares a mispredicted branch.
    const UNROLL: usize = 8;
    let groups = entries[..rows.next_multiple_of(UNROLL)].as_chunks::<UNROLL>().0;
    for (keys, entries) in keys.as_chunks_mut::<UNROLL>().0.iter_mut().zip(groups) {
        for (key, &entry) in keys.iter_mut().zip(entries) {
            *key = ranks[(entry as u32 >> PAYLOAD_BITS) as usize] as i32;
        }
    }
}

/// Turns gathered ranks into padded keys.
#[inline(always)]
pub(super) fn label<S: Simd>(simd: S, entries: &[i32], rows: usize, keys: &mut [i32]) {
    let padding = i32x16::splat(simd, keys[0] << PAYLOAD_BITS);
    let mut positions = i32x16::from_fn(simd, |lane| lane as i32);
    let vectors = keys[..rows.next_multiple_of(LANES)].as_chunks_mut::<LANES>().0;
    for (keys, entries) in vectors.iter_mut().zip(entries.as_chunks::<LANES>().0) {
        let payloads = i32x16::load_array_ref(simd, entries) & PAYLOAD;
        let labelled = (i32x16::load_array_ref(simd, keys) << PAYLOAD_BITS) | payloads;
        *keys = positions.simd_lt(rows as i32).select(labelled, padding).to_array();
        positions += LANES as i32;
    }
}

/// Copies the keys with weight whose rank is in `low..high`, and counts them.
#[inline(always)]
pub(super) fn select_ranks<S: Simd>(
    simd: S,
    keys: &[i32],
    [low, high]: [i32; 2],
    chosen: &mut [i32],
) -> usize {
    let mut count = 0;
    for keys in keys.as_chunks::<LANES>().0 {
        let keys = i32x16::load_array_ref(simd, keys);
        let ranks = keys >> PAYLOAD_BITS;
        let inside = ranks.simd_gt(low - 1) & ranks.simd_lt(high) & (keys & WEIGHT).simd_gt(0);
        keys.compress(inside).store_slice(&mut chosen[count..][..LANES]);
        count += inside.to_bitmask().count_ones() as usize;
    }
    count
}

/// The two sides of a cut.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sides {
    pub left: Counts,
    /// The highest rank on the left, and the lowest on the right.
    pub gap: [usize; 2],
}

/// Weighs the sides of the cut after `rank`.
#[inline(always)]
pub fn sides<S: Simd>(simd: S, keys: &[i32], rank: i32) -> Sides {
    let (zero, most) = (i32x16::splat(simd, 0), i32x16::splat(simd, i32::MAX));
    let (mut left, mut below, mut above) = ([zero; 2], zero, most);
    for keys in keys.as_chunks::<LANES>().0 {
        let keys = i32x16::load_array_ref(simd, keys);
        let is_right = keys.simd_gt((rank << PAYLOAD_BITS) | PAYLOAD);
        let left_keys = is_right.select(zero, keys);
        let [negative, positive] = class_weights(simd, left_keys);
        left = [left[0] + negative, left[1] + positive];
        (below, above) = (below.max(left_keys), above.min(is_right.select(keys, most)));
    }
    Sides {
        left: [left[0].reduce_sum(), left[1].reduce_sum()],
        gap: [
            (below.reduce_max() >> PAYLOAD_BITS) as usize,
            (above.reduce_min() >> PAYLOAD_BITS) as usize,
        ],
    }
}

/// Moves the entries on one side of the cut after `rank` to `moved`, closes up the rest in place,
/// and counts the moved ones. Both slices need room for a vector after their rows.
#[inline(always)]
pub fn partition<S: Simd>(
    simd: S,
    (keys, rank): (&[i32], i32),
    move_right: bool,
    entries: &mut [i32],
    moved: &mut [i32],
) -> usize {
    let (mut kept, mut count) = (0, 0);
    let flip = <i32x16<S> as SimdBase<S>>::Mask::splat(simd, !move_right);
    for (vector, keys) in keys.as_chunks::<LANES>().0.iter().enumerate() {
        let (keys, rows) = (i32x16::load_array_ref(simd, keys), load(simd, entries, vector));
        let side = keys.simd_gt((rank << PAYLOAD_BITS) | PAYLOAD) ^ flip;
        let moves = side & (keys & WEIGHT).simd_gt(0);
        rows.compress(moves).store_slice(&mut moved[count..][..LANES]);
        rows.compress(!moves).store_slice(&mut entries[kept..][..LANES]);
        let moving = moves.to_bitmask().count_ones() as usize;
        (kept, count) = (kept + LANES - moving, count + moving);
    }
    count
}
