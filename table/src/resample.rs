//! One resampler on a user's table.

use std::collections::BTreeSet;

use sim_core::{Context, Failure, Pipeline, Resampled, Seed, evaluate};

use crate::load::Table;
use crate::observed::Observed;

/// What [`Table::resample`] gives.
#[derive(Clone, Debug)]
pub struct Resampling {
    /// The rows that are kept, and the new ones in the table's own units and level codes.
    pub rows: Resampled,
    /// The fallbacks that the methods took.
    pub notes: BTreeSet<String>,
}

impl Table {
    /// Prepares the rows and applies the reducer and the resampler of `pipeline`, as a study does
    /// with its training rows. New rows have only values that their columns could hold.
    ///
    /// # Errors
    /// If the table has test rows, or a method fails.
    pub fn resample(
        &self,
        pipeline: &Pipeline,
        scale: bool,
        seed: Seed,
    ) -> Result<Resampling, Failure> {
        if self.data.test_rows > 0 {
            return Err(Failure(
                "test rows are never resampled; load the table without them".to_owned(),
            ));
        }
        let contexts = ["reducer", "resampler"].map(|stage| Context::new(seed.child(stage)));
        let mut rows = Failure::catch(pipeline.resampler.name(), || {
            let made = evaluate::resample(pipeline, self.data.whole(), scale, contexts.each_ref())?;
            let synthetic = made.transform.restore(made.resampled.synthetic.view());
            Ok(Resampled { synthetic, ..made.resampled })
        })?;
        for (position, mut values) in rows.synthetic.columns_mut().into_iter().enumerate() {
            if self.data.features[position].levels.is_none() && !values.is_empty() {
                let observed = Observed::new(self.data.x.column(position));
                match self.is_plain[position] {
                    true => values.mapv_inplace(|value| observed.snapped(value)),
                    false => values.mapv_inplace(|value| observed.valid(value)),
                }
            }
        }
        Ok(Resampling { rows, notes: contexts.into_iter().flat_map(Context::into_notes).collect() })
    }
}
