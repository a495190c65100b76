//! Every method against its reference, and every family against the rules that all its methods keep.

mod conformance;
mod evaluation;
mod fair_rankings;
mod fitted;
mod generators;
mod golden;
mod groups;
mod inner_folds;
mod leaks;
mod linear;
mod metrics;
mod neighbours;
#[path = "../shared/properties.rs"]
mod properties;
mod rankings;
mod reducers;
mod resampler_references;
mod resamplers;
mod shared_tuning;
mod support;
mod tree_ties;
mod trees;
mod unpenalised;
