//! Fitted trees, whichever way they were grown.

use std::ops::Range;

use ndarray::ArrayView2;
use serde::{Deserialize, Deserializer, Serialize};

/// A leaf sends every row back to itself, so that a step needs no branch.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
struct Node {
    #[serde(deserialize_with = "infinite_if_null")]
    threshold: f64,
    feature: u32,
    /// The child for values up to the threshold. The other child is the next node.
    left: u32,
}

/// A leaf's threshold is infinite, which JSON writes as null.
fn infinite_if_null<'de, D: Deserializer<'de>>(deserializer: D) -> Result<f64, D::Error> {
    Ok(Option::deserialize(deserializer)?.unwrap_or(f64::INFINITY))
}

/// The nodes of any number of trees, whose leaves' values are summed.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Trees {
    roots: Vec<u32>,
    nodes: Vec<Node>,
    values: Vec<f64>,
}

impl Trees {
    /// The memory of trees with this many leaves in all. Their lists are copied as they grow.
    pub fn bytes(leaves: usize) -> usize {
        3 * leaves * (size_of::<Node>() + size_of::<f64>())
    }

    /// Starts a tree, and gives its root.
    #[inline]
    pub fn plant(&mut self) -> u32 {
        let root = self.push_leaf();
        self.roots.push(root);
        root
    }

    /// Turns a leaf into a split, and gives its left and right children.
    #[inline]
    pub fn split(&mut self, leaf: u32, feature: usize, threshold: f64) -> [u32; 2] {
        let children = [self.push_leaf(), self.push_leaf()];
        self.nodes[leaf as usize] = Node { threshold, feature: feature as u32, left: children[0] };
        children
    }

    #[inline]
    pub fn set_value(&mut self, leaf: u32, value: f64) {
        self.values[leaf as usize] = value;
    }

    #[inline]
    fn push_leaf(&mut self) -> u32 {
        let leaf = self.nodes.len() as u32;
        self.nodes.push(Node { threshold: f64::INFINITY, feature: 0, left: leaf });
        self.values.push(0.0);
        leaf
    }

    /// The first `count` trees.
    pub fn first(&self, count: usize) -> Self {
        let end = self.start_of(count) as usize;
        let (nodes, values) = (self.nodes[..end].to_vec(), self.values[..end].to_vec());
        Self { roots: self.roots[..count].to_vec(), nodes, values }
    }

    fn start_of(&self, tree: usize) -> u32 {
        self.roots.get(tree).copied().unwrap_or(self.nodes.len() as u32)
    }

    pub fn len(&self) -> usize {
        self.roots.len()
    }

    /// The feature of every split, from the tree at `first` on.
    pub fn split_features(&self, first: usize) -> impl Iterator<Item = usize> {
        let start = self.start_of(first);
        let nodes = self.nodes[start as usize..].iter().zip(start..);
        let splits = nodes.filter(|&(node, index)| node.left != index);
        splits.map(|(node, _)| node.feature as usize)
    }

    /// The nodes of one tree: its root first, and each child after its parent.
    pub fn nodes_of(&self, tree: usize) -> Range<u32> {
        self.start_of(tree)..self.start_of(tree + 1)
    }

    /// The two children of a node that is split.
    pub fn children(&self, node: u32) -> Option<[u32; 2]> {
        let left = self.nodes[node as usize].left;
        (left != node).then_some([left, left + 1])
    }

    pub fn value(&self, node: u32) -> f64 {
        self.values[node as usize]
    }

    /// For each row, the sum over the trees of the value of its leaf.
    pub fn sums(&self, x: ArrayView2<f64>) -> Vec<f64> {
        let mut sums = vec![0.0; x.nrows()];
        self.add_values(0..self.len(), x, &mut sums);
        sums
    }

    /// Adds to each row's sum the value of its leaf in each of `trees`.
    pub fn add_values(&self, trees: Range<usize>, x: ArrayView2<f64>, sums: &mut [f64]) {
        self.visit_leaves(trees, x, sums, |sum, leaf| *sum += self.value(leaf));
    }

    /// Gives `visit` each row's entry of `sums`, with its leaf in each of `trees` in turn.
    pub fn visit_leaves<T>(
        &self,
        trees: Range<usize>,
        x: ArrayView2<f64>,
        sums: &mut [T],
        visit: impl Fn(&mut T, u32),
    ) {
        // Few enough rows to stay in cache while every tree sees them.
        const BAND: usize = 256;
        let (x, width) = (x.as_standard_layout(), x.ncols());
        let bands = x.as_slice().expect("standard layout").chunks(BAND * width);
        for (band, sums) in bands.zip(sums.chunks_mut(BAND)) {
            let every_row: [u8; BAND] = std::array::from_fn(|row| row as u8);
            for &root in &self.roots[trees.clone()] {
                // All rows take a step at a time, without branches, and drop out at their leaves.
                let (mut walking, mut at, mut count) = (every_row, [root; BAND], sums.len());
                while count > 0 {
                    let mut kept = 0;
                    for index in 0..count {
                        let row = usize::from(walking[index]);
                        let node = self.nodes[at[row] as usize];
                        let right = band[row * width + node.feature as usize] > node.threshold;
                        walking[kept % BAND] = row as u8;
                        kept += usize::from(node.left != at[row]);
                        at[row] = node.left + u32::from(right);
                    }
                    count = kept;
                }
                sums.iter_mut().zip(at).for_each(|(sum, leaf)| visit(sum, leaf));
            }
        }
    }
}
