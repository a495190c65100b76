//! The SVM with a radial kernel that `svm-smote` consults: scikit-learn's `SVC()`, with its
//! `C = 1` and `gamma = "scale"`.

use super::smo::{KernelRows, solve};
use crate::algebra::{Centred, column_means};
use crate::kernel::{Panels, decay, squared_distance};
use crate::{Context, Sample};

/// Up to this many rows, wide data has all its distances computed at once.
const MAX_GRAM_ROWS: usize = 4096;

/// Whether each row is a support vector.
pub(crate) fn support_vectors(sample: &Sample, context: &Context) -> Vec<bool> {
    let (rows, width) = sample.x.dim();
    let values = sample.x.as_slice().expect("a sample is row-major");
    let means = column_means(sample.x.view());
    let gamma = gamma(values, &means);
    let coefficients = if rows <= MAX_GRAM_ROWS.min(8 * width) {
        let features: Vec<usize> = (0..width).collect();
        let mut gram = Centred::new(sample.x.view(), &means, &features).row_gram();
        let norms = (0..rows).map(|row| gram[(row, row)]).collect();
        solve(&Gram { products: gram.full_rows(), norms, gamma }, &sample.y, context)
    } else {
        let scale = gamma.sqrt();
        let scaled = |row, column| ((values[row * width + column] - means[column]) * scale) as f32;
        solve(&Panels::new(rows, width, scaled), &sample.y, context)
    };
    coefficients.iter().map(|&coefficient| coefficient != 0.0).collect()
}

/// The memory of finding the support vectors of rows of this size.
pub(crate) fn working_bytes(input: crate::Extent) -> usize {
    let pairs = input.rows * input.rows;
    let has_gram = input.rows <= MAX_GRAM_ROWS.min(8 * input.columns);
    let kernel = if has_gram { pairs * size_of::<f64>() } else { input.bytes() / 2 };
    // Only the rows of free coefficients are cached, and few are free.
    kernel + super::smo::CACHE.min(pairs * size_of::<f32>() / 8) + 64 * input.rows
}

/// One over the number of columns times the variance of all the values.
fn gamma(values: &[f64], means: &[f64]) -> f64 {
    let mean = means.iter().sum::<f64>() / means.len() as f64;
    let centre = vec![mean; means.len()];
    let rows = values.chunks_exact(means.len());
    let count = rows.len() as f64;
    let spread: f64 = rows.map(|row| squared_distance(row, &centre) / count).sum();
    if spread.is_normal() { 1.0 / spread } else { 1.0 }
}

impl KernelRows for Panels {
    fn write(&self, row: usize, out: &mut [f32]) {
        self.squared_distances(row, out);
        decay(out);
    }
}

struct Gram<'a> {
    products: Vec<&'a [f64]>,
    norms: Vec<f64>,
    gamma: f64,
}

impl KernelRows for Gram<'_> {
    fn write(&self, row: usize, out: &mut [f32]) {
        for (out, (product, norm)) in out.iter_mut().zip(self.products[row].iter().zip(&self.norms))
        {
            *out = (self.gamma * (self.norms[row] + norm - 2.0 * product)).max(0.0) as f32;
        }
        decay(out);
    }
}

#[cfg(test)]
mod tests {
    use ndarray::Array2;

    use super::*;

    #[derive(serde::Deserialize)]
    struct Case {
        x: Vec<Vec<f64>>,
        y: Vec<u8>,
        support: Vec<usize>,
    }

    #[test]
    fn support_vectors_are_those_of_scikit_learn_in_any_unit() {
        let text = include_str!("../../tests/fixtures/radial.json");
        for Case { x, y, support } in serde_json::from_str::<Vec<Case>>(text).unwrap() {
            for unit in [1.0, 1e-12, 1e12] {
                let x = Array2::from_shape_vec((x.len(), x[0].len()), x.concat()).unwrap() * unit;
                let sample = Sample::numeric(x, y.iter().map(|&label| label == 1).collect());
                let found = support_vectors(&sample, &Context::new(crate::Seed::new(0)));
                assert_eq!(crate::data::rows_of_class(&found, true), support);
            }
        }
    }
}
