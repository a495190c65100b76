//! The dense linear algebra that rankings, reducers and linear models share.

mod centred;
mod components;
mod eigen;
mod tridiagonal;

pub(crate) use centred::{Centred, column_means, column_squares};
pub(crate) use components::{Digits, principal_axes};
