//! The dense linear algebra that rankings, reducers and linear models share.

mod centred;
mod components;
mod eigen;
mod eigenpair;
mod line_search;
mod recalibration;
mod tridiagonal;

pub(crate) use centred::{Centred, column_means, column_squares};
pub(crate) use components::{Digits, principal_axes};
pub(crate) use line_search::line_search;
pub(crate) use recalibration::{Line, log_odds, probability};
