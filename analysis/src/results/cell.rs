//! A scenario and a pipeline.

/// Positions in the snapshot.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Cell {
    pub scenario: usize,
    pub pipeline: usize,
}
