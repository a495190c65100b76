//! The two halves of a cell: a scenario and a pipeline, each with its labels.

use serde_json::{Map, Value};
use sim_core::{Pipeline, Source};

use crate::Labels;

/// One data source with every parameter fixed.
#[derive(Clone, Debug)]
pub struct Scenario {
    /// The `data` column of results.
    pub name: String,
    /// Varied parameters, which get columns after `n`, `features`, `informative` and `ir`. Those
    /// four come from the source's shape. A scenario that lacks another's column is null there.
    pub columns: Map<String, Value>,
    /// Where its rows come from.
    pub source: Source,
}

/// A pipeline, and what results call it.
#[derive(Clone, Debug)]
pub struct LabelledPipeline {
    /// Labels never change a result.
    pub labels: Labels,
    /// The methods.
    pub pipeline: Pipeline,
}
