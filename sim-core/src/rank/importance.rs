//! Any model with importances, as a ranking.

use std::sync::Arc;

use super::Ranking;
use crate::method::{Entry, Family};
use crate::model::{Fit, Model, Training};
use crate::{Context, Extent, Failure, Footprint};

struct Importance(Arc<dyn Model>);

pub(super) fn entries() -> impl Iterator<Item = Entry<dyn Ranking>> {
    <dyn Model>::registry()
        .iter()
        .filter(|entry| entry.build(&Default::default()).is_ok_and(|model| model.has_importance()))
        .map(|entry| entry.adapt::<dyn Ranking>(|model| Arc::new(Importance(model))))
}

impl Ranking for Importance {
    fn scores(&self, training: &Training, context: &Context) -> Result<Vec<f64>, Failure> {
        let features: Vec<usize> = (0..training.x.ncols()).collect();
        let fitted = self.0.fit(&Fit { training, features: &features, previous: None, context })?;
        fitted.importance()?.ok_or_else(|| Failure("the model gave no importances".to_owned()))
    }

    fn footprint(&self, input: Extent) -> Footprint {
        self.0.footprint(input)
    }
}
