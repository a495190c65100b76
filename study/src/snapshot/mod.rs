//! A resolved study as plain data.
//!
//! It holds every id, label and version outright, so a later release whose methods or defaults
//! have changed still reads the results. Only [`Snapshot::rebuild`] builds methods.
//!
//! Its JSON is `study.json` in a results directory, and stands in the
//! key-value metadata of `results.parquet` and of every exported Parquet file. Tables are not in
//! it: they are [attachments](Attachment), which it names by their content.

mod attachment;
mod compact_json;
mod describe;
mod evaluations;
mod externals;
mod metrics;
mod rebuild;
mod renew;

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};
use sim_core::generate::Subsample;
use sim_core::method::Versions;
use sim_core::{Shape, Source};

pub use attachment::{Attachment, table_id};
pub use compact_json::CompactJson;
pub use evaluations::{EVALUATION_PREFIX, EvaluationColumn};
pub use metrics::MetricRecord;
pub use rebuild::{RebuildError, Tables};

use crate::{Grid, Id, Interpreters, LabelledPipeline, Labels, Scenario};

/// The version of the snapshot, the row schema and the results directory.
pub const FORMAT: u32 = 1;

/// A resolved study.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Snapshot {
    /// The [`FORMAT`] in which it was written.
    pub format: u32,
    /// The release that wrote it.
    pub version: String,
    /// The root of every random stream.
    pub seed: u64,
    /// The number of replicates of each cell; with a `precision`, the most.
    pub replicates: usize,
    /// The rule by which a scenario stops sooner.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub precision: Option<crate::Precision>,
    /// The resolved `[evaluation]`, or the first of several.
    pub evaluation: Value,
    /// The others, where the evaluation is a factor.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub more_evaluations: Vec<Value>,
    /// The metrics that it asks for beyond the usual ones.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub metrics: Vec<MetricRecord>,
    /// In the order of the study file.
    pub scenarios: Vec<ScenarioRecord>,
    /// In the order of the study file.
    pub pipelines: Vec<PipelineRecord>,
    /// The attachments that hold the files of external methods.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub code: BTreeSet<Id>,
    /// How external methods are run.
    #[serde(default, skip_serializing_if = "Interpreters::is_default")]
    pub interpreters: Interpreters,
    /// What a reader should know about the data, such as rows that were left out. No id has them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<String>,
    /// The study file.
    pub text: String,
}

/// Why text is not a snapshot that this release can read.
#[derive(Debug, thiserror::Error)]
pub enum SnapshotError {
    /// A later release wrote it.
    #[error("it has format {0}, and this release reads up to format {FORMAT}; upgrade skewlab")]
    Newer(u32),
    /// It is damaged.
    #[error("it does not describe a study: {0}")]
    Malformed(#[from] serde_json::Error),
}

impl Snapshot {
    /// Reads [`Self::to_json`] of this or an earlier release.
    pub fn from_json(text: &str) -> Result<Self, SnapshotError> {
        #[derive(Deserialize)]
        struct Head {
            format: u32,
        }
        match serde_json::from_str(text)? {
            Head { format } if format > FORMAT => Err(SnapshotError::Newer(format)),
            _ => Ok(serde_json::from_str(text)?),
        }
    }

    /// Its stored form.
    pub fn to_json(&self) -> String {
        serde_json::to_string(self).expect("plain data")
    }

    /// A name for all of it, labels and text included.
    pub fn id(&self) -> Id {
        blake3::hash(self.to_json().as_bytes()).into()
    }

    /// The ids of its scenarios, and then of its pipelines.
    pub fn ids(&self) -> impl Iterator<Item = Id> {
        let scenarios = self.scenarios.iter().map(|record| record.id);
        scenarios.chain(self.pipelines.iter().map(|record| record.id))
    }

    /// Whether every row of `other` is a row of this study.
    pub fn contains(&self, other: &Self) -> bool {
        let own: BTreeSet<Id> = self.ids().collect();
        self.replicates >= other.replicates && other.ids().all(|id| own.contains(&id))
    }

    /// Whether each id is the hash of what its record says, as it is unless that was altered.
    pub fn has_matching_ids(&self) -> bool {
        let scenarios = self.scenarios.iter().enumerate();
        (scenarios.map(|(at, it)| {
            scenario_id(self.seed, self.evaluation_of(at), &it.source, &it.versions)
        }))
        .chain(self.pipelines.iter().map(|it| pipeline_id(&it.methods, &it.versions)))
        .eq(self.ids())
    }

    /// Its metric columns, in order: the usual ones, then those that it asks for.
    pub fn all_metrics(&self) -> impl Iterator<Item = &MetricRecord> + Clone {
        MetricRecord::usual().iter().chain(&self.metrics)
    }

    /// The columns that label its pipelines, in order.
    pub fn label_columns(&self) -> Vec<&'static str> {
        let is_taken = |name: &str| self.scenarios.iter().any(|it| it.columns.contains_key(name));
        Labels::columns(self.pipelines.iter().map(|it| &it.labels), is_taken)
    }

