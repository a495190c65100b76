//! Every method against its reference, and every family against the rules that all its methods keep.

mod metrics;
mod neighbours;
mod resamplers;
mod support;
mod trees;
