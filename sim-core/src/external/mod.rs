//! Users' own methods, written in Python or R.
//!
//! Here such a method is plain data, an [`External`]. Running it is the job of the [`Host`] that
//! the program [`install`]s, and everything that comes back is checked.

mod check;
mod stages;

use std::sync::OnceLock;

use ndarray::{Array2, ArrayView2};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::method::{Entry, Family, Member, Parameters};
use crate::{Context, Failure, Invalid, Shape};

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
}

/// One call of an external method.
#[derive(Clone, Copy, Debug)]
pub struct Call<'a> {
    /// What to call.
    pub method: &'a External,
    /// The [`Family::NAME`] of the stage that it serves.
    pub stage: &'static str,
    /// The training rows and their labels; a generator has none.
    pub rows: Option<(ArrayView2<'a, f64>, &'a [bool])>,
    /// The seed, and the place for the method's warnings.
    pub context: &'a Context,
}

impl Call<'_> {
    /// The seed as a number that every library takes.
    pub fn seed(&self) -> u32 {
        rand::RngExt::random::<u32>(&mut self.context.seed.stream()) >> 1
    }
}

/// Runs external methods.
pub trait Host: Send + Sync {
    /// What a generator, a resampler or a ranking returns. A vector is one column.
    fn call(&self, call: Call) -> Result<Vec<Array2<f64>>, Failure>;

    /// Fits a model.
    fn fit(&self, call: Call) -> Result<Box<dyn HostedModel>, Failure>;
}

/// A fitted model that a [`Host`] holds. It knows only the columns that it was fitted on.
pub trait HostedModel: Send + Sync {
    /// What it returns for new rows.
    fn predict(&self, x: ArrayView2<f64>) -> Result<Predicted, Failure>;

    /// What it returns as its importances, if it has any.
    fn importance(&self) -> Result<Option<Array2<f64>>, Failure>;
}

/// What a [`HostedModel`] returns for new rows, before it is checked.
#[derive(Clone, Debug)]
pub struct Predicted {
    /// One a row.
    pub scores: Array2<f64>,
    /// Whether the scores are probabilities, and not margins.
    pub are_probabilities: bool,
    /// The class of each row, if the model has a rule of its own.
    pub classes: Option<Array2<f64>>,
}

static HOST: OnceLock<&'static dyn Host> = OnceLock::new();

/// Makes `host` run every external method of this process, unless another already does.
pub fn install(host: &'static dyn Host) {
    HOST.get_or_init(|| host);
}

fn host() -> Result<&'static dyn Host, Failure> {
    let missing = || Failure("this program has no host for Python or R".to_owned());
    HOST.get().copied().ok_or_else(missing)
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
