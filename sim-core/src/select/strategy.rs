//! The ways in which a selector comes to its features, and what it comes to.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::search::{Point, Search};
use crate::metrics::Metric;
use crate::model::Model;
use crate::rank::Ranking;
use crate::{Context, Failure, Method, Sample, Seed, Training};

/// How a selector comes to its features.
#[derive(Clone, Copy)]
pub enum Strategy<'a> {
    /// It keeps them all.
    All,
    /// It keeps the first features of an order. The subsets of all sizes then lie on one path,
    /// along which each fit starts from the one before, and which selectors share.
    Path(Order<'a>, Sizing<'a>),
    /// It finds any subset, in its own way.
    Subset(&'a dyn SubsetSelector),
}

impl<'a> Strategy<'a> {
    /// Whether the pipeline's model has a part in finding the features.
    pub fn uses_model(self) -> bool {
        match self {
            Self::All => false,
            Self::Path(order, sizing) => {
                order == Order::Eliminated || matches!(sizing, Sizing::Searched(_))
            }
            Self::Subset(subset) => subset.uses_model(),
        }
    }

    /// The search for its size, if it has one.
    pub fn search(self) -> Option<&'a Search> {
        match self {
            Self::Path(_, Sizing::Searched(search)) => Some(search),
            _ => None,
        }
    }
}

/// How features are put in order.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Order<'a> {
    /// Once, by a ranking.
    Ranked(&'a Method<dyn Ranking>),
    /// By refitting the pipeline's model and dropping its least important features.
    Eliminated,
}

/// How many features are kept.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Sizing<'a> {
    /// This many.
    Exactly(usize),
    /// As many as are informative.
    Informative,
    /// As many as score best.
    Searched(&'a Search),
}

impl Sizing<'_> {
    /// The sizes that it may keep out of `features`, ascending.
    pub(crate) fn sizes(
        self,
        features: usize,
        informative: Option<usize>,
    ) -> Result<Vec<usize>, Failure> {
        match self {
            Self::Searched(search) => Ok(search.sizes(features)),
            fixed => fixed.fixed_size(features, informative).map(Vec::from_iter),
        }
    }

    /// The size, where it is known without fitting anything.
    pub(crate) fn fixed_size(
        self,
        features: usize,
        informative: Option<usize>,
    ) -> Result<Option<usize>, Failure> {
        match self {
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

/// A selector that may keep any subset of the features, the empty one too.
pub trait SubsetSelector: Send + Sync {
    /// The features to keep, best first if it can tell.
    fn select(&self, given: &Selecting) -> Result<Vec<usize>, Failure>;

    /// Whether it needs [`Selecting::model`]. If not, one selection serves every model.
    fn uses_model(&self) -> bool {
        false
    }

    /// Whether it calls [`Selecting::inner_folds`].
    fn uses_inner_folds(&self) -> bool {
        false
    }
}

/// What a [`SubsetSelector`] is given.
pub struct Selecting<'a> {
    /// The rows to select on, after resampling.
    pub training: &'a Training,
    /// The pipeline's model, if the selector uses it.
    pub model: Option<&'a dyn Model>,
    /// The pipeline's criterion.
    pub criterion: &'a Method<dyn Metric>,
    /// Makes inner folds of the rows, with resampling redone in each as the pipeline says.
    pub inner_folds: &'a dyn Fn() -> Result<Vec<InnerRows>, Failure>,
    /// The seed, and the place for fallbacks.
    pub context: &'a Context,
}

/// The rows of one inner fold.
pub struct InnerRows {
    /// The rows to learn from, after resampling.
    pub training: Arc<Training>,
    /// The rows to score.
    pub held_out: Arc<Sample>,
    /// Particular to the fold.
    pub seed: Seed,
}

/// What a selector came to, as positions among the features.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Selection {
    /// The features that were kept, best first. Without a selector they are all, in order.
    pub kept: Vec<usize>,
    /// Whether a selector chose them.
    pub is_chosen: bool,
    /// Every feature, best first, if the selector puts them in order.
    pub ranking: Option<Arc<[usize]>>,
    /// The sizes tried, ascending; empty if there was no search.
    pub curve: Vec<Point>,
}
