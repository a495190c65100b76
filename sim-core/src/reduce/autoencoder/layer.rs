//! A dense layer. Activations have one row a unit and one column a row of the batch.
//!
//! Threads share out the entries of a result, never the terms of a sum, so their number changes
//! no bit.

use ndarray::{Array2, ArrayView2, ArrayViewMut2, Axis, s};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::tensor::Tensor;
use crate::cost::Tasks;
use crate::kernel::{Adam, Aligned, level_name, set_product_fetching};
use crate::random::{Stream, uniform};

/// About this many weights get their gradient and their update together, while both are in cache.
const WEIGHTS_AT_ONCE: usize = 24_576;
/// A product fetches its weights this far ahead of where it reads them.
const WEIGHTS_AHEAD: usize = 65_536;
/// Fewer weights than this, or fewer rows, are not worth another thread.
const WEIGHTS_A_THREAD: usize = 50_000;
const ROWS_A_THREAD: usize = 48;

#[derive(Serialize, Deserialize)]
pub(super) struct Layer {
    inputs: usize,
    outputs: usize,
    /// One row for each unit of the wider side, so that a run of rows is a small, dense block.
    pub weights: Tensor,
    pub biases: Tensor,
    /// Whether ReLU follows.
    rectified: bool,
}

impl Layer {
    /// Starts as PyTorch's `Linear` does.
    pub fn new(inputs: usize, outputs: usize, rectified: bool, stream: &mut Stream) -> Self {
        let bound = 1.0 / (inputs as f64).sqrt();
        let [weights, biases] = [inputs * outputs, outputs]
            .map(|len| Tensor::new(len, || uniform(-bound, bound, stream)));
        Self { inputs, outputs, weights, biases, rectified }
    }

    /// Outputs by inputs.
    fn matrix(&self) -> ArrayView2<'_, f32> {
        let shape = (self.inputs.max(self.outputs), self.inputs.min(self.outputs));
        let stored = ArrayView2::from_shape(shape, &self.weights.values).expect("whole rows");
        if self.inputs > self.outputs { stored.reversed_axes() } else { stored }
    }

    pub fn forward(&self, input: ArrayView2<f32>) -> Array2<f32> {
        let mut output = shared_product(self.matrix(), input);
        let floor = if self.rectified { 0.0 } else { f32::NEG_INFINITY };
        for (unit, bias) in units(&mut output).zip(&*self.biases.values) {
            for value in unit {
                // A comparison, unlike `max`, passes NaN on to the loss.
                *value = if *value + bias < floor { floor } else { *value + bias };
            }
        }
        output
    }

    /// Takes a gradient by its `output` to one by the sums before the ReLU.
    pub fn gate(&self, output: &Array2<f32>, gradient: &mut Array2<f32>) {
        if self.rectified {
            gradient.zip_mut_with(output, |slope, &value| {
                *slope = if value > 0.0 { *slope } else { 0.0 }
            });
        }
    }

    /// The gradient by its inputs from `first` on, given that by its sums.
    pub fn backward(&self, gradient: ArrayView2<f32>, first: usize) -> Array2<f32> {
        shared_product(self.matrix().slice(s![.., first..]).t(), gradient)
    }

    /// One step of its weights and biases, given its input and the gradient by its sums.
    pub fn update(&mut self, adam: Adam, input: ArrayView2<f32>, gradient: ArrayView2<f32>) {
        let by_bias: Vec<f32> = gradient.rows().into_iter().map(|unit| unit.sum()).collect();
        self.biases.update(adam, &by_bias);

        let (input, gradient) = (input.view(), gradient.view());
        let (wide, narrow) =
            if self.inputs > self.outputs { (input, gradient) } else { (gradient, input) };
        let (narrow, width) = (narrow.reversed_axes(), narrow.nrows());
        let narrow = narrow.as_standard_layout();
        let rows =
            WEIGHTS_AT_ONCE.div_ceil(width).next_multiple_of(ROWS_A_THREAD).min(wide.nrows());
        let Tensor { values, means, squares } = &mut self.weights;
        let [values, means, squares] =
            [values, means, squares].map(|it| it.par_chunks_mut(rows * width));
        let blocks = (values, means, squares).into_par_iter().enumerate();
        let blocks = blocks.with_min_len(WEIGHTS_A_THREAD.div_ceil(rows * width));
        Tasks::charged(|timed| {
            blocks.for_each_init(
                || Aligned::zeros(rows * width),
                |scratch, (index, (values, means, squares))| {
                    timed.run(|| {
                        let (first, count) = (index * rows, values.len() / width);
                        let by_weight = ArrayViewMut2::from_shape((count, width), &mut *scratch)
                            .expect("it fits");
                        let factors = [wide.slice(s![first..first + count, ..]), narrow.view()];
                        // With narrower registers the update is slow enough for the CPU's own prefetching.
                        let state = [&*values, means, squares];
                        let upcoming = if level_name() == "avx512" { &state[..] } else { &[] };
                        set_product_fetching(by_weight, factors, upcoming);
                        adam.update([values, means, squares], scratch);
                    })
                },
            )
        });
    }
}

fn units(activations: &mut Array2<f32>) -> impl Iterator<Item = &mut [f32]> {
    let batch = activations.ncols();
    activations.as_slice_mut().expect("row-major").chunks_exact_mut(batch)
}

/// A product whose rows are shared among the pool's threads.
fn shared_product(weights: ArrayView2<f32>, right: ArrayView2<f32>) -> Array2<f32> {
    let mut out = Array2::zeros((weights.nrows(), right.ncols()));
    let threads = rayon::current_num_threads().min(weights.len() / WEIGHTS_A_THREAD).max(1);
    let rows = weights.nrows().div_ceil(threads).max(ROWS_A_THREAD);
    let parts =
        out.axis_chunks_iter_mut(Axis(0), rows).zip(weights.axis_chunks_iter(Axis(0), rows));
    Tasks::charged(|timed| {
        Vec::from_iter(parts).into_par_iter().for_each(|(out, weights)| {
            timed.run(|| {
                let upcoming =
                    weights.to_slice_memory_order().and_then(|all| all.get(WEIGHTS_AHEAD..));
                set_product_fetching(out, [weights.view(), right.view()], upcoming.as_slice());
            })
        })
    });
    out
}
