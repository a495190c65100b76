//! The rarer class of a sample, and how many rows it lacks.

use ndarray::Array2;

use super::Resampled;
use super::synthetic::Synthetic;
use crate::data::{class_counts, rows_of_class, take_rows};
use crate::neighbours::{Neighbour, Neighbours, SharedSearch};
use crate::{Context, Failure, Training};

/// The label of the minority, and the counts of that class and of the other. Later in a chain, the
/// minority may no longer be the rarer.
pub(super) fn rarer_class(sample: &Training) -> (bool, usize, usize) {
    let (label, counts) = (sample.minority(), class_counts(&sample.y));
    (label, counts[usize::from(label)], counts[usize::from(!label)])
}

/// The rows that the minority lacks for `ratio`, to the nearest row.
pub(super) fn shortfall(sample: &Training, ratio: f64) -> usize {
    let (_, minority, majority) = rarer_class(sample);
    ((ratio * majority as f64).round() as usize).saturating_sub(minority)
}

/// What a method makes new rows from. It has at least two rows.
pub(super) struct Minority<'a> {
    pub sample: &'a Training,
    pub label: bool,
    /// The positions of its rows in the sample. A *member* is a position in this list.
    pub rows: Vec<usize>,
    /// Its rows' values.
    pub x: Array2<f64>,
    /// The number of minority neighbours that each row has.
    pub k: usize,
    /// The number of rows to make, at least 1.
    pub wanted: usize,
}

impl<'a> Minority<'a> {
    /// Adds the rows that `make` gives to `sample`, unless it already meets `ratio`.
    pub fn oversample(
        sample: &'a Training,
        (k, ratio): (usize, f64),
        context: &Context,
        make: impl FnOnce(&Self) -> Synthetic<'a>,
    ) -> Result<Resampled, Failure> {
        let wanted = shortfall(sample, ratio);
        if wanted == 0 {
            return Ok(Resampled::unchanged(sample));
        }
        let (label, count, _) = rarer_class(sample);
        if count < 2 {
            return Err(Failure(format!(
                "new rows need at least 2 minority rows to be made from, and there is {count}"
            )));
        }
        if count <= k {
            context.note(format!(
                "{count} minority rows are too few for k = {k}, so each has the other {} as neighbours",
                count - 1
            ));
        }
        let rows = rows_of_class(&sample.y, label);
        let x = take_rows(sample.x.view(), &rows);
        let synthetic =
            make(&Self { sample, label, rows, x, k: k.min(count - 1), wanted }).finish();
        let labels = vec![label; synthetic.nrows()];
        Ok(Resampled { synthetic, labels, ..Resampled::unchanged(sample) })
    }

    /// Every member.
    pub fn members(&self) -> Vec<usize> {
        (0..self.rows.len()).collect()
    }

    /// The `k` other members nearest to each of `members`.
    pub fn neighbours(&self, members: &[usize]) -> Neighbours {
        let search = self.sample.shared("in the minority", SharedSearch::default);
        search.within((self.x.view(), &self.members()), members, self.k)
    }

    /// How many of the `m` rows nearest to each of `members` are the majority's, and out of how
    /// many: a small sample has fewer than `m` other rows.
    pub fn rivals(&self, members: &[usize], m: usize, context: &Context) -> (Vec<usize>, usize) {
        let others = self.sample.y.len() - 1;
        if others < m {
            context.note(format!("a row has only {others} others as neighbours, not {m}"));
        }
        let neighbours = self.neighbours_in_sample(members, m.min(others));
        let is_rival = |it: &&Neighbour| self.sample.y[it.row] != self.label;
        (
            neighbours.iter().map(|near| near.iter().filter(is_rival).count()).collect(),
            m.min(others),
        )
    }

    /// The `count` other rows of the sample, of either class, nearest to each of `members`.
    pub fn neighbours_in_sample(&self, members: &[usize], count: usize) -> Neighbours {
        let search = self.sample.shared("in the sample", SharedSearch::default);
        search.within((self.sample.x.view(), &self.rows), members, count)
    }

    /// Room for the wanted rows.
    pub fn synthetic(&self) -> Synthetic<'a> {
        Synthetic::new(self.sample, self.wanted)
    }
}
