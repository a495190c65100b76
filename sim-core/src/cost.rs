//! What work would cost a pipeline that ran alone.
//!
//! Pipelines share work, and whichever asks first does it. So each piece of work is timed once, and
//! every pipeline that uses it is charged in full.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Mutex, PoisonError};
use std::time::Instant;

/// The name of one piece of work.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Piece(u64);

impl Default for Piece {
    fn default() -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        Self(NEXT.fetch_add(1, Ordering::Relaxed))
    }
}

/// The seconds of some pieces of work. A piece that is added twice counts once.
#[derive(Clone, Debug, Default)]
pub(crate) struct Cost(BTreeMap<Piece, f64>);

impl Cost {
    pub fn of(piece: Piece, seconds: f64) -> Self {
        Self([(piece, seconds)].into())
    }

    /// Where two users needed different shares of a piece, the larger counts.
    pub fn add(&mut self, other: &Self) {
        for (&piece, &seconds) in &other.0 {
            let known = self.0.entry(piece).or_default();
            *known = known.max(seconds);
        }
    }

    pub fn times(mut self, factor: f64) -> Self {
        self.0.values_mut().for_each(|seconds| *seconds *= factor);
        self
    }

    pub fn seconds(&self) -> f64 {
        self.0.values().fold(0.0, |sum, seconds| sum + seconds)
    }
}

/// The account of the work that is being timed.
#[derive(Default)]
struct Meter {
    /// Added to the clock's reading: less for time spent on other work, more for other threads' help.
    seconds: f64,
    shared: Cost,
}

thread_local! {
    static METER: RefCell<Meter> = RefCell::default();
}

/// Times `work` on a meter of its own, and keeps that time off the enclosing meter.
fn metered<T>(work: impl FnOnce() -> T) -> (T, Meter) {
    let (mut enclosing, start) = (METER.take(), Instant::now());
    let value = work();
    let elapsed = start.elapsed().as_secs_f64();
    enclosing.seconds -= elapsed;
    let meter = METER.replace(enclosing);
    (value, Meter { seconds: (meter.seconds + elapsed).max(0.0), ..meter })
}

/// Does `work` as a piece of its own. Its cost includes the shared work that it used.
pub(crate) fn measure<T>(work: impl FnOnce() -> T) -> (T, Cost) {
    let (value, Meter { seconds, mut shared }) = metered(work);
    shared.0.insert(Piece::default(), seconds);
    (value, shared)
}

/// Does `work` that no pipeline is charged for, such as waiting or starting an interpreter.
pub fn uncharged<T>(work: impl FnOnce() -> T) -> T {
    metered(work).0
}

/// Charges the running work for shared work that it uses.
pub(crate) fn charge(cost: &Cost) {
    METER.with_borrow_mut(|meter| meter.shared.add(cost));
}

/// Sums the time of tasks that run on any threads.
#[derive(Default)]
pub(crate) struct Tasks(Mutex<Meter>);

impl Tasks {
    /// Charges the running work for the tasks that `spread` starts, and not for its waiting.
    pub fn charged<T>(spread: impl FnOnce(&Self) -> T) -> T {
        let tasks = Self::default();
        let value = uncharged(|| spread(&tasks));
        let total = tasks.0.into_inner().unwrap_or_else(PoisonError::into_inner);
        METER.with_borrow_mut(|meter| meter.seconds += total.seconds);
        charge(&total.shared);
        value
    }

    pub fn run<T>(&self, task: impl FnOnce() -> T) -> T {
        let (value, meter) = metered(task);
        let mut total = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        total.seconds += meter.seconds;
        total.shared.add(&meter.shared);
        value
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shared_work_is_charged_once_to_each_user_and_uncharged_work_to_none() {
        let (shared, other) = (Cost::of(Piece::default(), 1e6), Cost::of(Piece::default(), 1e9));
        let user = || {
            charge(&shared);
            Tasks::charged(|tasks| tasks.run(|| charge(&shared)));
            uncharged(|| charge(&other));
        };
        let [mut first, second] = [measure(user).1, measure(user).1];
        let millions = |cost: &Cost| (cost.seconds() / 1e6).round();
        assert_eq!([millions(&first), millions(&second)], [1.0, 1.0]);
        first.add(&second);
        assert_eq!(millions(&first), 1.0);
    }
}
