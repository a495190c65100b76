//! Gives each column its role, and makes features of those that describe rows.

pub(crate) mod coding;
mod one_hot;
mod values;

use sim_core::Feature;

use crate::cell::Cell;
use crate::classes::Classes;
use crate::dates::{self, Dates};
use crate::description::{ColumnReading, Role};
use crate::error::{ReadError, listed, quoted};
use crate::grid::{Grid, Purpose};
use crate::identifier::{self, Verdict};
use crate::listed::{Listed, listings};
use crate::options::Options;
use crate::summary::Summary;
use coding::{Coded, Coding, Level, category};
use values::Values;

#[derive(Default)]
pub(crate) struct Columns {
    pub readings: Vec<ColumnReading>,
    pub features: Vec<Coded>,
    /// The column that `group` names.
    pub group: Option<usize>,
    /// Each column that was left out as an identifier, and why.
    pub identifiers: Vec<(usize, &'static str)>,
    /// What to say of single columns, with `{}` for their names.
    remarks: Vec<(String, String)>,
}

/// Which options list a column.
#[derive(Clone, Copy)]
struct Choices {
    drop: Listed,
    categorical: Listed,
    numeric: Listed,
    keep: Listed,
}

impl Choices {
    fn of_columns(grid: &Grid, options: &Options) -> Result<Vec<Self>, ReadError> {
        let drop = listings(grid, &options.drop, "drop")?;
        let categorical = listings(grid, &options.categorical, "categorical")?;
        let numeric = listings(grid, &options.numeric, "numeric")?;
        let keep = listings(grid, &options.keep, "keep")?;
        let choices = |column: usize| match (categorical[column], numeric[column]) {
            (Listed::Exactly, Listed::Exactly) => {
                let name = quoted(&grid.columns[column].name);
                let message = format!("{name} is both `categorical` and `numeric`");
                Err(ReadError::new(message).column(column).key("numeric"))
            }
            // A name overrules a pattern.
            (categorical, numeric) => Ok(Self {
                drop: drop[column],
                categorical: if numeric == Listed::Exactly { Listed::Not } else { categorical },
                numeric: if numeric == Listed::Exactly || !categorical.is_listed() {
                    numeric
                } else {
                    Listed::Not
                },
                keep: keep[column],
            }),
        };
        (0..grid.columns.len()).map(choices).collect()
    }

    /// Whether the user asks for it as a feature.
    fn is_wanted(self) -> bool {
        self.keep.is_listed()
            || self.categorical == Listed::Exactly
            || self.numeric == Listed::Exactly
    }
}

impl Columns {
    pub fn read(grid: &Grid, classes: &Classes, options: &Options) -> Result<Self, ReadError> {
        let choices = Choices::of_columns(grid, options)?;
        let group = options.group.as_ref().map(|it| grid.position(it, "group")).transpose()?;
        if choices[classes.column].drop == Listed::Exactly || group == Some(classes.column) {
            let key = if group == Some(classes.column) { "group" } else { "drop" };
            return Err(ReadError::new(format!("`{key}` names the target"))
                .column(classes.column)
                .key(key));
        }
        // Identifiers are judged on the whole file, whichever classes are chosen.
        let (rows, all) = (&classes.rows[..], &Vec::from_iter(0..grid.training_rows)[..]);
        let summaries = Summary::all(grid, rows);
        let in_file = if rows == all { summaries.clone() } else { Summary::all(grid, all) };
        let may_have_levels = |&column: &usize| {
            let (header, choices) = (&grid.columns[column], choices[column]);
            let is_declared =
                choices.categorical.is_listed() || header.is_nominal || header.is_text;
            column != classes.column
                && !choices.drop.is_listed()
                && (is_declared || summaries[column].words > 0)
        };
        let counted = Vec::from_iter((0..grid.columns.len()).filter(may_have_levels));
        let mut counts = grid.distinct_in(rows, &counted);
        for (counts, summary) in counts.iter_mut().zip(&summaries).filter(|it| it.0.is_empty()) {
            *counts = summary.few_values();
        }
        let whole_file = (rows != all).then(|| grid.distinct_in(all, &counted));
        let counts_in_file = whole_file.as_ref().unwrap_or(&counts);

        let mut columns = Self { group, ..Self::default() };
        for (column, header) in grid.columns.iter().enumerate() {
            let values =
                Values { grid, rows, column, summary: summaries[column], counts: &counts[column] };
            // A word in a row that is left out, such as a row of units, does not make it text.
            let words = if values.summary.words == 0 { 0 } else { in_file[column].words };
            let summary = Summary { words, ..in_file[column] };
            let judge =
                || identifier::judge(grid, all, column, (summary, counts_in_file[column].len()));
            let role = match column == classes.column {
                true => Role::Target,
                false => columns.place(&values, choices[column], judge)?,
            };
            let missing = rows.len() - values.summary.present();
            columns.readings.push(ColumnReading { name: header.name.clone(), role, missing });
        }
        let switches = one_hot::switches(grid).concat();
        let may_join = |column: usize| {
            let Choices { categorical, numeric, keep, .. } = choices[column];
            [categorical, numeric, keep] == [Listed::Not; 3]
                && counts[column].iter().map(|it| it.1).sum::<usize>() == rows.len()
                && counts[column].iter().all(|it| switches.contains(&it.0))
        };
        columns.join_one_hot(&Vec::from_iter((0..grid.columns.len()).map(may_join)), grid, rows);
        if columns.features.is_empty() {
            let reasons = columns.warnings(&[]).into_iter().map(|warning| format!("; {warning}"));
            let message =
                format!("no column is left to be a feature{}", String::from_iter(reasons));
            return Err(ReadError::new(message));
        }
        Ok(columns)
    }

