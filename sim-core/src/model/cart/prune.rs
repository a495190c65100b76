//! Scores under several limits and numbers of trees, from one fit under the loosest.
//!
//! `max_depth` and `min_samples_split` decide only whether a node is split, and each node draws
//! its features and breaks its ties independently of the others. So a tree that is cut back to
//! them has the distribution of one that was grown under them. That is not so for
//! `min_samples_leaf`, which changes the cut that a node chooses.

use ndarray::ArrayView2;

use super::{Grown, Limits};
use crate::Scores;
use crate::model::Candidate;

/// The limits that one walk down the trees serves.
const TOGETHER: usize = 16;

/// One value for each of the limits of a walk.
type ByLimits = [f64; TOGETHER];

impl Limits {
    /// The limits under which a tree has every split that it has under any of `all`.
    pub(in crate::model) fn loosest<'a>(all: impl Iterator<Item = &'a Self>) -> Self {
        let loosen = |left: Self, right: Self| Self {
            max_depth: left.max_depth.zip(right.max_depth).map(|(left, right)| left.max(right)),
            min_samples_split: left.min_samples_split.min(right.min_samples_split),
            ..left
        };
        all.cloned().reduce(loosen).expect("there are limits")
    }

    fn depth_and_rows(&self) -> (usize, usize) {
        (self.max_depth.unwrap_or(usize::MAX), self.min_samples_split)
    }
}

impl Grown {
    /// Reports each candidate's scores of `x`. `shape` gives its limits and its number of trees.
    pub fn score_pruned<M>(
        &self,
        candidates: &mut [Candidate<M>],
        x: ArrayView2<f64>,
        shape: impl Fn(&M) -> (&Limits, usize),
    ) {
        let limits_of = |it: &Candidate<M>| shape(it.model).0.depth_and_rows();
        candidates.sort_by_key(limits_of);
        let by_limits = Vec::from_iter(candidates.chunk_by(|a, b| limits_of(a) == limits_of(b)));
        for together in by_limits.chunks(TOGETHER) {
            let limits = Vec::from_iter(together.iter().map(|alike| limits_of(&alike[0])));
            let mut wanted = Vec::new();
            for (slot, alike) in together.iter().enumerate() {
                wanted.extend(alike.iter().map(|it| (shape(it.model).1, slot, it)));
            }
            wanted.sort_by_key(|&(trees, ..)| trees);

            let (mut sums, mut summed) = (vec![[0.0; TOGETHER]; x.nrows()], 0);
            for (trees, slot, candidate) in wanted {
                (summed..trees).for_each(|tree| self.add_pruned(tree, &limits, x, &mut sums));
                summed = trees;
                let means = sums.iter().map(|sums| sums[slot] / trees as f64);
                candidate.report(Ok(Scores::probabilities(means.collect())));
            }
        }
    }

    /// Adds what one tree gives each row when it is cut back to each depth and number of rows.
    fn add_pruned(
        &self,
        tree: usize,
        limits: &[(usize, usize)],
        x: ArrayView2<f64>,
        sums: &mut [ByLimits],
    ) {
        let nodes = self.trees.nodes_of(tree);
        let root = nodes.start;
        let place = |node: u32| (node - root) as usize;
        // What a row that reaches a node is given: its value, or that of an ancestor left unsplit.
        let mut values: Vec<ByLimits> = vec![[self.trees.value(root); TOGETHER]; nodes.len()];
        let mut depths = vec![0; nodes.len()];
        for node in nodes {
            let Some(children) = self.trees.children(node) else { continue };
            let (depth, rows) = (depths[place(node)], self.node_rows[node as usize] as usize);
            for child in children {
                let (mut given, own) = (values[place(node)], self.trees.value(child));
                for (value, &(max_depth, min_rows)) in given.iter_mut().zip(limits) {
                    *value = if depth < max_depth && rows >= min_rows { own } else { *value };
                }
                (values[place(child)], depths[place(child)]) = (given, depth + 1);
            }
        }
        self.trees.visit_leaves(tree..tree + 1, x, sums, |sums, leaf| {
            sums.iter_mut().zip(&values[place(leaf)]).for_each(|(sum, value)| *sum += value);
        });
    }
}
