//! Histograms of gradients for boosting, eight features abreast.
//!
//! A cell is a gradient and a hessian as two integers in one word, so adding a row is one
//! addition, and taking a child from its parent is exact. A feature's lower bins fill the even
//! lines from the first, and its upper bins the odd lines from the last: one vector then scans
//! eight features from both ends at once, which a cut's score, being symmetric, allows.

use fearless_simd::{f32x16, i32x16, prelude::*, u8x64};

/// The features in a block.
pub const WIDTH: usize = 8;
/// The most lines in a block.
pub const LINES: usize = 256;
/// A block's lines are a multiple of this many, which are scanned or passed over together.
pub const STRETCH: usize = 16;
/// Covers the rounding of a bound.
const SLACK: f32 = 0.999;

/// One bin of each feature of a block.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
pub struct Line(pub [Cell; WIDTH]);

/// A gradient in the upper half, and a hessian, which is never negative, in the lower.
pub type Cell = i64;

pub fn cell(gradient: i32, hessian: i32) -> Cell {
    (i64::from(gradient) << 32) | i64::from(hessian)
}

/// A cell's gradient and hessian.
pub fn halves(cell: Cell) -> (i32, i32) {
    ((cell >> 32) as i32, cell as i32)
}

/// The line that holds `bin` of a feature's `bins`.
pub fn line_of(bin: usize, bins: usize) -> usize {
    if 2 * bin < bins { 2 * bin } else { 2 * (bins - 1 - bin) + 1 }
}

/// Some rows, with their cells side by side.
#[derive(Clone, Copy)]
pub struct Rows<'a> {
    pub indices: &'a [u32],
    pub cells: &'a [Cell],
}

/// Adds `sign` times each row's cell to the lines that the first `width` of its `codes` name.
#[inline]
pub fn add_rows(
    block: &mut [Line; LINES],
    (codes, width): (&[[u8; WIDTH]], usize),
    rows: Rows,
    sign: Cell,
) {
    fn add<const USED: usize>(
        block: &mut [Line; LINES],
        codes: &[[u8; WIDTH]],
        rows: Rows,
        sign: Cell,
    ) {
        for (&row, &cell) in rows.indices.iter().zip(rows.cells) {
            for (lane, &line) in codes[row as usize][..USED].iter().enumerate() {
                block[usize::from(line)].0[lane] += sign * cell;
            }
        }
    }
    unrolled!(add, width)(block, codes, rows, sign);
}

/// What a leaf's cuts are scored against, in the integers' units.
#[derive(Clone, Copy)]
pub struct Target {
    /// Added to the hessian of each side.
    pub penalty: i32,
    /// The hessian of both sides together, penalties included.
    pub hessian: f32,
    /// The leaf's gradient over `hessian`.
    pub ratio: f32,
    /// The least product of the two sides' hessians.
    pub least_product: f32,
}

/// A leaf's best cut within one block.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct BlockCut {
    /// The feature's position in the block.
    pub lane: usize,
    /// The last line of the side that was scanned: an even line's is the lower side.
    pub line: usize,
    /// The gain over the leaf's hessian, but for a term that all its cuts share.
    pub score: f32,
}

