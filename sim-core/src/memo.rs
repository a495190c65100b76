//! Values that are computed once and shared between threads. Every user is charged their cost.

use std::any::{Any, TypeId};
use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use crate::cost::{self, Cost};

/// One value, which its first user computes while the others wait.
pub(crate) struct Shared<T>(OnceLock<(T, Cost)>);

impl<T> Default for Shared<T> {
    fn default() -> Self {
        Self(OnceLock::new())
    }
}

impl<T> Shared<T> {
    /// `compute` must not use rayon: a thread that waits in it may steal a task that needs the
    /// same value, and would then wait for itself. Work that may use rayon, as any method may, is
    /// shared as a node of the tree in `evaluate`.
    pub fn get(&self, compute: impl FnOnce() -> T) -> &T {
        let (value, cost) = self.with_cost(compute);
        cost::charge(cost);
        value
    }

    /// As [`Self::get`], for a caller that charges the cost itself.
    pub fn with_cost(&self, compute: impl FnOnce() -> T) -> &(T, Cost) {
        let wait = || cost::uncharged(|| self.0.get_or_init(|| cost::measure(compute)));
        self.0.get().unwrap_or_else(wait)
    }
}

type Slot = Arc<Shared<Arc<dyn Any + Send + Sync>>>;

/// Holds one [`Shared`] value for each type and key.
#[derive(Default)]
pub(crate) struct Memo(Mutex<BTreeMap<(TypeId, String), Slot>>);

impl Memo {
    /// The value for `key`. `compute` must not use rayon.
    pub fn get<T: Any + Send + Sync>(&self, key: &str, compute: impl FnOnce() -> T) -> Arc<T> {
        let slot = {
            let mut slots = self.0.lock().unwrap_or_else(PoisonError::into_inner);
            Arc::clone(slots.entry((TypeId::of::<T>(), key.to_owned())).or_default())
        };
        let value = Arc::clone(slot.get(|| Arc::new(compute())));
        value.downcast().expect("the type is part of the key")
    }
}
