//! A random part of a table, drawn without replacement.

use ndarray::Array2;
use rand::seq::SliceRandom;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::ImbalanceRatio;
use crate::data::{MAX_FEATURES, MAX_ROWS, rows_of_class};
use crate::random::Stream;
use crate::split::rows_by_group;
use crate::{Dataset, Invalid, Seed, Shape};

/// The sizes that a user asks of a subsample.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
pub struct SubsampleSizes {
    /// Draw this many rows in each replicate, keeping the class shares unless `ir` is given.
    #[schemars(range(min = 4, max = MAX_ROWS))]
    pub n: Option<usize>,
    /// Draw this many features in each replicate.
    #[schemars(range(min = 1, max = MAX_FEATURES))]
    pub features: Option<usize>,
    /// Draw rows at this ratio of majority to minority in each replicate; without `n`, as many as
    /// the file allows.
    pub ir: Option<ImbalanceRatio>,
}

/// How many rows of each class and how many features to draw.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Subsample {
    negatives: usize,
    positives: usize,
    features: usize,
    /// The ratio asked for, which whole rows may only come near.
    ir: f64,
}

impl SubsampleSizes {
    /// The counts to draw from a table of shape `whole`, or `None` if they are the whole table.
    pub fn of(&self, whole: Shape) -> Result<Option<Subsample>, Invalid> {
        let (rows, features) = (whole.rows, self.features.unwrap_or(whole.features));
        for (key, asked, held, unit) in [
            ("n", self.n.unwrap_or(rows), rows, "rows"),
            ("features", features, whole.features, "features"),
        ] {
            if asked > held {
                let message = format!("`{key}` is {asked}, and the file has {held} {unit}");
                return Err(Invalid::at(key, message));
            }
        }
        let rare = whole.positives.min(rows - whole.positives);
        let common = rows - rare;
        let nearest = |count: f64| count.round() as usize;
        let (minority, majority) = match (self.n, self.ir) {
            (None, None) => (rare, common),
            (Some(n), ir) => {
                let minority = ir.unwrap_or(ImbalanceRatio(whole.ir)).minority(n);
                (minority, n - minority)
            }
            (None, Some(ImbalanceRatio(ir))) if ir > whole.ir => {
                (nearest(common as f64 / ir), common)
            }
            (None, Some(ImbalanceRatio(ir))) => (rare, nearest(rare as f64 * ir)),
        };
        if minority == 0 || minority > rare || majority > common {
            let message = format!(
                "this asks for {minority} minority and {majority} majority rows; \
                 the file has {rare} and {common}, and each class needs some"
            );
            return Err(Invalid::at(if self.ir.is_some() { "ir" } else { "n" }, message));
        }
        let (negatives, positives) =
            if whole.positives == rare { (majority, minority) } else { (minority, majority) };
        let ir = self.ir.map_or(majority as f64 / minority as f64, |ir| ir.0);
        let is_part = minority + majority < rows || features < whole.features;
        Ok(is_part.then_some(Subsample { negatives, positives, features, ir }))
    }
}

impl Subsample {
    /// Raised whenever the rows or features drawn change.
    pub const VERSION: u32 = 1;

    /// The sizes of what it draws.
    pub fn shape(&self) -> Shape {
        let Self { negatives, positives, features, ir } = *self;
        Shape { rows: negatives + positives, features, informative: None, positives, ir }
    }

    /// Draws from the table that it was sized for. Rows and features keep their order, and any rows
    /// that were given as test rows all stay.
    pub fn draw(&self, table: &Dataset, seed: Seed) -> Dataset {
        let stream = &mut seed.stream();
        let rows = self.rows(table, stream);
        let mut columns = choose((0..table.features.len()).collect(), self.features, stream);
        columns.sort_unstable();
        let value = |(row, column): (usize, usize)| table.x[[rows[row], columns[column]]];
        let x = Array2::from_shape_fn((rows.len(), columns.len()), value);
        let features = columns.iter().map(|&column| table.features[column].clone()).collect();
        let part = table.part(&rows);
        Dataset {
            groups: part.groups(),
            test_rows: table.test_rows,
            ..Dataset::unchecked(x, part.labels(), features)
        }
    }

