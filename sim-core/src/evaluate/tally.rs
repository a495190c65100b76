//! Keeps each pipeline's account while branches run: its splits, notes and time.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use rayon::prelude::*;

use super::{Outcome, SplitOutcome};
use crate::{Context, Failure, Pipeline, Seed};

type Finished<'a> = &'a (dyn Fn(usize, Outcome) + Sync);

#[derive(Default)]
struct Account {
    splits: Vec<(usize, Result<SplitOutcome, Failure>)>,
    notes: BTreeSet<String>,
    seconds: f64,
}

pub(super) struct Tally<'a> {
    pipelines: &'a [Pipeline],
    splits: usize,
    accounts: Vec<Mutex<Account>>,
    finished: Finished<'a>,
    /// In a rehearsal, the seconds that the inner folds left out would have taken.
    skipped: Option<&'a Mutex<f64>>,
}

impl<'a> Tally<'a> {
    pub fn new(pipelines: &'a [Pipeline], splits: usize, finished: Finished<'a>) -> Self {
        let accounts = pipelines.iter().map(|_| Mutex::default()).collect();
        Self { pipelines, splits, accounts, finished, skipped: None }
    }

    /// Makes one inner fold stand for all, and adds the time saved to `skipped`.
    pub fn rehearsing(self, skipped: &'a Mutex<f64>) -> Self {
        Self { skipped: Some(skipped), ..self }
    }

    pub fn every_split(&self) -> Branch<'_> {
        Branch { tally: self, splits: 0..self.splits, members: (0..self.pipelines.len()).collect() }
    }

    pub fn split(&self, index: usize) -> Branch<'_> {
        Branch { splits: index..index + 1, ..self.every_split() }
    }

    fn account(&self, member: usize) -> MutexGuard<'_, Account> {
        self.accounts[member].lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn record(&self, member: usize, split: usize, result: Result<SplitOutcome, Failure>) {
        let mut account = self.account(member);
        account.splits.push((split, result));
        if account.splits.len() == self.splits {
            let Account { mut splits, notes, seconds } = std::mem::take(&mut *account);
            drop(account);
            splits.sort_unstable_by_key(|(split, _)| *split);
            let splits = splits.into_iter().map(|(_, result)| result).collect();
            (self.finished)(member, Outcome { splits, notes, seconds });
        }
    }
}

/// The pipelines that have shared every step so far.
pub(super) struct Branch<'a> {
    tally: &'a Tally<'a>,
    splits: Range<usize>,
    members: Vec<usize>,
}

impl<'a> Branch<'a> {
    /// Its first pipeline, which stands for all in whatever they share.
    pub fn first(&self) -> &'a Pipeline {
        &self.tally.pipelines[self.members[0]]
    }

    /// Divides into the branches whose pipelines agree on `key`, in order of first appearance.
    pub fn divide<K: PartialEq>(&self, key: impl Fn(&'a Pipeline) -> K) -> Vec<(K, Self)> {
        let mut branches: Vec<(K, Self)> = Vec::new();
        for &member in &self.members {
            let key = key(&self.tally.pipelines[member]);
            match branches.iter_mut().find(|(known, _)| *known == key) {
                Some((_, branch)) => branch.members.push(member),
                None => branches.push((
                    key,
                    Self { members: vec![member], splits: self.splits.clone(), ..*self },
                )),
            }
        }
        branches
    }

    /// Divides by `key`, and runs the branches in parallel.
    pub fn fork<K: PartialEq + Send>(
        &self,
        key: impl Fn(&'a Pipeline) -> K,
        run: impl Fn(K, &Self) + Sync,
    ) {
        self.divide(key)
            .into_par_iter()
            .with_max_len(1)
            .for_each(|(key, branch)| run(key, &branch));
    }

    /// Does `work` for each of `count` inner folds, in parallel.
    pub fn each_fold<T: Send>(
        &self,
        count: usize,
        work: impl Fn(usize) -> Result<T, Failure> + Sync,
    ) -> Result<Vec<T>, Failure> {
        let Some(skipped) = self.tally.skipped else {
            let results: Vec<_> = (0..count).into_par_iter().with_max_len(1).map(&work).collect();
            // The first failure by position: rayon's own choice of one is a race.
            return results.into_iter().collect();
        };
        let start = Instant::now();
        let first = work(0)?;
        *skipped.lock().unwrap_or_else(PoisonError::into_inner) +=
            start.elapsed().as_secs_f64() * (count - 1) as f64;
        Ok(vec![first])
    }

    /// Does work for all its pipelines, which share its time and get its notes.
    pub fn attempt<T>(
        &self,
        stage: &str,
        seed: Seed,
        work: impl FnOnce(&Context) -> Result<T, Failure>,
    ) -> Result<T, Failure> {
        let (start, context) = (Instant::now(), Context::new(seed));
        let result = Failure::catch(stage, || work(&context));
        let seconds = start.elapsed().as_secs_f64() / self.members.len() as f64;
        let notes = context.into_notes();
        for &member in &self.members {
            let mut account = self.tally.account(member);
            account.seconds += seconds;
            account.notes.extend(notes.iter().cloned());
        }
        result
    }

    /// As [`Self::attempt`], but a failure ends the branch.
    pub fn step<T>(
        &self,
        stage: &str,
        seed: Seed,
        work: impl FnOnce(&Context) -> Result<T, Failure>,
    ) -> Option<T> {
        self.or_fail(self.attempt(stage, seed, work))
    }

    /// Ends the branch if `result` is a failure.
    pub fn or_fail<T>(&self, result: Result<T, Failure>) -> Option<T> {
        result.map_err(|failure| self.finish(&Err(failure))).ok()
    }

    /// Ends the branch, with one result for all its pipelines.
    pub fn finish(&self, result: &Result<SplitOutcome, Failure>) {
        for &member in &self.members {
            for split in self.splits.clone() {
                self.tally.record(member, split, result.clone());
            }
        }
    }
}

/// Gathers what `run` reports, in the order of the pipelines.
pub(super) fn collect(run: impl FnOnce(Finished)) -> Vec<Outcome> {
    let outcomes = Mutex::new(Vec::new());
    run(&|index, outcome| {
        outcomes.lock().unwrap_or_else(PoisonError::into_inner).push((index, outcome))
    });
    let mut outcomes = outcomes.into_inner().unwrap_or_else(PoisonError::into_inner);
    outcomes.sort_unstable_by_key(|(index, _)| *index);
    outcomes.into_iter().map(|(_, outcome)| outcome).collect()
}
