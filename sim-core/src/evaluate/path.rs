//! Selection paths: one model fitted on fewer and fewer of a fold's features.

use std::sync::Arc;

use super::fold::Fold;
use crate::model::{Fit, Fitted, Model, Scores};
use crate::rank::{self, Ranking};
use crate::select::Order;
use crate::{Context, Failure, Method};

/// What a walk down a path found.
pub(super) struct Path {
    /// Every feature, best first. Each size's subset is a prefix of it.
    pub ranking: Arc<[usize]>,
    /// The held-out rows' scores at each size, ascending; empty if they were not asked for.
    pub scores: Vec<Scores>,
}

impl Fold {
    /// Every feature in the order of `ranking`, which is computed once for all models.
    pub fn ranked(
        &self,
        ranking: &Method<dyn Ranking>,
        context: &Context,
    ) -> Result<Arc<[usize]>, Failure> {
        let shared = self.training.shared(ranking.identity(), || {
            let own = Context::new(self.seed.child("ranking"));
            let order = Failure::catch(ranking.name(), || {
                let scores = ranking.scores(&self.training, &own)?;
                rank::order(&self.training, &self.all_features(), &scores).map(Arc::<[usize]>::from)
            });
            (order, own.into_notes())
        });
        let (order, notes) = &*shared;
        notes.iter().for_each(|note| context.note(note));
        order.clone()
    }

    pub fn all_features(&self) -> Vec<usize> {
        (0..self.training.x.ncols()).collect()
    }

    pub fn model_seed(&self) -> crate::Seed {
        self.seed.child("model")
    }

    /// Fits on `features`, which ascend.
    pub fn fit(
        &self,
        model: &dyn Model,
        features: &[usize],
        previous: Option<&dyn Fitted>,
        context: &Context,
    ) -> Result<Box<dyn Fitted>, Failure> {
        model.fit(&Fit { training: &self.training, features, previous, context })
    }

    /// Scores the held-out rows.
    pub fn score(&self, fitted: &dyn Fitted) -> Result<Scores, Failure> {
        let scores = fitted.scores(self.held_out.x.view())?;
        let (values, rows) = (scores.values(), self.held_out.y.len());
        if values.len() != rows || !values.iter().all(|score| score.is_finite()) {
            return Err(Failure(format!(
                "the model did not give a finite score to each of {rows} rows"
            )));
        }
        Ok(scores)
    }

    /// Fits at each of `sizes`, which ascend, starting from the largest.
    pub fn walk(
        &self,
        model: &dyn Model,
        order: Order,
        sizes: &[usize],
        scored: bool,
        context: &Context,
    ) -> Result<Path, Failure> {
        let mut ranking = match order {
            Order::Ranked(ranking) => self.ranked(ranking, context)?.to_vec(),
            Order::Eliminated | Order::Unordered => self.all_features(),
        };
        let eliminates = order == Order::Eliminated;
        // Elimination starts from every feature, even where that size is not a candidate.
        let start = Some(ranking.len()).filter(|all| eliminates && sizes.last() != Some(all));
        let candidates = sizes.iter().rev().map(|&size| (size, scored));
        let (mut previous, mut scores) = (None, Vec::new());
        for (size, scored) in start.map(|all| (all, false)).into_iter().chain(candidates) {
            let features = ascending(&ranking[..size]);
            let fitted = self.fit(model, &features, previous.as_deref(), context)?;
            if scored {
                scores.push(self.score(&*fitted)?);
            }
            if eliminates {
                let importance = fitted
                    .importance()?
                    .ok_or_else(|| Failure("the model gave no importances".to_owned()))?;
                ranking[..size].copy_from_slice(&rank::order(
                    &self.training,
                    &features,
                    &importance,
                )?);
            }
            previous = Some(fitted);
        }
        scores.reverse();
        Ok(Path { ranking: ranking.into(), scores })
    }
}

/// A model sees a set of features, not their ranking.
pub(super) fn ascending(features: &[usize]) -> Vec<usize> {
    let mut features = features.to_vec();
    features.sort_unstable();
    features
}
