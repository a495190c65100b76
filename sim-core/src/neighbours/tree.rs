//! A k-d tree over the pool, with its rows rounded and laid out leaf by leaf.

use std::hint::select_unpredictable;
use std::ops::Range;

use fearless_simd::Simd;

use crate::kernel::{Rounding, TILE, level, widen};

/// Sparse columns split off few rows at a time, and would make the tree as deep as it is wide.
const MAX_DEPTH: usize = 48;
/// The rows of a node that choose its split.
const SAMPLE: usize = 12;
/// The row of a slot that only fills up a tile.
const PADDING: usize = usize::MAX;

pub(super) enum Node {
    /// Whole tiles of slots.
    Leaf(Range<usize>),
    /// Rows above `pivot` are under the node `above`, and the others under the next node.
    Split { column: usize, pivot: f64, above: usize },
}

pub(super) struct Tree {
    pub width: usize,
    pub rounding: Rounding,
    /// Each node comes before those under it.
    pub nodes: Vec<Node>,
    /// The pool's row in each slot.
    pub rows: Vec<usize>,
    /// The rounded values in each slot.
    pub values: Vec<f32>,
    /// Half the squared length in each slot; infinite for padding.
    pub norms: Vec<f32>,
    /// The lowest values under each node, then the highest.
    corners: Vec<f32>,
}

impl Tree {
    /// Arranges `pool` for finding `k` neighbours, with leaves of at most about `leaf` rows.
    pub fn new(pool: &[f64], width: usize, k: usize, leaf: usize) -> Self {
        let (rounding, prints) = dispatch!(level(), simd => Rounding::new(simd, pool, width));
        let (mut rows, padded) = (without_spare_copies(pool, &prints, k), rounding.padded_width());
        let mut splitter =
            Splitter { pool, width, leaf, nodes: Vec::new(), slots: Vec::new(), sides: Vec::new() };
        splitter.grow(&mut rows, 0);
        let Splitter { nodes, slots, .. } = splitter;
        let mut tree = Self {
            width,
            rounding,
            values: vec![0.0; slots.len() * width + padded],
            norms: vec![f32::INFINITY; slots.len()],
            corners: vec![0.0; 2 * nodes.len() * padded],
            rows: slots,
            nodes,
        };
        dispatch!(level(), simd => tree.fill(simd, pool));
        tree
    }

    /// The leaf in whose cell `query` lies.
    pub fn home(&self, query: &[f64]) -> usize {
        let mut node = 0;
        while let Node::Split { column, pivot, above } = self.nodes[node] {
            node = select_unpredictable(query[column] > pivot, above, node + 1);
        }
        node
    }

    /// The lowest and the highest rounded values under `node`.
    #[inline(always)]
    pub fn corners(&self, node: usize) -> (&[f32], &[f32]) {
        let padded = self.rounding.padded_width();
        self.corners[2 * node * padded..][..2 * padded].split_at(padded)
    }

    /// Rounds the rows into their slots, and finds each node's corners.
    #[inline(always)]
    fn fill<S: Simd>(&mut self, simd: S, pool: &[f64]) {
        let (width, padded) = (self.width, self.rounding.padded_width());
        for (node, corners) in self.nodes.iter().zip(self.corners.chunks_exact_mut(2 * padded)) {
            let (low, high) = corners.split_at_mut(padded);
            low.fill(f32::INFINITY);
            high.fill(f32::NEG_INFINITY);
            let Node::Leaf(slots) = node else { continue };
            for slot in slots.clone().take_while(|&slot| self.rows[slot] != PADDING) {
                // The zeros after a row fall in slots that are yet to be filled.
                let (row, out) =
                    (&pool[self.rows[slot] * width..], &mut self.values[slot * width..]);
                self.norms[slot] = self.rounding.round(simd, row, out).unwrap_or(0.0);
                widen(simd, low, high, out, out);
            }
        }
        for (index, node) in self.nodes.iter().enumerate().rev() {
            let Node::Split { above, .. } = node else { continue };
            let (own, later) = self.corners[2 * index * padded..].split_at_mut(2 * padded);
            let (low, high) = own.split_at_mut(padded);
            for child in [0, above - index - 1] {
                let (lows, highs) = later[2 * child * padded..].split_at(padded);
                widen(simd, low, high, lows, highs);
            }
        }
    }
}

