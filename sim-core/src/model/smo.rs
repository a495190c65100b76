//! Sequential minimal optimisation of an SVM's dual with C = 1, choosing pairs by second-order
//! gain as LIBSVM does (Fan, Chen and Lin 2005).

use crate::Context;
use crate::kernel::{Aligned, FLAT, Gradients, PANEL};

/// The violation of the optimality conditions that is accepted, as in LIBSVM.
const TOLERANCE: f32 = 1e-3;
/// The most bytes of kernel rows to keep.
pub(super) const CACHE: usize = 256 << 20;

/// A kernel matrix with ones on its diagonal.
pub(super) trait KernelRows {
    /// Writes one row to `out`, whose length is padded to a multiple of [`PANEL`].
    fn write(&self, row: usize, out: &mut [f32]);
}

/// Each row's dual coefficient: from 0 to 1 for a positive row, and from -1 to 0 for a negative.
pub(super) fn solve(kernel: &dyn KernelRows, y: &[bool], context: &Context) -> Vec<f64> {
    let len = y.len().next_multiple_of(PANEL);
    let bounds = |row: usize| if y[row] { (0.0, 1.0) } else { (-1.0, 0.0) };
    let mut coefficients = vec![0.0; y.len()];
    let mut gradients = Gradients::new(len);
    for (row, &label) in y.iter().enumerate() {
        gradients.values()[row] = if label { 1.0 } else { -1.0 };
        gradients.allow(row, label, !label);
    }
    let mut cache = Cache::new(kernel, len);
    let zeros = vec![0.0; len];
    let mut violation = gradients.advance(0.0, &zeros, &zeros);
    let limit = 10_000 + 100 * y.len();
    for _ in 0..limit {
        if violation.gap < TOLERANCE {
            return coefficients;
        }
        let up = violation.row;
        let up_row = cache.take(up);
        let down = gradients.partner(up, &up_row);
        let down_row = cache.take(down);

        let slope = gradients.values()[up] - gradients.values()[down];
        let ideal = f64::from(slope / (2.0 * (1.0 - up_row[down]).max(FLAT)));
        let step =
            ideal.min(bounds(up).1 - coefficients[up]).min(coefficients[down] - bounds(down).0);
        let mut is_free = [false; 2];
        for (is_free, (row, change)) in is_free.iter_mut().zip([(up, step), (down, -step)]) {
            let ((low, high), moved) = (bounds(row), coefficients[row] + change);
            // A coefficient that rounding leaves just off a bound is on it.
            let (rise, fall) = (moved < high - 1e-12, moved > low + 1e-12);
            coefficients[row] = if rise && fall { moved } else { moved.round() };
            gradients.allow(row, rise, fall);
            *is_free = rise && fall;
        }
        violation = gradients.advance(step as f32, &up_row, &down_row);
        cache.give_back(up, up_row, is_free[0]);
        cache.give_back(down, down_row, is_free[1]);
    }
    context.note(format!("the radial SVM stopped at its limit of {limit} iterations"));
    coefficients
}

/// Keeps the kernel rows of coefficients between their bounds. Others seldom move again.
struct Cache<'a> {
    kernel: &'a dyn KernelRows,
    kept: Vec<Option<Aligned<f32>>>,
    spare: Vec<Aligned<f32>>,
    /// How many more rows may be kept.
    room: usize,
}

impl<'a> Cache<'a> {
    fn new(kernel: &'a dyn KernelRows, len: usize) -> Self {
        let kept = std::iter::repeat_with(|| None).take(len).collect();
        Self { kernel, kept, spare: Vec::new(), room: CACHE / (len * size_of::<f32>()) }
    }

    fn take(&mut self, row: usize) -> Aligned<f32> {
        if let Some(values) = self.kept[row].take() {
            self.room += 1;
            return values;
        }
        let mut values = self.spare.pop().unwrap_or_else(|| Aligned::zeros(self.kept.len()));
        self.kernel.write(row, &mut values);
        values
    }

    fn give_back(&mut self, row: usize, values: Aligned<f32>, is_free: bool) {
        if is_free && self.room > 0 {
            self.room -= 1;
            self.kept[row] = Some(values);
        } else {
            self.spare.push(values);
        }
    }
}
