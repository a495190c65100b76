//! Selectors. Each says how features are ordered, and how many of them to keep.

mod pclfs;
mod pclfs_ext;
mod rfe;
mod search;
mod top;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use pclfs::Pclfs;
pub use pclfs_ext::PclfsExt;
pub use rfe::Rfe;
pub use search::{ChooseOn, Point, Search};
pub use top::{Top, TopSize};

use crate::method::{Entry, Parameters, family};
use crate::rank::Ranking;
use crate::{Failure, Invalid, Method};

/// Chooses the columns that a model is given.
pub trait Selector: Send + Sync + 'static {
    /// How it orders the features.
    fn order(&self) -> Order<'_>;

    /// How it decides on their number.
    fn sizing(&self) -> Sizing<'_>;

    /// The position in `curve`, whose sizes ascend, of the size to keep out of `features`.
    fn choose(&self, curve: &[Point], _features: usize) -> usize {
        search::best(curve)
    }
}

family!(
    Selector,
    "selector",
    [
        Entry::of::<NoSelector>(),
        Entry::of::<Pclfs>(),
        Entry::of::<PclfsExt>(),
        Entry::of::<Rfe>(),
        Entry::of::<Top>(),
    ]
);

/// How features are put in order.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Order<'a> {
    /// Not at all.
    Unordered,
    /// Once, by a ranking.
    Ranked(&'a Method<dyn Ranking>),
    /// By refitting the pipeline's model and dropping its least important features.
    Eliminated,
}

/// How many features are kept.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Sizing<'a> {
    /// All of them.
    All,
    /// This many.
    Exactly(usize),
    /// As many as are informative.
    Informative,
    /// As many as score best.
    Searched(&'a Search),
}

impl Sizing<'_> {
    /// The size, where it is known without fitting anything.
    pub fn fixed_size(
        self,
        features: usize,
        informative: Option<usize>,
    ) -> Result<Option<usize>, Failure> {
        match self {
            Self::All => Ok(Some(features)),
            Self::Exactly(size) if size <= features => Ok(Some(size)),
            Self::Exactly(size) => Err(Failure(format!("`size` is {size}, and there are {features} features"))),
            Self::Informative if informative.is_some_and(|count| count > 0) => Ok(informative),
            Self::Informative => Err(Failure(
                "`size = \"informative\"` needs simulated data, whose informative features are known".to_owned(),
            )),
            Self::Searched(_) => Ok(None),
        }
    }
}

/// Keeps every feature.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct NoSelector {}

impl Parameters for NoSelector {
    const NAME: &str = "none";
    const VERSION: u32 = 1;
    const SOURCE: &str = "";
}

impl Selector for NoSelector {
    fn order(&self) -> Order<'_> {
        Order::Unordered
    }

    fn sizing(&self) -> Sizing<'_> {
        Sizing::All
    }
}

/// The parameters of a selector that ranks the features once.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct RankBy {
    /// The ranking that orders the features: its name, or a table with its parameters.
    pub ranking: Method<dyn Ranking>,
    /// How many principal components the ranking `pcl` sums over; 2 if left out.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(range(min = 1, max = crate::generate::MAX_FEATURES))]
    pub components: Option<usize>,
}

impl Default for RankBy {
    fn default() -> Self {
        Self { ranking: Method::named("pcl").expect("it is registered"), components: None }
    }
}

impl RankBy {
    /// Moves `components` into the ranking, so that both ways of writing it are one method.
    fn resolve(&mut self) -> Result<(), Invalid> {
        if let Some(components) = self.components.take() {
            let ranking =
                serde_json::json!({ "kind": self.ranking.name(), "components": components });
            self.ranking = Method::from_value(&ranking)?;
        }
        Ok(())
    }
}
