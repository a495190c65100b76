//! An external method as a resampler.

use std::collections::HashMap;
use std::hash::{Hash, Hasher};
use std::ops::Range;

use ndarray::Array2;
use rand::seq::IndexedRandom;

use super::call::{run, training_offers};
use super::check;
use super::method::External;
use crate::data::take_rows;
use crate::resample::Resampler;
use crate::{Context, Failure, Resampled, Sample, Seed, Training};

impl Resampler for External {
    fn resample(&self, sample: &Training, context: &Context) -> Result<Resampled, Failure> {
        let offers = training_offers(sample, &Vec::from_iter(0..sample.x.ncols()));
        run::<dyn Resampler, _>(self, Some(sample), offers, context, |returned| {
            let [x, y] = &returned[..] else {
                return Err(check::wrong_count("`x` and `y`", &returned));
            };
            let (found, given) = (x.ncols(), sample.x.ncols());
            if found != given {
                return Err(Failure(format!("it returned {found} columns, and was given {given}")));
            }
            let mut resampled = kept_and_new(sample, x, &check::rows(x, y)?);
            restore_levels(sample, &mut resampled, context.seed.child("levels"));
            Ok(resampled)
        })
    }
}

/// A row's values and its label.
#[derive(PartialEq)]
struct Row<'a>(&'a [f64], bool);

// Its values are finite.
impl Eq for Row<'_> {}

impl Hash for Row<'_> {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        // Adding zero gives -0 the bits of 0, which it equals.
        self.0.iter().for_each(|value| hasher.write_u64((value + 0.0).to_bits()));
    }
}

fn rows<'a>(x: &'a Array2<f64>, y: &'a [bool]) -> impl Iterator<Item = Row<'a>> {
    let rows = x.as_slice().expect("row-major").chunks_exact(x.ncols());
    rows.zip(y).map(|(values, &label)| Row(values, label))
}

/// Sorts returned rows into those of `sample` and new ones. Identical rows of `sample` are
/// matched in turn, so that each keeps its group.
fn kept_and_new(sample: &Sample, x: &Array2<f64>, y: &[bool]) -> Resampled {
    let mut given: HashMap<Row, (Vec<usize>, usize)> = HashMap::with_capacity(sample.y.len());
    for (position, row) in rows(&sample.x, &sample.y).enumerate() {
        given.entry(row).or_default().0.push(position);
    }
    let (mut kept, mut new) = (Vec::new(), Vec::new());
    for (position, row) in rows(x, y).enumerate() {
        match given.get_mut(&row) {
            Some((positions, matched)) => {
                kept.push(positions[*matched % positions.len()]);
                *matched += 1;
            }
            None => new.push(position),
        }
    }
    let labels = new.iter().map(|&row| y[row]).collect();
    Resampled { kept, synthetic: take_rows(x.view(), &new), labels }
}

/// Gives each new row one level of each category: that of its highest column, or for a flag 1 above
/// one half. Tied levels are drawn in the proportions that they have in the row's class.
fn restore_levels(sample: &Sample, resampled: &mut Resampled, seed: Seed) {
    let stream = &mut seed.stream();
    for run in sample.categories.iter() {
        let counts = level_counts(sample, run);
        for (mut row, &label) in resampled.synthetic.outer_iter_mut().zip(&resampled.labels) {
            let values = &mut row.as_slice_mut().expect("row-major")[run.clone()];
            if let [flag] = values {
                *flag = f64::from(*flag > 0.5);
                continue;
            }
            let highest = values.iter().copied().fold(f64::NEG_INFINITY, f64::max);
            let tied = Vec::from_iter((0..values.len()).filter(|&it| values[it] == highest));
            let level = match tied.choose_weighted(stream, |&it| counts[usize::from(label)][it]) {
                Ok(&level) => level,
                Err(_) => *tied.choose(stream).expect("some column is the highest"),
            };
            values.fill(0.0);
            values[level] = 1.0;
        }
    }
}

/// For each class, how many rows have each level of the category in the columns `run`.
fn level_counts(sample: &Sample, run: &Range<usize>) -> [Vec<u32>; 2] {
    let mut counts = [vec![0; run.len()], vec![0; run.len()]];
    for Row(values, label) in rows(&sample.x, &sample.y) {
        for (count, &value) in counts[usize::from(label)].iter_mut().zip(&values[run.clone()]) {
            *count += u32::from(value == 1.0);
        }
    }
    counts
}

#[cfg(test)]
mod tests {
    use ndarray::array;

    use super::*;

    #[test]
    fn unchanged_rows_are_kept_in_any_order() {
        let given = array![[0.0], [1.0], [1.0], [2.0]];
        let sample = Sample::new(given, vec![true, false, false, true]).unwrap();
        let x = array![[2.0], [1.5], [1.0], [-0.0], [1.0], [1.0], [2.0]];
        let found = kept_and_new(&sample, &x, &[true, true, false, true, false, false, false]);
        assert_eq!(found.kept, [3, 1, 0, 2, 1]);
        assert_eq!((found.synthetic, found.labels), (array![[1.5], [2.0]], vec![true, false]));
    }

    #[test]
    fn new_rows_get_valid_levels_and_keep_their_numbers() {
        let given = array![[0.3, 1.0, 0.0, 0.0, 1.0], [0.1, 0.0, 1.0, 0.0, 0.0]];
        let sample = Sample::new(given, vec![true, false]).unwrap();
        let sample = Sample { categories: [1..2, 2..5].into(), ..sample };
        let synthetic = array![[0.7, 0.6, 0.3, 0.4, 0.3], [0.2, 0.5, 0.0, 0.0, 0.0]];
        let mut resampled = Resampled { kept: vec![], synthetic, labels: vec![true, true] };
        restore_levels(&sample, &mut resampled, Seed::new(1));
        let valid = array![[0.7, 1.0, 0.0, 1.0, 0.0], [0.2, 0.0, 0.0, 0.0, 1.0]];
        assert_eq!(resampled.synthetic, valid);
    }
}
