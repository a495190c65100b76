//! The network's input: the numeric columns, then a learned vector for each categorical feature.

use std::ops::Range;

use ndarray::{Array2, ArrayView2};
use serde::{Deserialize, Serialize};

use super::tensor::Tensor;
use crate::kernel::Adam;
use crate::random::{Stream, normal};

/// One categorical feature.
#[derive(Serialize, Deserialize)]
struct Table {
    /// Its prepared columns, one a level.
    columns: Range<usize>,
    /// Its inputs, counted from the first that is embedded.
    inputs: Range<usize>,
    /// Where its first level's vector starts.
    start: usize,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Embedding {
    numeric: Vec<usize>,
    tables: Vec<Table>,
    /// Every level's vector.
    pub vectors: Tensor,
}

impl Embedding {
    /// A feature gets half as many dimensions as it has levels, rounded up, and at most `most`.
    pub fn new(
        columns: usize,
        categories: &[Range<usize>],
        most: usize,
        stream: &mut Stream,
    ) -> Self {
        let (mut numeric, mut tables) = (Vec::new(), Vec::new());
        let (mut column, mut input, mut start) = (0, 0, 0);
        for levels in categories {
            let dimensions = levels.len().div_ceil(2).min(most);
            numeric.extend(column..levels.start);
            tables.push(Table {
                columns: levels.clone(),
                inputs: input..input + dimensions,
                start,
            });
            (column, input, start) =
                (levels.end, input + dimensions, start + dimensions * levels.len());
        }
        numeric.extend(column..columns);
        Self { numeric, tables, vectors: Tensor::new(start, || normal(stream)) }
    }

    /// The position of the first embedded input.
    pub fn first_embedded(&self) -> usize {
        self.numeric.len()
    }

    pub fn inputs(&self) -> usize {
        self.numeric.len() + self.tables.last().map_or(0, |table| table.inputs.end)
    }

    /// The inputs for `batch`. Both have one column a row of the data.
    pub fn forward(&self, batch: ArrayView2<f32>) -> Array2<f32> {
        let (values, size) = (batch.to_slice().expect("row-major"), batch.ncols());
        let mut inputs = Vec::with_capacity(self.inputs() * size);
        for column in &self.numeric {
            inputs.extend_from_slice(&values[column * size..][..size]);
        }
        inputs.resize(self.inputs() * size, 0.0);
        let embedded = &mut inputs[self.numeric.len() * size..];
        for_each_entry(&self.tables, batch, |entry, input, indicator| {
            let value = self.vectors.values[entry];
            for (slot, &indicator) in embedded[input * size..].iter_mut().zip(indicator) {
                *slot = if indicator > 0.0 { value } else { *slot };
            }
        });
        Array2::from_shape_vec((self.inputs(), size), inputs).expect("whole rows")
    }

    /// One step of the vectors, given the gradient by the embedded inputs.
    pub fn update(&mut self, adam: Adam, batch: ArrayView2<f32>, gradient: ArrayView2<f32>) {
        let (gradient, size) = (gradient.to_slice().expect("row-major"), batch.ncols());
        let mut by_entry = vec![0.0; self.vectors.values.len()];
        for_each_entry(&self.tables, batch, |entry, input, indicator| {
            let slopes = gradient[input * size..].iter().zip(indicator);
            by_entry[entry] =
                slopes.map(|(slope, &indicator)| slope * f32::from(indicator > 0.0)).sum();
        });
        self.vectors.update(adam, &by_entry);
    }
}

/// Visits each entry of each level's vector, with the input that it feeds and the level's column.
/// That column is centred, so it is positive in just the rows that have the level. A level that
/// the training rows lack has no column, and enters as zeros.
fn for_each_entry(
    tables: &[Table],
    batch: ArrayView2<f32>,
    mut visit: impl FnMut(usize, usize, &[f32]),
) {
    let (values, size) = (batch.to_slice().expect("row-major"), batch.ncols());
    for table in tables {
        for (level, column) in table.columns.clone().enumerate() {
            for (entry, input) in
                (table.start + level * table.inputs.len()..).zip(table.inputs.clone())
            {
                visit(entry, input, &values[column * size..][..size]);
            }
        }
    }
}
