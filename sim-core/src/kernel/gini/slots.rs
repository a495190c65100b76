//! The keys of a node's rows in each feature of a batch.

use fearless_simd::prelude::*;

use crate::kernel::buckets::Column;
use crate::kernel::node_rows::{LANES, gather, label};

/// The most features that are weighed against each other at once.
pub const BATCH: usize = 8;

/// A node's entries, which go on past its rows to a whole vector with the entries of any rows.
#[derive(Clone, Copy)]
pub struct Node<'a> {
    pub entries: &'a [i32],
    pub rows: usize,
}

/// A node's keys in each feature of a batch, looked up when they are first needed.
pub struct Slots {
    pub(super) stride: usize,
    pub(super) keys: Vec<i32>,
    loaded: [bool; BATCH],
}

impl Slots {
    /// Room for `stride` keys in each slot.
    pub(super) fn new(stride: usize) -> Self {
        Self { stride, keys: vec![0; BATCH * stride], loaded: [false; BATCH] }
    }

    /// The keys in the feature of `slot`, padded to whole vectors.
    #[inline(always)]
    pub fn keys<S: Simd>(&mut self, simd: S, slot: usize, node: Node, column: &Column) -> &[i32] {
        let keys = &mut self.keys[slot * self.stride..][..node.rows.next_multiple_of(LANES)];
        if !std::mem::replace(&mut self.loaded[slot], true) {
            gather(node.entries, node.rows, &column.ranks, keys);
            label(simd, node.entries, node.rows, keys);
        }
        keys
    }

    /// Forgets the keys of the last batch.
    pub fn clear(&mut self) {
        self.loaded = [false; BATCH];
    }

    /// In two passes, so that no vector is read while its lanes are still being written.
    #[inline(always)]
    pub(super) fn load_all<S: Simd>(&mut self, simd: S, node: Node, columns: &[&Column]) {
        for (slot, column) in columns.iter().enumerate() {
            gather(node.entries, node.rows, &column.ranks, &mut self.keys[slot * self.stride..]);
        }
        for slot in 0..columns.len() {
            label(simd, node.entries, node.rows, &mut self.keys[slot * self.stride..]);
        }
        self.loaded = [true; BATCH];
    }
}
