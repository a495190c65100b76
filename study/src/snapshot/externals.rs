//! The external methods that a snapshot names.

use std::collections::HashSet;

use serde::Deserialize;
use serde_json::Value;
use sim_core::external::External;

use super::{PipelineRecord, ScenarioRecord, Snapshot, SourceRecord};

/// A method, and the stage that it serves.
type Staged = (&'static str, External);

impl Snapshot {
    /// Its external methods with their stages, each once.
    pub fn externals(&self) -> Vec<Staged> {
        let generators = self.scenarios.iter().filter_map(ScenarioRecord::external);
        let all = generators.chain(self.pipelines.iter().flat_map(PipelineRecord::externals));
        let mut seen = HashSet::new();
        all.filter(|(stage, method)| seen.insert((*stage, super::plain(method)))).collect()
    }
}

impl ScenarioRecord {
    /// Its generator, if that is external.
    pub fn external(&self) -> Option<Staged> {
        let SourceRecord::Generated(generator) = &self.source else { return None };
        staged(("generator", &generator.value()))
    }
}

impl PipelineRecord {
    /// Its external methods.
    pub fn externals(&self) -> impl Iterator<Item = Staged> {
        let stages = [
            ("resampler", &self.methods["resampler"]),
            ("ranking", &self.methods["selector"]["ranking"]),
            ("model", &self.methods["model"]),
        ];
        stages.into_iter().filter_map(staged)
    }
}

fn staged((stage, method): (&'static str, &Value)) -> Option<Staged> {
    method.get("call")?;
    Some((stage, External::deserialize(method).ok()?))
}
