//! What is kept of one cell's rows.

use foldhash::HashMap;

use crate::stats::Moments;

/// The rows of one cell, by ascending replicate. Lists are summed as they are read, so that they
/// cost no memory by the row.
#[derive(Clone, Debug, Default)]
pub(crate) struct Rows {
    pub replicates: Vec<u32>,
    /// One list for each metric that was read.
    pub values: Vec<Vec<f64>>,
    /// The same, with an entry for each split of each row.
    pub folds: Vec<Vec<f64>>,
    /// The training rows and the test rows of those splits, in all.
    pub split_sizes: [usize; 2],
    pub failed: usize,
    pub fallbacks: usize,
    /// What its first failed row says.
    pub failure: Option<String>,
    /// What its first row with a fallback says.
    pub fallback: Option<String>,
    /// Each size tried, ascending, and the replicates' F1 there.
    pub curve: Vec<(usize, Moments)>,
    /// The number of splits that chose each feature.
    pub chosen: HashMap<Box<str>, usize>,
    /// The number of splits that chose features.
    pub selections: usize,
}

impl Rows {
    /// In a study that runs to a precision, whose metric is read last: that metric's values up to
    /// the first replicate that is not done.
    pub fn deciding_values(&self) -> &[f64] {
        let done = (0..).zip(&self.replicates).take_while(|(next, it)| next == *it).count();
        self.values.last().map_or(&[], |values| &values[..done])
    }

    /// Takes in the points of all the splits of one row, whose means count as one replicate.
    pub fn add_curves(&mut self, points: &mut [(usize, f64)]) {
        points.sort_by_key(|point| point.0);
        let mut at = 0;
        for same in points.chunk_by(|left, right| left.0 == right.0) {
            let size = same[0].0;
            at += self.curve[at..].iter().take_while(|known| known.0 < size).count();
            if self.curve.get(at).is_none_or(|known| known.0 != size) {
                self.curve.insert(at, (size, Moments::default()));
            }
            self.curve[at]
                .1
                .push(same.iter().map(|point| point.1).sum::<f64>() / same.len() as f64);
        }
    }

    /// Takes in the features that one split chose.
    pub fn add_selection<'a>(&mut self, names: impl Iterator<Item = &'a str>) {
        self.selections += 1;
        for name in names {
            match self.chosen.get_mut(name) {
                Some(count) => *count += 1,
                None => drop(self.chosen.insert(name.into(), 1)),
            }
        }
    }
}
