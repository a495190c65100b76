//! Rows in the words of their columns.

use serde_json::Value;

use super::{PipelineRecord, ScenarioRecord, Snapshot};
use crate::{Labels, Slot};

fn text(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

impl ScenarioRecord {
    /// The name and the value of each of its columns that is not null.
    fn cells(&self) -> Vec<(&str, String)> {
        let mut cells = vec![
            ("data", self.name.clone()),
            ("n", self.shape.rows.to_string()),
            ("features", self.shape.features.to_string()),
        ];
        cells.extend(self.shape.informative.map(|count| ("informative", count.to_string())));
        cells.push(("ir", self.shape.ir.to_string()));
        cells.extend(self.columns.iter().map(|(name, value)| (name.as_str(), text(value))));
        cells
    }
}

impl PipelineRecord {
    /// The name and the value of each of its label columns, but for later ones that it leaves out.
    fn cells(&self) -> Vec<(&str, String)> {
        let is_shown = |name: &&str| self.methods.get(name).is_some();
        let names = Labels::names().into_iter().filter(is_shown);
        names.map(|name| (name, self.labels.get(name).to_owned())).collect()
    }
}

impl Snapshot {
    /// A row's position in `results.parquet`, and its columns.
    pub fn describe(&self, slot: Slot) -> String {
        let (scenario, varied) = (&self.scenarios[slot.scenario], self.evaluation_columns());
        let mut cells = scenario.cells();
        cells.extend(varied.iter().filter_map(|column| {
            let value = column.values.get(scenario.evaluation).filter(|value| !value.is_null())?;
            Some((column.key.as_str(), text(value)))
        }));
        cells.extend(self.pipelines[slot.pipeline].cells());
        cells.push(("replicate", slot.replicate.to_string()));
        let cells: Vec<String> =
            cells.iter().map(|(name, value)| format!("{name}={value}")).collect();
        format!("row {} ({})", self.grid().index(slot), cells.join(" "))
    }

    /// The study of one cell alone, whose rows have the same keys and values as here.
    pub fn only(&self, scenario: usize, pipeline: usize) -> Self {
        Self {
            precision: None,
            version: self.version.clone(),
            evaluation: self.evaluation_of(scenario).clone(),
            more_evaluations: Vec::new(),
            metrics: self.metrics.clone(),
            scenarios: vec![ScenarioRecord { evaluation: 0, ..self.scenarios[scenario].clone() }],
            pipelines: vec![self.pipelines[pipeline].clone()],
            code: self.code.clone(),
            interpreters: self.interpreters.clone(),
            warnings: Vec::new(),
            text: String::new(),
            ..*self
        }
    }
}
