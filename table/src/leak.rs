//! Finds features that give the class away.

use std::hash::BuildHasher;

use foldhash::fast::FixedState;
use foldhash::{HashMap, HashSet};
use ndarray::{ArrayView1, s};
use sim_core::Dataset;
use sim_core::data::class_counts;

/// A pattern counts only if random labels would give it in fewer tables than this.
const SIGNIFICANCE: f64 = 1e-3;

/// From this many levels on, a column is taken to name subjects rather than to recode the target.
const MANY_LEVELS: usize = 10;

/// How a feature gives the class away.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Leak {
    /// Each of its few values has one class.
    Recoding,
    /// It is missing in all of one class and none of the other.
    Missingness,
    /// Each of its many values has one class.
    SubjectCode,
    /// It is 1 in the last rows, which are all of one class.
    Marker,
    /// A number that a threshold divides into the classes. A real measurement may do that.
    Separation,
}

/// Whether rows with equal `values` have equal labels, beyond chance.
pub(crate) fn fixes_class(values: impl Iterator<Item = u64> + Clone, y: &[bool]) -> bool {
    let mut sizes = HashMap::<u64, usize>::default();
    values.clone().for_each(|value| *sizes.entry(value).or_default() += 1);
    is_pure(values.zip(y.iter().copied())) && Chance::new(y, 1).rules_out(sizes.into_values())
}

/// It stops at the first value with both classes, which in most columns is among the first rows.
fn is_pure(mut rows: impl Iterator<Item = (u64, bool)>) -> bool {
    let mut classes = HashMap::default();
    rows.all(|(value, class)| *classes.entry(value).or_insert(class) == class)
}

/// What labels that were drawn at random would do.
struct Chance {
    class_shares: [f64; 2],
    /// The number of columns that are tried.
    tries: usize,
}

impl Chance {
    fn new(y: &[bool], tries: usize) -> Self {
        Self { class_shares: class_counts(y).map(|count| count as f64 / y.len() as f64), tries }
    }

    /// Whether sets of rows of these sizes would hardly ever have one class each.
    fn rules_out(&self, sizes: impl Iterator<Item = usize>) -> bool {
        // In order, so that the product is the same in every run.
        let mut sizes: Vec<usize> = sizes.filter(|&size| size > 1).collect();
        sizes.sort_unstable();
        let one_class =
            |size: usize| self.class_shares.iter().map(|&it| libm::pow(it, size as f64)).sum();
        sizes.into_iter().map::<f64, _>(one_class).product::<f64>() * (self.tries as f64)
            < SIGNIFICANCE
    }
}

/// What one pass over a table shows of a feature, for each class.
#[derive(Clone, Copy)]
struct Spread {
    least: [f64; 2],
    most: [f64; 2],
    missing: [usize; 2],
}

/// The search for leaks among the training rows of one table.
pub(crate) struct Search<'a> {
    data: &'a Dataset,
    y: &'a [bool],
    class_sizes: [usize; 2],
    chance: Chance,
    spreads: Vec<Spread>,
}

impl<'a> Search<'a> {
    pub fn new(data: &'a Dataset) -> Self {
        let y = &data.y[..data.y.len() - data.test_rows];
        let empty =
            Spread { least: [f64::INFINITY; 2], most: [f64::NEG_INFINITY; 2], missing: [0; 2] };
        let mut spreads = vec![empty; data.features.len()];
        let rows = data.x.as_slice().expect("row-major").chunks_exact(spreads.len());
        for (row, class) in rows.zip(y.iter().map(|&label| usize::from(label))) {
            for (spread, &value) in spreads.iter_mut().zip(row) {
                spread.least[class] = spread.least[class].min(value);
                spread.most[class] = spread.most[class].max(value);
                spread.missing[class] += usize::from(value.is_nan());
            }
        }
        Self {
            data,
            y,
            class_sizes: class_counts(y),
            chance: Chance::new(y, spreads.len()),
            spreads,
        }
    }

