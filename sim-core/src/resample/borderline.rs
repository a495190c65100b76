//! Borderline-SMOTE: new rows only from the minority rows that are in danger.

use rand::RngExt;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::minority::Minority;
use super::synthetic::Synthetic;
use super::{Resampled, Resampler, Smote, smote};
use crate::method::Parameters;
use crate::neighbours::MAX_NEIGHBOURS;
use crate::random::{Stream, uniform};
use crate::{Context, Extent, Failure, Footprint, Training};

/// SMOTE from the minority rows in danger: those of whose `m` nearest rows at least half, but not
/// all, are the majority's.
///
/// # Example
///
/// ```
/// # use serde_json::json;
/// # use sim_core::{Method, example, resample::Resampler, data::class_counts};
/// let method = Method::<dyn Resampler>::from_value(&json!("borderline-smote"))?;
/// let rows = example::rows(); // 150 negative and 50 positive
/// let resampled = method.resample(&rows, &example::context())?.apply(&rows);
/// assert_eq!(class_counts(&resampled.y), [150, 150]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct BorderlineSmote {
    /// The neighbours, and the balance to reach.
    #[serde(flatten)]
    pub smote: Smote,
    /// The number of neighbours, of either class, that tell whether a row is in danger.
    #[schemars(range(min = 1, max = MAX_NEIGHBOURS))]
    pub m: usize,
    /// Which rows a new one may lie towards.
    pub variant: BorderlineVariant,
}

/// Which rows a new one may lie towards.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub enum BorderlineVariant {
    /// Minority neighbours.
    #[serde(rename = "borderline-1")]
    One,
    /// Neighbours of either class, but less than half of the way to a majority row.
    #[serde(rename = "borderline-2")]
    Two,
}

impl Default for BorderlineSmote {
    fn default() -> Self {
        Self { smote: Smote::default(), m: 10, variant: BorderlineVariant::One }
    }
}

impl Parameters for BorderlineSmote {
    const NAME: &str = "borderline-smote";
    const VERSION: u32 = 1;
    const SOURCE: &str = "Han, Wang and Mao (2005), as in imbalanced-learn";
}

impl Resampler for BorderlineSmote {
    fn resample(&self, sample: &Training, context: &Context) -> Result<Resampled, Failure> {
        Minority::oversample(sample, (self.smote.k, self.smote.ratio), context, |minority| {
            let danger = by_standing(minority, &minority.members(), self.m, context).danger;
            if danger.is_empty() {
                return smote::fall_back(minority, "no minority row is on the borderline", context);
            }
            let (mut synthetic, stream) = (minority.synthetic(), &mut context.seed.stream());
            match self.variant {
                BorderlineVariant::One => smote::interpolate(
                    minority,
                    &danger,
                    minority.wanted,
                    1.0,
                    &mut synthetic,
                    stream,
                ),
                BorderlineVariant::Two => {
                    towards_either_class(minority, &danger, &mut synthetic, stream)
                }
            }
            synthetic
        })
    }

    fn neighbours(&self) -> Option<usize> {
        Some(self.smote.k)
    }

    fn footprint(&self, input: Extent) -> Footprint {
        self.smote.footprint(input).plus(input.search_bytes(input.minority, self.m))
    }
}

/// Members by their surroundings. Those with only majority rows around them are noise, and in
/// neither list.
#[derive(Default)]
pub(super) struct Standing {
    pub safe: Vec<usize>,
    pub danger: Vec<usize>,
}

/// Sorts `members` by the classes of their `m` nearest rows.
pub(super) fn by_standing(
    minority: &Minority,
    members: &[usize],
    m: usize,
    context: &Context,
) -> Standing {
    let (rivals, m) = minority.rivals(members, m, context);
    let mut standing = Standing::default();
    for (&member, rivals) in members.iter().zip(rivals) {
        if 2 * rivals < m {
            standing.safe.push(member);
        } else if rivals < m {
            standing.danger.push(member);
        }
    }
    standing
}

fn towards_either_class(
    minority: &Minority,
    members: &[usize],
    synthetic: &mut Synthetic,
    stream: &mut Stream,
) {
    let neighbours = minority.neighbours_in_sample(members, minority.k);
    for _ in 0..minority.wanted {
        let start = stream.random_range(0..members.len());
        let end = neighbours.of(start)[stream.random_range(0..minority.k)].row;
        let is_rival = minority.sample.y[end] != minority.label;
        let reach = if is_rival { uniform(0.0, 0.5, stream) } else { 1.0 };
        synthetic.push_between(minority.rows[members[start]], end, uniform(0.0, reach, stream));
    }
}
