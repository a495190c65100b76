//! Monte Carlo studies of class imbalance and feature selection.
fn main() {}
