//! The evaluations of a study, and the columns that tell them apart.

use serde_json::Value;

use super::Snapshot;
use crate::row::is_value_column;

/// What stands before a key whose own name is another column's, as `folds` always is.
pub const EVALUATION_PREFIX: &str = "evaluation.";

/// A key in which a study's evaluations differ.
#[derive(Clone, Debug)]
pub struct EvaluationColumn {
    /// The key, as the study file has it.
    pub key: String,
    /// The name of its column in results.
    pub name: String,
    /// Its value in each evaluation; null where it does not apply.
    pub values: Vec<Value>,
}

impl Snapshot {
    /// Its resolved evaluations, in the order of the study file.
    pub fn evaluations(&self) -> impl Iterator<Item = &Value> + Clone {
        [&self.evaluation].into_iter().chain(&self.more_evaluations)
    }

    /// The resolved evaluation of the scenario at a position.
    pub fn evaluation_of(&self, scenario: usize) -> &Value {
        let later = self.scenarios[scenario].evaluation.checked_sub(1);
        later.and_then(|at| self.more_evaluations.get(at)).unwrap_or(&self.evaluation)
    }

    /// The number of splits in each row of the scenario at a position.
    pub fn splits(&self, scenario: usize) -> usize {
        self.evaluation_of(scenario)["folds"].as_u64().map_or(1, |folds| folds as usize)
    }

    /// Whether the metrics of counts in that scenario come from the sum of its folds' counts.
    pub fn is_pooled(&self, scenario: usize) -> bool {
        self.evaluation_of(scenario)["average"] == "pooled"
    }

    /// Whether the rows of that scenario keep their predictions.
    pub fn keeps_predictions(&self, scenario: usize) -> bool {
        self.evaluation_of(scenario)["predictions"] == true
    }

    /// Whether the rows of any scenario keep their predictions.
    pub fn has_predictions(&self) -> bool {
        self.evaluations().any(|evaluation| evaluation["predictions"] == true)
    }

    /// The keys in which its evaluations differ.
    pub fn evaluation_columns(&self) -> Vec<EvaluationColumn> {
        let mut keys: Vec<&String> = Vec::new();
        for key in self.evaluations().filter_map(Value::as_object).flat_map(|it| it.keys()) {
            if !keys.contains(&key) {
                keys.push(key);
            }
        }
        let column = |key: &String| {
            let values: Vec<Value> = self.evaluations().map(|it| setting(it, key)).collect();
            // Beside a holdout, one way of averaging folds is no choice.
            let mut levels = values.iter().filter(|value| key != "average" || !value.is_null());
            let first = levels.next()?;
            levels.find(|level| *level != first)?;
            let is_taken = is_value_column(key)
                || self.metrics.iter().any(|metric| metric.name == *key)
                || self.scenarios.iter().any(|scenario| scenario.columns.contains_key(key));
            let name = if is_taken { format!("{EVALUATION_PREFIX}{key}") } else { key.clone() };
            Some(EvaluationColumn { key: key.clone(), name, values })
        };
        keys.into_iter().filter_map(column).collect()
    }
}

/// The value of `key`, also where it is left out so as to stay out of ids.
fn setting(evaluation: &Value, key: &str) -> Value {
    match (key, &evaluation[key]) {
        ("average", Value::Null) if !evaluation["folds"].is_null() => "folds".into(),
        ("predictions", Value::Null) => false.into(),
        (_, value) => value.clone(),
    }
}
