//! Recognises adjacent 0/1 columns that together code one category.

use std::ops::Range;

use super::coding::{Coded, Coding, Level, category};
use crate::cell::Cell;
use crate::grid::Grid;

/// What stands between a category's name and a level's, as in `ward_north`.
const SEPARATORS: [char; 6] = ['_', '.', '=', ':', ' ', '-'];

/// Columns are exclusive beyond chance if independent ones would share this many rows.
const CLASHES_EXPECTED: f64 = 7.0;

/// The level of the rows in which no column is 1.
const NONE: &str = "(none)";

/// The cells that mean "on", and those that mean "off".
pub(super) fn switches(grid: &Grid) -> [[Cell; 2]; 2] {
    let pair =
        |value, word| [Cell::number(value), grid.words.find(word).unwrap_or(Cell::number(value))];
    [pair(1.0, "true"), pair(0.0, "false")]
}

/// A set of rows, a bit each.
#[derive(Clone)]
struct RowSet(Vec<u64>);

impl RowSet {
    fn count(&self) -> usize {
        self.0.iter().map(|word| word.count_ones() as usize).sum()
    }

    fn first(&self) -> Option<usize> {
        let word = self.0.iter().position(|&word| word != 0)?;
        Some(word * 64 + self.0[word].trailing_zeros() as usize)
    }

    fn meets(&self, other: &Self) -> bool {
        self.0.iter().zip(&other.0).any(|(left, right)| left & right != 0)
    }

    /// Adds a set that it does not meet, or removes one that it holds.
    fn toggle(&mut self, other: &Self) {
        self.0.iter_mut().zip(&other.0).for_each(|(left, right)| *left ^= right);
    }
}

struct Search<'a> {
    names: Vec<&'a str>,
    /// For each feature that may be part of a category, the rows in which it is on.
    ones: Vec<Option<RowSet>>,
    rows: usize,
}

/// Replaces each run of `features` that codes a category by that category. `may_join` says which
/// columns hold only [`switches`], and are not spoken of by an option.
pub(super) fn join(
    features: Vec<Coded>,
    may_join: &[bool],
    grid: &Grid,
    rows: &[usize],
) -> Vec<Coded> {
    let columns: Vec<usize> = features.iter().map(|it| it.coding.columns()[0]).collect();
    let ([on, _], empty) = (switches(grid), RowSet(vec![0; rows.len().div_ceil(64)]));
    let mut ones: Vec<_> = columns.iter().map(|&it| may_join[it].then(|| empty.clone())).collect();
    let mut sets: Vec<_> =
        ones.iter_mut().zip(&columns).filter_map(|(set, &it)| Some((set.as_mut()?, it))).collect();
    for (position, &row) in rows.iter().enumerate() {
        for (set, column) in &mut sets {
            set.0[position / 64] |=
                u64::from(on.contains(&grid.cell(row, *column))) << (position % 64);
        }
    }
    let names = columns.iter().map(|&column| grid.columns[column].name.as_str()).collect();
    let mut search = Search { names, ones, rows: rows.len() };
    let mut joined: Vec<(Range<usize>, Coded)> = Vec::new();
    for find in [Search::named_alike, Search::complete] {
        for run in find(&search, &empty) {
            joined.push((run.clone(), search.category(run.clone(), &columns, on, &empty)));
            search.ones[run].fill(None);
        }
    }
    let mut features: Vec<Option<Coded>> = features.into_iter().map(Some).collect();
    let mut taken: foldhash::HashSet<String> =
        search.names.iter().map(|&it| it.to_owned()).collect();
    for (run, mut coded) in joined {
        if !taken.insert(coded.feature.name.clone()) {
            coded.feature.name = search.span_name(&run);
        }
        features[run.clone()].fill_with(|| None);
        features[run.start] = Some(coded);
    }
    features.into_iter().flatten().collect()
}

