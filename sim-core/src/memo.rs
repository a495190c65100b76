//! Values that are computed once and shared between threads.

use std::any::{Any, TypeId};
use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

type Slot = Arc<OnceLock<Arc<dyn Any + Send + Sync>>>;

/// Holds one value for each type and key.
#[derive(Default)]
pub(crate) struct Memo(Mutex<BTreeMap<(TypeId, String), Slot>>);

impl Memo {
    /// The value for `key`, which the first caller computes while the others wait.
    ///
    /// `compute` must not use rayon: a thread that waits in it may steal a task that needs the
    /// same key, and would then wait for itself.
    pub fn get<T: Any + Send + Sync>(&self, key: &str, compute: impl FnOnce() -> T) -> Arc<T> {
        let slot = {
            let mut slots = self.0.lock().unwrap_or_else(PoisonError::into_inner);
            Arc::clone(slots.entry((TypeId::of::<T>(), key.to_owned())).or_default())
        };
        let value = Arc::clone(slot.get_or_init(|| Arc::new(compute())));
        value.downcast().expect("the type is part of the key")
    }
}