    /// The role of a column that is not the target. If it is a feature, that is added.
    fn place(
        &mut self,
        values: &Values,
        choices: Choices,
        judge: impl Fn() -> Verdict,
    ) -> Result<Role, ReadError> {
        let Values { grid, column, summary, .. } = *values;
        let header = &grid.columns[column];
        if self.group == Some(column) {
            return Ok(Role::Group);
        } else if choices.drop.is_listed() {
            return Ok(Role::Dropped);
        } else if header.purpose == Purpose::NotInput && !choices.is_wanted() {
            self.remark(values, "left out {}, which the file does not list among its inputs; list it under `keep` to use it");
            return Ok(Role::NotInput);
        } else if summary.present() == 0 {
            header.unreadable.clone().map_or(Ok(()), Err)?;
            if header.is_named() {
                self.remark(values, "left out {}, with no value");
            }
            return Ok(Role::Empty);
        }
        if !choices.is_wanted() {
            values.check_named()?;
        }
        let is_declared = choices.categorical.is_listed() || header.is_nominal;
        if !is_declared && summary.numbers == 0 {
            let texts: Vec<_> =
                values.counts.iter().filter_map(|it| grid.words.word(it.0)).collect();
            if let Some(dates) = dates::read(&texts) {
                return self.place_dates(values, choices, dates);
            }
        }
        let is_wanted = choices.is_wanted() || header.purpose == Purpose::Input;
        let verdict = if is_wanted { Verdict::Feature } else { judge() };
        let is_typed_as_text = header.is_text && summary.is_whole && summary.numbers > 0;
        let is_code =
            (is_wanted || matches!(verdict, Verdict::Identifier(_))) && values.are_codes();
        // A column of measurements with a stray word looks like an identifier, too.
        if !(is_declared || is_typed_as_text || is_code || identifier::is_named_so(grid, column)) {
            values.check_words()?;
        }
        match verdict {
            Verdict::Identifier(why) => {
                self.identifiers.push((column, why));
                return Ok(Role::Identifier);
            }
            Verdict::Suspect(why) => self.remark(values, &format!(
                "{{}} is used, but may be an identifier, since {why}; list it under `drop` or `keep`"
            )),
            Verdict::Feature => {}
        }
        header.unreadable.clone().map_or(Ok(()), Err)?;
        let is_unexplained = !choices.categorical.is_listed() && choices.numeric != Listed::Exactly;
        if is_typed_as_text && is_unexplained && summary.words == 0 && values.counts.len() > 2 {
            self.remark(values, "{} is a category, since the file types its digits as text; list it under `numeric` or `categorical`");
        }
        self.add_feature(values, choices, is_declared || is_typed_as_text)
    }

    fn place_dates(
        &mut self,
        values: &Values,
        choices: Choices,
        dates: Dates,
    ) -> Result<Role, ReadError> {
        if !choices.is_wanted() {
            self.remark(values, "left out {}, which holds dates; list it under `keep` to use it as a number of days, or under `categorical` or `drop`");
            return Ok(Role::Date);
        }
        let days = values.days(dates)?;
        let feature = Feature::numeric(&values.grid.columns[values.column].name);
        Ok(self.push(feature, Coding::Lookup(values.column, days), choices, false))
    }

