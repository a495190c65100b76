//! The numerics of skewlab: a pipeline's stages, and the evaluation that joins them.
//!
//! ```text
//! generate -> split -> prepare -> reduce -> resample -> rank, select -> model -> metrics
//! ```
//!
//! Every result is a pure function of its inputs and a [`Seed`]: the same bits on any CPU and for
//! any number of threads. The crate does no I/O.

// First, so that its macros are in scope everywhere.
#[macro_use]
pub mod kernel;

pub mod data;
pub mod evaluate;
pub mod generate;
pub mod method;
pub mod metrics;
pub mod model;
pub mod neighbours;
pub mod prepare;
pub mod random;
pub mod rank;
pub mod reduce;
pub mod resample;
pub mod select;
pub mod split;

mod algebra;
mod context;
mod memo;
mod pipeline;

pub use context::{Context, Failure};
pub use data::{Dataset, Feature, Sample, Shape};
pub use evaluate::{Outcome, Replicate, Source};
pub use method::{Invalid, Method};
pub use pipeline::Pipeline;
pub use random::Seed;
pub use split::Evaluation;

/// Seeded and quick, and leaves no files behind.
#[cfg(test)]
pub(crate) fn property_config() -> proptest::test_runner::Config {
    proptest::test_runner::Config {
        rng_seed: proptest::test_runner::RngSeed::Fixed(2021),
        failure_persistence: None,
        ..Default::default()
    }
}
