//! An external method as a generator, a resampler, a ranking and a model.

use ndarray::{Array2, ArrayView2, s};

use super::{Call, External, HostedModel, Predicted, check, host};
use crate::data::take_columns;
use crate::generate::Generator;
use crate::method::Family;
use crate::model::{Fit, Fitted, Model};
use crate::random::permutation;
use crate::rank::Ranking;
use crate::resample::Resampler;
use crate::{Context, Dataset, Failure, Feature, Resampled, Sample, Scores, Shape, Training};

impl External {
    /// Calls it as a method of the family `F`, and reads what it returns.
    fn run<F: Family + ?Sized, T>(
        &self,
        sample: Option<&Sample>,
        context: &Context,
        read: impl FnOnce(Vec<Array2<f64>>) -> Result<T, Failure>,
    ) -> Result<T, Failure> {
        let rows = sample.map(|sample| (sample.x.view(), &sample.y[..]));
        let returned = host()?.call(Call { method: self, stage: F::NAME, rows, context });
        returned.and_then(read).map_err(|failure| blame(&self.call, failure))
    }
}

fn blame(call: &str, failure: Failure) -> Failure {
    Failure(format!("{call}: {failure}"))
}

fn wrong_count(wanted: &str, returned: &[Array2<f64>]) -> Failure {
    Failure(format!("it must return {wanted}, and returned {} values", returned.len()))
}

impl Generator for External {
    fn shape(&self) -> Shape {
        let untried = Shape { rows: 0, features: 0, informative: None, positives: 0, ir: 1.0 };
        self.shape.unwrap_or(untried)
    }

    fn generate(&self, context: &Context) -> Result<Dataset, Failure> {
        self.run::<dyn Generator, _>(None, context, |returned| {
            let (x, y, truth) = match &returned[..] {
                [x, y] => (x, y, None),
                [x, y, truth] => (x, y, Some(truth)),
                _ => return Err(wrong_count("`x`, `y` and perhaps `informative`", &returned)),
            };
            let y = check::rows(x, y)?;
            let truth = truth.map(|it| check::flags(it, x.ncols(), "`informative`", "features"));
            let truth = truth.transpose()?;
            // Unshuffled, a method that favours early columns would find the informative ones.
            let order = match truth {
                Some(_) => permutation(x.ncols(), &mut context.seed.child("columns").stream()),
                None => (0..x.ncols()).collect(),
            };
            let feature = |&column: &usize| Feature {
                informative: truth.as_ref().map(|truth| truth[column]),
                ..Feature::numeric(format!("x{}", column + 1))
            };
            let features = order.iter().map(feature).collect();
            Ok(Dataset::unchecked(take_columns(x.view(), &order).into_owned(), y, features))
        })
    }
}

impl Resampler for External {
    fn resample(&self, sample: &Training, context: &Context) -> Result<Resampled, Failure> {
        self.run::<dyn Resampler, _>(Some(sample), context, |returned| {
            let [x, y] =
                <[_; 2]>::try_from(returned).map_err(|it| wrong_count("`x` and `y`", &it))?;
            let (found, given) = (x.ncols(), sample.x.ncols());
            if found != given {
                return Err(Failure(format!("it returned {found} columns, and was given {given}")));
            }
            let mut y = check::rows(&x, &y)?;
            let is_kept = |&row: &usize| {
                y[row] == sample.y[row] && x.row(row).as_slice() == sample.x.row(row).as_slice()
            };
            let kept: Vec<_> = (0..y.len().min(sample.y.len())).take_while(is_kept).collect();
            let (synthetic, labels) = (x.slice_move(s![kept.len().., ..]), y.split_off(kept.len()));
            Ok(Resampled { kept, synthetic, labels })
        })
    }
}

impl Ranking for External {
    fn scores(&self, training: &Training, context: &Context) -> Result<Vec<f64>, Failure> {
        self.run::<dyn Ranking, _>(Some(training), context, |returned| {
            let [scores] = &returned[..] else { return Err(wrong_count("its scores", &returned)) };
            let scores = check::vector(scores, training.x.ncols(), "scores", "features")?;
            // A constant column says nothing, and many statistics are 0/0 there.
            let is_constant = |column| training.column(column).windows(2).all(|it| it[0] == it[1]);
            let known = |(column, score): (usize, f64)| match score.is_nan() {
                false => Ok(score),
                true if is_constant(column) => Ok(f64::NEG_INFINITY),
                true => Err(Failure(format!("it returned NaN for feature {}", column + 1))),
            };
            let scores: Vec<f64> =
                scores.into_iter().enumerate().map(known).collect::<Result<_, _>>()?;
            // Its scores may be on any scale, so a feature takes that of its best column.
            let best = |feature| {
                scores[training.columns_of(feature)]
                    .iter()
                    .copied()
                    .fold(f64::NEG_INFINITY, f64::max)
            };
            Ok((0..training.features()).map(best).collect())
        })
    }
}

impl Model for External {
    fn fit(&self, fit: &Fit) -> Result<Box<dyn Fitted>, Failure> {
        let x = take_columns(fit.training.x.view(), fit.features);
        let rows = Some((x.view(), &fit.training.y[..]));
        let call = Call { method: self, stage: <dyn Model>::NAME, rows, context: fit.context };
        let model = host()?.fit(call).map_err(|failure| blame(&self.call, failure))?;
        Ok(Box::new(OnColumns { call: self.call.clone(), features: fit.features.to_vec(), model }))
    }
}

/// A host's model, with the columns that it was fitted on.
struct OnColumns {
    call: String,
    features: Vec<usize>,
    model: Box<dyn HostedModel>,
}

impl Fitted for OnColumns {
    fn scores(&self, x: ArrayView2<f64>) -> Result<Scores, Failure> {
        let predicted = self.model.predict(take_columns(x, &self.features).view());
        let scores = predicted.and_then(|predicted| checked_scores(&predicted, x.nrows()));
        scores.map_err(|failure| blame(&self.call, failure))
    }

    fn importance(&self) -> Result<Option<Vec<f64>>, Failure> {
        let check = |it| check::vector(&it, self.features.len(), "importances", "features");
        let importance = self.model.importance().and_then(|found| found.map(check).transpose());
        importance.map_err(|failure| blame(&self.call, failure))
    }
}

fn checked_scores(predicted: &Predicted, rows: usize) -> Result<Scores, Failure> {
    let values = check::vector(&predicted.scores, rows, "scores", "rows")?;
    let (scores, allowed, kind) = match predicted.are_probabilities {
        true => (Scores::probabilities(values), 0.0..=1.0 + 1e-6, "probability"),
        false => (Scores::margins(values), f64::MIN..=f64::MAX, "margin"),
    };
    if let Some(value) = scores.values().iter().find(|value| !allowed.contains(value)) {
        return Err(Failure(format!("it returned {value} as a {kind}")));
    }
    let Some(classes) = &predicted.classes else { return Ok(scores) };
    Ok(scores.with_predictions(check::flags(classes, rows, "the result of `predict`", "rows")?))
}
