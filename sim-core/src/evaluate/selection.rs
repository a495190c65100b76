//! Selects features for one model, fits it and scores the test rows.

use std::sync::Arc;

use super::SplitOutcome;
use super::fold::{Fold, Folds};
use super::path::{Path, ascending};
use super::tally::Branch;
use crate::data::count_informative;
use crate::metrics::{self, Metrics, SelectionMetrics};
use crate::model::{Model, Scores};
use crate::select::{Order, Point, Search, Sizing};
use crate::{Failure, Method};

/// Finishes every pipeline of `branch`, which differ only in their selectors.
pub(super) fn run(folds: &Folds, model: &Method<dyn Model>, branch: &Branch) {
    branch.fork(
        |pipeline| (pipeline.selector.order(), pipeline.selector.sizing()),
        |(order, sizing), branch| {
            let selection = Selection { folds, model, order };
            let ended = match sizing {
                Sizing::Searched(search) => selection.searched(search, branch),
                fixed => selection.fixed(fixed, branch),
            };
            branch.or_fail(ended);
        },
    );
}

/// Selectors that order the features in one way, and try the same sizes.
struct Selection<'a> {
    folds: &'a Folds<'a>,
    model: &'a Method<dyn Model>,
    order: Order<'a>,
}

impl Selection<'_> {
    /// Ends `branch`, unless it fails first.
    fn fixed(&self, sizing: Sizing, branch: &Branch) -> Result<(), Failure> {
        let features = &self.folds.rows.features;
        let size = sizing.fixed_size(features.len(), count_informative(features))?;
        let ranking = self.ranking(&[], branch)?;
        self.refit(ranking, size.unwrap_or(features.len()), &[], branch);
        Ok(())
    }

    /// Ends `branch`, unless it fails first.
    fn searched(&self, search: &Search, branch: &Branch) -> Result<(), Failure> {
        let features = self.folds.rows.features.len();
        let sizes = search.sizes(features);
        let choices = |curve: &[Point]| branch.divide(|it| it.selector.choose(curve, features));

        let Some(count) = branch.first().inner_folds(self.folds.evaluation) else {
            let (path, f1) = self.walk(&self.folds.outer, &sizes, branch)?;
            let curve = mean_curve(&sizes, &[f1]);
            for (choice, branch) in choices(&curve) {
                let (ranking, scores) = (Arc::clone(&path.ranking), path.scores[choice].clone());
                self.finish(Some(ranking), sizes[choice], &curve, Some(scores), &branch);
            }
            return Ok(());
        };
        let in_fold = |failure: Failure| Failure(format!("in the inner folds: {failure}"));
        let inner =
            self.folds.inner[&count].as_ref().map_err(|failure| in_fold(failure.clone()))?;
        let f1 = branch.each_fold(count, |index| Ok(self.walk(&inner[index], &sizes, branch)?.1));
        let curve = mean_curve(&sizes, &f1.map_err(in_fold)?);
        for (choice, branch) in choices(&curve) {
            // Elimination goes on to the true count, so that `rank_rate` sees its subset of that size.
            let informative = count_informative(&self.folds.rows.features).unwrap_or(features);
            let last = sizes.partition_point(|&size| size <= informative.min(sizes[choice]));
            if let Some(ranking) =
                branch.or_fail(self.ranking(&sizes[last.saturating_sub(1)..], &branch))
            {
                self.refit(ranking, sizes[choice], &curve, &branch);
            }
        }
        Ok(())
    }

    /// One fold's path, and its F1 at each size.
    fn walk(
        &self,
        fold: &Fold,
        sizes: &[usize],
        branch: &Branch,
    ) -> Result<(Path, Vec<f64>), Failure> {
        branch.attempt(self.model.name(), fold.model_seed(), |context| {
            let path = fold.walk(&**self.model, self.order, sizes, true, context)?;
            let f1 =
                path.scores.iter().map(|scores| metrics::f1(&fold.held_out.y, scores)).collect();
            Ok((path, f1))
        })
    }

    /// The order of the features on all training rows. Elimination goes through `sizes`.
    fn ranking(&self, sizes: &[usize], branch: &Branch) -> Result<Option<Arc<[usize]>>, Failure> {
        let fold = &self.folds.outer;
        branch.attempt(self.model.name(), fold.model_seed(), |context| match self.order {
            Order::Unordered => Ok(None),
            Order::Ranked(ranking) => fold.ranked(ranking, context).map(Some),
            Order::Eliminated => {
                Ok(Some(fold.walk(&**self.model, self.order, sizes, false, context)?.ranking))
            }
        })
    }

    /// Ends `branch` with a fit of the first `size` features on all training rows.
    fn refit(&self, ranking: Option<Arc<[usize]>>, size: usize, curve: &[Point], branch: &Branch) {
        let fold = &self.folds.outer;
        let scores = branch.step(self.model.name(), fold.model_seed(), |context| {
            if !self.model.predicts() {
                return Ok(None);
            }
            let features = self.chosen(ranking.as_deref(), size);
            fold.score(&*fold.fit(&**self.model, &features, None, context)?).map(Some)
        });
        if let Some(scores) = scores {
            self.finish(ranking, size, curve, scores, branch);
        }
    }

    fn chosen(&self, ranking: Option<&[usize]>, size: usize) -> Vec<usize> {
        ranking
            .map_or_else(|| self.folds.outer.all_features(), |ranking| ascending(&ranking[..size]))
    }

    fn finish(
        &self,
        ranking: Option<Arc<[usize]>>,
        size: usize,
        curve: &[Point],
        scores: Option<Scores>,
        branch: &Branch,
    ) {
        let rows = self.folds.rows;
        let chosen = self.chosen(ranking.as_deref(), size);
        let outcome = SplitOutcome {
            train_rows: rows.train.y.len(),
            test_rows: rows.test.y.len(),
            metrics: scores
                .as_ref()
                .map(|scores| Metrics::new(&rows.test.y, scores))
                .unwrap_or_default(),
            scores,
            selection: SelectionMetrics::new(&rows.features, &chosen, ranking.as_deref()),
            features: Arc::clone(&rows.features),
            ranking,
            size,
            curve: curve.to_vec(),
        };
        branch.finish(&Ok(outcome));
    }
}

fn mean_curve(sizes: &[usize], folds: &[Vec<f64>]) -> Vec<Point> {
    let mean =
        |position: usize| folds.iter().map(|f1| f1[position]).sum::<f64>() / folds.len() as f64;
    sizes.iter().enumerate().map(|(position, &size)| Point { size, f1: mean(position) }).collect()
}
