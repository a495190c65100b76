//! Analysis against independent references, on made-up results.

mod comparisons;
mod coverage;
#[path = "../shared/fixture.rs"]
mod fixture;
mod reports;
mod support;
mod tables;
