//! Grows one boosting tree, always splitting the leaf that gains most.

use fearless_simd::Simd;

use super::bins::BinnedColumn;
use super::gradients::Gradients;
use super::histograms::{Finder, Histogram, Histograms};
use super::parameters::Boost;
use crate::kernel;
use crate::kernel::histogram::{Cell, LIST_SLACK, Rows, Target, cut_rows, halves, list_rows};
use crate::model::nodes::Trees;

/// LightGBM's `min_sum_hessian_in_leaf`.
const MIN_HESSIAN: f64 = 1e-3;
/// Below this share of a leaf's own score, a gain is rounding: all its rows want the same step.
const ROUNDING: f64 = 1e-10;

#[derive(Clone, Copy)]
struct Leaf {
    node: u32,
    depth: usize,
    rows: usize,
    sum: Cell,
}

/// A leaf's best cut, waiting for its turn.
struct Offer {
    leaf: usize,
    gain: f64,
    place: (usize, usize),
    histogram: Histogram,
}

/// Adds trees to one model, reusing its buffers.
pub(super) struct Grower<'a> {
    settings: &'a Boost,
    features: &'a [usize],
    columns: &'a [&'a BinnedColumn],
    histograms: Histograms<'a>,
    leaves: Vec<Leaf>,
    offers: Vec<Offer>,
    /// Each leaf's rows, as a bit set. The larger child of a split keeps its parent's position.
    members: Vec<Vec<u64>>,
    leaf_of_row: Vec<u16>,
    every_row: Vec<u32>,
    /// The smaller child of the latest split.
    listed: Vec<u32>,
    listed_cells: Vec<Cell>,
}

impl<'a> Grower<'a> {
    pub fn new(
        settings: &'a Boost,
        features: &'a [usize],
        (columns, precedence): (&'a [&'a BinnedColumn], &'a [usize]),
        rows: usize,
    ) -> Self {
        Self {
            settings,
            features,
            columns,
            histograms: Histograms::new(columns, precedence, rows),
            leaves: Vec::new(),
            offers: Vec::new(),
            members: vec![vec![0; rows.div_ceil(64)]; settings.num_leaves.min(rows)],
            leaf_of_row: vec![0; rows],
            every_row: (0..rows as u32).collect(),
            listed: vec![0; rows / 2 + LIST_SLACK],
            listed_cells: vec![0; rows / 2],
        }
    }

    /// Adds a tree without values. False if it is a single leaf: no cut gains, now or ever after.
    pub fn grow(&mut self, gradients: &Gradients, trees: &mut Trees) -> bool {
        dispatch!(kernel::level(), simd => self.grow_with(simd, gradients, trees));
        self.histograms.spare.extend(self.offers.drain(..).map(|offer| offer.histogram));
        self.leaves.len() > 1
    }

    /// Gives the latest tree's leaves their values, and adds those to `margins`.
    pub fn take_step(&self, gradients: &Gradients, trees: &mut Trees, margins: &mut [f64]) {
        let values: Vec<f64> = (self.leaves.iter())
            .map(|leaf| {
                let (gradient, hessian) = halves(leaf.sum);
                let hessian =
                    f64::from(hessian) * gradients.hessian_unit + self.settings.reg_lambda;
                let step = -f64::from(gradient) * gradients.gradient_unit / hessian;
                trees.set_value(leaf.node, step * self.settings.learning_rate);
                step * self.settings.learning_rate
            })
            .collect();
        for (margin, &leaf) in margins.iter_mut().zip(&self.leaf_of_row) {
            *margin += values[usize::from(leaf)];
        }
    }

    #[inline(always)]
    fn grow_with<S: Simd>(&mut self, simd: S, gradients: &Gradients, trees: &mut Trees) {
        let rows = self.every_row.len();
        let root = Leaf { node: trees.plant(), depth: 0, rows, sum: gradients.cells.iter().sum() };
        self.leaves.clear();
        self.leaves.push(root);
        self.leaf_of_row.fill(0);
        self.members[0].fill(u64::MAX);
        self.members[0][(rows - 1) / 64] >>= rows.next_multiple_of(64) - rows;
        if let Some(mut finder) = self.finder(root, gradients) {
            let rows = Rows { indices: &self.every_row, cells: &gradients.cells };
            let histogram = self.histograms.build(simd, rows, &mut finder, None);
            self.offer(0, Some(finder), histogram);
        }
        while self.leaves.len() < self.settings.num_leaves && !self.offers.is_empty() {
            let mut best = (0, 0.0);
            for (index, offer) in self.offers.iter().enumerate() {
                best = if offer.gain > best.1 { (index, offer.gain) } else { best };
            }
            let offer = self.offers.swap_remove(best.0);
            self.split(simd, offer, gradients, trees);
        }
    }

