//! Gives each column its role, and turns the features' cells into values.

use foldhash::HashMap;
use sim_core::Feature;

use super::cell::{Cell, loose};
use super::classes::Classes;
use super::error::{Fault, counted, listed, quoted};
use super::grid::Grid;
use super::identifier::{self, Verdict};
use super::tally::Tally;
use super::{Column, ColumnReading, Options, Role, number};

/// How an option speaks of a column.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Mention {
    Not,
    ByPattern,
    Exactly,
}

pub(super) struct Columns {
    pub readings: Vec<ColumnReading>,
    pub features: Vec<Feature>,
    pub warnings: Vec<String>,
    /// Each categorical feature's position among the features, and its levels.
    levels: Vec<(usize, Vec<Cell>)>,
}

impl Columns {
    pub fn read(grid: &Grid, classes: &Classes, options: &Options) -> Result<Self, Fault> {
        let dropped = mentions(grid, &options.drop, "drop")?;
        let categorical = mentions(grid, &options.categorical, "categorical")?;
        let kept = mentions(grid, &options.keep, "keep")?;
        if dropped[classes.column] == Mention::Exactly {
            return Err(Fault::new("`drop` names the target").column(classes.column).key("drop"));
        }
        let (rows, all) = (&classes.rows[..], &Vec::from_iter(0..grid.lines.len()));
        let tallies = Tally::all(grid, rows);
        let in_file = if rows.len() == all.len() { tallies.clone() } else { Tally::all(grid, all) };
        let mut columns = Self {
            readings: Vec::new(),
            features: Vec::new(),
            warnings: Vec::new(),
            levels: Vec::new(),
        };
        let mut remarks = Vec::new();
        for (column, header) in grid.columns.iter().enumerate() {
            let values = Values { grid, rows, column, tally: tallies[column] };
            let role = if column == classes.column {
                Role::Target
            } else if dropped[column] != Mention::Not {
                Role::Dropped
            } else if values.tally.present() == 0 {
                Role::Empty
            } else {
                let is_wanted =
                    kept[column] != Mention::Not || categorical[column] == Mention::Exactly;
                let verdict = match is_wanted {
                    true => Verdict::Feature,
                    false => identifier::judge(grid, all, column, in_file[column]),
                };
                let is_declared = categorical[column] != Mention::Not;
                let is_left_out = matches!(verdict, Verdict::Identifier(_));
                // A column of measurements with a stray word looks like an identifier, too.
                if !is_declared && !header.is_nominal && !identifier::is_named_so(grid, column) {
                    values.check_words()?;
                }
                remarks.push((verdict, column));
                if is_left_out {
                    Role::Identifier
                } else {
                    columns.add_feature(&values, is_declared)?
                }
            };
            let missing = rows.len() - values.tally.present();
            columns.readings.push(ColumnReading { name: header.name.clone(), role, missing });
        }
        columns.warn(grid, remarks);
        if columns.features.is_empty() {
            let reasons = columns.warnings.iter().map(|warning| format!("; {warning}"));
            return Err(Fault::new(format!(
                "no column is left to be a feature{}",
                String::from_iter(reasons)
            )));
        }
        Ok(columns)
    }

    fn add_feature(&mut self, values: &Values, is_declared: bool) -> Result<Role, Fault> {
        let Values { grid, rows, column, tally } = *values;
        let header = &grid.columns[column];
        header.doubt.clone().map_or(Ok(()), Err)?;
        if !is_declared && !header.is_nominal && tally.words == 0 {
            values.check_finite()?;
            self.features.push(Feature::numeric(&header.name));
            return Ok(Role::Numeric);
        }
        let counts = grid.distinct(rows, column);
        if !is_declared && !header.is_nominal {
            values.check_spellings(&counts)?;
        }
        let levels: Vec<_> = counts.into_iter().map(|(level, _)| level).collect();
        let names = levels.iter().map(|&level| grid.words.text(level).into_owned());
        let feature = Feature { levels: Some(names.collect()), ..Feature::numeric(&header.name) };
        let role = Role::Categorical(levels.len());
        self.levels.push((self.features.len(), levels));
        self.features.push(feature);
        Ok(role)
    }

    /// One warning for each kind of remark, however many columns it is about.
    fn warn(&mut self, grid: &Grid, remarks: Vec<(Verdict, usize)>) {
        let mut kinds: Vec<(Verdict, Vec<String>)> = Vec::new();
        for (verdict, column) in remarks.into_iter().filter(|(it, _)| *it != Verdict::Feature) {
            let name = quoted(&grid.columns[column].name);
            match kinds.iter_mut().find(|(kind, _)| *kind == verdict) {
                Some((_, names)) => names.push(name),
                None => kinds.push((verdict, vec![name])),
            }
        }
        for (verdict, names) in kinds {
            self.warnings.extend(verdict.warning(&listed(names.into_iter())));
        }
    }

    /// The features' values in `rows`, row-major, in the memory that held the grid's cells.
    pub fn extract(&self, grid: &mut Grid, rows: &[usize]) -> Vec<f64> {
        let (width, count) = (grid.columns.len(), self.features.len());
        let positions: Vec<_> =
            (0..width).filter(|&it| self.readings[it].role.is_feature()).collect();
        let runs: Vec<_> = positions.chunk_by(|left, right| left + 1 == *right).collect();
        let code = |(code, &level): (usize, &Cell)| (level, Cell::number(code as f64));
        let codes: Vec<(usize, HashMap<_, _>)> = (self.levels.iter())
            .map(|(feature, levels)| (*feature, levels.iter().enumerate().map(code).collect()))
            .collect();
        let (mut cells, mut end) = (std::mem::take(&mut grid.cells), 0);
        for &row in rows {
            for run in &runs {
                let start = row * width + run[0];
                cells.copy_within(start..start + run.len(), end);
                end += run.len();
            }
            for (feature, codes) in &codes {
                let cell = &mut cells[end - count + feature];
                *cell = codes.get(cell).copied().unwrap_or(Cell::MISSING);
            }
        }
        cells.truncate(end);
        cells.shrink_to_fit();
        cells.into_iter().map(Cell::value).collect()
    }
}

