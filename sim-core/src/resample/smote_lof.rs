//! SMOTE-LOF: SMOTE, less the new rows that are outliers.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::minority::Minority;
use super::{Resampled, Resampler, Smote, smote};
use crate::method::Parameters;
use crate::neighbours::{Densities, LOF_NEIGHBOURS, LOF_THRESHOLD, MAX_NEIGHBOURS};
use crate::{Context, Extent, Failure, Footprint, Training};

/// SMOTE, after which a new row is dropped if it is an outlier among the real minority rows, by
/// its local outlier factor. It may therefore end below `ratio`.
///
/// # Example
///
/// ```
/// # use serde_json::json;
/// # use sim_core::{Method, example, resample::Resampler, data::class_counts};
/// let method = Method::<dyn Resampler>::from_value(&json!("smote-lof"))?;
/// let rows = example::rows(); // 150 negative and 50 positive
/// let resampled = method.resample(&rows, &example::context())?.apply(&rows);
/// assert!((51..=150).contains(&class_counts(&resampled.y)[1]));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct SmoteLof {
    /// The neighbours, and the balance to reach.
    #[serde(flatten)]
    pub smote: Smote,
    /// The number of neighbours for the local outlier factor.
    #[schemars(range(min = 1, max = MAX_NEIGHBOURS))]
    pub lof_k: usize,
    /// The highest factor that a new row may have.
    #[schemars(range(min = 1))]
    pub threshold: f64,
}

impl Default for SmoteLof {
    fn default() -> Self {
        Self { smote: Smote::default(), lof_k: LOF_NEIGHBOURS, threshold: LOF_THRESHOLD }
    }
}

impl Parameters for SmoteLof {
    const NAME: &str = "smote-lof";
    const VERSION: u32 = 1;
    const SOURCE: &str = "Asniar, Maulidevi and Surendro (2022)";
}

impl Resampler for SmoteLof {
    fn resample(&self, sample: &Training, context: &Context) -> Result<Resampled, Failure> {
        Minority::oversample(sample, (self.smote.k, self.smote.ratio), context, |minority| {
            let count = minority.rows.len();
            if count <= self.lof_k {
                context.note(format!(
        "{count} minority rows are too few for lof_k = {}, so the outlier factor uses {}",
        self.lof_k,
        count - 1
    ));
            }
            let mut synthetic = smote::plain(minority, &mut context.seed.stream());
            let factors = Densities::new(minority.x.view(), self.lof_k).factors(synthetic.view());
            synthetic.retain(|row| factors[row] <= self.threshold);
            synthetic
        })
    }

    fn neighbours(&self) -> Option<usize> {
        Some(self.smote.k)
    }

    fn footprint(&self, input: Extent) -> Footprint {
        let (smote, minority) =
            (self.smote.footprint(input), Extent { rows: input.minority, ..input });
        let search = minority.search_bytes(smote.output.minority, self.lof_k);
        smote.plus(search)
    }
}
