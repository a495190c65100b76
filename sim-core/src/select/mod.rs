//! Selectors, which choose the features that a model is given.

mod pclfs;
mod pclfs_ext;
mod rfe;
mod search;
mod strategy;
mod top;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use pclfs::Pclfs;
pub use pclfs_ext::PclfsExt;
pub use rfe::Rfe;
pub(crate) use search::TIE;
pub use search::{ChooseOn, Point, Search};
pub use strategy::{InnerRows, Order, Selecting, Selection, Sizing, Strategy, SubsetSelector};
pub use top::{Top, TopSize};

use crate::method::{Entry, Parameters, family};
use crate::rank::{Pcl, Ranking};
use crate::{Invalid, Method};

/// Chooses the features that a model is given.
pub trait Selector: Send + Sync + 'static {
    /// How it comes to its features.
    fn strategy(&self) -> Strategy<'_>;

    /// The position of the size to keep out of `features`, given the criterion's merit at each of
    /// `sizes`, which ascend.
    fn choose(&self, _sizes: &[usize], merits: &[f64], _features: usize) -> usize {
        search::best(merits)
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

/// Keeps every feature.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct NoSelector {}

impl Parameters for NoSelector {
    const NAME: &str = "none";
    const VERSION: u32 = 1;
    const SOURCE: &str = "";
}

impl Selector for NoSelector {
    fn strategy(&self) -> Strategy<'_> {
        Strategy::All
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
    #[schemars(range(min = 1, max = crate::data::MAX_FEATURES))]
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
            let mut ranking = serde_json::json!(self.ranking);
            let own = ranking["components"].as_u64().map(|own| own as usize);
            if own.is_some_and(|own| own != components && own != Pcl::default().components) {
                let message =
                    "`components` is given here and in the `ranking`; leave one of them out";
                return Err(Invalid::at("components", message));
            }
            ranking["components"] = components.into();
            self.ranking = Method::from_value(&ranking)?;
        }
        Ok(())
    }
}
