//! The mirrored network, and one step of its training. A batch has one column a row of the data.

use std::ops::Range;

use ndarray::{Array2, ArrayView2};
use serde::{Deserialize, Serialize};

use super::embedding::Embedding;
use super::layer::Layer;
use super::parameters::Autoencoder;
use super::tensor::Tensor;
use crate::kernel::Adam;
use crate::random::Stream;

#[derive(Serialize, Deserialize)]
pub(super) struct Network {
    embedding: Embedding,
    /// The encoder's, then as many of the decoder's. The last of each half is linear.
    layers: Vec<Layer>,
}

impl Network {
    pub fn new(
        shape: &Autoencoder,
        columns: usize,
        categories: &[Range<usize>],
        stream: &mut Stream,
    ) -> Self {
        let embedding = Embedding::new(columns, categories, shape.embedding, stream);
        let mut widths = vec![embedding.inputs()];
        widths.extend(&shape.hidden);
        widths.push(shape.latent.min(columns));
        widths.extend(shape.hidden.iter().rev());
        widths.push(columns);
        let half = shape.hidden.len() + 1;
        let layers = (widths.windows(2).enumerate())
            .map(|(index, sides)| Layer::new(sides[0], sides[1], (index + 1) % half != 0, stream));
        Self { layers: layers.collect(), embedding }
    }

    /// Everything that is learned, in a fixed order.
    pub fn tensors(&mut self) -> impl Iterator<Item = &mut Tensor> {
        let layers =
            self.layers.iter_mut().flat_map(|layer| [&mut layer.weights, &mut layer.biases]);
        std::iter::once(&mut self.embedding.vectors).chain(layers)
    }

    pub fn encode(&self, batch: ArrayView2<f32>) -> Array2<f32> {
        through(&self.layers[..self.layers.len() / 2], self.embedding.forward(batch))
    }

    pub fn decode(&self, latent: Array2<f32>) -> Array2<f32> {
        through(&self.layers[self.layers.len() / 2..], latent)
    }

    /// The sum of the squared errors of its reconstruction.
    pub fn error(&self, batch: ArrayView2<f32>) -> f64 {
        sum_of_squares(&(self.decode(self.encode(batch)) - batch))
    }

    /// Lowers the mean squared error by one step, and gives the sum of squared errors before it.
    pub fn step(&mut self, adam: Adam, batch: ArrayView2<f32>) -> f64 {
        let mut activations = vec![self.embedding.forward(batch)];
        for (index, layer) in self.layers.iter().enumerate() {
            activations.push(layer.forward(activations[index].view()));
        }
        let mut gradient = activations.pop().expect("there are layers") - batch;
        let error = sum_of_squares(&gradient);
        gradient *= 2.0 / batch.len() as f32;
        let first_embedded = self.embedding.first_embedded();
        for (index, input) in activations.iter().enumerate().rev() {
            let first = if index == 0 { first_embedded } else { 0 };
            let mut by_input = self.layers[index].backward(gradient.view(), first);
            self.layers[index].update(adam, input.view(), gradient.view());
            if index > 0 {
                self.layers[index - 1].gate(input, &mut by_input);
            }
            gradient = by_input;
        }
        self.embedding.update(adam, batch, gradient.view());
        error
    }
}

fn through(layers: &[Layer], input: Array2<f32>) -> Array2<f32> {
    layers.iter().fold(input, |values, layer| layer.forward(values.view()))
}

fn sum_of_squares(errors: &Array2<f32>) -> f64 {
    // One sum for each row of the batch, so that the additions run side by side.
    let mut sums = vec![0.0; errors.ncols()];
    for unit in errors.as_slice().expect("row-major").chunks_exact(errors.ncols()) {
        sums.iter_mut().zip(unit).for_each(|(sum, error)| *sum += error * error);
    }
    sums.into_iter().map(f64::from).sum()
}

#[cfg(test)]
mod tests {
    use ndarray::Array3;
    use serde_json::Value;

    use super::*;
    use crate::Seed;
    use crate::kernel::noise;

    /// Nine columns, of which the second to fourth and the last two code two features.
    fn network(hidden: &[usize]) -> Network {
        let shape = Autoencoder { hidden: hidden.to_vec(), latent: 3, ..Autoencoder::default() };
        Network::new(&shape, 9, &[1..4, 7..9], &mut Seed::new(1).stream())
    }

    #[test]
    fn gradients_match_finite_differences() {
        const NUDGE: f32 = 1e-3;
        let mut batch = noise(9, 6).mapv(|value| value as f32);
        for (row, mut values) in batch.columns_mut().into_iter().enumerate() {
            [1, 2, 3, 7, 8].into_iter().for_each(|column| values[column] = -0.5);
            (values[1 + row % 3], values[7 + row % 2]) = (1.0, 1.0);
        }
        for hidden in [&[][..], &[5], &[12, 4]] {
            let mut network = network(hidden);
            // A step of no length leaves a tenth of the gradient in Adam's running mean.
            let loss = |network: &mut Network| {
                network.step(Adam::new(0.0, 1), batch.view()) / batch.len() as f64
            };
            loss(&mut network);
            let gradients: Vec<Vec<f32>> = network.tensors().map(|it| it.means.to_vec()).collect();
            for (tensor, gradients) in gradients.iter().enumerate() {
                assert!(gradients.iter().any(|slope| slope.abs() > 2e-5), "{hidden:?} {tensor}");
                for (index, tenth) in gradients.iter().enumerate() {
                    let [high, low, _] = [NUDGE, -2.0 * NUDGE, NUDGE].map(|change| {
                        network.tensors().nth(tensor).unwrap().values[index] += change;
                        loss(&mut network)
                    });
                    let slope = (high - low) as f32 / (2.0 * NUDGE);
                    assert!(
                        (slope - 10.0 * tenth).abs() < 1e-4,
                        "{hidden:?} {tensor} {slope} {tenth}"
                    );
                }
            }
        }
    }

    #[test]
    fn steps_match_pytorch() {
        let fixture: Value =
            serde_json::from_str(include_str!("../../../tests/fixtures/autoencoder.json")).unwrap();
        let read =
            |key: &str| serde_json::from_value::<Vec<Vec<f32>>>(fixture[key].clone()).unwrap();
        let mut network = network(&[12, 4]);
        network
            .tensors()
            .zip(read("before"))
            .for_each(|(it, values)| it.values.copy_from_slice(&values));
        let batches = Array3::from_shape_vec((6, 9, 5), read("batches").concat()).unwrap();
        for (index, batch) in batches.outer_iter().enumerate() {
            let loss = network.step(Adam::new(0.01, index + 1), batch) / 45.0;
            assert!((loss - fixture["losses"][index].as_f64().unwrap()).abs() < 1e-6);
        }
        for (tensor, expected) in network.tensors().zip(read("after")) {
            assert!(tensor.values.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-5));
        }
    }
}