    /// Its sizes.
    pub fn grid(&self) -> Grid {
        Grid {
            scenarios: self.scenarios.len(),
            pipelines: self.pipelines.len(),
            replicates: self.replicates,
        }
    }
}

/// One scenario of a snapshot.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ScenarioRecord {
    /// The `scenario_id` column: a hash of the seed, the evaluation, `source` and `versions`.
    pub id: Id,
    /// The `data` column.
    pub name: String,
    /// The `n`, `features`, `informative` and `ir` columns.
    pub shape: Shape,
    /// The columns of other varied parameters.
    pub columns: Map<String, Value>,
    /// Where its rows come from.
    pub source: SourceRecord,
    /// A position among the study's evaluations.
    #[serde(default, skip_serializing_if = "is_default")]
    pub evaluation: usize,
    /// Whether groups of its rows stay on one side of every split.
    #[serde(default, skip_serializing_if = "is_default")]
    pub is_grouped: bool,
    /// The number of test rows that came with its table, and that every replicate tests on.
    #[serde(default, skip_serializing_if = "is_default")]
    pub given_test_rows: usize,
    /// The versions of what its rows depend on besides the pipeline.
    pub versions: Versions,
}

/// Where a scenario's rows come from.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum SourceRecord {
    /// A generator's `kind` and resolved parameters. Replicates are independent samples.
    Generated(CompactJson),
    /// A file's parsed content. Replicates split the same rows anew.
    Table {
        /// The attachment that holds it.
        content: Id,
        /// A hash of its numbers and classes alone, so that renaming a column changes no seed.
        values: Id,
        /// The part of it that each replicate draws.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        subsample: Option<Subsample>,
    },
}

impl SourceRecord {
    /// What its seeds derive from: no version, position or label.
    pub(crate) fn stream_name(&self) -> String {
        match self {
            Self::Generated(generator) => {
                let generator = generator.value();
                match generator["call"].as_str() {
                    // A user's generator keeps its data when its file is edited, renamed or moved.
                    Some(call) => {
                        let function = call.rsplit(':').next();
                        Id::of(json!({ "function": function, "args": generator["args"] }))
                            .to_string()
                    }
                    None => Id::of(generator).to_string(),
                }
            }
            Self::Table { values, subsample: None, .. } => values.to_string(),
            Self::Table { values, subsample, .. } => Id::of(json!([values, subsample])).to_string(),
        }
    }
}

impl ScenarioRecord {
    pub(crate) fn new(
        scenario: &Scenario,
        seed: u64,
        (position, evaluation): (usize, &Value),
        of_evaluation: Versions,
    ) -> Self {
        let source = match &scenario.source {
            Source::Generated(generator) => SourceRecord::Generated(plain(generator).into()),
            Source::Table(table) => attachment::describe(table, None),
            Source::Subsample(table, subsample) => attachment::describe(table, Some(*subsample)),
        };
        let mut versions = scenario.source.versions();
        versions.extend(of_evaluation);
        let table = scenario.source.table();
        Self {
            id: scenario_id(seed, evaluation, &source, &versions),
            name: scenario.name.clone(),
            shape: scenario.source.shape(),
            columns: scenario.columns.clone(),
            source,
            evaluation: position,
            is_grouped: table.is_some_and(|table| table.groups.is_some()),
            given_test_rows: table.map_or(0, |table| table.test_rows),
            versions,
        }
    }

    /// Equal for scenarios whose columns in results are equal.
    pub(crate) fn appearance(&self) -> Id {
        let Shape { rows, features, informative, ir, .. } = self.shape;
        Id::of(json!([self.name, rows, features, informative, ir, self.columns, self.evaluation]))
    }
}

/// One pipeline of a snapshot.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PipelineRecord {
    /// The `pipeline_id` column: a hash of `methods` and `versions`.
    pub id: Id,
    /// The columns of its stages and settings.
    pub labels: Labels,
    /// The `optimistic` column.
    pub optimistic: bool,
    /// Each stage's `kind` and resolved parameters, under the stage's name.
    pub methods: Value,
    /// The version of every stage that its rows depend on.
    pub versions: Versions,
}

impl PipelineRecord {
    pub(crate) fn new(LabelledPipeline { labels, pipeline }: &LabelledPipeline) -> Self {
        let (methods, versions) = (plain(pipeline), pipeline.versions());
        Self {
            id: pipeline_id(&methods, &versions),
            labels: labels.clone(),
            optimistic: pipeline.is_optimistic(),
            methods,
            versions,
        }
    }
}

fn scenario_id(seed: u64, evaluation: &Value, source: &SourceRecord, versions: &Versions) -> Id {
    Id::of(
        json!({ "seed": seed, "evaluation": evaluation, "source": source, "versions": versions }),
    )
}

fn pipeline_id(methods: &Value, versions: &Versions) -> Id {
    Id::of(json!({ "methods": methods, "versions": versions }))
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

pub(crate) fn plain(value: &impl Serialize) -> Value {
    serde_json::to_value(value).expect("plain data")
}
