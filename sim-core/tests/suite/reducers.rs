//! `pca` and `autoencoder`.

use ndarray::{Array2, s};
use serde_json::{Value, json};
use sim_core::random::normal;
use sim_core::reduce::{Projection, Reducer};
use sim_core::{Failure, Seed};

use crate::support::{assert_close, context, fixture, matrix, method, numeric, sample};

fn try_fit(reducer: Value, x: &Array2<f64>) -> Result<Box<dyn Projection>, Failure> {
    let rows = numeric(x.clone(), vec![false; x.nrows()]);
    Ok(method::<dyn Reducer>(reducer).fit(&rows, &context(1))?.unwrap().projection)
}

fn fit(reducer: Value, x: &Array2<f64>) -> Box<dyn Projection> {
    try_fit(reducer, x).unwrap()
}

/// Rows that vary in three directions only.
fn flat(rows: usize, columns: usize) -> Array2<f64> {
    let stream = &mut Seed::new(2).stream();
    let [factors, loadings] = [(rows, 3), (3, columns)]
        .map(|shape| Array2::from_shape_simple_fn(shape, || normal(stream)));
    Array2::from_shape_fn((rows, columns), |(row, column)| {
        (&factors.row(row) * &loadings.column(column)).sum() + 7.0
    })
}

fn values(x: &Array2<f64>) -> &[f64] {
    x.as_slice().expect("row-major")
}

#[test]
fn pca_matches_scikit_learn() {
    for case in fixture("pca").as_array().unwrap() {
        let pca = fit(json!({ "kind": "pca", "components": 4 }), &sample(case).x);
        let latent = pca.encode(matrix(&case["test"]).view());
        assert_close(values(&latent), values(&matrix(&case["latent"])), 1e-8);
        assert_close(values(&pca.decode(latent.view())), values(&matrix(&case["decoded"])), 1e-8);
    }
}

#[test]
fn pca_keeps_no_direction_without_variance() {
    for x in [flat(20, 300), flat(300, 20), flat(250, 300)] {
        assert_eq!(fit(json!("pca"), &x).encode(x.view()).ncols(), 3);
    }
}

#[test]
fn the_autoencoder_reconstructs_new_rows_from_few_columns() {
    let x = flat(400, 20);
    let (train, test) = (x.slice(s![..300, ..]).to_owned(), x.slice(s![300.., ..]));
    let autoencoder = fit(json!({ "kind": "autoencoder", "latent": 4 }), &train);
    let errors = autoencoder.decode(autoencoder.encode(test).view()) - test;
    let unexplained = errors.pow2().sum() / (&test - 7.0).pow2().sum();
    assert!(unexplained < 0.05, "{unexplained}");
}

#[test]
fn latent_columns_are_z_scores_of_each_row_alone_in_any_unit() {
    let x = flat(150, 6);
    for reducer in [json!("pca"), json!({ "kind": "autoencoder", "epochs": 2 })] {
        let projection = fit(reducer.clone(), &x);
        let latent = projection.encode(x.view());
        for column in latent.columns() {
            assert_close(&[column.mean().unwrap(), column.var(0.0)], &[0.0, 1.0], 1e-9);
        }
        assert_eq!(projection.encode(x.slice(s![140..141, ..])), latent.slice(s![140..141, ..]));
        assert_eq!(projection.decode(latent.slice(s![..0, ..])).dim(), (0, 6));
        for rescaled in [&x * 1e-12, &x * 1e12] {
            let found = fit(reducer.clone(), &rescaled).encode(rescaled.view());
            assert_close(values(&found), values(&latent), 1e-3);
        }
    }
}

#[test]
fn the_number_of_threads_changes_no_bit_of_the_autoencoder() {
    let x = flat(50, 900);
    let [one, three] = [1, 3].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| fit(json!({ "kind": "autoencoder", "epochs": 2 }), &x).encode(x.view()))
    });
    assert_eq!(one, three);
}

#[test]
fn diverging_training_fails_with_its_cause() {
    for (epochs, batch) in [(50, 32), (1, 100)] {
        let reducer = json!({ "kind": "autoencoder", "learning_rate": 100, "epochs": epochs, "batch": batch });
        let Failure(message) = try_fit(reducer, &flat(60, 20)).err().unwrap();
        assert!(
            message.contains("diverged") && message.contains("`learning_rate` below 100"),
            "{message}"
        );
    }
}
