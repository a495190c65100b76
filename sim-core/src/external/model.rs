//! An external method as a model.

use ndarray::ArrayView2;

use super::call::{Call, HostedModel, Predicted, blame, host, training_offers};
use super::check;
use super::method::External;
use crate::data::take_columns;
use crate::method::Family;
use crate::model::{Fit, Fitted, Model};
use crate::{Failure, Scores};

impl Model for External {
    fn fit(&self, fit: &Fit) -> Result<Box<dyn Fitted>, Failure> {
        let x = take_columns(fit.training.x.view(), fit.features);
        let rows = Some((x.view(), &fit.training.y[..]));
        let (offers, context) = (training_offers(fit.training, fit.features), fit.context);
        let call = Call { method: self, stage: <dyn Model>::NAME, rows, offers, context };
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
