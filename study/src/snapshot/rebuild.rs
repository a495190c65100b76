//! From a snapshot back to a study that computes the same rows.

use std::collections::HashMap;
use std::io::{self, BufRead};
use std::sync::Arc;

use serde::Deserialize;
use sim_core::{Evaluation, Method, Pipeline, Source};

use super::{ScenarioRecord, Snapshot, SourceRecord, attachment};
use crate::{Code, Id, LabelledPipeline, Scenario, Study, VERSION};

/// Tables that have been read, by the names of their attachments.
pub type Tables = HashMap<Id, Arc<sim_core::Dataset>>;

/// Why a snapshot's rows cannot be recomputed here.
#[derive(Debug, thiserror::Error)]
pub enum RebuildError {
    /// An attachment is missing or damaged.
    #[error(
        "the stored copy of {what} cannot be read: {cause}. Run the study file once to store it \
         again, which keeps every finished row: `skewlab run STUDY --out DIR`"
    )]
    Attachment {
        /// What it holds.
        what: String,
        /// What is wrong with it.
        cause: io::Error,
    },
    /// An external method cannot run here as it did, for this reason.
    #[error("{0}")]
    Unavailable(String),
    /// This release computes something else under the same names.
    #[error("skewlab {VERSION} cannot recompute what skewlab {version} wrote: {change}")]
    Changed {
        /// The release that wrote the snapshot.
        version: String,
        /// What differs.
        change: String,
    },
}

impl Snapshot {
    /// The study that has exactly this snapshot's keys. `open` reads an attachment.
    pub fn rebuild<R: BufRead>(
        &self,
        open: impl FnMut(Id) -> io::Result<R>,
    ) -> Result<Study, RebuildError> {
        self.rebuild_sharing(&mut Tables::new(), open)
    }

    /// As [`Self::rebuild`], but it reads only the tables that `tables` lacks, and adds them there.
    pub fn rebuild_sharing<R: BufRead>(
        &self,
        tables: &mut Tables,
        open: impl FnMut(Id) -> io::Result<R>,
    ) -> Result<Study, RebuildError> {
        let study = self.study_of_today(tables, open)?;
        self.require_same_keys(study.snapshot()).map(|()| study)
    }

    /// The study that this release makes of it, whose keys may differ.
    pub(super) fn study_of_today<R: BufRead>(
        &self,
        tables: &mut Tables,
        mut open: impl FnMut(Id) -> io::Result<R>,
    ) -> Result<Study, RebuildError> {
        let evaluations: Result<Vec<_>, _> =
            self.evaluations().map(Evaluation::from_stored).collect();
        let evaluations = evaluations.map_err(|it| self.changed(it))?;
        let mut scenarios = Vec::new();
        for record in &self.scenarios {
            let source = match &record.source {
                SourceRecord::Generated(generator) => Source::Generated(
                    Method::from_value(&generator.value()).map_err(|it| self.changed(it))?,
                ),
                SourceRecord::Table { content, subsample, .. } => {
                    if !tables.contains_key(content) {
                        let table = open(*content).and_then(attachment::read_table);
                        let table = table.map_err(|cause| unreadable(&record.name, cause))?;
                        tables.insert(*content, Arc::new(table));
                    }
                    Source::of_table(Arc::clone(&tables[content]), *subsample)
                }
            };
            let (name, columns) = (record.name.clone(), record.columns.clone());
            if record.evaluation >= evaluations.len() {
                return Err(self.changed("a scenario names an evaluation that the study lacks"));
            }
            scenarios.push((Scenario { name, columns, source }, record.evaluation));
        }
        let pipelines = self.pipelines.iter().map(|record| {
            let pipeline = Pipeline::deserialize(&record.methods).map_err(|it| self.changed(it))?;
            Ok(LabelledPipeline { labels: record.labels.clone(), pipeline })
        });
        let study = Study::with_evaluations(
            self.seed,
            self.replicates,
            evaluations,
            scenarios,
            pipelines.collect::<Result<_, _>>()?,
            self.text.clone(),
        )
        .map_err(|it| self.changed(it))?;
        let code = self.code.iter().map(|&id| {
            let code = open(id).and_then(|stored| Code::read(id, stored));
            let what = "your own methods' code".to_owned();
            Ok((id, Arc::new(code.map_err(|cause| RebuildError::Attachment { what, cause })?)))
        });
        let study = study.with_code(code.collect::<Result<_, _>>()?, self.interpreters.clone());
        Ok(study.with_warnings(self.warnings.clone()).stopping_at(self.precision.clone()))
    }

    /// The stages that both snapshots use, in different versions, such as "model forest".
    pub fn changed_stages(&self, other: &Self) -> Vec<String> {
        let (mine, theirs) = (self.versions(), other.versions());
        let differs = |stage: &String| theirs.get(stage).is_some_and(|it| *it != mine[stage]);
        let mut changed: Vec<String> =
            mine.keys().filter(|stage| differs(stage)).cloned().collect();
        // Format 1 had no version for what preparation makes of categories and missing values.
        let is_prepared_anew = |(own, others): (&ScenarioRecord, &ScenarioRecord)| {
            own.source == others.source
                && own.versions.contains_key("indicators")
                    != others.versions.contains_key("indicators")
        };
        let is_anew = self.scenarios.iter().zip(&other.scenarios).any(is_prepared_anew);
        changed
            .extend(is_anew.then(|| "the preparation of categories and missing values".to_owned()));
        changed
    }

    fn versions(&self) -> sim_core::method::Versions {
        let of_scenarios = self.scenarios.iter().map(|record| &record.versions);
        let all = of_scenarios.chain(self.pipelines.iter().map(|record| &record.versions));
        all.flatten().map(|(stage, version)| (stage.clone(), *version)).collect()
    }

    pub(super) fn require_same_keys(&self, rebuilt: &Self) -> Result<(), RebuildError> {
        let stages = self.changed_stages(rebuilt);
        if !stages.is_empty() {
            return Err(self.changed(format!("the version of {} differs", stages.join(", "))));
        }
        for (old, new) in self.scenarios.iter().zip(&rebuilt.scenarios) {
            if matches!(old.source, SourceRecord::Table { .. }) && old.source != new.source {
                return Err(unreadable(&old.name, io::Error::other("its content has changed")));
            }
        }
        match self.ids().eq(rebuilt.ids()) {
            true => Ok(()),
            false => Err(self.changed("a method's parameters differ")),
        }
    }

    fn changed(&self, change: impl ToString) -> RebuildError {
        RebuildError::Changed { version: self.version.clone(), change: change.to_string() }
    }
}

fn unreadable(name: &str, cause: io::Error) -> RebuildError {
    RebuildError::Attachment { what: format!("the data `{name}`"), cause }
}
