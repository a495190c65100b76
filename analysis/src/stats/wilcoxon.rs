//! Wilcoxon's signed-rank test, with SciPy's defaults.

use super::normal::normal_below;
use super::ranks::ranks;

/// The most differences for an exact p-value, without and with ties or zeros.
const EXACT_UP_TO: usize = 50;
const EXACT_WITH_TIES_UP_TO: usize = 13;

/// The two-sided p-value of paired differences centring on zero. Those of zero are left out.
pub fn wilcoxon(differences: &[f64]) -> f64 {
    let signed: Vec<f64> = differences.iter().copied().filter(|&it| it != 0.0).collect();
    let ranks = ranks(&signed.iter().map(|it| it.abs()).collect::<Vec<_>>());
    let total: f64 = ranks.iter().sum();
    let positive: f64 =
        ranks.iter().zip(&signed).filter(|(_, it)| **it > 0.0).map(|(rank, _)| rank).sum();
    let statistic = positive.min(total - positive) + 0.0;

    let squares: f64 = ranks.iter().map(|rank| rank * rank).sum();
    let untied: f64 = (1..=differences.len()).map(|rank| (rank * rank) as f64).sum();
    let limit = if squares == untied { EXACT_UP_TO } else { EXACT_WITH_TIES_UP_TO };
    let tail = if differences.len() <= limit || signed.is_empty() {
        exact_tail(&ranks, statistic)
    } else {
        normal_below((statistic - total / 2.0) / (squares / 4.0).sqrt())
    };
    (2.0 * tail).clamp(f64::MIN_POSITIVE, 1.0)
}

/// The share of all assignments of signs whose positive ranks sum to at most `statistic`.
fn exact_tail(ranks: &[f64], statistic: f64) -> f64 {
    // Doubled, the ranks of ties are whole numbers too.
    let mut chances = vec![0.0; (2.0 * statistic) as usize + 1];
    chances[0] = 1.0;
    for rank in ranks {
        let step = (2.0 * rank) as usize;
        for sum in (0..chances.len()).rev() {
            let taken = sum.checked_sub(step).map_or(0.0, |rest| chances[rest]);
            chances[sum] = (chances[sum] + taken) / 2.0;
        }
    }
    chances.iter().sum()
}
