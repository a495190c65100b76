//! The stages of a pipeline as a list, and the families of methods by name.

use crate::calibrate::Calibration;
use crate::generate::Generator;
use crate::method::Family;
use crate::metrics::Metric;
use crate::model::Model;
use crate::rank::Ranking;
use crate::reduce::Reducer;
use crate::resample::Resampler;
use crate::select::Selector;
use crate::threshold::Threshold;

/// One place in a pipeline. Its name is its key in study files, its column in results, and the
/// name of its family of methods.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stage {
    /// Such as `resampler`.
    pub name: &'static str,
    /// The method that stands there when a study names none.
    pub omitted: &'static str,
}

impl Stage {
    const fn of<F: Family + ?Sized>() -> Self {
        Self { name: F::NAME, omitted: F::OMITTED }
    }
}

/// The stages, in the order in which they run.
pub const STAGES: [Stage; 6] = [
    Stage::of::<dyn Reducer>(),
    Stage::of::<dyn Resampler>(),
    Stage::of::<dyn Selector>(),
    Stage::of::<dyn Model>(),
    Stage::of::<dyn Calibration>(),
    Stage::of::<dyn Threshold>(),
];

/// Work that is the same for every family, for a caller that knows a family only by its name.
pub trait FamilyVisitor {
    /// What the work gives.
    type Output;

    /// Does the work for the family `F`.
    fn visit<F: Family + ?Sized>(self) -> Self::Output;
}

/// Visits the family called `name`, if there is one.
pub fn visit_family<V: FamilyVisitor>(name: &str, visitor: V) -> Option<V::Output> {
    Some(match name {
        <dyn Generator>::NAME => visitor.visit::<dyn Generator>(),
        <dyn Reducer>::NAME => visitor.visit::<dyn Reducer>(),
        <dyn Resampler>::NAME => visitor.visit::<dyn Resampler>(),
        <dyn Selector>::NAME => visitor.visit::<dyn Selector>(),
        <dyn Ranking>::NAME => visitor.visit::<dyn Ranking>(),
        <dyn Model>::NAME => visitor.visit::<dyn Model>(),
        <dyn Calibration>::NAME => visitor.visit::<dyn Calibration>(),
        <dyn Threshold>::NAME => visitor.visit::<dyn Threshold>(),
        <dyn Metric>::NAME => visitor.visit::<dyn Metric>(),
        _ => return None,
    })
}
