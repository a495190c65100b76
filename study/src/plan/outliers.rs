//! Whether a data set's minority has abnormal rows.

/// Unknown, while sim-core has no local outlier factor.
pub fn minority_outliers(_: &sim_core::Dataset) -> Option<(usize, usize)> {
    None
}
