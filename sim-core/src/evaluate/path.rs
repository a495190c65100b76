//! One model on one fold: fitted on a subset of the features, or along a path of fewer and fewer.

use std::sync::Arc;

use super::fold::{Fold, SubsetQuery};
use super::trace::Trace;
use crate::model::{BaseRate, Fit, Fitted, Model};
use crate::rank;
use crate::select::{Order, Search, Selection, Sizing, Strategy};
use crate::{Context, Failure, Method, Scores};

/// Scores some held-out rows with a fit.
pub(super) type Scorer<'a> = &'a dyn Fn(&dyn Fitted) -> Result<Scores, Failure>;

/// What a walk down a path found.
pub(super) struct Path {
    /// Every feature, best first. Each size's subset is a prefix of it.
    pub ranking: Arc<[usize]>,
    /// The held-out rows' scores at each size, ascending; empty if they were not asked for.
    pub scores: Vec<Scores>,
}

/// A model, and the rows that it learns from.
#[derive(Clone, Copy)]
pub(super) struct Learner<'a, 'f> {
    pub fold: &'f Fold<'a>,
    pub model: &'a Method<dyn Model>,
    /// How many of the features are informative, if that is known.
    pub informative: Option<usize>,
}

impl<'a> Learner<'a, '_> {
    /// Runs `work` as the model's stage.
    pub fn run<T>(
        &self,
        trace: &mut Trace,
        work: impl FnOnce(&Context) -> Result<T, Failure>,
    ) -> Result<T, Failure> {
        trace.run(self.model.name(), self.fold.model_seed(), work)
    }

    /// Fits on `features`, in any order.
    pub fn fit(
        &self,
        features: &[usize],
        previous: Option<&dyn Fitted>,
        context: &Context,
    ) -> Result<Box<dyn Fitted>, Failure> {
        let training = &*self.fold.training;
        if features.is_empty() {
            context.note("no feature was selected, so the base rate is predicted");
            return Ok(Box::new(BaseRate::of(&training.y)));
        }
        self.model.fit(&Fit {
            training,
            features: &training.columns_of_all(features),
            previous,
            context,
        })
    }

    /// The sizes that a path may stop at, ascending.
    pub fn sizes(&self, sizing: Sizing) -> Result<Vec<usize>, Failure> {
        sizing.sizes(self.fold.training.features(), self.informative)
    }

    /// What a selector keeps. One with a path stops at the given position among its sizes.
    pub fn select(
        &self,
        query: SubsetQuery<'a>,
        position: usize,
        trace: &mut Trace,
    ) -> Result<Selection, Failure> {
        let (kept, is_chosen, ranking) = match query.selector.strategy() {
            Strategy::All => (self.fold.all_features(), false, None),
            Strategy::Subset(_) => (self.fold.subset(query, &**self.model, trace)?, true, None),
            Strategy::Path(order, sizing) => {
                let size = self.sizes(sizing)?[position];
                let ranking = self.order_down_to(size, order, sizing, trace)?;
                (ranking[..size].to_vec(), true, Some(ranking))
            }
        };
        Ok(Selection { kept, is_chosen, ranking, curve: Vec::new() })
    }

    fn order_down_to(
        &self,
        size: usize,
        order: Order,
        sizing: Sizing,
        trace: &mut Trace,
    ) -> Result<Arc<[usize]>, Failure> {
        if let Order::Ranked(ranking) = order {
            let ranked = self.fold.ranked(ranking, trace)?;
            if !matches!(sizing, Sizing::Searched(_)) && ranked.is_tied_at(size) {
                trace.notes.insert(format!(
                    "`{}` scores some of the first {size} features no higher than others, so chance picked among those",
                    ranking.name()
                ));
            }
            return Ok(Arc::clone(&ranked.order));
        }
        let mut sizes = match sizing {
            Sizing::Searched(_) => self.sizes(sizing)?,
            _ => Search::default().sizes(self.fold.training.features()),
        };
        if let Err(place) = sizes.binary_search(&size) {
            sizes.insert(place, size);
        }
        // Elimination goes on to the true count, so that `rank_rate` sees its subset of that size.
        let last = sizes.partition_point(|&it| it <= self.informative.unwrap_or(size).min(size));
        Ok(self.walk(order, &sizes[last.saturating_sub(1)..], None, trace)?.ranking)
    }

    /// Fits at each of `sizes`, which ascend, starting from the largest.
    pub fn walk(
        &self,
        order: Order,
        sizes: &[usize],
        scorer: Option<Scorer>,
        trace: &mut Trace,
    ) -> Result<Path, Failure> {
        let mut ranking = match order {
            Order::Ranked(ranking) => self.fold.ranked(ranking, trace)?.order.to_vec(),
            Order::Eliminated => self.fold.all_features(),
        };
        let eliminates = order == Order::Eliminated;
        // Elimination starts from every feature, even where that size is not a candidate.
        let start = Some(ranking.len()).filter(|all| eliminates && sizes.last() != Some(all));
        let steps = start
            .map(|all| (all, None))
            .into_iter()
            .chain(sizes.iter().rev().map(|&size| (size, scorer)));
        self.run(trace, |context| {
            let (mut previous, mut scores) = (None, Vec::new());
            for (size, scorer) in steps {
                let fitted = self.fit(&ranking[..size], previous.as_deref(), context)?;
                scores.extend(scorer.map(|score| score(&*fitted)).transpose()?);
                if eliminates {
                    let (training, features) = (&self.fold.training, &mut ranking[..size]);
                    features.sort_unstable();
                    let importance = fitted.feature_importance(training, features)?;
                    let ties = self.fold.seed.nth("ties", size);
                    features.copy_from_slice(
                        &rank::order(training, features, &importance, ties)?.order,
                    );
                }
                previous = Some(fitted);
            }
            scores.reverse();
            Ok(Path { ranking: ranking.into(), scores })
        })
    }
}
