//! The methods that turn training rows into a classifier, before and after fitting.

mod fitted;
mod stages;
mod transform;
mod unfitted;

pub use fitted::FittedPipeline;
pub(crate) use fitted::{Decision, FittedModel};
pub use stages::{FamilyVisitor, STAGES, Stage, visit_family};
pub use transform::Transform;
pub use unfitted::{Pipeline, ValidateOn};
