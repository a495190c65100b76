//! Small trials that learn what an external method does not declare.

use std::collections::HashSet;

use ndarray::Array2;
use serde_json::json;
use sim_core::external::{External, population_moves};
use sim_core::generate::{Generator, ImbalanceRatio};
use sim_core::model::{Fit, Model};
use sim_core::resample::Resampler;
use sim_core::{Context, Failure, Method, Sample, Seed, Shape, Training, random};

/// The sizes of what a generator draws. `twice` also checks that a seed fixes the draw.
pub(super) fn shape(method: &External, twice: bool) -> Result<Shape, Failure> {
    let generator = Method::<dyn Generator>::from_value(&json!(method));
    let generator = generator.map_err(|invalid| Failure(invalid.message))?;
    let draw = || generator.generate(&Context::new(Seed::new(0)));
    let data = draw()?;
    let again = twice.then(draw).transpose()?;
    let (call, mut shape) = (&method.call, data.shape());
    if again.is_some_and(|again| again.x != data.x || again.y != data.y) {
        return Err(Failure(format!(
            "{call} is not deterministic: one seed gave two data sets; draw from its `seed`"
        )));
    }
    if !shape.ir.is_finite() {
        return Err(Failure(format!("{call} drew rows of one class only")));
    }
    // Where labels are random, one draw only comes near the ratio that was asked for.
    let asked = method.args.get("ir").and_then(|ir| ImbalanceRatio::try_from(ir.clone()).ok());
    shape.ir = asked.map_or(shape.ir, |ir| ir.0);
    Ok(shape)
}

/// Why a model that fits a small sample then gives no importances, as what follows its label.
pub(super) fn missing_importance(model: &dyn Model) -> Option<String> {
    let (context, features) = (Context::new(Seed::new(0)), [0, 1, 2]);
    let mut stream = context.seed.stream();
    let x = Array2::from_shape_simple_fn((60, features.len()), || random::normal(&mut stream));
    let training = Training::new(
        Sample::new(x, (0..60).map(|row| row % 2 == 0).collect()).expect("finite numbers"),
    );
    let fit = Fit { training: &training, features: &features, previous: None, context: &context };
    match model.fit(&fit).ok()?.importance() {
        Ok(Some(_)) => None,
        Ok(None) => Some("has none".to_owned()),
        Err(failure) => Some(format!("failed to give them: {failure}")),
    }
}

/// Refuses a generator whose further draws would not be samples of the first one's population.
pub(super) fn fixed_population(method: &External) -> Result<(), Failure> {
    if population_moves(method)? {
        return Err(Failure(format!(
            "{} draws another population for each `seed`, so a second call cannot give its test \
             rows. Give it a parameter `population_seed`, draw coefficients, centres and the like \
             from that, and only the rows from `seed`; or hold rows out with `test`. If the \
             population is fixed and one call's rows depend on each other, set \
             `dependent_rows = true`",
            method.call
        )));
    }
    Ok(())
}

/// Whether any candidate of a resampler makes or repeats rows, on a sample whose classes overlap
/// and are far from balanced. One that fails there is taken to.
pub(super) fn adds_rows(resampler: &Method<dyn Resampler>) -> bool {
    const ROWS: usize = 1000;
    let context = Context::new(Seed::new(0));
    let (mut stream, y) = (context.seed.stream(), Vec::from_iter((0..ROWS).map(|row| row < 25)));
    let value = |(row, _): (usize, usize)| random::normal(&mut stream) + f64::from(y[row]);
    let x = Array2::from_shape_fn((ROWS, 4), value);
    let training = Training::new(Sample::new(x, y).expect("finite numbers"));
    resampler.candidates().into_iter().any(|candidate| {
        candidate.resample(&training, &context).ok().is_none_or(|it| {
            !it.labels.is_empty() || HashSet::<&usize>::from_iter(&it.kept).len() < it.kept.len()
        })
    })
}