    /// `has_levels` says that the user or the file declares it a category.
    fn add_feature(
        &mut self,
        values: &Values,
        choices: Choices,
        has_levels: bool,
    ) -> Result<Role, ReadError> {
        let Values { grid, rows, column, summary, counts } = *values;
        let name = &grid.columns[column].name;
        if !has_levels {
            values.check_spellings()?;
        }
        let is_flag = counts.len() == 2 || (counts.len() == 1 && summary.present() < rows.len());
        let is_plain =
            choices.numeric == Listed::Exactly || (choices.numeric.is_listed() && is_flag);
        if summary.words == 0 && (is_plain || !has_levels) {
            values.check_finite()?;
        }
        if summary.words == 0 && (is_plain || !(has_levels || is_flag)) {
            if let Some(remark) = values.sentinel().filter(|_| !choices.keep.is_listed()) {
                self.remark(values, &remark?);
            }
            return Ok(self.push(
                Feature::numeric(name),
                Coding::Number(column),
                choices,
                is_plain,
            ));
        }
        if is_plain {
            values.check_two_valued()?;
            let codes = counts.iter().zip([0.0, 1.0]).map(|(level, code)| (level.0, code));
            return Ok(self.push(
                Feature::numeric(name),
                Coding::Lookup(column, codes.collect()),
                choices,
                is_plain,
            ));
        }
        let level = |&(cell, rows): &(Cell, usize)| Level {
            name: grid.words.text(cell).into_owned(),
            rows,
            source: cell,
        };
        let mut levels: Vec<_> = counts.iter().map(level).collect();
        if is_flag && levels.len() == 1 {
            // A tick or a blank, as in a table of shopping baskets.
            let rows = rows.len() - summary.present();
            levels.push(Level { name: "(missing)".to_owned(), rows, source: Cell::MISSING });
        }
        let first_row = |&cell: &Cell| rows.iter().position(|&row| grid.cell(row, column) == cell);
        let (feature, codes) = category(name, levels, first_row);
        Ok(self.push(
            feature,
            Coding::Lookup(column, codes.into_iter().collect()),
            choices,
            is_plain,
        ))
    }

    fn push(&mut self, feature: Feature, coding: Coding, choices: Choices, is_plain: bool) -> Role {
        let role = feature.levels.as_ref().map_or(Role::Numeric, |it| Role::Categorical(it.len()));
        self.features.push(Coded { feature, coding, is_kept: choices.keep.is_listed(), is_plain });
        role
    }

    fn join_one_hot(&mut self, may_join: &[bool], grid: &Grid, rows: &[usize]) {
        self.features = one_hot::join(std::mem::take(&mut self.features), may_join, grid, rows);
        for Coded { feature, coding, .. } in &self.features {
            if let Coding::OneHot { columns, .. } = coding {
                columns.iter().for_each(|it| self.readings[it.0].role = Role::OneHot);
                let remark = "took one-hot columns together, each set as one feature: {}; list them under `categorical` or `numeric` to keep them apart";
                self.remarks.push((
                    remark.to_owned(),
                    format!("{} ({} columns)", quoted(&feature.name), columns.len()),
                ));
            }
        }
    }

    fn remark(&mut self, values: &Values, text: &str) {
        self.remarks.push((text.to_owned(), quoted(&values.grid.columns[values.column].name)));
    }

    /// One warning for each kind of remark, however many columns it is about. The identifiers in
    /// `groups` have a warning of their own.
    pub fn warnings(&self, groups: &[usize]) -> Vec<String> {
        let identifiers = self.identifiers.iter().filter(|it| !groups.contains(&it.0));
        let identifiers = identifiers.map(|&(column, why)| {
            let text = format!("left out {{}} as an identifier, since {why}; list it under `keep` to use it, or under `drop`");
            (text, quoted(&self.readings[column].name))
        });
        let mut kinds: Vec<(String, Vec<String>)> = Vec::new();
        for (text, name) in identifiers.chain(self.remarks.iter().cloned()) {
            match kinds.iter_mut().find(|kind| kind.0 == text) {
                Some((_, names)) => names.push(name),
                None => kinds.push((text, vec![name])),
            }
        }
        kinds
            .into_iter()
            .map(|(text, names)| text.replacen("{}", &listed(names.into_iter()), 1))
            .collect()
    }
}
