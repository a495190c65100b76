//! How far to go along a step.

const MAX_TRIALS: usize = 60;

/// A length, up to `longest`, at which a convex function whose slope at 0 is `-gain` has at most
/// `tolerance` times that slope. `derivatives` gives the first two at a length, and was last
/// called with the one returned.
pub(crate) fn line_search(
    gain: f64,
    longest: f64,
    tolerance: f64,
    mut derivatives: impl FnMut(f64) -> (f64, f64),
) -> f64 {
    let (mut low, mut length, mut high) = (0.0, 1.0, f64::INFINITY);
    for trial in 1.. {
        let (slope, curvature) = derivatives(length);
        let done = if slope <= 0.0 {
            -slope <= tolerance * gain || length >= longest
        } else {
            // Past the minimum, a small slope proves nothing if the function has become straight.
            slope <= tolerance * gain && 2.0 * curvature * length >= gain
        };
        if done || trial == MAX_TRIALS {
            break;
        }
        *(if slope < 0.0 { &mut low } else { &mut high }) = length;
        let furthest = longest.min(4.0 * length);
        let newton = (length - slope / curvature).min(furthest);
        length =
            if low < newton && newton < high { newton } else { low.midpoint(high.min(furthest)) };
    }
    length
}
