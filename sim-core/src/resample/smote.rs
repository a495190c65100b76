//! SMOTE, and the interpolation that its variants share.

use rand::RngExt;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::minority::Minority;
use super::synthetic::Synthetic;
use super::{Resampled, Resampler};
use crate::method::Parameters;
use crate::neighbours::MAX_NEIGHBOURS;
use crate::random::Stream;
use crate::{Context, Extent, Failure, Footprint, Training};

/// Each new row lies at a random point between a random minority row and one of its nearest
/// minority neighbours.
///
/// # Example
///
/// ```
/// # use serde_json::json;
/// # use sim_core::{Method, example, resample::Resampler, data::class_counts};
/// let method = Method::<dyn Resampler>::from_value(&json!({ "kind": "smote", "k": 3 }))?;
/// let rows = example::rows(); // 150 negative and 50 positive
/// let resampled = method.resample(&rows, &example::context())?.apply(&rows);
/// assert_eq!(class_counts(&resampled.y), [150, 150]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Smote {
    /// The number of minority neighbours.
    #[schemars(range(min = 1, max = MAX_NEIGHBOURS))]
    pub k: usize,
    /// Minority rows over majority rows, afterwards.
    #[schemars(range(max = 1), extend("exclusiveMinimum" = 0))]
    pub ratio: f64,
}

impl Default for Smote {
    fn default() -> Self {
        Self { k: 5, ratio: 1.0 }
    }
}

impl Parameters for Smote {
    const NAME: &str = "smote";
    const VERSION: u32 = 1;
    const SOURCE: &str = "Chawla, Bowyer, Hall and Kegelmeyer (2002)";
}

impl Resampler for Smote {
    fn resample(&self, sample: &Training, context: &Context) -> Result<Resampled, Failure> {
        Minority::oversample(sample, (self.k, self.ratio), context, |minority| {
            plain(minority, &mut context.seed.stream())
        })
    }

    fn neighbours(&self) -> Option<usize> {
        Some(self.k)
    }

    fn footprint(&self, input: Extent) -> Footprint {
        let minority = Extent { rows: input.minority, ..input };
        Footprint::oversampling(input, self.ratio)
            .plus(minority.search_bytes(minority.rows, self.k))
    }
}

/// All the wanted rows, by SMOTE from every member.
pub(super) fn plain<'a>(minority: &Minority<'a>, stream: &mut Stream) -> Synthetic<'a> {
    let mut synthetic = minority.synthetic();
    interpolate(minority, &minority.members(), minority.wanted, 1.0, &mut synthetic, stream);
    synthetic
}

/// [`plain`], for a variant that has no rows to start from, for the given `reason`.
pub(super) fn fall_back<'a>(
    minority: &Minority<'a>,
    reason: &str,
    context: &Context,
) -> Synthetic<'a> {
    context.note(format!("{reason}, so plain SMOTE was used"));
    plain(minority, &mut context.seed.stream())
}

/// Adds `count` rows, each from a random one of `members` towards a random one of its neighbours,
/// by a uniform share of `reach` times their distance.
pub(super) fn interpolate(
    minority: &Minority,
    members: &[usize],
    count: usize,
    reach: f64,
    synthetic: &mut Synthetic,
    stream: &mut Stream,
) {
    let neighbours = minority.neighbours(members);
    for _ in 0..count {
        let start = stream.random_range(0..members.len());
        let end = neighbours.of(start)[stream.random_range(0..minority.k)].row;
        let step = reach * stream.random::<f64>();
        synthetic.push_between(minority.rows[members[start]], minority.rows[end], step);
    }
}
