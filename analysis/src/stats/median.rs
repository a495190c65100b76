//! The standard error of a median, with no assumption about the distribution.

use super::describe::quantile;
use super::estimate::{Estimate, Series};

/// The normal quantile of a 95% interval.
const Z: f64 = 1.959_963_984_540_054;

/// The error of the median of all the values of `samples`, which are also given `sorted`. Series
/// vary together as in [`Estimate::stratified`].
///
/// This is Woodruff's (1952) method: the interval of the share of values below the median is
/// carried through the quantiles, and its width is divided by 2z.
pub fn median_error(samples: &[Vec<Series>], sorted: &[f64]) -> f64 {
    let median = quantile(sorted, 0.5);
    // Values that tie with the median may fall on either side of it.
    let below = share_error(samples, sorted.len(), |value| value < median);
    let reach = Z * below.max(share_error(samples, sorted.len(), |value| value <= median));
    if reach.is_nan() {
        return f64::NAN;
    }
    let [lower, upper] = [-reach, reach].map(|side| (0.5 + side).clamp(0.0, 1.0));
    if upper == lower {
        return 0.0;
    }
    // With few values the interval is cut short, and stands for fewer standard errors.
    (quantile(sorted, upper) - quantile(sorted, lower)) / (upper - lower) * reach / Z
}

/// The standard error of the share of all `count` values that `is_below` accepts.
fn share_error(samples: &[Vec<Series>], count: usize, is_below: impl Fn(f64) -> bool) -> f64 {
    let known = |series: &Series| series.values.iter().filter(|value| !value.is_nan()).count();
    let cells = samples.iter().flatten().filter(|series| known(series) > 0).count();
    // A stratified mean weights its series alike, and a median weights its values alike.
    let weighted = |series: &Series| -> Vec<f64> {
        let weight = (known(series) * cells) as f64 / count as f64;
        let indicator =
            |&value: &f64| if value.is_nan() { value } else { weight * f64::from(is_below(value)) };
        series.values.iter().map(indicator).collect()
    };
    let indicators: Vec<Vec<Vec<f64>>> =
        samples.iter().map(|sample| sample.iter().map(weighted).collect()).collect();
    let samples = samples.iter().zip(&indicators).map(|(sample, indicators)| {
        sample
            .iter()
            .zip(indicators)
            .map(|(series, values)| Series { replicates: series.replicates, values })
    });
    Estimate::stratified(samples).error
}
