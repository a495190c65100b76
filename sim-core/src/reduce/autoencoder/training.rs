//! Epochs of training, and when to stop.

use ndarray::{Array2, ArrayView2};
use rand::seq::SliceRandom;

use super::network::Network;
use super::parameters::Autoencoder;
use crate::Failure;
use crate::kernel::Adam;
use crate::random::{Stream, permutation};

/// One row in this many is held out to decide when to stop.
const HELD_OUT: usize = 10;
/// Predicting every value's mean has a mean squared error of 1. Training that ends above this
/// has diverged.
const DIVERGED: f64 = 10.0;

/// The weights that have done best on the held-out rows.
struct Best {
    epoch: usize,
    error: f64,
    tensors: Vec<Vec<f32>>,
}

/// Trains on `x`, whose values have mean 0 and mean square 1.
pub(super) fn train(
    network: &mut Network,
    x: ArrayView2<f32>,
    settings: &Autoencoder,
    stream: &mut Stream,
) -> Result<(), Failure> {
    let mut rows = permutation(x.nrows(), stream);
    let held_out =
        rows.split_off(rows.len() - if settings.patience > 0 { rows.len() / HELD_OUT } else { 0 });
    let error_on = |network: &Network, rows: &[usize]| -> f64 {
        rows.chunks(settings.batch).map(|batch| network.error(gather(x, batch).view())).sum()
    };
    let (mut steps, mut best) = (0, None::<Best>);
    for epoch in 1..=settings.epochs {
        rows.shuffle(stream);
        for batch in rows.chunks(settings.batch) {
            steps += 1;
            let adam = Adam::new(settings.learning_rate, steps);
            let error = network.step(adam, gather(x, batch).view());
            if !error.is_finite() {
                return Err(diverged(format!("its loss overflowed in epoch {epoch}"), settings));
            }
        }
        if held_out.is_empty() {
            continue;
        }
        let error = error_on(network, &held_out);
        match &best {
            Some(best) if error >= best.error && epoch - best.epoch >= settings.patience => break,
            Some(best) if error >= best.error => {}
            _ => {
                let mut tensors = best.map_or_else(Vec::new, |best| best.tensors);
                tensors.resize(network.tensors().count(), Vec::new());
                network
                    .tensors()
                    .zip(&mut tensors)
                    .for_each(|(it, copy)| it.values[..].clone_into(copy));
                best = Some(Best { epoch, error, tensors });
            }
        }
    }
    if let Some(best) = best {
        network.tensors().zip(best.tensors).for_each(|(it, copy)| it.values.copy_from_slice(&copy));
    }
    if error_on(network, &rows) <= DIVERGED * x.len() as f64 {
        return Ok(());
    }
    Err(diverged(format!("its error is over {DIVERGED} times the variance of the data"), settings))
}

pub(super) fn diverged(sign: String, settings: &Autoencoder) -> Failure {
    let rate = settings.learning_rate;
    Failure(format!("the autoencoder diverged: {sign}; try a `learning_rate` below {rate}"))
}

/// The given rows of `x`, one a column.
pub(super) fn gather(x: ArrayView2<f32>, rows: &[usize]) -> Array2<f32> {
    let (values, width) = (x.to_slice().expect("row-major"), x.ncols());
    let rows: Vec<&[f32]> = rows.iter().map(|row| &values[row * width..][..width]).collect();
    let mut batch = Vec::with_capacity(width * rows.len());
    for column in 0..width {
        batch.extend(rows.iter().map(|row| row[column]));
    }
    Array2::from_shape_vec((width, rows.len()), batch).expect("whole columns")
}
