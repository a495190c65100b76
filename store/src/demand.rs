//! How many replicates each scenario wants, in a study that runs to a precision.

use arrow_array::cast::AsArray;
use arrow_array::types::Float64Type;
use arrow_schema::DataType;
use study::{Demand, Precision};

use crate::keys::{Locator, key_schema};
use crate::part::Part;
use crate::parts::visit_file;
use crate::{Ledger, Store, StoreError};

impl Store {
    /// A ledger of the rows that the study wants now, with none of them noted yet.
    pub(crate) fn blank_ledger(&self) -> Result<Ledger, StoreError> {
        let grid = self.snapshot.grid();
        Ok(match &self.snapshot.precision {
            None => Ledger::new(grid),
            Some(precision) => Ledger::with_demands(grid, &self.demands(precision)?),
        })
    }

    /// As [`Self::blank_ledger`], wanting every row that the study may yet come to want.
    pub(crate) fn widest_ledger(&self) -> Result<Ledger, StoreError> {
        let grid = self.snapshot.grid();
        let Some(precision) = &self.snapshot.precision else { return Ok(Ledger::new(grid)) };
        let mut demands = self.demands(precision)?;
        for demand in demands.iter_mut().filter(|demand| !demand.is_met) {
            demand.replicates = grid.replicates;
        }
        Ok(Ledger::with_demands(grid, &demands))
    }

    /// Damage is left for the caller's own reading to report.
    fn demands(&self, precision: &Precision) -> Result<Vec<Demand>, StoreError> {
        let (grid, locator) = (self.snapshot.grid(), Locator::new(&self.snapshot));
        let mut cells: Vec<Vec<Option<f64>>> = vec![Vec::new(); grid.scenarios * grid.pipelines];
        let columns = key_schema(Some((&precision.metric, DataType::Float64)));
        let mut visit = |part: &Part| {
            part.read(
                &columns,
                |_| true,
                |batch| {
                    let values = batch[precision.metric.as_str()].as_primitive::<Float64Type>();
                    for (row, value) in locator.locate(&batch).zip(values) {
                        let Some((slot, _)) = row else { continue };
                        let cell = &mut cells[slot.scenario * grid.pipelines + slot.pipeline];
                        cell.resize(cell.len().max(slot.replicate + 1), None);
                        // Any number is the maximum of itself and NaN, so a success beats a failure.
                        let known = cell[slot.replicate].get_or_insert(f64::NAN);
                        *known = known.max(value.unwrap_or(f64::NAN));
                    }
                    Ok(())
                },
            )
        };
        visit_file(&self.results_path(), &mut Vec::new(), &mut visit)?;
        self.each_part(&mut Vec::new(), visit)?;
        let demand = |scenario: &[Vec<Option<f64>>]| {
            let prefix = |cell: &Vec<Option<f64>>| cell.iter().map_while(|value| *value).collect();
            let prefixes: Vec<Vec<f64>> = scenario.iter().map(prefix).collect();
            precision.demand(grid.replicates, &Vec::from_iter(prefixes.iter().map(Vec::as_slice)))
        };
        Ok(cells.chunks(grid.pipelines).map(demand).collect())
    }
}
