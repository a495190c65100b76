//! Brings a stored study up to this release's versions of its methods.

use serde::Deserialize;
use sim_core::generate::Generator;
use sim_core::method::Versions;
use sim_core::{Method, Pipeline, Source};

use super::{PipelineRecord, ScenarioRecord, Snapshot, SourceRecord};
use crate::{LabelledPipeline, Scenario};

impl Snapshot {
    /// The same study, with new keys wherever a version has risen since it was stored. What a
    /// later release wrote stays as it is, for [`Self::rebuild`] to refuse.
    pub fn renewed(&self) -> Self {
        let mut renewed = self.clone();
        for record in &mut renewed.scenarios {
            let SourceRecord::Generated(generator) = &record.source else { continue };
            let Ok(generator) = Method::<dyn Generator>::from_value(&generator.value()) else {
                continue;
            };
            if is_later(generator.versions(), &record.versions) {
                let (name, columns) = (record.name.clone(), record.columns.clone());
                let scenario = Scenario { name, columns, source: Source::Generated(generator) };
                *record = ScenarioRecord::new(&scenario, self.seed, &self.evaluation);
            }
        }
        for record in &mut renewed.pipelines {
            let Ok(pipeline) = Pipeline::deserialize(&record.methods) else { continue };
            if is_later(&pipeline.versions(), &record.versions) {
                let labels = record.labels.clone();
                *record = PipelineRecord::new(&LabelledPipeline { labels, pipeline });
            }
        }
        renewed
    }
}

fn is_later(current: &Versions, stored: &Versions) -> bool {
    current != stored && stored.iter().all(|(stage, version)| current.get(stage) >= Some(version))
}
