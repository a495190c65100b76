//! Counts a node's rows into 64 buckets of ranks, for each class.

use fearless_simd::{i32x16, prelude::*};

use super::node_rows::{CLASS, LANES, PAYLOAD_BITS, WEIGHT};

/// Buckets are laid out as this many vectors, with neighbouring buckets in one lane.
pub const DEPTH: usize = 4;
const BUCKETS: usize = DEPTH * LANES;

/// The weight of each class in each bucket.
pub type Buckets = [[[i32; LANES]; DEPTH]; 2];
pub const EMPTY: Buckets = [[[0; LANES]; DEPTH]; 2];

/// The ranks that the buckets cover.
#[derive(Clone, Copy, Default)]
pub struct Range {
    pub lowest: i32,
    /// The highest rank less the lowest.
    pub span: i32,
    /// A bucket is `1 << shift` ranks wide.
    pub shift: u32,
}

impl Range {
    #[inline(always)]
    fn new(lowest: i32, highest: i32) -> Self {
        let span = highest - lowest;
        Self {
            lowest,
            span,
            shift: (i32::BITS - span.leading_zeros()).saturating_sub(BUCKETS.ilog2()),
        }
    }
}

/// The position in flattened [`Buckets`] of a bucket, for numbers and vectors alike.
macro_rules! position {
    ($bucket:expr, $class_bit:expr) => {
        $class_bit | (($bucket & (DEPTH as i32 - 1)) << LANES.ilog2()) | ($bucket >> DEPTH.ilog2())
    };
}

/// One feature of the training rows, as the search for cuts reads it.
pub struct Column {
    pub ranks: Vec<u32>,
    pub range: Range,
    /// Each row's position in buckets that cover every rank.
    positions: Vec<u8>,
}

impl Column {
    pub fn new(ranks: Vec<u32>, y: &[bool]) -> Self {
        let range = Range::new(0, ranks.iter().copied().max().unwrap_or(0) as i32);
        let position = |(&rank, &positive)| {
            position!(rank as i32 >> range.shift, i32::from(positive) * CLASS) as u8
        };
        Self { positions: ranks.iter().zip(y).map(position).collect(), ranks, range }
    }
}

/// Counts `entries` into the whole-range buckets of several features, in one pass.
pub fn count_entries<const FEATURES: usize>(
    entries: &[i32],
    columns: &[&Column],
    buckets: &mut [Buckets],
) {
    let rows = columns[0].positions.len();
    let positions: [&[u8]; FEATURES] = std::array::from_fn(|slot| &columns[slot].positions[..rows]);
    let buckets = &mut buckets[..FEATURES];
    for &entry in entries {
        let row = (entry as u32 >> PAYLOAD_BITS) as usize;
        for (buckets, positions) in buckets.iter_mut().zip(positions) {
            buckets.as_flattened_mut().as_flattened_mut()
                [usize::from(positions[row]) % (2 * BUCKETS)] += entry & WEIGHT;
        }
    }
}

/// Counts padded `keys` into buckets that cover just their ranks.
#[inline(always)]
pub fn count_keys<S: Simd>(simd: S, keys: &[i32], buckets: &mut Buckets) -> Range {
    let keys = keys.as_chunks::<LANES>().0;
    let (mut low, mut high) = (i32x16::splat(simd, i32::MAX), i32x16::splat(simd, 0));
    for keys in keys {
        let keys = i32x16::load_array_ref(simd, keys);
        (low, high) = (low.min(keys), high.max(keys));
    }
    let range = Range::new(low.reduce_min() >> PAYLOAD_BITS, high.reduce_max() >> PAYLOAD_BITS);
    let buckets = buckets.as_flattened_mut().as_flattened_mut();
    for keys in keys {
        let vector = i32x16::load_array_ref(simd, keys);
        let bucket = ((vector >> PAYLOAD_BITS) - range.lowest) >> range.shift;
        for (position, key) in position!(bucket, vector & CLASS).to_array().into_iter().zip(keys) {
            buckets[position as usize % (2 * BUCKETS)] += key & WEIGHT;
        }
    }
    range
}