    #[inline(always)]
    fn split<S: Simd>(&mut self, simd: S, offer: Offer, gradients: &Gradients, trees: &mut Trees) {
        let Offer { leaf: large, place, mut histogram, .. } = offer;
        let (parent, small, column) =
            (self.leaves[large], self.leaves.len(), self.columns[place.0]);
        let bin = self.histograms.last_lower_bin(&histogram, place);
        let [lower, upper] = self.members.get_disjoint_mut([large, small]).expect("two leaves");
        let upper_rows = cut_rows(simd, &column.bins, bin as u8, lower, upper);
        let small_side = usize::from(2 * upper_rows <= parent.rows);
        if small_side == 0 {
            std::mem::swap(lower, upper);
        }

        let count = upper_rows.min(parent.rows - upper_rows);
        list_rows(&self.members[small], &mut self.listed);
        let mut sum = 0;
        for (&row, cell) in self.listed[..count].iter().zip(&mut self.listed_cells) {
            *cell = gradients.cells[row as usize];
            sum += *cell;
            self.leaf_of_row[row as usize] = small as u16;
        }
        let nodes = trees.split(parent.node, self.features[place.0], column.thresholds[bin]);
        let depth = parent.depth + 1;
        self.leaves.push(Leaf { node: nodes[small_side], depth, rows: count, sum });
        self.leaves[large] = Leaf {
            node: nodes[1 - small_side],
            depth,
            rows: parent.rows - count,
            sum: parent.sum - sum,
        };

        let mut large_finder = self.finder(self.leaves[large], gradients);
        let small_finder = self.finder(self.leaves[small], gradients);
        let rows = Rows { indices: &self.listed[..count], cells: &self.listed_cells };
        if let Some(mut finder) = small_finder {
            let sibling = large_finder.as_mut().map(|finder| (&mut histogram, finder));
            let own = self.histograms.build(simd, rows, &mut finder, sibling);
            self.offer(small, Some(finder), own);
        } else if let Some(finder) = &mut large_finder {
            self.histograms.remove(simd, rows, &mut histogram, finder);
        }
        self.offer(large, large_finder, histogram);
    }

    /// The start of the search for a leaf's cut, unless no cut of it is allowed.
    #[inline(always)]
    fn finder(&self, leaf: Leaf, gradients: &Gradients) -> Option<Finder> {
        let Boost { min_child_samples, max_depth, num_leaves, reg_lambda, .. } = *self.settings;
        let (gradient, hessian) = halves(leaf.sum);
        let (gradient, hessian) = (f64::from(gradient), f64::from(hessian));
        // A side's share of the hessian stands for its share of the rows, to the nearest row.
        let by_rows = (min_child_samples as f64 - 0.5) * hessian / leaf.rows as f64;
        let least = by_rows.max(MIN_HESSIAN / gradients.hessian_unit).max(1.0);
        if leaf.rows < 2 * min_child_samples
            || hessian < 2.0 * least
            || self.leaves.len() == num_leaves
            || max_depth.is_some_and(|limit| leaf.depth >= limit)
        {
            return None;
        }
        let penalty = (reg_lambda / gradients.hessian_unit).round();
        let (total, least) = (hessian + 2.0 * penalty, least + penalty);
        let target = Target {
            penalty: penalty as i32,
            hessian: total as f32,
            ratio: (gradient / total) as f32,
            least_product: (least * (total - least)) as f32,
        };
        let unsplit = gradient * gradient / (hessian + penalty) / total;
        let floor = unsplit * (ROUNDING + penalty / total * (1.0 + ROUNDING.sqrt()));
        Some(Finder { target, floor: floor as f32, score: floor as f32, place: None })
    }

    #[inline(always)]
    fn offer(&mut self, leaf: usize, finder: Option<Finder>, histogram: Histogram) {
        match finder {
            Some(Finder { target, floor, score, place: Some(place) }) => {
                let gain = f64::from(score - floor) * f64::from(target.hessian);
                self.offers.push(Offer { leaf, gain, place, histogram });
            }
            _ => self.histograms.spare.push(histogram),
        }
    }
}
