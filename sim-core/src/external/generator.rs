//! An external function as a generator.
//!
//! Further rows come from further calls with the same arguments and `population_seed`, and other
//! seeds. Asking for another `n` would be quicker, but a population may depend on its `n`.

use std::ops::Range;
use std::sync::{Arc, Mutex, PoisonError};

use ndarray::{Array2, Axis, s};

use super::call::{blame, run, seed_number};
use super::method::External;
use super::{check, drift};
use crate::data::{class_counts, take_columns, take_rows};
use crate::generate::{Generator, Population};
use crate::random::permutation;
use crate::{Context, Dataset, Failure, Feature, Seed, Shape};

impl Generator for External {
    fn shape(&self) -> Shape {
        let untried = Shape { rows: 0, features: 0, informative: None, positives: 0, ir: 1.0 };
        self.shape.unwrap_or(untried)
    }

    fn generate(&self, context: &Context) -> Result<Dataset, Failure> {
        Ok(self.flagged(self.draw(context.seed, context)?))
    }

    fn population(&self, context: &Context) -> Result<Box<dyn Population>, Failure> {
        Ok(Box::new(FurtherDraws::new(self, context)?))
    }
}

impl External {
    /// One call from the seed of `context`. `population` is the seed of the replicate's data.
    fn draw(&self, population: Seed, context: &Context) -> Result<Dataset, Failure> {
        let number = seed_number(population.child("population"));
        let offers = vec![("population_seed", vec![number.into()])];
        run::<dyn Generator, _>(self, None, offers, context, |returned| {
            let (x, y, truth) = match &returned[..] {
                [x, y] => (x, y, None),
                [x, y, truth] => (x, y, Some(truth)),
                _ => {
                    return Err(check::wrong_count(
                        "`x`, `y` and perhaps `informative`",
                        &returned,
                    ));
                }
            };
            let y = check::rows(x, y)?;
            let truth = truth.map(|it| check::flags(it, x.ncols(), "`informative`", "features"));
            let truth = truth.transpose()?;
            // Unshuffled, a method that favours early columns would find the informative ones.
            let order = match truth {
                Some(_) => permutation(x.ncols(), &mut population.child("columns").stream()),
                None => (0..x.ncols()).collect(),
            };
            let feature = |&column: &usize| Feature {
                informative: truth.as_ref().map(|truth| truth[column]),
                ..Feature::numeric(format!("x{}", column + 1))
            };
            let features = order.iter().map(feature).collect();
            Ok(Dataset::unchecked(take_columns(x.view(), &order).into_owned(), y, features))
        })
    }

    fn flagged(&self, data: Dataset) -> Dataset {
        data.with_flags(|feature| self.numeric.iter().any(|it| it == "*" || *it == feature.name))
    }
}

/// A replicate's draws after its training rows, as one endless sample.
struct FurtherDraws {
    method: External,
    seed: Seed,
    /// The training rows, as the function returned them.
    training: Dataset,
    /// Their features, with flags.
    features: Arc<[Feature]>,
    /// The column of each flag, and the value above which it is set.
    flags: Vec<(usize, f64)>,
    progress: Mutex<Progress>,
}

#[derive(Default)]
struct Progress {
    /// The number of rows up to the end of each draw that has been made.
    ends: Vec<usize>,
    /// The last draw with its number, since the next block of rows may start in it.
    last: Option<(usize, Arc<Dataset>)>,
}

impl FurtherDraws {
    fn new(method: &External, context: &Context) -> Result<Self, Failure> {
        let training = method.draw(context.seed, context)?;
        let features = method.flagged(training.clone()).features;
        let middle = |column: usize| {
            let values = training.x.column(column).into_iter().copied();
            values.clone().fold(f64::MAX, f64::min).midpoint(values.fold(f64::MIN, f64::max))
        };
        let flags = (0..features.len()).filter(|&column| features[column].levels.is_some());
        let flags = flags.map(|column| (column, middle(column))).collect();
        let (method, seed, progress) = (method.clone(), context.seed, Mutex::default());
        Ok(Self { method, seed, training, features, flags, progress })
    }

    /// One draw as the function returned it, in an order of which any start is a fair sample.
    fn draw(&self, number: usize, context: &Context) -> Result<Dataset, Failure> {
        let seed = self.seed.nth("further draw", number);
        let data = context.nested(seed, |context| self.method.draw(self.seed, context))?;
        let refuse = |cause: &str| Err(blame(&self.method.call, Failure(cause.to_owned())));
        if data.features != self.training.features {
            return refuse(
                "its columns or its `informative` change with `seed`; draw them from a parameter \
                 `population_seed`",
            );
        }
        if data.x == self.training.x && data.y == self.training.y {
            return refuse("another `seed` gave the same rows, so there are none to test on");
        }
        Ok(data.take(&stratified_order(&data.y, seed.child("order"))))
    }