impl Search<'_> {
    /// Runs of all the adjacent columns with one prefix, of which no row has two on.
    fn named_alike(&self, empty: &RowSet) -> Vec<Range<usize>> {
        let (mut runs, mut start, mut free) = (Vec::new(), 0, 0);
        while start < self.names.len() {
            let name = self.names[start];
            let prefixes = name.match_indices(SEPARATORS).map(|(end, _)| &name[..=end]);
            let starts_here =
                |prefix: &&str| start == free || !self.names[start - 1].starts_with(prefix);
            let run_of = |prefix| {
                start
                    ..start
                        + self.names[start..].iter().take_while(|it| it.starts_with(prefix)).count()
            };
            match prefixes.filter(starts_here).map(run_of).find(|run| self.is_exclusive(run, empty))
            {
                Some(run) => {
                    (start, free) = (run.end, run.end);
                    runs.push(run);
                }
                None => start += 1,
            }
        }
        runs
    }

    fn is_exclusive(&self, run: &Range<usize>, empty: &RowSet) -> bool {
        let mut union = empty.clone();
        for ones in &self.ones[run.clone()] {
            match ones {
                Some(ones) if !union.meets(ones) => union.toggle(ones),
                _ => return false,
            }
        }
        let clashes = self.expected_clashes(run);
        clashes >= CLASHES_EXPECTED || (clashes > 0.0 && union.count() == self.rows)
    }

    /// Runs in which every row has exactly one column on, whatever their names.
    fn complete(&self, empty: &RowSet) -> Vec<Range<usize>> {
        let (mut runs, mut start, mut union) = (Vec::new(), 0, empty.clone());
        for (last, ones) in self.ones.iter().enumerate() {
            let Some(ones) = ones else {
                (start, union) = (last + 1, empty.clone());
                continue;
            };
            while union.meets(ones) {
                union.toggle(self.ones[start].as_ref().expect("it is in the run"));
                start += 1;
            }
            union.toggle(ones);
            // Without a name to go by, a column of zeros at either end is no part of the run.
            if ones.first().is_some() && union.count() == self.rows {
                let is_zero =
                    |&it: &usize| self.ones[it].as_ref().and_then(RowSet::first).is_none();
                start += (start..last).take_while(is_zero).count();
                let run = start..last + 1;
                // Of thousands of numbered markers, some neighbours are each other's opposite.
                let is_numbered = self.names[last].ends_with(|it: char| it.is_ascii_digit());
                let used = self.counts(&run).filter(|&count| count > 0.0).count();
                if (used > 2 || !is_numbered) && self.expected_clashes(&run) >= CLASHES_EXPECTED {
                    runs.push(run);
                    (start, union) = (last + 1, empty.clone());
                }
            }
        }
        runs
    }

    fn counts(&self, run: &Range<usize>) -> impl Iterator<Item = f64> {
        self.ones[run.clone()].iter().flatten().map(|ones| ones.count() as f64)
    }

    /// How often two of the columns would be on in one row, if they were independent.
    fn expected_clashes(&self, run: &Range<usize>) -> f64 {
        let (sum, squares) =
            self.counts(run).fold((0.0, 0.0), |all, it| (all.0 + it, all.1 + it * it));
        (sum * sum - squares) / 2.0 / self.rows as f64
    }

    fn span_name(&self, run: &Range<usize>) -> String {
        format!("{}..{}", self.names[run.start], self.names[run.end - 1])
    }

    /// What the names start with, up to a separator if there is one. Numbered names have none.
    fn prefix(&self, run: &Range<usize>) -> &str {
        let names = &self.names[run.clone()];
        let mut prefix = names[0];
        while !prefix.is_empty() && !names.iter().all(|it| it.starts_with(prefix) && *it != prefix)
        {
            prefix = &prefix[..prefix.floor_char_boundary(prefix.len() - 1)];
        }
        match prefix.rfind(SEPARATORS) {
            Some(end @ 1..) => &prefix[..=end],
            _ if prefix.trim_end_matches(|it: char| it.is_ascii_digit()).len() < 3 => "",
            _ => prefix,
        }
    }

    fn category(
        &self,
        run: Range<usize>,
        columns: &[usize],
        on: [Cell; 2],
        empty: &RowSet,
    ) -> Coded {
        let prefix = self.prefix(&run);
        let name = match prefix.trim_end_matches(SEPARATORS) {
            "" => self.span_name(&run),
            name => name.to_owned(),
        };
        let mut rest = empty.clone();
        (0..self.rows).for_each(|row| rest.0[row / 64] |= 1 << (row % 64));
        let level = |name: &str, column, ones: &RowSet| Level {
            name: name.to_owned(),
            rows: ones.count(),
            source: (column, ones.first()),
        };
        let mut levels = Vec::new();
        for member in run.clone() {
            let ones = self.ones[member].as_ref().expect("it is in the run");
            rest.toggle(ones);
            levels.push(level(&self.names[member][prefix.len()..], Some(columns[member]), ones));
        }
        levels.push(level(NONE, None, &rest));
        levels.retain(|level| level.rows > 0);
        let (feature, values) = category(&name, levels, |source| source.1);
        let values: foldhash::HashMap<_, _> =
            values.into_iter().map(|(it, value)| (it.0, value)).collect();
        let value_of = |column| values.get(&column).copied().unwrap_or(f64::NAN);
        let columns = columns[run].iter().map(|&column| (column, value_of(Some(column)))).collect();
        let coding = Coding::OneHot { columns, on, otherwise: value_of(None) };
        Coded { feature, coding, is_kept: false, is_plain: false }
    }
}