fn mentions(grid: &Grid, list: &[Column], key: &'static str) -> Result<Vec<Mention>, Fault> {
    let mut mentions = vec![Mention::Not; grid.columns.len()];
    let exact: HashMap<_, _> = match list.is_empty() {
        true => HashMap::default(),
        false => grid
            .columns
            .iter()
            .zip(0..)
            .map(|(header, position)| (header.name.as_str(), position))
            .collect(),
    };
    for column in list {
        let mut is_found = false;
        if let Column::Name(name) = column {
            if let Some(&position) = exact.get(name.as_str()) {
                mentions[position] = Mention::Exactly;
                continue;
            }
            if name.contains('*') {
                let pattern = loose(name);
                for (mention, header) in mentions.iter_mut().zip(&grid.columns) {
                    if matches(&pattern, &loose(&header.name)) {
                        is_found = true;
                        if *mention == Mention::Not {
                            *mention = Mention::ByPattern;
                        }
                    }
                }
            }
        }
        if !is_found {
            mentions[grid.position(column, key)?] = Mention::Exactly;
        }
    }
    Ok(mentions)
}

/// Whether `name` fits `pattern`, which has at least one `*`.
fn matches(pattern: &str, name: &str) -> bool {
    let mut parts = pattern.split('*');
    let (first, last) = (parts.next().unwrap_or_default(), parts.next_back().unwrap_or_default());
    let middle = name.strip_prefix(first).and_then(|rest| rest.strip_suffix(last));
    middle
        .and_then(|middle| parts.try_fold(middle, |rest, part| Some(rest.split_once(part)?.1)))
        .is_some()
}

/// One column's cells in the rows of the two classes.
struct Values<'a> {
    grid: &'a Grid,
    rows: &'a [usize],
    column: usize,
    tally: Tally,
}

impl Values<'_> {
    fn fault(&self, test: impl Fn(Cell) -> bool, message: impl FnOnce(String) -> String) -> Fault {
        self.grid.fault_at((self.rows, self.column), test, message)
    }

    fn check_finite(&self) -> Result<(), Fault> {
        if self.tally.least.is_finite() && self.tally.most.is_finite() {
            return Ok(());
        }
        Err(self.fault(
            |cell| cell.value().is_infinite(),
            |it| format!("{it}, an infinite value; correct it, or list it under `missing`"),
        ))
    }

    /// Refuses to make categories of what are really numbers.
    fn check_words(&self) -> Result<(), Fault> {
        if self.tally.words == 0 {
            return Ok(());
        }
        let counts = self.grid.distinct(self.rows, self.column);
        let (numbers, words) =
            counts.split_at(counts.partition_point(|(cell, _)| cell.is_number()));
        if self.tally.numbers >= self.tally.words || numbers.len() > words.len() {
            let numbers = counted(self.tally.numbers, "number");
            return Err(self.fault(Cell::is_word, |it| {
                format!("{it} among {numbers}; correct it, list it under `missing`, or list the column under `categorical` or `drop`")
            }));
        }
        let texts = words.iter().map(|&(word, _)| self.grid.words.text(word));
        let mut units: Vec<_> = texts.filter_map(|text| unit(&text)).collect();
        units.sort_unstable();
        let commonest = units.chunk_by(String::eq).map(<[_]>::len).max().unwrap_or(0);
        // A few such values, as `36 months` and `60 months`, serve well as categories.
        if commonest > 5 && commonest * 2 > words.len() {
            return Err(self.fault(Cell::is_word, |it| {
                format!("{it}, a number with a unit; take the units out of the cells, or list the column under `categorical` or `drop`")
            }));
        }
        Ok(())
    }

    fn check_spellings(&self, counts: &[(Cell, usize)]) -> Result<(), Fault> {
        let pairs = self.grid.words.look_alikes(counts.iter().map(|&(level, _)| level));
        let Some(mut pair) = pairs.first().copied() else { return Ok(()) };
        pair.sort_by_key(|level| counts.iter().find(|(other, _)| other == level).map(|it| it.1));
        let usual = self.grid.quoted(pair[1]);
        Err(self.fault(
            |cell| cell == pair[0],
            |it| format!("{it} here and {usual} elsewhere; write them alike, or list the column under `categorical` if they differ"),
        ))
    }
}

/// What stands beside the number in `12 kg`, `5%`, `$1,200` or `12 USD`.
fn unit(text: &str) -> Option<String> {
    let start = text.find(|it: char| it.is_ascii_digit())?;
    let is_part = |it: char| it.is_ascii_digit() || matches!(it, '.' | ',' | ' ' | '\u{a0}');
    let end = text[start..].find(|it| !is_part(it)).map_or(text.len(), |length| start + length);
    let (before, after) = (text[..start].trim_matches(['-', '+', ' ']), &text[end..]);
    number::parse(text[start..end].trim().as_bytes(), None)?;
    // Letters before digits make a code, such as `P001`.
    let is_code = before.contains(char::is_alphabetic) || before.contains(['#', '_']);
    (!is_code).then(|| format!("{before} {after}"))
}
