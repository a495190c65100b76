//! The statistics, on plain numbers. NaN stands for a value that is missing or undefined.
//! A p-value too small to compute is given as a tiny number, never as 0.

mod describe;
mod estimate;
mod holm;
mod jackknife;
mod median;
mod normal;
mod ranks;
#[cfg(test)]
mod tests;
mod wilcoxon;

pub use describe::{Moments, Spread, for_ties, quantile, sorted};
pub use estimate::{Estimate, Series};
pub use holm::holm;
pub use jackknife::pseudo_values;
pub use median::median_error;
pub use ranks::{Friedman, ranks};
pub use wilcoxon::wilcoxon;
