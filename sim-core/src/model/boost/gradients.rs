//! The log loss's first two derivatives at each row, as integers.

use fearless_simd::{Simd, f32x16, i32x16, prelude::*};

use crate::kernel;
use crate::kernel::histogram::{Cell, cell};

const LANES: usize = 16;
/// What the magnitudes of either derivative sum to, leaving a bit for rounding.
const FULL_SCALE: f64 = (1 << 30) as f64;

pub(super) struct Gradients {
    /// Each row's weight, negated for a positive row; zeros pad it to whole vectors.
    signed_weights: Vec<f32>,
    slopes: Vec<f32>,
    curvatures: Vec<f32>,
    /// One a row, then padding.
    pub cells: Vec<Cell>,
    /// The gradient that 1 stands for in a cell.
    pub gradient_unit: f64,
    /// The hessian that 1 stands for in a cell.
    pub hessian_unit: f64,
}

impl Gradients {
    pub fn new(y: &[bool], [negative, positive]: [f64; 2]) -> Self {
        let padded = y.len().next_multiple_of(LANES);
        let mut signed_weights: Vec<f32> =
            y.iter().map(|&it| if it { -positive } else { negative } as f32).collect();
        signed_weights.resize(padded, 0.0);
        let (slopes, curvatures, cells) = (vec![0.0; padded], vec![0.0; padded], vec![0; padded]);
        Self { signed_weights, slopes, curvatures, cells, gradient_unit: 0.0, hessian_unit: 0.0 }
    }

    /// Recomputes them at the rows' log odds. The hessian's unit leaves room for two penalties.
    pub fn update(&mut self, margins: &[f64], penalty: f64) {
        self.slopes.iter_mut().zip(margins).for_each(|(slope, &margin)| *slope = margin as f32);
        dispatch!(kernel::level(), simd => self.update_with(simd, penalty));
    }

    #[inline(always)]
    fn update_with<S: Simd>(&mut self, simd: S, penalty: f64) {
        let mut totals = [[0.0_f64; LANES]; 2];
        let rows = (self.slopes.as_chunks_mut::<LANES>().0.iter_mut())
            .zip(self.curvatures.as_chunks_mut::<LANES>().0);
        for ((slopes, curvatures), weights) in rows.zip(self.signed_weights.as_chunks::<LANES>().0)
        {
            let weights = f32x16::load_array_ref(simd, weights);
            let wrongness =
                f32x16::load_array_ref(simd, slopes) * f32x16::splat(simd, 1.0).copysign(weights);
            let odds = exp(simd, wrongness);
            let right = 1.0 / (odds + 1.0);
            let slope = odds * right * weights;
            (*slopes, *curvatures) = (slope.to_array(), (slope.abs() * right).to_array());
            for lane in 0..LANES {
                totals[0][lane] += f64::from(slopes[lane].abs());
                totals[1][lane] += f64::from(curvatures[lane]);
            }
        }
        self.gradient_unit = totals[0].iter().sum::<f64>() / FULL_SCALE;
        self.hessian_unit = (totals[1].iter().sum::<f64>() + 2.0 * penalty) / FULL_SCALE;
        let scales = [self.gradient_unit.recip() as f32, self.hessian_unit.recip() as f32];
        let rows =
            (self.slopes.as_chunks::<LANES>().0.iter()).zip(self.curvatures.as_chunks::<LANES>().0);
        for (cells, (slopes, curvatures)) in
            self.cells.as_chunks_mut::<LANES>().0.iter_mut().zip(rows)
        {
            let gradients: i32x16<S> =
                (f32x16::load_array_ref(simd, slopes) * scales[0]).round_ties_even().to_int();
            let hessians: i32x16<S> =
                (f32x16::load_array_ref(simd, curvatures) * scales[1]).round_ties_even().to_int();
            let (gradients, hessians) = (gradients.to_array(), hessians.to_array());
            for lane in 0..LANES {
                cells[lane] = cell(gradients[lane], hessians[lane]);
            }
        }
    }
}

/// To single precision, for arguments clamped so that no product of results underflows.
#[inline(always)]
fn exp<S: Simd>(simd: S, x: f32x16<S>) -> f32x16<S> {
    let x = x.max(-40.0).min(40.0) * std::f32::consts::LOG2_E;
    let doublings = x.round_ties_even();
    let rest = (x - doublings) * std::f32::consts::LN_2;
    let mut series = f32x16::splat(simd, 1.0 / 720.0);
    for factorial in [120.0, 24.0, 6.0, 2.0, 1.0, 1.0] {
        series = series * rest + 1.0 / factorial;
    }
    series * ((doublings.to_int::<i32x16<S>>() + 127) << 23).bitcast::<f32x16<S>>()
}
