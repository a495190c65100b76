//! Every method against its reference, and every family against the rules that all its methods keep.

mod linear;
mod metrics;
mod neighbours;
mod rankings;
mod resampler_references;
mod resamplers;
mod support;
mod trees;
