//! Scales and their ticks.

use super::font;
use super::style::SMALL_TEXT;
use crate::table::brief;

/// One side of a panel.
#[derive(Clone, Debug, PartialEq)]
pub struct Axis {
    /// What it measures; empty for no label.
    pub label: String,
    pub(super) scale: Scale,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Scale {
    Linear {
        low: f64,
        high: f64,
        whole: bool,
    },
    /// Ticks at these positive values, which ascend.
    Logarithmic(Vec<f64>),
    /// Position i is the i-th name, from the top.
    Names(Vec<String>),
}

/// The share of an axis that is kept free at each end.
const PADDING: f64 = 0.04;

impl Axis {
    /// A linear axis that takes in all of `values` but NaN.
    pub fn spanning(label: &str, values: impl IntoIterator<Item = f64>) -> Self {
        let (mut low, mut high, mut whole) = (f64::INFINITY, f64::NEG_INFINITY, true);
        for value in values.into_iter().filter(|value| value.is_finite()) {
            (low, high, whole) = (low.min(value), high.max(value), whole && value.fract() == 0.0);
        }
        if low > high {
            (low, high) = (0.0, 1.0);
        } else if high - low <= 1e-9 * high.abs() {
            let reach = if low == 0.0 { 0.05 } else { 0.05 * low.abs() };
            (low, high) = (low - reach, high + reach);
        }
        let scale = Scale::Linear { low, high, whole: whole && high > 1.5 };
        Self { label: label.to_owned(), scale }
    }

    /// An axis for the ascending levels of a factor: logarithmic if they grow by multiples.
    pub fn of_levels(label: &str, levels: &[f64]) -> Self {
        match *levels {
            [low, _, .., high] if low > 0.0 && levels[(levels.len() - 1) / 2] < high / 6.0 => {
                Self { label: label.to_owned(), scale: Scale::Logarithmic(levels.to_vec()) }
            }
            _ => Self::spanning(label, levels.iter().copied()),
        }
    }

    /// A vertical axis of names.
    pub fn of_names(names: Vec<String>) -> Self {
        Self { label: String::new(), scale: Scale::Names(names) }
    }

    /// Where `value` lies, from 0 at the left or bottom to 1.
    pub(super) fn share(&self, value: f64) -> f64 {
        let padded = |share: f64| PADDING + share * (1.0 - 2.0 * PADDING);
        match &self.scale {
            Scale::Linear { low, high, .. } => padded((value - low) / (high - low)),
            Scale::Logarithmic(levels) => {
                let (low, high) = (levels[0], levels[levels.len() - 1]);
                padded(libm::log(value / low) / libm::log(high / low))
            }
            Scale::Names(names) => 1.0 - (value + 0.7) / (names.len() as f64 + 0.4),
        }
    }

    /// The values to mark on an axis `length` points long, with labels that do not touch.
    pub(super) fn ticks(&self, length: f64, horizontal: bool) -> Vec<(f64, String)> {
        let clear = |left: &(f64, String), right: &(f64, String)| {
            let widths = font::width(&left.1, SMALL_TEXT) + font::width(&right.1, SMALL_TEXT);
            let needed = if horizontal { (widths / 2.0 + 7.0).max(20.0) } else { 15.0 };
            (self.share(right.0) - self.share(left.0)) * length >= needed
        };
        match &self.scale {
            Scale::Names(names) => (0_u32..).map(f64::from).zip(names.iter().cloned()).collect(),
            Scale::Logarithmic(levels) => {
                let mut ticks: Vec<_> = levels.iter().map(|&level| (level, brief(level))).collect();
                ticks.dedup_by(|next, kept| !clear(kept, next));
                ticks
            }
            &Scale::Linear { low, high, whole } => {
                let slack = (high - low) * PADDING;
                let first = libm::log10((high - low) / 9.0).floor() as i32;
                let steps = (first..).flat_map(|power| [1.0, 2.0, 5.0].map(|digit| (digit, power)));
                let mut choices = steps
                    .filter(|&(_, power)| !whole || power >= 0)
                    .map(|(digit, power)| multiples(digit, power, low - slack, high + slack));
                let fits = |ticks: &Vec<_>| {
                    ticks.len() <= 9 && ticks.windows(2).all(|pair| clear(&pair[0], &pair[1]))
                };
                choices.find(fits).unwrap_or_default()
            }
        }
    }
}

/// The multiples of `digit` x 10^`power` from `low` to `high`.
fn multiples(digit: f64, power: i32, low: f64, high: f64) -> Vec<(f64, String)> {
    let (step, decimals) = (digit * libm::exp10(f64::from(power)), (-power).max(0) as usize);
    ((low / step).ceil() as i64..=(high / step).floor() as i64)
        .map(|count| count as f64 * step)
        .map(|value| (value, format!("{value:.decimals$}").replace('-', "−")))
        .collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::property_config())]

        #[test]
        fn ticks_lie_on_the_axis_and_say_their_value(low in -50.0..50.0, power in -4.0..5.0) {
            let axis = Axis::spanning("", [low, low + libm::exp10(power)]);
            let ticks = axis.ticks(200.0, true);
            prop_assert!(ticks.len() >= 2);
            for (value, label) in ticks {
                prop_assert!((0.0..=1.0).contains(&axis.share(value)));
                let said: f64 = label.replace('−', "-").parse().unwrap();
                prop_assert!((said - value).abs() < 1e-9);
            }
        }
    }

    #[test]
    fn levels_that_grow_by_multiples_are_spaced_evenly() {
        assert!((Axis::of_levels("n", &[100.0, 1000.0, 10000.0]).share(1000.0) - 0.5).abs() < 1e-9);
        assert!((Axis::of_levels("n", &[100.0, 200.0, 300.0]).share(200.0) - 0.5).abs() < 1e-9);
    }
}
