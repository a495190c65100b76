//! SMOTE with weights from a Bayesian Gaussian mixture.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::mixture::{MAX_ITERATIONS, Mixture, WeightPrior};
use super::{Frame, Weighing, kmeans, normalise};
use crate::method::Parameters;
use crate::neighbours::inverse_distance_weights;
use crate::resample::minority::Minority;
use crate::resample::{EXTSMOTE_PAPER, Resampler, Smote};
use crate::{Context, Extent, Failure, Footprint, Resampled, Training};

/// Each new row is the mean of a random minority row's neighbours. A variational Bayesian Gaussian
/// mixture is fitted to the minority, and a neighbour's weight is its probability of belonging to
/// the component that holds the minority's median.
///
/// # Example
///
/// ```
/// # use serde_json::json;
/// # use sim_core::{Method, example, resample::Resampler, data::class_counts};
/// let method = Method::<dyn Resampler>::from_value(&json!("bgmm-smote"))?;
/// let rows = example::rows(); // 150 negative and 50 positive
/// let resampled = method.resample(&rows, &example::context())?.apply(&rows);
/// assert_eq!(class_counts(&resampled.y), [150, 150]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct BgmmSmote {
    /// The neighbours, and the balance to reach.
    #[serde(flatten)]
    pub smote: Smote,
    /// The number of components in the mixture.
    #[schemars(range(min = 1, max = 100))]
    pub components: usize,
    /// The prior on the components' weights.
    pub prior: WeightPrior,
}

impl Default for BgmmSmote {
    fn default() -> Self {
        Self { smote: Smote::default(), components: 2, prior: WeightPrior::DirichletProcess }
    }
}

impl Parameters for BgmmSmote {
    const NAME: &str = "bgmm-smote";
    const VERSION: u32 = 1;
    const SOURCE: &str = EXTSMOTE_PAPER;
}

impl Resampler for BgmmSmote {
    fn resample(&self, sample: &Training, context: &Context) -> Result<Resampled, Failure> {
        Minority::oversample(sample, (self.smote.k, self.smote.ratio), context, |minority| {
            let frame = Frame::new(minority);
            let (belonging, mut vanished) = (self.belonging(&frame, context), false);
            let synthetic = frame.extend(Weighing::Fixed, context, |near, weights, _| {
                if near.iter().any(|it| belonging[it.row].is_normal()) {
                    weights
                        .iter_mut()
                        .zip(near)
                        .for_each(|(weight, it)| *weight = belonging[it.row]);
                    normalise(weights);
                } else {
                    vanished = true;
                    inverse_distance_weights(weights);
                }
            });
            if vanished {
                context.note(
                    "some rows have no neighbour in the median's component, so inverse distances were their weights",
                );
            }
            synthetic
        })
    }

    fn neighbours(&self) -> Option<usize> {
        Some(self.smote.k)
    }

    fn footprint(&self, input: Extent) -> Footprint {
        let minority = Extent { rows: input.minority, ..input };
        // The minority's z-scores in three layouts, and three shares of each component in each row.
        let mixture =
            3 * minority.bytes() + 2 * minority.gram_bytes() + 24 * self.components * minority.rows;
        self.smote.footprint(input).plus(mixture)
    }
}

impl BgmmSmote {
    /// Each member's responsibility for the median's component.
    fn belonging(&self, frame: &Frame, context: &Context) -> Vec<f64> {
        let x = frame.minority.x.view();
        let stream = &mut context.seed.child("mixture").stream();
        let (clusters, components) = kmeans::clusters(x, self.components, stream);
        if components < self.components {
            context.note(format!(
                "the mixture needs a distinct minority row for each component, so it has {components}, not {}",
                self.components
            ));
        }
        if components == 1 {
            return vec![1.0; x.nrows()];
        }
        let mixture = Mixture::fit(x, &frame.median, &clusters, components, self.prior);
        if !mixture.converged {
            context
                .note(format!("the mixture stopped at its limit of {MAX_ITERATIONS} iterations"));
        }
        let shares = mixture.responsibilities;
        let of_median = shares.column(x.nrows());
        let best = (0..components).rev().max_by(|&a, &b| of_median[a].total_cmp(&of_median[b]));
        shares.row(best.expect("there is a component")).to_vec()
    }
}
