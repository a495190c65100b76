//! The tuned variants of one model, on their way to being scored on the same held-out rows.

use std::any::Any;

use ndarray::ArrayView2;
use rayon::prelude::*;

use super::{Fit, Model};
use crate::cost::Tasks;
use crate::{Failure, Scores};

/// Takes the position of a candidate and its scores.
type Report<'a> = &'a (dyn Fn(usize, Result<Scores, Failure>) + Sync);

/// What [`Model::score_candidates`] is given.
pub struct Candidates<'a> {
    /// The variants, which have the type of the model that is asked.
    pub models: &'a [&'a dyn Model],
    /// What each learns from.
    pub fit: &'a Fit<'a>,
    /// The rows to score.
    pub x: ArrayView2<'a, f64>,
    /// To be called once for each of `models`, in any order, as soon as it has scores. That way
    /// no grid is too large to hold.
    pub report: Report<'a>,
}

/// One of [`Candidates`], as its own type.
pub struct Candidate<'a, M> {
    /// Its parameters.
    pub model: &'a M,
    position: usize,
    report: Report<'a>,
}

impl<M> Candidate<'_, M> {
    /// Hands over its scores.
    pub fn report(&self, scores: Result<Scores, Failure>) {
        (self.report)(self.position, scores);
    }
}

impl<'a> Candidates<'a> {
    /// Fits each candidate from nothing, in parallel.
    pub fn fit_each(&self) {
        in_parallel(Vec::from_iter(0..self.models.len()), |position| self.fit_alone(position));
    }

    /// Gives `score` each group of several candidates that have the same `key`, in parallel. It
    /// reports them all, or else fails before it reports any. The others are fitted from nothing.
    ///
    /// # Panics
    /// If a candidate is not an `M`.
    pub fn in_groups<M: Model, K: PartialEq>(
        &self,
        key: impl Fn(&M) -> K,
        score: impl Fn(&mut [Candidate<'a, M>]) -> Result<(), Failure> + Sync,
    ) {
        let (mut keys, mut groups) = (Vec::new(), Vec::<Vec<_>>::new());
        for (position, &model) in self.models.iter().enumerate() {
            let model = (model as &dyn Any).downcast_ref().expect("variants have one type");
            let (key, candidate) = (key(model), Candidate { model, position, report: self.report });
            match keys.iter().position(|known| *known == key) {
                Some(group) => groups[group].push(candidate),
                None => {
                    keys.push(key);
                    groups.push(vec![candidate]);
                }
            }
        }
        in_parallel(groups, |mut group| {
            if let [only] = &group[..] {
                self.fit_alone(only.position);
            } else if let Err(failure) = score(&mut group) {
                group.iter().for_each(|candidate| candidate.report(Err(failure.clone())));
            }
        });
    }

    fn fit_alone(&self, position: usize) {
        let fitted = self.models[position].fit(self.fit);
        (self.report)(position, fitted.and_then(|fitted| fitted.scores(self.x)));
    }
}

fn in_parallel<T: Send>(items: Vec<T>, work: impl Fn(T) + Sync) {
    Tasks::charged(|tasks| {
        items.into_par_iter().with_max_len(1).for_each(|item| tasks.run(|| work(item)));
    });
}
