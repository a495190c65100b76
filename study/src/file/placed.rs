//! A scenario while its study file is being read.

use super::node::Span;
use crate::Scenario;

/// A scenario, and the block that it comes from.
pub(super) struct Placed {
    pub scenario: Scenario,
    pub span: Span,
    /// Its parameters are compared with those of scenarios in the same group.
    pub group: String,
}
