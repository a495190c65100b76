//! Fits pipelines and scores them, doing the work that they share once.
//!
//! Pipelines branch like a tree, whose branches run on the current rayon pool. A stage's seed names
//! the split and the stage, never the pipeline, so comparisons are paired and no result depends on
//! its companions. [`fit`] is the same tree with one pipeline and no test rows.

mod branch;
mod criterion;
mod ending;
mod fold;
mod inputs;
mod outcome;
mod path;
mod rehearsal;
mod replicate;
mod rows;
mod source;
mod test_rows;
mod trace;
mod tree;
mod validation;

pub use inputs::{Inputs, ResampledRows, resample};
pub use outcome::{Outcome, SplitOutcome};
pub use rehearsal::Rehearsal;
pub use replicate::{Replicate, fit};
pub use source::Source;
pub use test_rows::MOST_KEPT_TEST_VALUES;
