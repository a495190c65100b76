//! Gradient-boosted trees.

mod bins;
mod gradients;
mod grow;
mod histograms;
mod parameters;

use std::sync::Arc;

use ndarray::ArrayView2;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::nodes::Trees;
use super::ranked::{self, PerColumn, RankedColumn};
use super::{Candidates, ClassWeight, Fit, Fitted, Model, Output, Scores, restored};
use crate::data::class_counts;
use crate::kernel::histogram::{Cell, STRETCH, WIDTH};
use crate::random::permutation;
use crate::{Extent, Failure, Footprint};
use bins::BinnedColumn;
use gradients::Gradients;
use grow::Grower;
pub use parameters::Boost;

#[derive(Serialize, Deserialize)]
struct Booster {
    /// The log odds of the training rows.
    base: f64,
    trees: Trees,
    features: Vec<usize>,
    #[serde(skip)]
    stages: Vec<Stage>,
    /// The training rows' log odds after the last tree.
    #[serde(skip)]
    margins: Vec<f64>,
}

/// A round whose tree was the first to use some features.
#[derive(Clone)]
struct Stage {
    round: usize,
    features: Vec<usize>,
    /// The training rows' log odds before it.
    margins: Arc<[f64]>,
}

impl Model for Boost {
    fn fit(&self, fit: &Fit) -> Result<Box<dyn Fitted>, Failure> {
        Ok(Box::new(self.boost(fit)))
    }

    fn score_candidates(&self, candidates: &Candidates) {
        candidates.in_groups(
            |it: &Self| Self { n_estimators: 0, ..*it },
            |group| {
                group.sort_by_key(|candidate| candidate.model.n_estimators);
                let booster = group[group.len() - 1].model.boost(candidates.fit);
                let (mut sums, mut summed) = (vec![0.0; candidates.x.nrows()], 0);
                for candidate in group {
                    // Boosting ends early once no leaf can be split.
                    let rounds = candidate.model.n_estimators.min(booster.trees.len());
                    booster.trees.add_values(summed..rounds, candidates.x, &mut sums);
                    summed = rounds;
                    candidate.report(Ok(booster.probabilities(sums.clone())));
                }
                Ok(())
            },
        );
    }

    fn restore(&self, stored: Value) -> Result<Box<dyn Fitted>, Failure> {
        restored::<Booster>(stored)
    }

    fn output(&self) -> Output {
        Output::Logistic
    }

    fn footprint(&self, input: Extent) -> Footprint {
        let Extent { rows, columns, .. } = input;
        let leaves = self.num_leaves.min(rows / self.min_child_samples + 1);
        let bins = self.max_bin.min(rows / 3 + 2).next_multiple_of(STRETCH);
        // Only a leaf that can be split again keeps its histogram.
        let open_leaves = leaves.min(rows / (2 * self.min_child_samples) + 1);
        let histograms = open_leaves * bins * columns.next_multiple_of(WIDTH) * size_of::<Cell>();
        let stages = self.n_estimators.min(columns) * rows * size_of::<f64>();
        let by_row = rows * (columns.next_multiple_of(WIDTH) + leaves / 8 + 64);
        let trees = Trees::bytes(self.n_estimators * leaves);
        let binned = input.values() + columns * (bins * size_of::<f64>() + 128);
        ranked::footprint(input)
            .plus(histograms + stages + by_row + trees)
            .with_view("bins", binned)
    }
}

impl Boost {
    fn boost(&self, fit: &Fit) -> Booster {
        let training = fit.training;
        if training.y.len() < 2 * self.min_child_samples {
            fit.context.note(format!(
                "boost predicts the base rate: it needs {} rows to split",
                2 * self.min_child_samples
            ));
        }
        let (ranked, binned) =
            (PerColumn::of(training, "ranks"), PerColumn::of(training, &self.max_bin.to_string()));
        // Every fit of a path has the same order for ties, so that it can take over trees.
        let precedence =
            permutation(training.x.ncols(), &mut fit.context.seed.child("ties").stream());
        let mut features = fit.features.to_vec();
        // Only within a block, since neighbours tend to have like numbers of bins.
        features.chunks_mut(WIDTH).for_each(|block| block.sort_by_key(|&it| precedence[it]));
        let precedence: Vec<usize> = features.iter().map(|&it| precedence[it]).collect();
        let columns = binned.get(&features, |feature| {
            let ranked = ranked.get(&[feature], |_| RankedColumn::new(training, feature));
            BinnedColumn::new(ranked[0], self.max_bin)
        });

        let (weights, counts) = (self.class_weight.weights(&training.y), class_counts(&training.y));
        let base = match self.class_weight {
            ClassWeight::None => libm::log(counts[1] as f64 / counts[0] as f64),
            ClassWeight::Balanced => 0.0,
        };
        let resumed = fit.previous_as::<Booster>().map(|wider| wider.start_for(fit.features));
        let (mut trees, mut stages, mut margins) =
            resumed.unwrap_or_else(|| (Trees::default(), Vec::new(), vec![base; training.y.len()]));
        let mut used = vec![false; training.x.ncols()];
        stages.iter().flat_map(|stage| &stage.features).for_each(|&feature| used[feature] = true);
        let mut gradients = Gradients::new(&training.y, weights);
        let mut grower = Grower::new(self, &features, (&columns, &precedence), training.y.len());
        while trees.len() < self.n_estimators {
            gradients.update(&margins, self.reg_lambda);
            if !grower.grow(&gradients, &mut trees) {
                trees = trees.first(trees.len() - 1);
                break;
            }
            let round = trees.len() - 1;
            let is_new = |&feature: &usize| !std::mem::replace(&mut used[feature], true);
            let features: Vec<usize> = trees.split_features(round).filter(is_new).collect();
            if !features.is_empty() {
                stages.push(Stage { round, features, margins: margins.as_slice().into() });
            }
            grower.take_step(&gradients, &mut trees, &mut margins);
        }
        Booster { base, trees, features: fit.features.to_vec(), stages, margins }
    }
}

impl Booster {
    /// The scores of rows whose leaves' values have these sums.
    fn probabilities(&self, mut sums: Vec<f64>) -> Scores {
        sums.iter_mut().for_each(|sum| *sum = 1.0 / (1.0 + libm::exp(-(*sum + self.base))));
        Scores::probabilities(sums)
    }

    /// The trees, stages and margins that a fit on only `features` would repeat: everything
    /// before the first tree that uses another.
    fn start_for(&self, features: &[usize]) -> (Trees, Vec<Stage>, Vec<f64>) {
        let is_kept =
            |stage: &&Stage| stage.features.iter().all(|it| features.binary_search(it).is_ok());
        let kept: Vec<Stage> = self.stages.iter().take_while(is_kept).cloned().collect();
        match self.stages.get(kept.len()) {
            Some(lost) => (self.trees.first(lost.round), kept, lost.margins.to_vec()),
            None => (self.trees.clone(), kept, self.margins.clone()),
        }
    }
}

impl Fitted for Booster {
    fn scores(&self, x: ArrayView2<f64>) -> Result<Scores, Failure> {
        Ok(self.probabilities(self.trees.sums(x)))
    }

    fn store(&self) -> Result<Value, Failure> {
        Ok(json!(self))
    }

    fn importance(&self) -> Result<Option<Vec<f64>>, Failure> {
        let mut splits = vec![0.0; self.features.last().map_or(0, |last| last + 1)];
        self.trees.split_features(0).for_each(|feature| splits[feature] += 1.0);
        Ok(Some(self.features.iter().map(|&feature| splits[feature]).collect()))
    }
}
