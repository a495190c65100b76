//! Any model with importances, as a ranking.

use std::sync::Arc;

use super::Ranking;
use crate::method::{Entry, Family};
use crate::model::{Fit, Model};
use crate::{Context, Extent, Failure, Footprint, Training};

struct Importance(Arc<dyn Model>);

pub(super) fn entries() -> impl Iterator<Item = Entry<dyn Ranking>> {
    <dyn Model>::registry()
        .iter()
        .filter(|entry| entry.build(&Default::default()).is_ok_and(|model| model.has_importance()))
        .map(|entry| entry.adapt::<dyn Ranking>(|model| Arc::new(Importance(model))))
}

impl Ranking for Importance {
    fn scores(&self, training: &Training, context: &Context) -> Result<Vec<f64>, Failure> {
        let columns: Vec<usize> = (0..training.x.ncols()).collect();
        let fitted = self.0.fit(&Fit { training, features: &columns, previous: None, context })?;
        fitted.feature_importance(training, &Vec::from_iter(0..training.features()))
    }

    fn footprint(&self, input: Extent) -> Footprint {
        self.0.footprint(input)
    }
}
