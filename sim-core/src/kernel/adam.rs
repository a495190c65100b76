//! Adam's update (Kingma and Ba, 2015), with PyTorch's constants.

use super::level;

const MEAN_DECAY: f64 = 0.9;
const SQUARE_DECAY: f64 = 0.999;
const EPSILON: f32 = 1e-8;
/// The moments of a dead unit become 0 here, before they reach the slow subnormal numbers.
const NEGLIGIBLE: f32 = 1e-30;

/// The constants of one step.
#[derive(Clone, Copy)]
pub struct Adam {
    rate: f32,
    square_correction: f32,
}

impl Adam {
    /// Step `number`, from 1.
    pub fn new(learning_rate: f64, number: usize) -> Self {
        let seen = |decay: f64| 1.0 - libm::pow(decay, number as f64);
        Self {
            rate: (learning_rate / seen(MEAN_DECAY)) as f32,
            square_correction: (1.0 / seen(SQUARE_DECAY)) as f32,
        }
    }

    /// Updates values and the running means of their gradients and squared gradients.
    pub fn update(self, [values, means, squares]: [&mut [f32]; 3], gradients: &[f32]) {
        dispatch!(level(), _ => self.update_each(values, means, squares, gradients));
    }

    // No value depends on another, so the compiler's vectors keep the bits of this loop.
    #[inline(always)]
    fn update_each(
        self,
        values: &mut [f32],
        means: &mut [f32],
        squares: &mut [f32],
        gradients: &[f32],
    ) {
        let blend = |old: f32, new: f32, decay: f64| {
            let blended = old * decay as f32 + new * (1.0 - decay) as f32;
            if blended.abs() < NEGLIGIBLE { 0.0 } else { blended }
        };
        let moments = means.iter_mut().zip(squares);
        for ((value, &gradient), (mean, square)) in values.iter_mut().zip(gradients).zip(moments) {
            *mean = blend(*mean, gradient, MEAN_DECAY);
            *square = blend(*square, gradient * gradient, SQUARE_DECAY);
            *value -= self.rate * *mean / ((*square * self.square_correction).sqrt() + EPSILON);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::kernel::{noise, same_on_every_level};

    #[test]
    fn a_steady_gradient_moves_each_value_by_the_learning_rate() {
        let gradients: Vec<f32> = noise(1, 77).iter().map(|&it| it as f32).collect();
        let values = same_on_every_level(|| {
            let [mut values, mut means, mut squares] = [[0.0; 77]; 3];
            for number in 1..=5 {
                Adam::new(0.1, number).update([&mut values, &mut means, &mut squares], &gradients);
            }
            values
        });
        assert!(
            values
                .iter()
                .zip(gradients)
                .all(|(it, slope)| (it + 0.5 * slope.signum()).abs() < 1e-5)
        );
    }
}
