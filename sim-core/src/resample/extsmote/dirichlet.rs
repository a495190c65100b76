//! Dirichlet ExtSMOTE.

use rand::RngExt;
use rand_distr::Gamma;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Frame, Weighing, normalise};
use crate::method::Parameters;
use crate::neighbours::inverse_distance_weights;
use crate::random::{Stream, draw};
use crate::resample::minority::Minority;
use crate::resample::{EXTSMOTE_PAPER, Resampler, Smote};
use crate::{Context, Extent, Failure, Footprint, Resampled, Training};

/// Each new row is the mean of a random minority row's neighbours, with weights drawn from a
/// Dirichlet distribution.
///
/// # Example
///
/// ```
/// # use serde_json::json;
/// # use sim_core::{Method, example, resample::Resampler, data::class_counts};
/// let method = Method::<dyn Resampler>::from_value(&json!("dirichlet-extsmote"))?;
/// let rows = example::rows(); // 150 negative and 50 positive
/// let resampled = method.resample(&rows, &example::context())?.apply(&rows);
/// assert_eq!(class_counts(&resampled.y), [150, 150]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct DirichletExtSmote {
    /// The neighbours, and the balance to reach.
    #[serde(flatten)]
    pub smote: Smote,
    /// The distribution's parameter for each neighbour, before it is multiplied by `m`.
    pub alpha: Alpha,
    /// The multiplier. The larger it is, the less the weights vary.
    #[schemars(extend("exclusiveMinimum" = 0))]
    pub m: f64,
}

/// A neighbour's Dirichlet parameter, before it is multiplied by `m`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Alpha {
    /// One over its distance from the minority's median.
    InverseDistance,
    /// 1.
    UniformVector,
    /// A draw from U(0, 1).
    UniformRandom,
}

impl Default for DirichletExtSmote {
    fn default() -> Self {
        Self { smote: Smote::default(), alpha: Alpha::InverseDistance, m: 100.0 }
    }
}

impl Parameters for DirichletExtSmote {
    const NAME: &str = "dirichlet-extsmote";
    const VERSION: u32 = 1;
    const SOURCE: &str = EXTSMOTE_PAPER;
}

impl Resampler for DirichletExtSmote {
    fn resample(&self, sample: &Training, context: &Context) -> Result<Resampled, Failure> {
        Minority::oversample(sample, (self.smote.k, self.smote.ratio), context, |minority| {
            Frame::new(minority)
                .extend(Weighing::Random, context, |_, weights, stream| self.weigh(weights, stream))
        })
    }

    fn neighbours(&self) -> Option<usize> {
        Some(self.smote.k)
    }

    fn footprint(&self, input: Extent) -> Footprint {
        self.smote.footprint(input)
    }
}

impl DirichletExtSmote {
    /// Replaces distances from the median with weights.
    fn weigh(&self, values: &mut [f64], stream: &mut Stream) {
        if self.alpha == Alpha::InverseDistance && values.contains(&0.0) {
            // The limit of the distribution as those parameters grow together.
            return inverse_distance_weights(values);
        }
        for value in &mut *values {
            let alpha = match self.alpha {
                Alpha::InverseDistance => self.m / *value,
                Alpha::UniformVector => self.m,
                Alpha::UniformRandom => self.m * stream.random::<f64>(),
            };
            *value = alpha.clamp(1e-300, 1e300);
        }
        dirichlet(values, stream);
    }
}

/// Replaces the parameters of a Dirichlet distribution with a draw from it.
fn dirichlet(values: &mut [f64], stream: &mut Stream) {
    let gamma = |shape, stream: &mut Stream| {
        draw(&Gamma::new(shape, 1.0).expect("a positive shape"), stream)
    };
    if values.iter().all(|&alpha| alpha >= 1.0) {
        values.iter_mut().for_each(|value| *value = gamma(*value, stream));
    } else {
        // A Gamma(a) draw is a Gamma(a + 1) draw times U^(1/a), which underflows for a small a.
        for value in &mut *values {
            let uniform = 1.0 - stream.random::<f64>();
            *value = libm::log(gamma(*value + 1.0, stream)) + libm::log(uniform) / *value;
        }
        let highest = values.iter().copied().fold(f64::NEG_INFINITY, f64::max);
        values.iter_mut().for_each(|value| *value = libm::exp(*value - highest));
    }
    normalise(values);
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::resample::extsmote::assert_moments;

    #[test]
    fn weights_have_the_moments_of_their_distribution_however_small_alpha_is() {
        // Inverse distances of 0.5, 0.25 and 0.25, which sum to 1.
        for m in [1e-200, 1e-7, 0.5, 3.0, 100.0] {
            let method = DirichletExtSmote { m, ..DirichletExtSmote::default() };
            assert_moments([2.0, 4.0, 4.0], 0.5, 0.25 / (m + 1.0), |it, stream| {
                method.weigh(it, stream)
            });
        }
    }

    #[test]
    fn the_uniform_variants_ignore_distances() {
        // For large m, uniform-random's weight is U/(U + V), whose variance is 3/4 - ln 2.
        let random = (Alpha::UniformRandom, 1e6, 0.75 - std::f64::consts::LN_2);
        for (alpha, m, variance) in [(Alpha::UniformVector, 2.0, 0.05), random] {
            let method = DirichletExtSmote { alpha, m, smote: Smote::default() };
            assert_moments([0.0, 9.0], 0.5, variance, |it, stream| method.weigh(it, stream));
        }
    }
}