    fn values(&self, feature: usize) -> ArrayView1<'a, f64> {
        self.data.x.slice(s![..self.y.len(), feature])
    }

    /// `is_last` says that the feature is the file's last column, where `resample` puts its marker.
    pub fn leak(&self, feature: usize, is_last: bool) -> Option<Leak> {
        let Spread { least, most, missing } = self.spreads[feature];
        let is_number = self.data.features[feature].levels.is_none();
        let class_of = |row: usize| Some(u64::from(self.y[row]));
        let is_telling = || self.chance.rules_out(self.level_sizes(class_of).into_iter());
        let [negatives, positives] = self.class_sizes;
        if [[negatives, 0], [0, positives]].contains(&missing) && is_telling() {
            return Some(Leak::Missingness);
        }
        let is_known = (0..2).all(|class| missing[class] * 2 <= self.class_sizes[class]);
        let separates = is_known && (most[0] < least[1] || most[1] < least[0]);
        let is_two_valued = separates && least == most;
        match self.pure_levels(feature, is_known) {
            Some(MANY_LEVELS..) if !is_number || !separates || self.comes_in_runs(feature) => {
                Some(Leak::SubjectCode)
            }
            Some(_) if !is_number || !separates || is_two_valued => Some(Leak::Recoding),
            _ if self.is_marker(feature, is_last) => Some(Leak::Marker),
            _ => (is_number && separates && is_telling()).then_some(Leak::Separation),
        }
    }

    /// The number of a feature's values, if each has one class beyond chance. Fractions are
    /// measurements. If most values are known, the missing ones do not count.
    fn pure_levels(&self, feature: usize, is_known: bool) -> Option<usize> {
        let values = self.values(feature);
        let level = |row: usize| {
            Some(values[row]).filter(|it| !(is_known && it.is_nan())).map(f64::to_bits)
        };
        let is_whole = values.iter().all(|value| value.is_nan() || value.fract() == 0.0);
        let rows = (0..values.len()).filter_map(|row| Some((level(row)?, self.y[row])));
        let sizes = (is_whole && is_pure(rows)).then(|| self.level_sizes(level))?;
        let levels = sizes.len();
        self.chance.rules_out(sizes.into_iter()).then_some(levels)
    }

    /// The independent rows at each level. The rows of a group count once; so do identical rows
    /// among many levels, since every column of a doubled table fixes the class.
    fn level_sizes(&self, level: impl Fn(usize) -> Option<u64>) -> Vec<usize> {
        let rows = || (0..self.y.len()).filter_map(|row| Some((level(row)?, row)));
        let mut sizes = HashMap::<u64, usize>::default();
        rows().for_each(|(level, _)| *sizes.entry(level).or_default() += 1);
        if self.data.groups.is_some() || sizes.len() >= MANY_LEVELS {
            let unit = |row: usize| match &self.data.groups {
                Some(groups) => u64::from(groups[row]),
                None => FixedState::default().hash_one(self.data.x.row(row).mapv(f64::to_bits)),
            };
            let mut seen = HashSet::default();
            for (level, row) in rows() {
                let size = sizes.get_mut(&level).expect("it was counted");
                if *size > 1 && !seen.insert((level, unit(row))) {
                    *size -= 1;
                }
            }
        }
        sizes.into_values().collect()
    }

    /// Whether most rows repeat the value above them, as subjects' codes do in a file that is
    /// sorted by class.
    fn comes_in_runs(&self, feature: usize) -> bool {
        let values = self.values(feature);
        (1..values.len()).filter(|&row| values[row] == values[row - 1]).count() * 2 >= values.len()
    }

    fn is_marker(&self, feature: usize, is_last: bool) -> bool {
        let is_named = self.data.features[feature].name == "synthetic";
        let Some(levels) = self.data.features[feature].levels.as_ref().filter(|it| it.len() == 2)
        else {
            return false;
        };
        let (Some(one), true) = (levels.iter().position(|it| it == "1"), is_named || is_last)
        else {
            return false;
        };
        let values = self.values(feature);
        let marked = Vec::from_iter((0..values.len()).filter(|&row| values[row] == one as f64));
        let has_one_class = marked.iter().all(|&row| self.y[row] == self.y[marked[0]]);
        let are_last = marked.len() >= FEWEST_MARKED && marked[0] + marked.len() == values.len();
        has_one_class && (is_named || are_last)
    }
}

/// Fewer last rows may share a flag and a class by chance.
const FEWEST_MARKED: usize = 5;

impl Leak {
    /// What to tell the user about the feature called `name`.
    pub fn message(self, name: &str) -> String {
        const WAY_OUT: &str =
            "list it under `drop`, or under `keep` if it is known before the class is";
        match self {
            Self::Recoding => {
                format!("{name} gives the class away: each of its values has one class; {WAY_OUT}")
            }
            Self::Missingness => {
                format!("{name} gives the class away: it is missing in just one class; {WAY_OUT}")
            }
            Self::SubjectCode => format!(
                "{name} gives the class away: each of its many values has one class, as a subject's code has; make it the `group`, or list it under `drop` or `keep`"
            ),
            Self::Marker => format!(
                "{name} marks the rows that `resample` added, and so gives their class away; list it under `drop` or `keep`. Scores on a resampled table are too good either way: resample in a study, or with `select --resampler`"
            ),
            Self::Separation => format!("{name} separates the classes by itself; {WAY_OUT}"),
        }
    }
}
