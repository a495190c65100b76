//! The metric columns of a study, as plain data.

use std::sync::LazyLock;

use serde::{Deserialize, Serialize};
use sim_core::Evaluation;
use sim_core::metrics::{MetricSet, Properties};

/// One metric column of results.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct MetricRecord {
    /// The column's name.
    pub name: String,
    /// How its values are to be read.
    #[serde(flatten)]
    pub properties: Properties,
}

impl MetricRecord {
    /// The metrics that every row has.
    pub fn usual() -> &'static [Self] {
        static USUAL: LazyLock<Vec<MetricRecord>> =
            LazyLock::new(|| MetricRecord::all_of(&MetricSet::usual()));
        &USUAL
    }

    /// The metrics that `evaluation` adds to the usual ones.
    pub(crate) fn asked_by(evaluation: &Evaluation) -> Vec<Self> {
        Self::all_of(&evaluation.metric_set()).split_off(Self::usual().len())
    }

    fn all_of(set: &MetricSet) -> Vec<Self> {
        set.iter()
            .map(|(name, properties)| Self {
                name: name.to_owned(),
                properties: properties.clone(),
            })
            .collect()
    }
}