/// The best cut in `lines` that scores above `to_beat`, after taking `less` from them if it is
/// given. Ties go to the lower feature.
#[inline(always)]
pub fn scan<S: Simd>(
    simd: S,
    lines: &mut [Line],
    less: Option<&[Line]>,
    target: Target,
    to_beat: f32,
) -> Option<BlockCut> {
    let zero = f32x16::splat(simd, 0.0);
    let start = i32x16::from_fn(simd, |lane| if lane % 2 == 0 { target.penalty } else { 0 });

    // First without dividing: the largest excess in each stretch, and the sums at its end.
    let mut sums = [start; 2];
    let mut surveys = [(sums, zero); LINES / STRETCH];
    let stretches = lines.as_chunks_mut::<STRETCH>().0;
    let surveys = &mut surveys[..stretches.len()];
    for (index, (lines, survey)) in stretches.iter_mut().zip(&mut *surveys).enumerate() {
        if let Some(less) = less {
            for (line, less) in lines.iter_mut().zip(&less.as_chunks::<STRETCH>().0[index]) {
                line.0 = cells(load(simd, line) - load(simd, less));
            }
        }
        let mut largest = zero;
        for pair in lines.as_chunks::<2>().0 {
            sums = add_pair(sums, pair);
            largest = largest.max(target.sides(sums).0.abs());
        }
        *survey = (sums, largest);
    }
    // The product rises and then falls, so within a stretch it is least at one end.
    let (mut reached, mut product_before) = (f32x16::splat(simd, to_beat), zero);
    for (sums, largest) in &mut *surveys {
        let (excess, product) = target.sides(*sums);
        reached = reached.max(target.score(excess, product));
        *largest = *largest * *largest / product.min(product_before).max(target.least_product);
        product_before = product;
    }
    let reached = reached.reduce_max() * SLACK;
    let mut open = 0_u32;
    for (index, (_, bound)) in surveys.iter().enumerate() {
        open |= u32::from(bound.simd_gt(reached).any_true()) << index;
    }

    let (mut best, mut best_line) = (f32x16::splat(simd, to_beat), i32x16::splat(simd, 0));
    while open != 0 {
        let index = open.trailing_zeros() as usize;
        open &= open - 1;
        let mut sums = if index == 0 { [start; 2] } else { surveys[index - 1].0 };
        let mut line = i32x16::splat(simd, (index * STRETCH) as i32);
        for pair in stretches[index].as_chunks::<2>().0 {
            sums = add_pair(sums, pair);
            let (excess, product) = target.sides(sums);
            let score = target.score(excess, product);
            best_line = score.simd_gt(best).select(line, best_line);
            best = best.max(score);
            line += 2;
        }
    }
    if !best.simd_gt(to_beat).any_true() {
        return None;
    }
    let score = best.reduce_max();
    let winners = best.simd_eq(score).to_bitmask();
    let first = ((winners | winners >> 2) & 0x3333).trailing_zeros() as usize;
    let (lane, upper) = (first / 4 * 2 + first % 2, (winners >> (first + 2)) as usize & 1);
    let best_line = best_line.to_array();
    Some(BlockCut { lane, line: best_line[position(lane, upper)] as usize + upper, score })
}

/// Where a feature's sums from one end are scored. The order is that of a one-instruction shuffle.
const fn position(lane: usize, end: usize) -> usize {
    lane / 2 * 4 + end * 2 + lane % 2
}

#[inline(always)]
fn add_pair<S: Simd>(
    [from_lower, from_upper]: [i32x16<S>; 2],
    [lower, upper]: &[Line; 2],
) -> [i32x16<S>; 2] {
    [from_lower + load(from_lower.simd, lower), from_upper + load(from_upper.simd, upper)]
}

impl Target {
    /// The scanned side's gradient beyond its share, and the product of the two sides' hessians.
    #[inline(always)]
    fn sides<S: Simd>(self, sums: [i32x16<S>; 2]) -> (f32x16<S>, f32x16<S>) {
        let floats = [
            sums[0].to_float::<f32x16<S>>().to_array(),
            sums[1].to_float::<f32x16<S>>().to_array(),
        ];
        let (mut hessian, mut gradient) = ([0.0; 16], [0.0; 16]);
        for lane in 0..WIDTH {
            for (end, floats) in floats.iter().enumerate() {
                hessian[position(lane, end)] = floats[2 * lane];
                gradient[position(lane, end)] = floats[2 * lane + 1];
            }
        }
        let (hessian, gradient) =
            (f32x16::load_array(sums[0].simd, hessian), f32x16::load_array(sums[0].simd, gradient));
        (gradient - hessian * self.ratio, hessian * (self.hessian - hessian))
    }

    /// G²/H summed over the two sides is the leaf's own, plus H times this score.
    #[inline(always)]
    fn score<S: Simd>(self, excess: f32x16<S>, product: f32x16<S>) -> f32x16<S> {
        let allowed = product.simd_ge(self.least_product);
        allowed.select(excess * excess / product, f32x16::splat(excess.simd, 0.0))
    }
}

#[inline(always)]
fn load<S: Simd>(simd: S, line: &Line) -> i32x16<S> {
    fearless_simd::i64x8::load_array_ref(simd, &line.0).bitcast()
}

#[inline(always)]
fn cells<S: Simd>(line: i32x16<S>) -> [Cell; WIDTH] {
    line.bitcast::<fearless_simd::i64x8<S>>().to_array()
}

