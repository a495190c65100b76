//! The F test of a regression. Its p-values are logarithms, since a strong feature's underflows.

use libm::{exp, expm1, lgamma, log, log1p};

/// The evidence that some columns explain a variable.
#[derive(Clone, Copy, Debug)]
pub(crate) struct FTest {
    /// The share of its variance that they explain.
    pub share: f64,
    /// Their degrees of freedom.
    pub freedom: usize,
    /// Those that are left.
    pub residual_freedom: usize,
}

impl FTest {
    /// The logarithm of the p-value.
    pub fn log_p(self) -> f64 {
        if self.freedom == 0 || self.residual_freedom == 0 {
            return 0.0;
        }
        log_beta_tail(self.freedom as f64 / 2.0, self.residual_freedom as f64 / 2.0, self.share)
    }

    /// The share that one column must explain, in the same rows, to have this p-value.
    pub fn share_of_a_number(self) -> f64 {
        if self.freedom == 1 {
            return self.share;
        }
        let log_p = self.log_p();
        let b = (self.freedom + self.residual_freedom).saturating_sub(1).max(1) as f64 / 2.0;
        // Newton's method in s, where the share is 1 - exp(-s^2). The logarithm of the tail is
        // concave in s, so the steps fall steadily from this upper bound.
        let (mut s, log_beta) = ((-log_p / b).sqrt(), log_beta(0.5, b));
        for _ in 0..50 {
            let share = -expm1(-s * s);
            if share <= 0.0 || share >= 1.0 {
                break;
            }
            let log_tail = log_beta_tail(0.5, b, share);
            let hazard = 2.0 * s / share.sqrt() * exp(-b * s * s - log_beta - log_tail);
            let step = (log_p - log_tail) / hazard;
            s = (s - step).max(0.0);
            if step <= 1e-9 * s {
                break;
            }
        }
        -expm1(-s * s)
    }
}

fn log_beta(a: f64, b: f64) -> f64 {
    lgamma(a) + lgamma(b) - lgamma(a + b)
}

/// The logarithm of the chance that Beta(a, b) exceeds `x`.
fn log_beta_tail(a: f64, b: f64, x: f64) -> f64 {
    let log_front = a * log(x) + b * log1p(-x) - log_beta(a, b);
    if x < (a + 1.0) / (a + b + 2.0) {
        log1p(-exp(log_front) / (a * continued_fraction(a, b, x)))
    } else {
        log_front - log(b * continued_fraction(b, a, 1.0 - x))
    }
}

/// 1 + d1 / (1 + d2 / (1 + ...)) of the incomplete beta function (DLMF 8.17.22), by Lentz's method.
fn continued_fraction(a: f64, b: f64, x: f64) -> f64 {
    let nonzero = |value: f64| if value == 0.0 { 1e-300 } else { value };
    let (mut value, mut numerators, mut denominators) = (1.0, 1.0, 0.0);
    for m in (0..10_000).map(f64::from) {
        let before = value;
        let odd = -(a + m) * (a + b + m) * x / ((a + 2.0 * m) * (a + 2.0 * m + 1.0));
        let even = (m + 1.0) * (b - m - 1.0) * x / ((a + 2.0 * m + 1.0) * (a + 2.0 * m + 2.0));
        for term in [odd, even] {
            numerators = nonzero(1.0 + term / numerators);
            denominators = 1.0 / nonzero(1.0 + term * denominators);
            value *= numerators * denominators;
        }
        if (value - before).abs() <= 1e-14 * value.abs() {
            break;
        }
    }
    value
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn two_degrees_of_freedom_have_their_closed_form_far_past_underflow() {
        for residual_freedom in [1, 7, 200, 1_000_000] {
            for share in [1e-9, 1e-4, 0.02, 0.5, 0.999] {
                let expected = residual_freedom as f64 / 2.0 * log1p(-share);
                let found = FTest { share, freedom: 2, residual_freedom }.log_p();
                assert!((found / expected - 1.0).abs() < 1e-6, "{found} is not {expected}");
            }
        }
    }

    #[test]
    fn the_share_of_a_number_has_the_same_p_value() {
        for (freedom, rows) in [(2, 5), (2, 200), (19, 200), (19, 1_000_000), (500, 2000)] {
            for share in [0.05, 0.3, 0.9, 0.999] {
                let test = FTest { share, freedom, residual_freedom: rows - 1 - freedom };
                let share = test.share_of_a_number();
                let number = FTest { share, freedom: 1, residual_freedom: rows - 2 };
                let gap = (number.log_p() - test.log_p()).abs();
                assert!(gap <= 1e-7 * (1.0 - test.log_p()) && share < test.share, "{test:?}");
            }
        }
    }

    #[test]
    fn nothing_and_everything_stay_so_and_a_level_for_each_row_shows_nothing() {
        let share = |share, residual_freedom| {
            FTest { share, freedom: 9, residual_freedom }.share_of_a_number()
        };
        assert_eq!([share(0.0, 50), share(1.0, 50), share(1.0, 0)], [0.0, 1.0, 0.0]);
    }
}
