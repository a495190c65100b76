//! What a stage is given besides its data, and how it reports trouble.

use std::collections::BTreeSet;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Mutex, PoisonError};

use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::Seed;

/// Why a stage could not produce a result. The text becomes a failed row's `message`.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Failure(pub String);

impl Failure {
    /// Runs `work`, and turns a panic in it into a failure that names `stage`.
    pub fn catch<T>(stage: &str, work: impl FnOnce() -> Result<T, Self>) -> Result<T, Self> {
        catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| {
            let cause = (panic.downcast_ref::<String>().map(String::as_str))
                .or_else(|| panic.downcast_ref::<&str>().copied());
            Err(Self(format!("{stage} panicked: {}", cause.unwrap_or("no cause given"))))
        })
    }
}

/// Reads back what a fitted stage stored.
pub(crate) fn from_stored<T: DeserializeOwned>(stored: Value) -> Result<T, Failure> {
    serde_json::from_value(stored)
        .map_err(|cause| Failure(format!("a stored fit is damaged: {cause}")))
}

/// A stage's seed, and the place where it reports the fallbacks that it takes.
#[derive(Debug)]
pub struct Context {
    /// The stage's only source of randomness.
    pub seed: Seed,
    notes: Mutex<BTreeSet<String>>,
}

impl Context {
    /// A context with no notes yet.
    pub fn new(seed: Seed) -> Self {
        Self { seed, notes: Mutex::default() }
    }

    /// Reports a fallback, for the row's `message`. Repeats count once.
    pub fn note(&self, text: impl Into<String>) {
        self.notes.lock().unwrap_or_else(PoisonError::into_inner).insert(text.into());
    }

    /// Runs a nested method from `seed`. Its fallbacks become this context's.
    pub fn nested<T>(&self, seed: Seed, work: impl FnOnce(&Self) -> T) -> T {
        let nested = Self::new(seed);
        let value = work(&nested);
        nested.into_notes().into_iter().for_each(|note| self.note(note));
        value
    }

    /// The fallbacks reported.
    pub fn into_notes(self) -> BTreeSet<String> {
        self.notes.into_inner().unwrap_or_else(PoisonError::into_inner)
    }
}