/// Leaves in the bit set `rows` those whose bin is at most `bin`, puts the others in `above`,
/// and counts those. `bins` has 64 rows for each word.
#[inline(always)]
pub fn cut_rows<S: Simd>(
    simd: S,
    bins: &[u8],
    bin: u8,
    rows: &mut [u64],
    above: &mut [u64],
) -> usize {
    let mut count = 0;
    for ((bins, rows), above) in bins.as_chunks::<64>().0.iter().zip(rows).zip(above) {
        *above = *rows & u8x64::load_array_ref(simd, bins).simd_gt(bin).to_bitmask();
        *rows ^= *above;
        count += above.count_ones() as usize;
    }
    count
}

/// The room that [`list_rows`] needs after the last row.
pub const LIST_SLACK: usize = 8;

/// Writes the members of a bit set to the start of `list`.
#[inline(always)]
pub fn list_rows(rows: &[u64], list: &mut [u32]) {
    let mut count = 0;
    for (&word, first) in rows.iter().zip((0..).step_by(64)) {
        let (mut word, mut at) = (word, count);
        count += word.count_ones() as usize;
        // Writing a fixed number, wanted or not, spares a mispredicted branch a word.
        loop {
            for row in &mut list[at..][..LIST_SLACK] {
                *row = first + word.trailing_zeros();
                word &= word.wrapping_sub(1);
            }
            at += LIST_SLACK;
            if word == 0 {
                break;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::super::levels;
    use super::*;

    fn plain_scan(lines: &[Line], target: Target) -> Option<BlockCut> {
        let mut best: Option<BlockCut> = None;
        for (lane, first_line) in (0..WIDTH).flat_map(|lane| [(lane, 1), (lane, 0)]) {
            let mut sum = cell(0, target.penalty);
            for line in (first_line..lines.len()).step_by(2) {
                sum += lines[line].0[lane];
                let (gradient, hessian) = (halves(sum).0 as f32, halves(sum).1 as f32);
                let (excess, product) =
                    (gradient - hessian * target.ratio, hessian * (target.hessian - hessian));
                let score = excess * excess / product;
                if product >= target.least_product && score > best.map_or(0.0, |it| it.score) {
                    best = Some(BlockCut { lane, line, score });
                }
            }
        }
        best
    }

    proptest! {
        #![proptest_config(crate::property_config())]

        #[test]
        fn every_level_finds_the_best_cut_of_a_parent_less_its_child(
            rows in prop::collection::vec((prop::array::uniform8(0..40_u8), -900..900, 0..200), 2..90),
            penalty in 0..50,
        ) {
            let histogram = |rows: &[([u8; WIDTH], i32, i32)]| {
                let mut lines = [Line::default(); LINES];
                let (codes, cells): (Vec<_>, Vec<_>) = rows.iter().map(|it| (it.0, cell(it.1, it.2))).unzip();
                let indices = Vec::from_iter(0..rows.len() as u32);
                add_rows(&mut lines, (&codes, WIDTH), Rows { indices: &indices, cells: &cells }, 1);
                lines
            };
            let (child, rest) = rows.split_at(rows.len() / 3);
            let (gradient, hessian) = halves(rest.iter().map(|it| cell(it.1, it.2)).sum());
            let hessian = (hessian + 2 * penalty) as f32;
            let target = Target { penalty, hessian, ratio: gradient as f32 / hessian, least_product: 1e5 };
            let expected = plain_scan(&histogram(rest), target);
            for (_, level) in levels() {
                let (mut parent, child) = (histogram(&rows), histogram(child));
                prop_assert_eq!(dispatch!(level, simd => scan(simd, &mut parent, Some(&child), target, 0.0)), expected);
                prop_assert_eq!(dispatch!(level, simd => scan(simd, &mut parent, None, target, 0.0)), expected);
            }
        }

        #[test]
        fn every_level_lists_the_members_above_a_bin(
            bins in prop::collection::vec(any::<u8>(), 128), members: [u64; 2], bin: u8,
        ) {
            let is_above = |&row: &u32| members[row as usize / 64] >> (row % 64) & 1 == 1 && bins[row as usize] > bin;
            for (_, level) in levels() {
                let (mut below, mut above, mut list) = (members, [0; 2], [0; 128 + LIST_SLACK]);
                let count = dispatch!(level, simd => cut_rows(simd, &bins, bin, &mut below, &mut above));
                list_rows(&above, &mut list);
                prop_assert_eq!(&list[..count], Vec::from_iter((0..128).filter(is_above)));
                prop_assert_eq!([below[0] + above[0], below[1] + above[1]], members);
            }
        }
    }
}
