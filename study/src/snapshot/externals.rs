//! The external methods that a snapshot names.

use std::collections::HashSet;

use serde::Deserialize;
use serde_json::Value;
use sim_core::external::External;
use sim_core::method::{Family, TUNE, first_candidate};
use sim_core::metrics::Metric;
use sim_core::pipeline::{FamilyVisitor, visit_family};

use super::{PipelineRecord, ScenarioRecord, Snapshot, SourceRecord};
use crate::CRITERION;

/// A method, and the stage that it serves.
type Staged = (&'static str, External);

impl Snapshot {
    /// Its external methods with their stages, each once.
    pub fn externals(&self) -> Vec<Staged> {
        let generators = self.scenarios.iter().filter_map(ScenarioRecord::external);
        let all = generators.chain(self.pipelines.iter().flat_map(PipelineRecord::externals));
        let all = all.chain(self.external_metrics());
        let mut seen = HashSet::new();
        all.filter(|(stage, method)| seen.insert((*stage, super::plain(method)))).collect()
    }

    /// The external metrics of its evaluation, which every row needs.
    pub fn external_metrics(&self) -> Vec<Staged> {
        let mut metrics = Vec::new();
        gather(&self.evaluation, "", &mut metrics);
        metrics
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
        let mut found = Vec::new();
        gather(&self.methods, "", &mut found);
        found.into_iter()
    }
}

/// Finds the external methods in `value`, at any depth. A method's family is named by the nearest
/// key above it that names one: the steps of a chain are resamplers, as the chain is.
fn gather(value: &Value, family: &'static str, found: &mut Vec<Staged>) {
    // A tuned method's own table lacks arguments, without which it may not load. Its candidates
    // share their code and packages, unless they are other methods, which `tune` then lists.
    if let Some(first) = first_candidate(value) {
        gather(&first, family, found);
        return gather(&value[TUNE], family, found);
    }
    if let Some(method) = staged((family, value)) {
        return found.push(method);
    }
    value.as_array().into_iter().flatten().for_each(|item| gather(item, family, found));
    for (key, child) in value.as_object().into_iter().flatten() {
        let named = match key.rsplit('.').next().unwrap_or(key) {
            CRITERION | "metrics" => Some(<dyn Metric>::NAME),
            key => visit_family(key, FamilyName),
        };
        gather(child, named.unwrap_or(family), found);
    }
}

struct FamilyName;

impl FamilyVisitor for FamilyName {
    type Output = &'static str;

    fn visit<F: Family + ?Sized>(self) -> &'static str {
        F::NAME
    }
}

fn staged((stage, method): (&'static str, &Value)) -> Option<Staged> {
    method.get("call")?;
    Some((stage, External::deserialize(method).ok()?))
}
