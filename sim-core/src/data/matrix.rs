//! Small operations on a matrix of rows and on their labels.

use ndarray::{Array2, ArrayView2, CowArray, Ix2};

use crate::Invalid;

/// The numbers of negative and of positive labels.
pub fn class_counts(y: &[bool]) -> [usize; 2] {
    let positives = y.iter().filter(|&&label| label).count();
    [y.len() - positives, positives]
}

/// The positions of the labels equal to `class`.
pub fn rows_of_class(y: &[bool], class: bool) -> Vec<usize> {
    (0..y.len()).filter(|&row| y[row] == class).collect()
}

/// The given rows of `x`, as a row-major matrix.
pub fn take_rows(x: ArrayView2<f64>, rows: &[usize]) -> Array2<f64> {
    let (x, width) = (x.as_standard_layout(), x.ncols());
    let all = x.as_slice().expect("standard layout");
    let mut values = Vec::with_capacity(rows.len() * width);
    for &row in rows {
        values.extend_from_slice(&all[row * width..][..width]);
    }
    Array2::from_shape_vec((rows.len(), width), values).expect("whole rows were copied")
}

/// The given columns of `x`. They are copied, row-major, unless they are all of them in order.
pub fn take_columns<'a>(x: ArrayView2<'a, f64>, columns: &[usize]) -> CowArray<'a, f64, Ix2> {
    if columns.iter().copied().eq(0..x.ncols()) {
        return x.into();
    }
    let mut values = Vec::with_capacity(x.nrows() * columns.len());
    for row in x.rows() {
        values.extend(columns.iter().map(|&column| row[column]));
    }
    Array2::from_shape_vec((x.nrows(), columns.len()), values).expect("whole rows").into()
}

/// `x` in row-major order, if it has a column, and a row for each of `labels` labels.
pub(super) fn row_major(x: Array2<f64>, labels: usize) -> Result<Array2<f64>, Invalid> {
    if x.nrows() != labels {
        return Err(Invalid::at("y", format!("there are {labels} labels for {} rows", x.nrows())));
    }
    if x.ncols() == 0 {
        return Err(Invalid::at("x", "there are no features"));
    }
    Ok(if x.is_standard_layout() { x } else { x.as_standard_layout().into_owned() })
}
