//! Brings a synthetic value to one that its column could hold.

use ndarray::ArrayView1;

/// The values of one feature in a table.
pub(crate) struct Observed {
    /// Each distinct value, with a row that has it.
    ascending: Vec<(f64, usize)>,
    /// The mean size of the values, which sets the rounding error of their z-scores.
    size: f64,
    is_whole: bool,
}

impl Observed {
    /// At least one of `values` is not missing.
    pub fn new(values: ArrayView1<f64>) -> Self {
        let mut ascending: Vec<_> =
            values.iter().copied().zip(0..).filter(|it| !it.0.is_nan()).collect();
        let size = ascending.iter().map(|it| it.0.abs() / values.len() as f64).sum();
        ascending.sort_by(|left, right| left.0.total_cmp(&right.0));
        ascending.dedup_by_key(|it| it.0);
        Self { is_whole: ascending.iter().all(|it| it.0.fract() == 0.0), ascending, size }
    }

    /// The observed value that is nearest to `value`, and a row that has it; `None` for NaN.
    pub fn nearest(&self, value: f64) -> Option<(f64, usize)> {
        let above = self.ascending.partition_point(|it| it.0 < value);
        let neighbours = self.ascending[above.saturating_sub(1)..].iter().take(2).copied();
        let nearest = neighbours.min_by(|a, b| (a.0 - value).abs().total_cmp(&(b.0 - value).abs()));
        nearest.filter(|_| !value.is_nan())
    }

    /// Undoes the rounding of a trip through z-scores: between two zeros lies 0, not -1e-17.
    pub fn snapped(&self, value: f64) -> f64 {
        let slack = 16.0 * f64::EPSILON * (value.abs() + self.size);
        self.nearest(value).map(|it| it.0).filter(|it| (it - value).abs() <= slack).unwrap_or(value)
    }

    /// Whole numbers stay whole and within their range. Others keep to their sign, and shares to 1.
    pub fn valid(&self, value: f64) -> f64 {
        let (least, most) = (self.ascending[0].0, self.ascending[self.ascending.len() - 1].0);
        if self.is_whole {
            return value.round().clamp(least, most) + 0.0;
        }
        let floor = if least >= 0.0 { 0.0 } else { f64::NEG_INFINITY };
        let ceiling = match most {
            ..=0.0 => 0.0,
            ..=1.0 if least >= 0.0 => 1.0,
            _ => f64::INFINITY,
        };
        self.snapped(value).clamp(floor, ceiling)
    }
}
