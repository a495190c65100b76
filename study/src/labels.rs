//! What results call a pipeline's methods and settings.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize, Serializer};
use sim_core::method::Family;
use sim_core::metrics::Metric;
use sim_core::pipeline::STAGES;

/// The keys of a pipeline that are not stages, each with its value when it is left out.
const SETTINGS: [(&str, &str); 2] = [(CRITERION, <dyn Metric>::OMITTED), (VALIDATE_ON, "real")];
const COUNT: usize = STAGES.len() + SETTINGS.len();
/// Format 1 had the first so many labels.
const IN_FORMAT_1: usize = 4;

/// The key of the metric by which a pipeline chooses.
pub const CRITERION: &str = "criterion";
/// The key of the rows that a pipeline's inner folds are made of.
pub const VALIDATE_ON: &str = "validate_on";

/// Each key of a pipeline, with its label when it is left out.
const KEYS: [(&str, &str); COUNT] = {
    let (mut keys, mut at) = ([("", ""); COUNT], 0);
    while at < COUNT {
        keys[at] = if at < STAGES.len() {
            (STAGES[at].name, STAGES[at].omitted)
        } else {
            SETTINGS[at - STAGES.len()]
        };
        at += 1;
    }
    keys
};

/// One label for each stage of a pipeline, and then for each of its settings.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Deserialize)]
#[serde(from = "BTreeMap<String, String>")]
pub struct Labels([Option<String>; COUNT]);

impl Labels {
    /// The keys of a `[[methods]]` block, which are also the names of the columns in results.
    pub fn names() -> [&'static str; COUNT] {
        KEYS.map(|(name, _)| name)
    }

    /// The given labels by their keys. The others are those of what is left out.
    pub fn new<'a>(given: impl IntoIterator<Item = (&'a str, &'a str)>) -> Self {
        let given: BTreeMap<&str, &str> = given.into_iter().collect();
        Self(KEYS.map(|(name, omitted)| {
            given.get(name).filter(|it| **it != omitted).map(|it| it.to_string())
        }))
    }

    /// The labels, in the order of [`Self::names`].
    pub fn values(&self) -> [&str; COUNT] {
        std::array::from_fn(|at| self.0[at].as_deref().unwrap_or(KEYS[at].1))
    }

    /// The label under one of [`Self::names`].
    pub fn get(&self, name: &str) -> &str {
        Self::names().iter().position(|own| *own == name).map_or("", |at| self.values()[at])
    }

    /// Whether the label under `name` is that of what is left out.
    pub fn is_omitted(&self, name: &str) -> bool {
        KEYS.iter().zip(&self.0).all(|(key, label)| key.0 != name || label.is_none())
    }

    /// The label columns of the results of pipelines with `all` these labels. A setting has one only
    /// if it is used. So has a later stage whose name `is_taken` by a parameter of the data.
    pub(crate) fn columns<'a>(
        all: impl Iterator<Item = &'a Self> + Clone,
        is_taken: impl Fn(&str) -> bool,
    ) -> Vec<&'static str> {
        let has_column = |&at: &usize| {
            let is_used = all.clone().any(|labels| labels.0[at].is_some());
            at < IN_FORMAT_1 || is_used || (at < STAGES.len() && !is_taken(KEYS[at].0))
        };
        (0..COUNT).filter(has_column).map(|at| KEYS[at].0).collect()
    }
}

impl From<BTreeMap<String, String>> for Labels {
    fn from(given: BTreeMap<String, String>) -> Self {
        Self::new(given.iter().map(|(name, label)| (name.as_str(), label.as_str())))
    }
}

impl Serialize for Labels {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let written = (0..COUNT).filter(|&at| at < IN_FORMAT_1 || self.0[at].is_some());
        serializer.collect_map(written.map(|at| (KEYS[at].0, self.values()[at])))
    }
}
