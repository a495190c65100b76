//! Results in; summaries, comparisons, figures and the report out.
//!
//! Everything here goes by the rows and their [`study::Snapshot`], so reading results never runs
//! a method.

pub mod compare;
pub mod report;
pub mod results;
pub mod stats;
pub mod summary;
pub mod table;

mod figure;
mod metric;

pub use metric::Metric;
pub use results::Results;
pub use table::Table;

/// A request that these results cannot answer, in words for the user.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Refusal(pub String);

impl Refusal {
    /// `word` is not among the `choices` of `what`.
    fn unknown<'a>(what: &str, word: &str, choices: impl IntoIterator<Item = &'a str>) -> Self {
        const LISTED: usize = 20;
        let choices: Vec<&str> = choices.into_iter().collect();
        let more = if choices.len() > LISTED { ", ..." } else { "" };
        let listed = choices[..choices.len().min(LISTED)].join(", ");
        let guess = sim_core::method::nearest(word, choices.iter().copied())
            .map_or_else(String::new, |choice| format!("did you mean `{choice}`? "));
        Self(format!("there is no {what} `{word}`; {guess}The choices are {listed}{more}"))
    }
}

#[cfg(test)]
#[path = "../../sim-core/tests/shared/properties.rs"]
mod properties;
#[cfg(test)]
use properties::property_config;
