//! Gives each column its role, and turns the features' cells into values.

mod listed;
mod values;

use foldhash::HashMap;
use sim_core::Feature;

use self::listed::{Listed, listings};
use crate::cell::Cell;
use crate::classes::Classes;
use crate::description::{ColumnReading, Role};
use crate::error::{ReadError, listed, quoted};
use crate::grid::Grid;
use crate::identifier::{self, Verdict};
use crate::options::Options;
use crate::summary::Summary;
use values::Values;

pub(crate) struct Columns {
    pub readings: Vec<ColumnReading>,
    pub features: Vec<Feature>,
    pub warnings: Vec<String>,
    /// Each categorical feature's position among the features, and its levels.
    levels: Vec<(usize, Vec<Cell>)>,
}

impl Columns {
    pub fn read(grid: &Grid, classes: &Classes, options: &Options) -> Result<Self, ReadError> {
        let dropped = listings(grid, &options.drop, "drop")?;
        let categorical = listings(grid, &options.categorical, "categorical")?;
        let kept = listings(grid, &options.keep, "keep")?;
        if dropped[classes.column] == Listed::Exactly {
            return Err(ReadError::new("`drop` names the target")
                .column(classes.column)
                .key("drop"));
        }
        let (rows, all) = (&classes.rows[..], &Vec::from_iter(0..grid.lines.len()));
        let summaries = Summary::all(grid, rows);
        let in_file =
            if rows.len() == all.len() { summaries.clone() } else { Summary::all(grid, all) };
        let may_have_levels = |&column: &usize| {
            let is_declared = categorical[column] != Listed::Not || grid.columns[column].is_nominal;
            column != classes.column
                && dropped[column] == Listed::Not
                && (is_declared || summaries[column].words > 0)
        };
        let counted = Vec::from_iter((0..grid.columns.len()).filter(may_have_levels));
        let counts = grid.distinct_in(rows, &counted);
        let whole_file = (rows.len() < all.len()).then(|| grid.distinct_in(all, &counted));
        let counts_in_file = whole_file.as_ref().unwrap_or(&counts);
        let mut columns = Self {
            readings: Vec::new(),
            features: Vec::new(),
            warnings: Vec::new(),
            levels: Vec::new(),
        };
        let mut remarks = Vec::new();
        for (column, header) in grid.columns.iter().enumerate() {
            let values =
                Values { grid, rows, column, summary: summaries[column], counts: &counts[column] };
            let role = if column == classes.column {
                Role::Target
            } else if dropped[column] != Listed::Not {
                Role::Dropped
            } else if values.summary.present() == 0 {
                header.unreadable.clone().map_or(Ok(()), Err)?;
                Role::Empty
            } else {
                let is_wanted =
                    kept[column] != Listed::Not || categorical[column] == Listed::Exactly;
                if !is_wanted {
                    values.check_named()?;
                }
                // A word in a row that is left out, such as a row of units, does not make it text.
                let words = if values.summary.words == 0 { 0 } else { in_file[column].words };
                let summary = Summary { words, ..in_file[column] };
                let verdict = match is_wanted {
                    true => Verdict::Feature,
                    false => identifier::judge(
                        grid,
                        all,
                        column,
                        (summary, counts_in_file[column].len()),
                    ),
                };
                let is_declared = categorical[column] != Listed::Not;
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
            let missing = rows.len() - values.summary.present();
            columns.readings.push(ColumnReading { name: header.name.clone(), role, missing });
        }
        columns.warn(grid, remarks);
        let empty = columns
            .readings
            .iter()
            .zip(&grid.columns)
            .filter(|(it, header)| it.role == Role::Empty && header.is_named());
        let empty: Vec<_> = empty.map(|(it, _)| quoted(&it.name)).collect();
        if !empty.is_empty() {
            columns.warnings.push(format!("left out {}, with no value", listed(empty.into_iter())));
        }
        if columns.features.is_empty() {
            let reasons = columns.warnings.iter().map(|warning| format!("; {warning}"));
            return Err(ReadError::new(format!(
                "no column is left to be a feature{}",
                String::from_iter(reasons)
            )));
        }
        Ok(columns)
    }

    fn add_feature(&mut self, values: &Values, is_declared: bool) -> Result<Role, ReadError> {
        let Values { grid, column, summary, counts, .. } = *values;
        let header = &grid.columns[column];
        header.unreadable.clone().map_or(Ok(()), Err)?;
        if !is_declared && !header.is_nominal && summary.words == 0 {
            values.check_finite()?;
            self.features.push(Feature::numeric(&header.name));
            return Ok(Role::Numeric);
        }
        if !is_declared && !header.is_nominal {
            values.check_spellings()?;
        }
        let levels: Vec<_> = counts.iter().map(|&(level, _)| level).collect();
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
