//! What the generators of independent rows share: shuffled columns, and random class counts.

use std::ops::Range;
use std::sync::Arc;

use ndarray::Array2;

use super::{Generator, Population};
use crate::random::{Stream, normal, permutation};
use crate::{Context, Dataset, Failure, Feature, Shape};

/// A distribution from which each row is drawn alone.
pub(super) trait RowDistribution: Send + Sync + 'static {
    /// Fills in one row's features, and gives its label.
    fn draw(&self, row: &mut [f64], stream: &mut Stream) -> bool;
}

/// Such a distribution, with one order of its columns.
pub(super) struct IndependentRows<D> {
    distribution: D,
    columns: Vec<usize>,
    features: Arc<[Feature]>,
}

impl<D: RowDistribution> IndependentRows<D> {
    /// `informative` has one entry a feature.
    pub fn population(
        distribution: D,
        informative: &[bool],
        context: &Context,
    ) -> Box<dyn Population> {
        // Unshuffled, a method that favours early columns would find the informative ones.
        let columns = permutation(informative.len(), &mut context.seed.child("columns").stream());
        let feature = |&column: &usize| Feature {
            informative: Some(informative[column]),
            ..Feature::numeric(format!("x{}", column + 1))
        };
        Box::new(Self { distribution, features: columns.iter().map(feature).collect(), columns })
    }
}

impl<D: RowDistribution> Population for IndependentRows<D> {
    fn sample(&self, rows: Range<usize>, context: &Context) -> Result<Dataset, Failure> {
        let (stream, shape) = (&mut context.seed.stream(), (rows.len(), self.columns.len()));
        let (mut values, mut row) = (Vec::with_capacity(shape.0 * shape.1), vec![0.0; shape.1]);
        let y = rows.map(|_| {
            let label = self.distribution.draw(&mut row, stream);
            values.extend(self.columns.iter().map(|&column| row[column]));
            label
        });
        let y = y.collect();
        let x = Array2::from_shape_vec(shape, values).expect("whole rows");
        Ok(Dataset::unchecked(x, y, Arc::clone(&self.features)))
    }
}

/// The training sample of a generator that is no more than its population.
pub(super) fn training_sample(
    generator: &impl Generator,
    context: &Context,
) -> Result<Dataset, Failure> {
    generator.population(context)?.sample(0..generator.shape().rows, context)
}

/// The expected shape of rows that are each positive with the chance `prevalence`.
pub(super) fn expected_shape(
    rows: usize,
    features: usize,
    informative: usize,
    prevalence: f64,
) -> Shape {
    let odds = (1.0 - prevalence) / prevalence;
    Shape {
        rows,
        features,
        informative: Some(informative),
        positives: (rows as f64 * prevalence).round() as usize,
        // Rounded, so that a prevalence of 0.1 shows as 9.
        ir: (odds.max(1.0 / odds) * 1e6).round() / 1e6,
    }
}

/// Standard normal values, any two of which have this `correlation`.
pub(super) fn fill_equicorrelated(values: &mut [f64], correlation: f64, stream: &mut Stream) {
    let (common, own) = (correlation.sqrt() * normal(stream), (1.0 - correlation).sqrt());
    values.fill_with(|| common + own * normal(stream));
}
