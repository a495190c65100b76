//! Analysis against independent references, on made-up results.

mod comparisons;
mod coverage;
mod evaluations;
#[path = "../shared/fixture.rs"]
mod fixture;
mod metrics;
mod real_data;
mod reports;
mod support;
mod tables;
