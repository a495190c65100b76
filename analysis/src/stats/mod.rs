//! The statistics, on plain numbers. NaN stands for a value that is missing or undefined.
//! A p-value too small to compute is given as a tiny number, never as 0.

mod describe;
mod estimate;
mod holm;
mod ranks;
mod wilcoxon;

pub use describe::{Moments, Spread, quantile, sorted};
pub use estimate::{Estimate, Series};
pub use holm::holm;
pub use ranks::{Friedman, ranks};
pub use wilcoxon::Wilcoxon;

/// The standard normal distribution function.
fn normal_below(z: f64) -> f64 {
    libm::erfc(-z / std::f64::consts::SQRT_2) / 2.0
}

/// Rounds away the last bits of a mean, so that equal sums in another order still tie.
pub fn for_ties(value: f64) -> f64 {
    (value * 1e12).round() / 1e12 + 0.0
}
