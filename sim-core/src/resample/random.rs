//! Copying minority rows, or dropping majority rows, at random.

use rand::RngExt;
use rand::seq::SliceRandom;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::minority::{rarer_class, shortfall};
use super::{Resampled, Resampler};
use crate::data::rows_of_class;
use crate::method::Parameters;
use crate::{Context, Extent, Failure, Footprint, Training};

/// Repeats minority rows, drawn with replacement.
///
/// # Example
///
/// ```
/// # use serde_json::json;
/// # use sim_core::{Method, example, resample::Resampler, data::class_counts};
/// let method = Method::<dyn Resampler>::from_value(&json!("random-over"))?;
/// let rows = example::rows(); // 150 negative and 50 positive
/// let resampled = method.resample(&rows, &example::context())?.apply(&rows);
/// assert_eq!(class_counts(&resampled.y), [150, 150]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct RandomOver {
    /// Minority rows over majority rows, afterwards.
    #[schemars(range(max = 1), extend("exclusiveMinimum" = 0))]
    pub ratio: f64,
}

impl Default for RandomOver {
    fn default() -> Self {
        Self { ratio: 1.0 }
    }
}

impl Parameters for RandomOver {
    const NAME: &str = "random-over";
    const VERSION: u32 = 1;
    const SOURCE: &str = "imbalanced-learn's RandomOverSampler";
}

impl Resampler for RandomOver {
    fn resample(&self, sample: &Training, context: &Context) -> Result<Resampled, Failure> {
        let stream = &mut context.seed.stream();
        let rows = rows_of_class(&sample.y, rarer_class(sample).0);
        let copies =
            (0..shortfall(sample, self.ratio)).map(|_| rows[stream.random_range(0..rows.len())]);
        Ok(Resampled {
            kept: (0..sample.y.len()).chain(copies).collect(),
            ..Resampled::unchanged(sample)
        })
    }

    fn footprint(&self, input: Extent) -> Footprint {
        Footprint::oversampling(input, self.ratio)
    }
}

/// Keeps a random part of the majority, drawn without replacement.
///
/// # Example
///
/// ```
/// # use serde_json::json;
/// # use sim_core::{Method, example, resample::Resampler, data::class_counts};
/// let method = Method::<dyn Resampler>::from_value(&json!("random-under"))?;
/// let rows = example::rows(); // 150 negative and 50 positive
/// let resampled = method.resample(&rows, &example::context())?.apply(&rows);
/// assert_eq!(class_counts(&resampled.y), [50, 50]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct RandomUnder {
    /// Minority rows over majority rows, afterwards.
    #[schemars(range(max = 1), extend("exclusiveMinimum" = 0))]
    pub ratio: f64,
}

impl Default for RandomUnder {
    fn default() -> Self {
        Self { ratio: 1.0 }
    }
}

impl Parameters for RandomUnder {
    const NAME: &str = "random-under";
    const VERSION: u32 = 1;
    const SOURCE: &str = "imbalanced-learn's RandomUnderSampler";
}

impl Resampler for RandomUnder {
    fn resample(&self, sample: &Training, context: &Context) -> Result<Resampled, Failure> {
        let (label, minority, majority) = rarer_class(sample);
        let wanted = majority.min((minority as f64 / self.ratio).round() as usize);
        let mut rows = rows_of_class(&sample.y, !label);
        let (chosen, _) = rows.partial_shuffle(&mut context.seed.stream(), wanted);
        let mut kept = rows_of_class(&sample.y, label);
        kept.extend(&*chosen);
        kept.sort_unstable();
        Ok(Resampled { kept, ..Resampled::unchanged(sample) })
    }

    fn footprint(&self, input: Extent) -> Footprint {
        let majority =
            (input.rows - input.minority).min((input.minority as f64 / self.ratio) as usize);
        let output = Extent { rows: input.minority + majority, ..input };
        Footprint { output, ..Footprint::new(input, 2 * input.rows * size_of::<usize>()) }
    }
}
