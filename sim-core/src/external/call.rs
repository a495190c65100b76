//! One call of an external method, and the host that makes it.

use std::sync::OnceLock;

use ndarray::{Array2, ArrayView2};

use super::method::External;
use crate::method::Family;
use crate::{Context, Failure, Sample, Seed};

/// Vectors that a method gets if it has a parameter of their name. A host knows each name, and
/// gives the values the type that its language expects.
pub type Offers = Vec<(&'static str, Vec<f64>)>;

/// One call of an external method.
#[derive(Clone, Debug)]
pub struct Call<'a> {
    /// What to call.
    pub method: &'a External,
    /// The [`Family::NAME`] of the stage that it serves.
    pub stage: &'static str,
    /// The training rows and their labels; a generator and a metric have none.
    pub rows: Option<(ArrayView2<'a, f64>, &'a [bool])>,
    /// What it may ask for.
    pub offers: Offers,
    /// The seed, and the place for the method's warnings.
    pub context: &'a Context,
}

impl Call<'_> {
    /// The seed as a number that every library takes.
    pub fn seed(&self) -> u32 {
        seed_number(self.context.seed)
    }
}

pub(super) fn seed_number(seed: Seed) -> u32 {
    rand::RngExt::random::<u32>(&mut seed.stream()) >> 1
}

/// Runs external methods.
pub trait Host: Send + Sync {
    /// What a generator, a resampler, a ranking or a metric returns. A vector is one column.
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

pub(super) fn host() -> Result<&'static dyn Host, Failure> {
    let missing = || Failure("this program has no host for Python or R".to_owned());
    HOST.get().copied().ok_or_else(missing)
}

/// Calls `method` as one of the family `F`, and reads what it returns.
pub(super) fn run<F: Family + ?Sized, T>(
    method: &External,
    sample: Option<&Sample>,
    offers: Offers,
    context: &Context,
    read: impl FnOnce(Vec<Array2<f64>>) -> Result<T, Failure>,
) -> Result<T, Failure> {
    let rows = sample.map(|sample| (sample.x.view(), &sample.y[..]));
    let returned = host()?.call(Call { method, stage: F::NAME, rows, offers, context });
    returned.and_then(read).map_err(|failure| blame(&method.call, failure))
}

pub(super) fn blame(call: &str, failure: Failure) -> Failure {
    Failure(format!("{call}: {failure}"))
}

/// What a method that gets the ascending `columns` of `sample` may ask for: the positions of the
/// indicators among them, and the rows' groups, numbered from 0.
pub(super) fn training_offers(sample: &Sample, columns: &[usize]) -> Offers {
    let indicators = sample.categories.iter().cloned().flatten();
    let positions = indicators.filter_map(|column| columns.binary_search(&column).ok());
    let mut offers = vec![("categorical_features", positions.map(|it| it as f64).collect())];
    if let Some(groups) = &sample.groups {
        let mut distinct = groups.clone();
        distinct.sort_unstable();
        distinct.dedup();
        let number = |group: &u32| distinct.partition_point(|other| other < group) as f64;
        offers.push(("groups", groups.iter().map(number).collect()));
    }
    offers
}
