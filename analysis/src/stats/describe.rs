//! Moments and quantiles of a sample.

/// The count, mean and variance of the values seen so far, by Welford's method.
#[derive(Clone, Copy, Debug, Default)]
pub struct Moments {
    count: usize,
    mean: f64,
    squares: f64,
}

impl Moments {
    /// Of the values that are not NaN.
    pub fn of(values: impl IntoIterator<Item = f64>) -> Self {
        let mut moments = Self::default();
        values.into_iter().for_each(|value| moments.push(value));
        moments
    }

    /// Takes in one more value, unless it is NaN.
    pub fn push(&mut self, value: f64) {
        if !value.is_nan() {
            self.count += 1;
            let step = value - self.mean;
            self.mean += step / self.count as f64;
            self.squares += step * (value - self.mean);
        }
    }

    /// The number of values.
    pub fn count(&self) -> usize {
        self.count
    }

    /// Their mean.
    pub fn mean(&self) -> f64 {
        if self.count > 0 { self.mean } else { f64::NAN }
    }

    /// Their variance, with n - 1 in the denominator.
    pub fn variance(&self) -> f64 {
        if self.count > 1 { self.squares / (self.count - 1) as f64 } else { f64::NAN }
    }
}

/// The values that are not NaN, ascending.
pub fn sorted(values: impl IntoIterator<Item = f64>) -> Vec<f64> {
    let mut values: Vec<f64> = values.into_iter().filter(|value| !value.is_nan()).collect();
    values.sort_unstable_by(f64::total_cmp);
    values
}

/// The quantile of ascending values, interpolated as R and NumPy do by default.
pub fn quantile(sorted: &[f64], probability: f64) -> f64 {
    let Some(last) = sorted.len().checked_sub(1) else { return f64::NAN };
    let position = probability * last as f64;
    let (below, above) = (sorted[position.floor() as usize], sorted[position.ceil() as usize]);
    below + position.fract() * (above - below)
}

/// What Tukey's box plot shows.
#[derive(Clone, Debug)]
pub struct Spread {
    /// The lower quartile, the median and the upper quartile.
    pub quartiles: [f64; 3],
    /// The furthest values within 1.5 interquartile ranges of the box.
    pub whiskers: [f64; 2],
    /// The values beyond them, ascending.
    pub outliers: Vec<f64>,
}

impl Spread {
    /// Of ascending values, if there are any.
    pub fn of(sorted: &[f64]) -> Option<Self> {
        let quartiles = [0.25, 0.5, 0.75].map(|probability| quantile(sorted, probability));
        let [lower, _, upper] = quartiles;
        let reach = 1.5 * (upper - lower);
        let start = sorted.partition_point(|&value| value < lower - reach);
        let end = sorted.partition_point(|&value| value <= upper + reach);
        let inside = sorted.get(start..end)?;
        Some(Self {
            quartiles,
            whiskers: [inside.first()?.min(lower), inside.last()?.max(upper)],
            outliers: [&sorted[..start], &sorted[end..]].concat(),
        })
    }
}

/// Rounds away the last bits of a mean, so that equal sums in another order still tie.
pub fn for_ties(value: f64) -> f64 {
    (value * 1e12).round() / 1e12 + 0.0
}
