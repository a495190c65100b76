//! Resamplers in a row.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Resampler;
use crate::method::{Parameters, Spec};
use crate::{Context, Extent, Failure, Footprint, Invalid, Method, Resampled, Training};

const MAX_STEPS: usize = 10;

/// Runs resamplers one after another, each on the rows that the one before gives. The minority
/// stays the class that was the rarer at the start, and the first step makes the rows that it
/// would make alone.
///
/// # Example
///
/// ```
/// # use serde_json::json;
/// # use sim_core::{Method, example, resample::Resampler, data::class_counts};
/// let method = Method::<dyn Resampler>::from_value(&json!({ "kind": "chain", "steps": [
///     { "kind": "smote", "ratio": 0.5 },
///     "random-under",
/// ] }))?;
/// let rows = example::rows(); // 150 negative and 50 positive
/// let resampled = method.resample(&rows, &example::context())?.apply(&rows);
/// assert_eq!(class_counts(&resampled.y), [75, 75]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Chain {
    /// The resamplers, in order: each a name, or a table with its parameters.
    pub steps: Vec<Method<dyn Resampler>>,
}

impl Parameters for Chain {
    const NAME: &str = "chain";
    const VERSION: u32 = 1;
    const SOURCE: &str = "Batista, Prati and Monard (2004)";

    fn resolve(self) -> Result<Self, Invalid> {
        let count = self.steps.len();
        if !(1..=MAX_STEPS).contains(&count) {
            return Err(Invalid::at(
                "steps",
                format!("a chain has 1 to {MAX_STEPS} steps, not {count}"),
            ));
        }
        Ok(self)
    }

    fn children(&self) -> Vec<Arc<Spec>> {
        self.steps.iter().map(|step| Arc::clone(step.spec())).collect()
    }
}

impl Resampler for Chain {
    fn resample(&self, sample: &Training, context: &Context) -> Result<Resampled, Failure> {
        let mut result = self.steps[0].resample(sample, context)?;
        for (index, step) in self.steps.iter().enumerate().skip(1) {
            let rows = sample.after(&result);
            super::require_both_classes(
                &rows.y,
                &format!("the rows after step {index} of the chain"),
            )?;
            let seed = context.seed.nth("step", index);
            result = result.then(context.nested(seed, |context| step.resample(&rows, context))?);
        }
        Ok(result)
    }

    fn footprint(&self, input: Extent) -> Footprint {
        let steps = self.steps.iter();
        steps.fold(Footprint::new(input, 0), |before, step| {
            // Each step has a copy of the rows so far, beside the new ones among them.
            let next = step.footprint(before.output).plus(2 * before.output.bytes());
            Footprint {
                working: next.working.max(before.working),
                views: [before.views, next.views].concat(),
                ..next
            }
        })
    }

    fn neighbours(&self) -> Option<usize> {
        self.steps[0].neighbours()
    }
}
