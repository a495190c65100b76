//! Distance ExtSMOTE.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Frame, Weighing};
use crate::method::Parameters;
use crate::neighbours::inverse_distance_weights;
use crate::resample::minority::Minority;
use crate::resample::{EXTSMOTE_PAPER, Resampler, Smote};
use crate::{Context, Extent, Failure, Footprint, Resampled, Training};

/// Each new row is the mean of a random minority row's neighbours, weighted by their inverse
/// distances from the minority's median, so that outliers count for little.
///
/// # Example
///
/// ```
/// # use serde_json::json;
/// # use sim_core::{Method, example, resample::Resampler, data::class_counts};
/// let method = Method::<dyn Resampler>::from_value(&json!("distance-extsmote"))?;
/// let rows = example::rows(); // 150 negative and 50 positive
/// let resampled = method.resample(&rows, &example::context())?.apply(&rows);
/// assert_eq!(class_counts(&resampled.y), [150, 150]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct DistanceExtSmote {
    /// The neighbours, and the balance to reach.
    #[serde(flatten)]
    pub smote: Smote,
}

impl Parameters for DistanceExtSmote {
    const NAME: &str = "distance-extsmote";
    const VERSION: u32 = 1;
    const SOURCE: &str = EXTSMOTE_PAPER;
}

impl Resampler for DistanceExtSmote {
    fn resample(&self, sample: &Training, context: &Context) -> Result<Resampled, Failure> {
        Minority::oversample(sample, (self.smote.k, self.smote.ratio), context, |minority| {
            Frame::new(minority)
                .extend(Weighing::Fixed, context, |_, weights, _| inverse_distance_weights(weights))
        })
    }

    fn neighbours(&self) -> Option<usize> {
        Some(self.smote.k)
    }

    fn footprint(&self, input: Extent) -> Footprint {
        self.smote.footprint(input)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_weights_are_those_of_the_published_example() {
        let mut weights = [2.96, 1.49, 7.55];
        inverse_distance_weights(&mut weights);
        assert_eq!(weights.map(|weight| (100.0 * weight).round()), [30.0, 59.0, 12.0]);
    }

    #[test]
    fn neighbours_on_the_median_share_all_the_weight() {
        let mut weights = [0.0, 1e-300, 0.0, 2.0];
        inverse_distance_weights(&mut weights);
        assert_eq!(weights, [0.5, 0.0, 0.5, 0.0]);
    }
}
