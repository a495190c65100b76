//! ADASYN: more new rows where the majority crowds in.

use rand::RngExt;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::minority::Minority;
use super::{Resampled, Resampler, Smote, smote};
use crate::method::Parameters;
use crate::random::Stream;
use crate::{Context, Extent, Failure, Footprint, Training};

/// SMOTE in which each minority row starts new rows in proportion to the majority rows among its
/// `k` nearest of either class.
///
/// # Example
///
/// ```
/// # use serde_json::json;
/// # use sim_core::{Method, example, resample::Resampler, data::class_counts};
/// let method = Method::<dyn Resampler>::from_value(&json!("adasyn"))?;
/// let rows = example::rows(); // 150 negative and 50 positive
/// let resampled = method.resample(&rows, &example::context())?.apply(&rows);
/// assert_eq!(class_counts(&resampled.y), [150, 150]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Adasyn {
    /// The neighbours, and the balance to reach.
    #[serde(flatten)]
    pub smote: Smote,
}

impl Parameters for Adasyn {
    const NAME: &str = "adasyn";
    const VERSION: u32 = 1;
    const SOURCE: &str = "He, Bai, Garcia and Li (2008), as in imbalanced-learn";
}

impl Resampler for Adasyn {
    fn resample(&self, sample: &Training, context: &Context) -> Result<Resampled, Failure> {
        Minority::oversample(sample, (self.smote.k, self.smote.ratio), context, |minority| {
            let (rivals, _) = minority.rivals(&minority.members(), self.smote.k, context);
            let hard: Vec<usize> = (0..rivals.len()).filter(|&member| rivals[member] > 0).collect();
            if hard.is_empty() {
                return smote::fall_back(
                    minority,
                    "no minority row has a majority neighbour",
                    context,
                );
            }
            let stream = &mut context.seed.stream();
            let quotas = apportion(minority.wanted, &rivals, stream);
            let mut synthetic = minority.synthetic();
            for (&member, near) in hard.iter().zip(minority.neighbours(&hard).iter()) {
                for _ in 0..quotas[member] {
                    let end = near[stream.random_range(0..near.len())].row;
                    synthetic.push_between(
                        minority.rows[member],
                        minority.rows[end],
                        stream.random(),
                    );
                }
            }
            synthetic
        })
    }

    fn neighbours(&self) -> Option<usize> {
        Some(self.smote.k)
    }

    fn footprint(&self, input: Extent) -> Footprint {
        self.smote.footprint(input).plus(input.search_bytes(input.minority, self.smote.k))
    }
}

/// Whole shares of `total`, in proportion to `claims`. Each is its exact share rounded up or down
/// at random, so that they sum to `total` and no position is favoured.
fn apportion(total: usize, claims: &[usize], stream: &mut Stream) -> Vec<usize> {
    let all: usize = claims.iter().sum();
    let mut carried = stream.random_range(0..all);
    let share = |claim: &usize| {
        let due = carried + claim * total;
        carried = due % all;
        due / all
    };
    claims.iter().map(share).collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::apportion;

    proptest! {
        #![proptest_config(crate::property_config())]

        #[test]
        fn shares_sum_to_the_total_and_are_within_one_of_exact(
            mut claims in prop::collection::vec(0..6_usize, 0..30),
            total in 0..200_usize,
            seed: u64,
        ) {
            claims.push(1);
            let shares = apportion(total, &claims, &mut crate::Seed::new(seed).stream());
            let all: usize = claims.iter().sum();
            prop_assert_eq!(shares.iter().sum::<usize>(), total);
            for (share, claim) in shares.iter().zip(&claims) {
                prop_assert!((share * all).abs_diff(claim * total) < all);
            }
        }
    }
}
