//! SVM-SMOTE: new rows from the minority's support vectors.

use rand_distr::Beta;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::borderline::{Standing, by_standing};
use super::minority::Minority;
use super::{Resampled, Resampler, Smote, smote};
use crate::method::Parameters;
use crate::model::radial::{support_vectors, working_bytes};
use crate::neighbours::MAX_NEIGHBOURS;
use crate::random::draw;
use crate::{Context, Extent, Failure, Footprint, Training};

/// SMOTE from the minority's support vectors in a radial SVM. New rows lie towards the neighbours
/// of a vector that is in danger, and away from those of one that is safe.
///
/// # Example
///
/// ```
/// # use serde_json::json;
/// # use sim_core::{Method, example, resample::Resampler, data::class_counts};
/// let method = Method::<dyn Resampler>::from_value(&json!("svm-smote"))?;
/// let rows = example::rows(); // 150 negative and 50 positive
/// let resampled = method.resample(&rows, &example::context())?.apply(&rows);
/// assert_eq!(class_counts(&resampled.y), [150, 150]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct SvmSmote {
    /// The neighbours, and the balance to reach.
    #[serde(flatten)]
    pub smote: Smote,
    /// The number of neighbours, of either class, that tell whether a row is in danger.
    #[schemars(range(min = 1, max = MAX_NEIGHBOURS))]
    pub m: usize,
    /// The longest step away from a neighbour, as a share of the distance to it.
    #[schemars(range(min = 0, max = 1))]
    pub out_step: f64,
}

impl Default for SvmSmote {
    fn default() -> Self {
        Self { smote: Smote::default(), m: 10, out_step: 0.5 }
    }
}

impl Parameters for SvmSmote {
    const NAME: &str = "svm-smote";
    const VERSION: u32 = 2;
    const SOURCE: &str = "Nguyen, Cooper and Kamei (2011), as in imbalanced-learn";
}

impl Resampler for SvmSmote {
    fn resample(&self, sample: &Training, context: &Context) -> Result<Resampled, Failure> {
        Minority::oversample(sample, (self.smote.k, self.smote.ratio), context, |minority| {
            let supports = support_vectors(sample, context);
            let mut members = minority.members();
            members.retain(|&member| supports[minority.rows[member]]);
            let Standing { safe, danger } = by_standing(minority, &members, self.m, context);
            let (wanted, stream) = (minority.wanted, &mut context.seed.stream());
            let inward = match (danger.is_empty(), safe.is_empty()) {
                (true, true) => {
                    return smote::fall_back(
                        minority,
                        "every minority support vector is noise",
                        context,
                    );
                }
                (true, false) => 0,
                (false, true) => wanted,
                (false, false) => {
                    let share = draw(&Beta::new(10.0, 10.0).expect("positive shapes"), stream);
                    wanted.min((share * (wanted + 1) as f64) as usize)
                }
            };
            let mut synthetic = minority.synthetic();
            smote::interpolate(minority, &danger, inward, 1.0, &mut synthetic, stream);
            smote::interpolate(
                minority,
                &safe,
                wanted - inward,
                -self.out_step,
                &mut synthetic,
                stream,
            );
            synthetic
        })
    }

    fn neighbours(&self) -> Option<usize> {
        Some(self.smote.k)
    }

    fn footprint(&self, input: Extent) -> Footprint {
        let search = input.search_bytes(input.minority, self.m);
        self.smote.footprint(input).plus(search.max(working_bytes(input)))
    }
}
