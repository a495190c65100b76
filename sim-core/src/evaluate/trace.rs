//! What work leaves behind besides its value: its fallbacks and its cost.

use std::collections::BTreeSet;

use rayon::prelude::*;

use crate::cost::{self, Cost};
use crate::{Context, Failure, Seed};

/// The notes and the cost of all the work that led to a point of the tree.
#[derive(Clone, Debug, Default)]
pub(super) struct Trace {
    pub notes: BTreeSet<String>,
    pub cost: Cost,
}

impl Trace {
    /// Runs a stage, whose panic becomes a failure.
    pub fn run<T>(
        &mut self,
        stage: &str,
        seed: Seed,
        work: impl FnOnce(&Context) -> Result<T, Failure>,
    ) -> Result<T, Failure> {
        let context = Context::new(seed);
        let (result, cost) = cost::measure(|| Failure::catch(stage, || work(&context)));
        self.add(&Self { notes: context.into_notes(), cost });
        result
    }

    pub fn add(&mut self, other: &Self) {
        self.notes.extend(other.notes.iter().cloned());
        self.cost.add(&other.cost);
    }

    /// Does `work` for each item, in parallel, and gives the results in order.
    pub fn each<I: Send, T: Send>(
        &mut self,
        items: impl IntoIterator<Item = I>,
        work: impl Fn(I, &mut Self) -> T + Sync,
    ) -> Vec<T> {
        let traced = |item| {
            let mut trace = Self::default();
            (work(item, &mut trace), trace)
        };
        let results = in_parallel(items, traced).into_iter();
        let (values, traces): (Vec<T>, Vec<Self>) = results.unzip();
        traces.iter().for_each(|trace| self.add(trace));
        values
    }

    /// Does `work`, whose cost counts `weight` times. In a rehearsal one fold stands for several.
    pub fn weighted<T>(&mut self, weight: f64, work: impl FnOnce(&mut Self) -> T) -> T {
        let mut trace = Self::default();
        let value = work(&mut trace);
        self.add(&Self { cost: trace.cost.times(weight), ..trace });
        value
    }

    /// Passes it on to the stage that is running.
    pub fn report_to(self, context: &Context) {
        self.notes.into_iter().for_each(|note| context.note(note));
        cost::charge(&self.cost);
    }
}

/// Work that is done once for some of a branch's pipelines. Only those that take its value get its
/// notes, its cost or its failure.
pub(super) struct Node<T> {
    result: Result<T, Failure>,
    trace: Trace,
}

impl<T> Node<T> {
    pub fn new(work: impl FnOnce(&mut Trace) -> Result<T, Failure>) -> Self {
        let mut trace = Trace::default();
        Self { result: work(&mut trace), trace }
    }

    pub fn take(&self, trace: &mut Trace) -> Result<&T, Failure> {
        trace.add(&self.trace);
        self.result.as_ref().map_err(Failure::clone)
    }
}

/// Maps each item as a task of its own on the current rayon pool.
pub(super) fn in_parallel<I: Send, T: Send>(
    items: impl IntoIterator<Item = I>,
    work: impl Fn(I) -> T + Sync + Send,
) -> Vec<T> {
    let items: Vec<I> = items.into_iter().collect();
    items.into_par_iter().with_max_len(1).map(work).collect()
}
