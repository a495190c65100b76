//! A k-d tree over the pool, with its rows rounded and laid out leaf by leaf.

use std::ops::Range;

use super::rounding::Rounding;
use crate::kernel::{TILE, level};

/// Sparse columns split off few rows at a time, and would make the tree as deep as it is wide.
const MAX_DEPTH: usize = 48;
/// The rows of a node that choose its split.
const SAMPLE: usize = 12;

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
        let (rounding, mut rows) = dispatch!(level(), _ => {
            (Rounding::new(pool, width), without_spare_copies(pool, width, k))
        });
        let mut splitter = Splitter { pool, width, leaf, nodes: Vec::new(), slots: Vec::new() };
        splitter.grow(&mut rows, 0);
        let Splitter { nodes, slots, .. } = splitter;
        let mut tree = Self {
            width,
            rounding,
            values: vec![0.0; slots.len() * width],
            norms: vec![f32::INFINITY; slots.len()],
            corners: vec![0.0; 2 * nodes.len() * width],
            rows: slots,
            nodes,
        };
        dispatch!(level(), _ => tree.fill(pool));
        tree
    }

    /// The leaf in whose cell `query` lies.
    pub fn home(&self, query: &[f64]) -> usize {
        let mut node = 0;
        while let Node::Split { column, pivot, above } = self.nodes[node] {
            node = std::hint::select_unpredictable(query[column] > pivot, above, node + 1);
        }
        node
    }

    /// The lowest and the highest rounded values under `node`.
    #[inline(always)]
    pub fn corners(&self, node: usize) -> (&[f32], &[f32]) {
        self.corners[2 * node * self.width..][..2 * self.width].split_at(self.width)
    }

    #[inline(always)]
    fn fill(&mut self, pool: &[f64]) {
        let width = self.width;
        for (index, node) in self.nodes.iter().enumerate().rev() {
            let (own, later) = self.corners[2 * index * width..].split_at_mut(2 * width);
            let (low, high) = own.split_at_mut(width);
            low.fill(f32::INFINITY);
            high.fill(f32::NEG_INFINITY);
            match node {
                Node::Leaf(slots) => {
                    for slot in slots.clone().take_while(|&slot| self.rows[slot] != PADDING) {
                        let row = &pool[self.rows[slot] * width..][..width];
                        let rounded = &mut self.values[slot * width..][..width];
                        self.norms[slot] = self.rounding.round(row, rounded).unwrap_or(0.0);
                        widen(low, high, rounded, rounded);
                    }
                }
                Node::Split { above, .. } => {
                    for child in [0, above - index - 1] {
                        let (lows, highs) = later[2 * child * width..].split_at(width);
                        widen(low, high, lows, highs);
                    }
                }
            }
        }
    }
}

const PADDING: usize = usize::MAX;

#[inline(always)]
fn widen(low: &mut [f32], high: &mut [f32], lows: &[f32], highs: &[f32]) {
    for ((low, high), (&lower, &higher)) in low.iter_mut().zip(high).zip(lows.iter().zip(highs)) {
        *low = if lower < *low { lower } else { *low };
        *high = if higher > *high { higher } else { *high };
    }
}

/// The pool's rows, less copies of a row after its first `k`, which lose every tie.
///
/// A collision in the table only lets some spare copies stay.
#[inline(always)]
fn without_spare_copies(pool: &[f64], width: usize, k: usize) -> Vec<usize> {
    const MIX: u64 = 0x9E37_79B9_7F4A_7C15;
    let count = pool.len() / width;
    let salts: Vec<u64> = (1..=width as u64).map(|column| column.wrapping_mul(MIX)).collect();
    // A hash, the last new row that had it, and that row's copies so far.
    let mut table = vec![(0_u64, 0_u32, 0_u32); count.next_power_of_two().min(1 << 15)];
    let mut kept = Vec::with_capacity(count);
    for (row, values) in pool.chunks_exact(width).enumerate() {
        let mut hash = 0_u64;
        for (value, salt) in values.iter().zip(&salts) {
            let salted = value.to_bits() ^ salt;
            hash = hash.wrapping_add((salted >> 32) * (salted & u64::from(u32::MAX)));
        }
        let place = (hash.wrapping_mul(MIX) >> 40) as usize & (table.len() - 1);
        let (known, first, copies) = &mut table[place];
        if *known == hash && *values == pool[*first as usize * width..][..width] {
            *copies += 1;
        } else {
            (*known, *first, *copies) = (hash, row as u32, 1);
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
}

impl Splitter<'_> {
    fn grow(&mut self, rows: &mut [usize], depth: usize) {
        if rows.len() > self.leaf && depth < MAX_DEPTH {
            let (column, pivot) = self.widest_column(rows);
            let mut below = 0;
            for position in 0..rows.len() {
                let is_below = self.pool[rows[position] * self.width + column] <= pivot;
                rows.swap(below, position);
                below += usize::from(is_below);
            }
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