    /// The positions in `table` of the rows that it draws, ascending.
    pub(crate) fn rows(&self, table: &Dataset, stream: &mut Stream) -> Vec<usize> {
        let y = table.own_labels();
        let mut rows = match &table.groups {
            Some(groups) => self.by_groups(y, &groups[..y.len()], stream),
            None => [(false, self.negatives), (true, self.positives)]
                .map(|(class, count)| choose(rows_of_class(y, class), count, stream))
                .concat(),
        };
        rows.sort_unstable();
        rows.extend(y.len()..table.y.len());
        rows
    }

    /// Takes groups in random order until each class has its rows, as a smaller study would have
    /// enrolled fewer subjects. Only the last group of a class is cut short.
    fn by_groups(&self, y: &[bool], groups: &[u32], stream: &mut Stream) -> Vec<usize> {
        let (mut groups, mut wanted) = (rows_by_group(groups), [self.negatives, self.positives]);
        groups.shuffle(stream);
        groups.iter_mut().for_each(|rows| rows.shuffle(stream));
        let is_wanted = |&row: &usize| {
            let wanted = &mut wanted[usize::from(y[row])];
            std::mem::replace(wanted, wanted.saturating_sub(1)) > 0
        };
        groups.into_iter().flatten().filter(is_wanted).collect()
    }
}

fn choose(mut all: Vec<usize>, count: usize, stream: &mut Stream) -> Vec<usize> {
    all.partial_shuffle(stream, count).0.to_vec()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Feature;
    use crate::data::class_counts;

    /// 100 rows of 6 features, whose values give their row and column. The first are positive.
    fn table(positives: usize) -> Dataset {
        let x = Array2::from_shape_fn((100, 6), |(row, column)| (10 * row + column) as f64);
        let features = Vec::from_iter((0..6).map(|column| Feature::numeric(column.to_string())));
        Dataset::new(x, (0..100).map(|row| row < positives).collect(), features).unwrap()
    }

    fn counts(positives: usize, n: Option<usize>, ir: Option<f64>) -> Result<[usize; 2], Invalid> {
        let sizes = SubsampleSizes { n, features: None, ir: ir.map(ImbalanceRatio) };
        let subsample = sizes.of(table(positives).shape())?.unwrap();
        Ok(class_counts(&subsample.draw(&table(positives), Seed::new(1)).y))
    }

    #[test]
    fn classes_get_the_sizes_asked_for() {
        assert_eq!(counts(20, Some(50), None), Ok([40, 10]));
        assert_eq!(counts(80, Some(50), None), Ok([10, 40]));
        assert_eq!(counts(20, Some(40), Some(1.0)), Ok([20, 20]));
        assert_eq!(counts(20, None, Some(2.0)), Ok([40, 20]));
        assert_eq!(counts(20, None, Some(8.0)), Ok([80, 10]));
    }

    #[test]
    fn groups_are_drawn_whole_and_given_test_rows_stay() {
        let table = table(20).with_groups((0..100).map(|row| row / 5).collect()).unwrap();
        let table = table.with_test_rows(10).unwrap();
        let sizes = SubsampleSizes { n: Some(45), features: None, ir: None };
        let part = sizes.of(table.shape()).unwrap().unwrap().draw(&table, Seed::new(1));
        let groups = part.groups.unwrap();
        assert!(groups.chunk_by(|left, right| left == right).all(|group| group.len() == 5));
        assert_eq!((groups.len(), part.test_rows, groups[45], groups[54]), (55, 10, 18, 19));
    }

    #[test]
    fn more_rows_than_a_class_has_are_refused() {
        let refusal = counts(20, Some(60), Some(1.0)).unwrap_err();
        assert!(
            refusal.message.contains("30 minority and 30 majority rows; the file has 20 and 80")
        );
    }

    #[test]
    fn all_the_rows_and_features_are_the_table_itself() {
        let sizes = SubsampleSizes { n: Some(100), features: Some(6), ir: None };
        assert_eq!(sizes.of(table(30).shape()), Ok(None));
    }

    #[test]
    fn values_keep_their_labels_and_names_and_seeds_differ() {
        let sizes = SubsampleSizes { n: Some(30), features: Some(3), ir: None };
        let subsample = sizes.of(table(20).shape()).unwrap().unwrap();
        let part = subsample.draw(&table(20), Seed::new(1));
        assert_eq!(part.shape(), subsample.shape());
        for ((row, column), &value) in part.x.indexed_iter() {
            assert_eq!(part.y[row], value < 200.0);
            assert_eq!(part.features[column].name, (value % 10.0).to_string());
        }
        assert_ne!(part.x, subsample.draw(&table(20), Seed::new(2)).x);
    }
}
