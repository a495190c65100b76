//! The prevalence and the ROC area that normally distributed log odds give, and the reverse.

use crate::algebra::{log_odds, probability};

/// The quadrature covers this many standard deviations each way, in this many steps for each.
const REACH: i32 = 8;
const STEPS: i32 = 100;

/// Log odds that are N(`mean`, `deviation`^2) over the population.
#[derive(Clone, Copy, Debug)]
pub(super) struct Risk {
    pub mean: f64,
    pub deviation: f64,
}

/// Points of the standard normal distribution, ascending, each with its weight.
fn quadrature() -> &'static [(f64, f64)] {
    static POINTS: std::sync::LazyLock<Vec<(f64, f64)>> = std::sync::LazyLock::new(|| {
        let points =
            (-REACH * STEPS..=REACH * STEPS).map(|step| f64::from(step) / f64::from(STEPS));
        let total: f64 = points.clone().map(|z| libm::exp(-z * z / 2.0)).sum();
        points.map(|z| (z, libm::exp(-z * z / 2.0) / total)).collect()
    });
    &POINTS
}

/// Where a rising function reaches `target` between `low` and `high`, by the Illinois method.
fn solve(rising: impl Fn(f64) -> f64, target: f64, [mut low, mut high]: [f64; 2]) -> f64 {
    let (mut below, mut above, mut moved_low) = (rising(low) - target, rising(high) - target, None);
    for _ in 0..100 {
        let guess = (low * above - high * below) / (above - below);
        let miss = rising(guess) - target;
        if miss.abs() < 1e-11 {
            return guess;
        }
        // An end that stays twice has its miss halved, so that both ends close in.
        let damping = if moved_low.replace(miss < 0.0) == Some(miss < 0.0) { 0.5 } else { 1.0 };
        match miss < 0.0 {
            true => (low, below, above) = (guess, miss, above * damping),
            false => (high, above, below) = (guess, miss, below * damping),
        }
    }
    low.midpoint(high)
}

impl Risk {
    /// The one whose true probabilities have this prevalence and this ROC area.
    pub fn with(prevalence: f64, auc: f64) -> Self {
        let at_prevalence = |deviation: f64| {
            let reach = f64::from(REACH) * deviation + 1.0;
            let (target, mean_log_odds) =
                (log_odds(prevalence), |mean| log_odds(Self { mean, deviation }.prevalence()));
            Self { mean: solve(mean_log_odds, target, [target - reach, target + reach]), deviation }
        };
        at_prevalence(solve(
            |deviation| log_odds(at_prevalence(deviation).auc()),
            log_odds(auc),
            [0.0, 100.0],
        ))
    }

    /// The share of the population at each point that is positive, and the share that is negative.
    fn classes(self) -> impl Iterator<Item = [f64; 2]> {
        quadrature().iter().map(move |&(z, weight)| {
            let positive = weight * probability(self.mean + self.deviation * z);
            [positive, weight - positive]
        })
    }

    pub fn prevalence(self) -> f64 {
        self.classes().map(|[positive, _]| positive).sum()
    }

    fn auc(self) -> f64 {
        let (mut positives, mut negatives, mut ordered_pairs) = (0.0, 0.0, 0.0);
        for [positive, negative] in self.classes() {
            ordered_pairs += positive * (negatives + negative / 2.0);
            (positives, negatives) = (positives + positive, negatives + negative);
        }
        ordered_pairs / (positives * negatives)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_prevalence_and_the_area_are_reached_over_their_whole_range() {
        for prevalence in [1e-5, 0.01, 0.5, 0.9] {
            for auc in [0.5, 0.75, 0.999] {
                let risk = Risk::with(prevalence, auc);
                assert!((risk.prevalence() / prevalence - 1.0).abs() < 1e-6, "{risk:?}");
                assert!((risk.auc() - auc).abs() < 1e-6, "{risk:?}");
            }
        }
    }
}
