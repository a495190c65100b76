//! Analysis against independent references, on made-up results.

mod comparisons;
mod coverage;
mod reports;
mod statistics;
mod support;
mod tables;
