//! What a model says of rows.

/// One score a row, where higher is more likely positive, and the classes that are predicted.
#[derive(Clone, Debug, PartialEq)]
pub struct Scores {
    values: Vec<f64>,
    are_probabilities: bool,
    own_predictions: Option<Vec<bool>>,
}

impl Scores {
    /// Probabilities, which predict positive above 0.5.
    pub fn probabilities(values: Vec<f64>) -> Self {
        Self { values, are_probabilities: true, own_predictions: None }
    }

    /// Margins, which predict positive above 0.
    pub fn margins(values: Vec<f64>) -> Self {
        Self { values, are_probabilities: false, own_predictions: None }
    }

    /// The same scores, from a model that predicts by a rule of its own.
    ///
    /// # Panics
    /// Unless there is one prediction for each score.
    pub fn with_predictions(self, predictions: Vec<bool>) -> Self {
        assert_eq!(predictions.len(), self.values.len(), "one prediction for each score");
        Self { own_predictions: Some(predictions), ..self }
    }

    /// The scores, of either kind.
    pub fn values(&self) -> &[f64] {
        &self.values
    }

    /// Whether the scores are probabilities, and not margins.
    pub fn are_probabilities(&self) -> bool {
        self.are_probabilities
    }

    /// Whether each row is predicted positive.
    pub fn predictions(&self) -> impl Iterator<Item = bool> {
        let threshold = if self.are_probabilities { 0.5 } else { 0.0 };
        self.values.iter().enumerate().map(move |(row, &score)| match &self.own_predictions {
            Some(predictions) => predictions[row],
            None => score > threshold,
        })
    }

    /// The same scores, which predict positive above `threshold`.
    pub(crate) fn cut_at(self, threshold: f64) -> Self {
        let predictions = self.values.iter().map(|&score| score > threshold).collect();
        self.with_predictions(predictions)
    }

    /// The scores of several sets of rows, one after another. They come from one kind of model.
    pub(crate) fn joined(parts: Vec<Self>) -> Self {
        let has_own = parts.iter().any(|part| part.own_predictions.is_some());
        Self {
            own_predictions: has_own.then(|| parts.iter().flat_map(Self::predictions).collect()),
            are_probabilities: parts.iter().all(Self::are_probabilities),
            values: parts.into_iter().flat_map(|part| part.values).collect(),
        }
    }
}
