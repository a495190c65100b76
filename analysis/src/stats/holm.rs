//! Control of the family-wise error rate.

/// Holm's step-down adjustment. A NaN stays, and is no test of the family.
pub fn holm(p_values: &[f64]) -> Vec<f64> {
    let mut order: Vec<usize> = (0..p_values.len()).filter(|&at| !p_values[at].is_nan()).collect();
    order.sort_by(|&left, &right| p_values[left].total_cmp(&p_values[right]));
    let mut adjusted = p_values.to_vec();
    let mut highest = 0.0_f64;
    for (step, &at) in order.iter().enumerate() {
        highest = highest.max((order.len() - step) as f64 * p_values[at]);
        adjusted[at] = highest.min(1.0);
    }
    adjusted
}
