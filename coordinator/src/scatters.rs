//! Gathers the scatter plots that workers send, and stores them once all are in.

use std::collections::BTreeMap;

use store::{Store, StoreError};
use study::scatter::{Resamplings, Scatter, plotted_scenarios};

/// The plots that have arrived, by their scenario's position.
#[derive(Default)]
pub struct Scatters(BTreeMap<usize, Scatter>);

impl Scatters {
    /// The scenarios whose plots must be computed: all or none, since one file holds them.
    pub fn missing(store: &Store) -> Vec<usize> {
        match store.resamplings() {
            Ok(Some(stored)) if stored.is_current(store.snapshot()) => Vec::new(),
            _ => plotted_scenarios(store.snapshot()),
        }
    }

    pub fn insert(&mut self, scenario: usize, scatter: Scatter) {
        self.0.insert(scenario, scatter);
    }

    pub fn save(self, store: &Store) -> Result<(), StoreError> {
        let resamplings = Resamplings::new(store.snapshot(), self.0.into_values().collect());
        store.save_resamplings(&resamplings)
    }
}
