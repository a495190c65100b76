//! The pipelines that have shared every step so far, and the results that they return.

use super::trace::{Trace, in_parallel};
use crate::{Failure, Pipeline};

/// What one pipeline came to in one split.
pub(super) struct Leaf<T> {
    /// The pipeline's position.
    pub member: usize,
    pub result: Result<T, Failure>,
    pub trace: Trace,
}

/// A branch gives one leaf for each of its pipelines, or else fails them all.
pub(super) type Leaves<T> = Result<Vec<Leaf<T>>, Failure>;

pub(super) struct Branch<'a, T> {
    members: Vec<(usize, &'a Pipeline)>,
    pub trace: Trace,
    /// Sees each leaf as soon as it exists, so that a slow pipeline holds back no other's row.
    observer: &'a (dyn Fn(&Leaf<T>) + Sync),
}

impl<'a, T: Clone + Send> Branch<'a, T> {
    /// Runs `work` on the branch of all `pipelines`, and gives their leaves in order.
    pub fn root(
        pipelines: &'a [Pipeline],
        observer: &'a (dyn Fn(&Leaf<T>) + Sync),
        work: impl FnOnce(&mut Self) -> Leaves<T>,
    ) -> Vec<Leaf<T>> {
        let members = pipelines.iter().enumerate().collect();
        let mut leaves = Self { members, trace: Trace::default(), observer }.grow(work);
        leaves.sort_unstable_by_key(|leaf| leaf.member);
        leaves
    }

    pub fn pipelines(&self) -> impl Iterator<Item = &'a Pipeline> + Clone {
        self.members.iter().map(|&(_, pipeline)| pipeline)
    }

    /// Its first pipeline, which stands for all in whatever they share.
    pub fn first(&self) -> &'a Pipeline {
        self.members[0].1
    }

    /// Divides into the branches whose pipelines agree on `key`, and runs them in parallel.
    pub fn fork<K: PartialEq + Send>(
        &self,
        key: impl Fn(&'a Pipeline) -> K,
        work: impl Fn(K, &mut Self) -> Leaves<T> + Sync,
    ) -> Vec<Leaf<T>> {
        let mut branches: Vec<(K, Self)> = Vec::new();
        for &member in &self.members {
            let key = key(member.1);
            match branches.iter_mut().find(|(known, _)| *known == key) {
                Some((_, branch)) => branch.members.push(member),
                None => branches.push((
                    key,
                    Self { members: vec![member], trace: self.trace.clone(), ..*self },
                )),
            }
        }
        let leaves = in_parallel(branches, |(key, branch)| branch.grow(|branch| work(key, branch)));
        leaves.into_iter().flatten().collect()
    }

    /// The same result for each of its pipelines.
    pub fn leaves(&self, result: Result<T, Failure>) -> Vec<Leaf<T>> {
        let results = std::iter::repeat_n(result, self.members.len());
        let leaf = |(&(member, _), result)| Leaf { member, result, trace: self.trace.clone() };
        self.members.iter().zip(results).map(leaf).inspect(self.observer).collect()
    }

    fn grow(mut self, work: impl FnOnce(&mut Self) -> Leaves<T>) -> Vec<Leaf<T>> {
        work(&mut self).unwrap_or_else(|failure| self.leaves(Err(failure)))
    }
}
