//! An external method as plain data.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::method::{Entry, Family, Member, Parameters, Spec, Versions};
use crate::metrics::Best;
use crate::{Invalid, Shape};

/// A language that methods may be written in.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Language {
    /// Python 3, with NumPy.
    #[default]
    Python,
    /// R.
    R,
}

impl Language {
    /// Every language.
    pub const ALL: [Self; 2] = [Self::Python, Self::R];

    /// Its `kind` in study files.
    pub const fn kind(self) -> &'static str {
        match self {
            Self::Python => "python",
            Self::R => "r",
        }
    }
}

/// A function or an estimator, with everything that its results depend on.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct External {
    /// What it is written in.
    #[serde(rename = "kind", default)]
    pub language: Language,
    /// A module, a package or a file, then a colon and a name.
    pub call: String,
    /// Its arguments by name.
    pub args: Map<String, Value>,
    /// The fingerprint of its files.
    pub code: String,
    /// The packages that it uses, with their versions.
    pub packages: String,
    /// For a generator, the sizes of a trial draw.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<Value>")]
    pub shape: Option<Shape>,
    /// For a generator, the features that stay numbers even with two values; `*` for all.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub numeric: Vec<String>,
    /// For a metric, what it takes and how it is read.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<Value>")]
    pub traits: Option<MetricTraits>,
}

impl External {
    /// The method that `spec` describes, if that is external and not tuned.
    pub fn of(spec: &Spec) -> Option<Self> {
        let is_one = is_external(spec) && !spec.is_tuned;
        is_one.then(|| serde_json::from_str(&spec.identity).expect("it was written from one"))
    }
}

fn is_external(spec: &Spec) -> bool {
    Language::ALL.iter().any(|language| language.kind() == spec.name)
}

/// Whether a method is external, or has one nested in it.
pub(crate) fn is_within(spec: &Spec) -> bool {
    is_external(spec) || spec.children.iter().any(|child| is_within(child))
}

/// What an external metric takes, and how its values are to be read.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct MetricTraits {
    /// What it takes beside the labels.
    pub takes: Vec<MetricArgument>,
    /// Which values are good, if that is known.
    pub best: Option<Best>,
    /// The least that it can be, if that is known.
    pub least: Option<f64>,
    /// The most that it can be, if that is known.
    pub most: Option<f64>,
}

/// What an external metric may take, one value for each scored row.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum MetricArgument {
    /// Probabilities or margins.
    Score,
    /// Probabilities. For a model that gives margins, the metric has no value.
    Probability,
    /// The predicted classes.
    Predicted,
}

impl Parameters for External {
    const NAME: &str = "external";
    /// Raised when the values of every stage may change. `entries` adds each stage's own count.
    const VERSION: u32 = 2;
    const SOURCE: &str = "";

    fn resolve(mut self) -> Result<Self, Invalid> {
        // The order of keys is no part of the identity, so the method must not see it either.
        self.args.sort_keys();
        self.args.values_mut().for_each(Value::sort_all_objects);
        Ok(self)
    }

    fn part_versions(&self) -> Versions {
        // Only a generator has a shape, and any of its draws may have a flag.
        let indicators = |_| ("indicators".to_owned(), crate::prepare::INDICATORS_VERSION);
        self.shape.map(indicators).into_iter().collect()
    }
}

/// How often the values of each stage alone have changed, by its [`Family::NAME`].
const STAGE_CHANGES: [(&str, u32); 2] = [("generator", 1), ("model", 1)];

/// One entry for each language.
pub(crate) fn entries<F: Family + ?Sized>() -> Vec<Entry<F>>
where
    External: Member<F>,
{
    let changes = STAGE_CHANGES.iter().find(|(stage, _)| *stage == F::NAME);
    let version = External::VERSION + changes.map_or(0, |(_, count)| *count);
    Language::ALL.map(|language| Entry::of_kind::<External>(language.kind(), version)).into()
}