/// The pool's rows, less copies of a row after its first `k`, which lose every tie. Copies have
/// equal `prints`. A collision in the table only lets some spare copies stay.
fn without_spare_copies(pool: &[f64], prints: &[u64], k: usize) -> Vec<usize> {
    let width = pool.len() / prints.len();
    let values = |row: usize| &pool[row * width..][..width];
    // The last new row in each place, and its copies so far.
    let mut table = vec![(0_u32, 0_u32); (2 * prints.len()).next_power_of_two().min(1 << 15)];
    let (mut kept, mask) = (Vec::with_capacity(prints.len()), table.len() - 1);
    for (row, &print) in prints.iter().enumerate() {
        let hash = (print ^ print >> 32).wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 40;
        let (first, copies) = &mut table[hash as usize & mask];
        if prints[*first as usize] == print && values(*first as usize) == values(row) {
            *copies += 1;
        } else {
            (*first, *copies) = (row as u32, 1);
        }
        if *copies as usize <= k {
            kept.push(row);
        }
    }
    kept
}

struct Splitter<'a> {
    pool: &'a [f64],
    width: usize,
    leaf: usize,
    nodes: Vec<Node>,
    slots: Vec<usize>,
    /// The rows of the last split, and whether each is above its pivot.
    sides: Vec<(usize, bool)>,
}

impl Splitter<'_> {
    fn grow(&mut self, rows: &mut [usize], depth: usize) {
        if rows.len() > self.leaf && depth < MAX_DEPTH {
            let (column, pivot) = self.widest_column(rows);
            let below = self.partition(rows, column, pivot);
            if 0 < below && below < rows.len() {
                let node = self.nodes.len();
                self.nodes.push(Node::Leaf(0..0));
                self.grow(&mut rows[..below], depth + 1);
                self.nodes[node] = Node::Split { column, pivot, above: self.nodes.len() };
                return self.grow(&mut rows[below..], depth + 1);
            }
        }
        let start = self.slots.len();
        self.slots.extend(&*rows);
        self.slots.resize(self.slots.len().next_multiple_of(TILE), PADDING);
        self.nodes.push(Node::Leaf(start..self.slots.len()));
    }

    /// Moves the rows above `pivot` to the end, keeping their order, and counts the others.
    fn partition(&mut self, rows: &mut [usize], column: usize, pivot: f64) -> usize {
        // Reading the pool is apart from moving the rows, so that its cache misses overlap.
        self.sides.clear();
        self.sides
            .extend(rows.iter().map(|&row| (row, self.pool[row * self.width + column] > pivot)));
        let below = self.sides.iter().filter(|&&(_, is_above)| !is_above).count();
        let (mut low, mut high) = (0, below);
        for &(row, is_above) in &self.sides {
            rows[select_unpredictable(is_above, high, low)] = row;
            low += usize::from(!is_above);
            high += usize::from(is_above);
        }
        below
    }

    /// The column that varies most in a sample of `rows`, and its mean there.
    fn widest_column(&self, rows: &[usize]) -> (usize, f64) {
        let row = |index: usize| {
            &self.pool[rows[index * rows.len() / SAMPLE] * self.width..][..self.width]
        };
        let (mut sums, mut squares) = (vec![0.0; self.width], vec![0.0; self.width]);
        for index in 1..SAMPLE {
            let deviations = row(index).iter().zip(row(0)).map(|(value, first)| value - first);
            for ((sum, square), deviation) in sums.iter_mut().zip(&mut squares).zip(deviations) {
                *sum += deviation;
                *square += deviation * deviation;
            }
        }
        let mut widest = (0, 0.0);
        for (column, (sum, square)) in sums.iter().zip(squares).enumerate() {
            let spread = square - sum * sum / SAMPLE as f64;
            widest = if spread > widest.1 { (column, spread) } else { widest };
        }
        (widest.0, row(0)[widest.0] + sums[widest.0] / SAMPLE as f64)
    }
}
