//! What an external method returns is held to the rules that native ones keep by construction.

use ndarray::Array2;

use crate::Failure;

/// Finite rows, and one label of 0 or 1 for each.
pub(super) fn rows(x: &Array2<f64>, y: &Array2<f64>) -> Result<Vec<bool>, Failure> {
    if x.is_empty() {
        return Err(Failure("it returned an empty `x`".to_owned()));
    }
    // No early exit, so that the usual case is one vectorised pass.
    if !x.fold(true, |all, value| all & value.is_finite())
        && let Some(((row, column), value)) = x.indexed_iter().find(|(_, it)| !it.is_finite())
    {
        let (row, column) = (row + 1, column + 1);
        return Err(Failure(format!("it returned {value} in row {row}, column {column} of `x`")));
    }
    flags(y, x.nrows(), "`y`", "rows")
}

/// One value of 0 or 1 for each of `count` `things`.
pub(super) fn flags(
    values: &Array2<f64>,
    count: usize,
    what: &str,
    things: &str,
) -> Result<Vec<bool>, Failure> {
    let flag = |value: f64| match value {
        0.0 | 1.0 => Ok(value == 1.0),
        _ => Err(Failure(format!("it returned {value} in {what}, where 0 or 1 belongs"))),
    };
    vector(values, count, what, things)?.into_iter().map(flag).collect()
}

/// One value for each of `count` `things`.
pub(super) fn vector(
    values: &Array2<f64>,
    count: usize,
    what: &str,
    things: &str,
) -> Result<Vec<f64>, Failure> {
    match values.dim() {
        size if size == (count, 1) || size == (1, count) => Ok(values.iter().copied().collect()),
        (rows, columns) => Err(Failure(format!(
            "it returned {rows} x {columns} values as {what}, and there are {count} {things}"
        ))),
    }
}

pub(super) fn wrong_count(wanted: &str, returned: &[Array2<f64>]) -> Failure {
    Failure(format!("it must return {wanted}, and returned {} values", returned.len()))
}