    /// The draw that holds the row at `position`, and that row's place in it.
    fn locate(&self, position: usize, context: &Context) -> Result<(Arc<Dataset>, usize), Failure> {
        let progress = || self.progress.lock().unwrap_or_else(PoisonError::into_inner);
        loop {
            let known = progress();
            let number = known.ends.partition_point(|&end| end <= position);
            let start = known.ends[..number].last().copied().unwrap_or(0);
            let last = known.last.clone().filter(|(last, _)| *last == number);
            drop(known);
            let data = match last {
                Some((_, data)) => data,
                None => Arc::new(self.draw(number, context)?),
            };
            let (mut known, end) = (progress(), start + data.y.len());
            known.last = Some((number, Arc::clone(&data)));
            if known.ends.len() == number {
                known.ends.push(end);
            } else if known.ends[number] != end {
                let cause = "it is not deterministic: one seed gave two numbers of rows";
                return Err(blame(&self.method.call, Failure(cause.to_owned())));
            }
            if position < end {
                return Ok((data, position - start));
            }
        }
    }
}

impl Population for FurtherDraws {
    fn sample(&self, rows: Range<usize>, context: &Context) -> Result<Dataset, Failure> {
        let (mut x, mut y) = (Array2::zeros((0, self.features.len())), Vec::new());
        while y.len() < rows.len() {
            let (data, first) = self.locate(rows.start + y.len(), context)?;
            let end = data.y.len().min(first + rows.len() - y.len());
            x.append(Axis(0), data.x.slice(s![first..end, ..])).expect("the columns were checked");
            y.extend(&data.y[first..end]);
        }
        for &(column, middle) in &self.flags {
            // A third value, which the training rows lack, counts as the nearer of their two.
            x.column_mut(column).mapv_inplace(|value| f64::from(value > middle));
        }
        Ok(Dataset::unchecked(x, y, Arc::clone(&self.features)))
    }
}

/// The rows in a random order, in which each class is spread evenly.
fn stratified_order(y: &[bool], seed: Seed) -> Vec<usize> {
    let stream = &mut seed.stream();
    let (counts, offset) = (class_counts(y), crate::random::uniform(0.0, 1.0, stream));
    let mut places = [offset, 1.0 - offset];
    let place = |row: usize| {
        let class = usize::from(y[row]);
        places[class] += 1.0;
        ((places[class] - 1.0) / counts[class] as f64, row)
    };
    let mut placed: Vec<(f64, usize)> =
        permutation(y.len(), stream).into_iter().map(place).collect();
    placed.sort_by(|left, right| left.0.total_cmp(&right.0));
    placed.into_iter().map(|(_, row)| row).collect()
}

/// Whether the draws of a generator differ by more than samples of one population do, although
/// their `population_seed` is the same. Its test rows would then come from another problem.
///
/// # Errors
/// If it fails, or cannot give further rows for another reason.
pub fn population_moves(generator: &External) -> Result<bool, Failure> {
    /// About how many rows a first look takes, and the most values that any look holds.
    const ROWS: usize = 5000;
    const VALUES: usize = 2_000_000;

    let context = Context::new(Seed::new(0));
    let population = FurtherDraws::new(generator, &context)?;
    let (rows, columns) = population.training.x.dim();
    let look = |numbers: Range<usize>| {
        let most_rows = (VALUES / columns / numbers.len()).max(8);
        let start_of = |number| {
            let data = population.draw(number, &context)?;
            let kept = Vec::from_iter(0..most_rows.min(data.y.len()));
            Ok((take_rows(data.x.view(), &kept), data.y[..kept.len()].to_vec()))
        };
        let draws: Vec<_> = numbers.map(start_of).collect::<Result<_, Failure>>()?;
        Ok(drift::z_score(&draws, context.seed))
    };
    // The second look is at other draws, and is needed only where the first leaves doubt.
    let count = (ROWS / rows).clamp(10, 200);
    Ok(look(0..count)? > 2.0 && look(count..7 * count)? > 6.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_start_of_the_order_has_its_share_of_each_class() {
        let y = Vec::from_iter((0..200).map(|row| row < 20));
        let mut order = stratified_order(&y, Seed::new(1));
        for count in 1..=200 {
            let positives = order[..count].iter().filter(|&&row| y[row]).count();
            assert!((positives as f64 - count as f64 / 10.0).abs() <= 1.0);
        }
        order.sort_unstable();
        assert!(order.into_iter().eq(0..200));
    }
}
