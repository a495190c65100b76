//! Reduces the target's labels to two classes.

use std::cmp::Ordering;

use foldhash::HashMap;
use wording::counted;

use crate::cell::{Cell, folded};
use crate::description::Class;
use crate::error::{ReadError, listed, quoted};
use crate::grid::Grid;
use crate::options::{Label, Options};

/// The cause when a class called `NA` seems to have no rows.
const MISSING_MARKS: &str =
    "`NA`, `?` and the like mean \"missing\", so rename any class called so";

pub(crate) struct Classes {
    /// The target's position.
    pub column: usize,
    /// The rows of the grid that are in either class.
    pub rows: Vec<usize>,
    /// Whether each of `rows` is positive.
    pub y: Vec<bool>,
    /// How many of `rows` come before those of a test file.
    pub training_rows: usize,
    pub positive: Class,
    pub negative: Class,
    pub unlabelled_rows: usize,
    pub other_rows: usize,
}

impl Classes {
    pub fn find(grid: &Grid, options: &Options) -> Result<Self, ReadError> {
        let column = grid.position(&options.target, "target")?;
        grid.columns[column]
            .unreadable
            .clone()
            .filter(ReadError::is_in_test_file)
            .map_or(Ok(()), Err)?;
        let all: Vec<_> = (0..grid.lines.len()).collect();
        let target = Target { grid, column, all: &all, labels: grid.distinct(&all, column) };
        let positive = target.named(&options.positive, "positive")?;
        let negative = target.named(&options.negative, "negative")?;
        target.check_rows(options)?;
        target.check_spellings(&[&positive[..], &negative].concat())?;
        let class_of = target.divide(positive, &negative)?;

        let classified = |row| Some((row, *class_of.get(&grid.cell(row, column))?));
        let (rows, y): (Vec<_>, Vec<_>) = all.iter().copied().filter_map(classified).unzip();
        let training_rows = rows.partition_point(|&row| row < grid.training_rows);
        let has_both = |y: &[bool]| y.contains(&true) && y.contains(&false);
        const ONE_CLASS: &str = "this file lacks one of the two classes, and both files need both";
        if !has_both(&y[..training_rows]) {
            return Err(target.error(ONE_CLASS));
        } else if grid.training_rows < all.len() && !has_both(&y[training_rows..]) {
            return Err(target.error(ONE_CLASS).in_test_file());
        }
        let class = |class: bool| {
            let mut labels = target.labels.clone();
            labels.retain(|(label, _)| class_of.get(label) == Some(&class));
            labels.sort_by_key(|&(_, rows)| std::cmp::Reverse(rows));
            Class {
                rows: labels.iter().map(|(_, rows)| rows).sum(),
                labels: labels
                    .iter()
                    .map(|&(label, _)| grid.words.text(label).into_owned())
                    .collect(),
            }
        };
        let unlabelled_rows = target.unlabelled_rows();
        Ok(Self {
            column,
            positive: class(true),
            negative: class(false),
            unlabelled_rows,
            other_rows: all.len() - unlabelled_rows - rows.len(),
            rows,
            y,
            training_rows,
        })
    }

    pub fn warnings(&self) -> Vec<String> {
        let rows = counted(self.unlabelled_rows, "row");
        Vec::from_iter(
            (self.unlabelled_rows > 0)
                .then(|| format!("left out {rows} without a label; {MISSING_MARKS}")),
        )
    }
}

struct Target<'a> {
    grid: &'a Grid,
    column: usize,
    all: &'a [usize],
    /// Each label with its number of rows.
    labels: Vec<(Cell, usize)>,
}

impl Target<'_> {
    fn error(&self, message: &str) -> ReadError {
        let name = quoted(&self.grid.columns[self.column].name);
        let label = |&(label, rows): &(Cell, usize)| {
            format!("{} ({})", self.grid.quoted(label), counted(rows, "row"))
        };
        let labels = match self.labels.is_empty() {
            true => "no label".to_owned(),
            false => listed(self.labels.iter().map(label)),
        };
        let unlabelled = match self.unlabelled_rows() {
            0 => String::new(),
            rows => format!(", and {} without a label; {MISSING_MARKS}", counted(rows, "row")),
        };
        ReadError::new(format!("{message}; the target {name} has {labels}{unlabelled}"))
            .column(self.column)
    }

    fn unlabelled_rows(&self) -> usize {
        self.all.len() - self.labels.iter().map(|(_, rows)| rows).sum::<usize>()
    }

    fn error_at(&self, label: Cell, message: impl FnOnce(String) -> String) -> ReadError {
        self.grid.error_at((self.all, self.column), |cell| cell == label, message)
    }

    fn rows_of(&self, label: Cell) -> usize {
        let found = self.labels.binary_search_by(|(other, _)| self.grid.words.order(*other, label));
        found.map_or(0, |position| self.labels[position].1)
    }

    /// The labels that the option `key` lists.
    fn named(&self, wanted: &[Label], key: &'static str) -> Result<Vec<Cell>, ReadError> {
        let words = &self.grid.words;
        let find = |Label(text): &Label| {
            let mut labels = self.labels.iter().map(|&(label, _)| label);
            (words.find(text).filter(|&label| self.rows_of(label) > 0))
                .or_else(|| labels.find(|&label| folded(&words.text(label)) == folded(text)))
                .ok_or_else(|| {
                    self.error(&format!("no row has the `{key}` label {}", quoted(text))).key(key)
                })
        };
        wanted.iter().map(find).collect()
    }

    /// Refuses rows that are not data, which `positive` alone would make negative.
    fn check_rows(&self, options: &Options) -> Result<(), ReadError> {
        let grid = self.grid;
        if let Some(&(label, _)) = self.labels.iter().find(|(it, _)| it.value().is_infinite()) {
            return Err(
                self.error_at(label, |it| format!("{it}, and an infinite value is no label"))
            );
        }
        let first = grid.cell(0, self.column);
        let is_named = options
            .positive
            .iter()
            .chain(&*options.negative)
            .any(|it| grid.words.find(&it.0) == Some(first));
        if !grid.has_header
            && options.header.is_none()
            && first.is_word()
            && !is_named
            && self.rows_of(first) == 1
            && self.labels.len() > 2
        {
            return Err(self.error_at(first, |it| {
                format!("{it} only here, so this line may be a header; set `header` to its number, or to 0 if it is data")
            }));
        }
        let name = grid.words.find(&grid.columns[self.column].name);
        let first_name = grid.words.find(&grid.columns[0].name);
        let is_header = |&row: &usize| {
            Some(grid.cell(row, self.column)) == name && Some(grid.cell(row, 0)) == first_name
        };
        if let Some(row) = self
            .all
            .iter()
            .find(|row| self.column > 0 && name.is_some_and(Cell::is_word) && is_header(row))
        {
            return Err(
                grid.on_row(*row, ReadError::new("the header is repeated here; delete this row"))
            );
        }
        let last = grid.training_rows - 1;
        let start = grid.cell(last, 0);
        let sums_up = ["total", "totals", "grand total", "sum", "mean", "average"]
            .contains(&folded(&grid.words.text(start)).trim_end_matches(':'));
        if sums_up
            && grid.cell(last, self.column) != Cell::MISSING
            && (0..last).all(|row| grid.cell(row, 0) != start)
        {
            let message = format!(
                "this row, which starts with {}, seems to sum up the others; delete it",
                grid.quoted(start)
            );
            return Err(ReadError::new(message).line(grid.lines[last]));
        }
        Ok(())
    }

    /// Refuses labels that are probably slips, unless the user has named them.
    fn check_spellings(&self, named: &[Cell]) -> Result<(), ReadError> {
        let labels = || self.labels.iter().map(|&(label, _)| label);
        let pairs = self.grid.words.look_alikes(labels());
        let is_open = |pair: &[Cell; 2]| {
            self.labels.len() > 2 && !pair.iter().all(|label| named.contains(label))
        };
        if let Some(mut pair) = pairs.into_iter().find(is_open) {
            pair.sort_by_key(|&label| self.rows_of(label));
            let usual = self.grid.quoted(pair[1]);
            return Err(self.error_at(pair[0], |it| {
                format!("{it} here and {usual} elsewhere; write them alike, or list both under `positive` or `negative`")
            }));
        }
        let rows = |test: fn(Cell) -> bool| -> usize {
            labels().filter(|&it| test(it)).map(|it| self.rows_of(it)).sum()
        };
        let is_numeric = self.labels.len() > 2 && rows(Cell::is_number) > 10 * rows(Cell::is_word);
        let is_stray = |label: &Cell| {
            let is_error = self.grid.words.text(*label).starts_with('#') && self.labels.len() > 2;
            label.is_word() && (is_numeric || is_error) && !named.contains(label)
        };
        match labels().find(is_stray) {
            Some(label) => Err(self.error_at(label, |it| {
                format!("{it}, unlike its other labels; correct it, or list it under `positive`, `negative`, or `missing` for this column")
            })),
            None => Ok(()),
        }
    }

    /// The positive one of two labels, if they are a usual pair.
    fn usual_positive(&self, labels: [Cell; 2]) -> Option<Cell> {
        const PAIRS: [[&str; 2]; 5] =
            [["0", "1"], ["-1", "1"], ["no", "yes"], ["false", "true"], ["negative", "positive"]];
        let is_usual = |pair: &[Cell; 2]| {
            let texts = pair.map(|label| folded(&self.grid.words.text(label)));
            PAIRS.iter().any(|usual| *usual == texts)
        };
        [labels, [labels[1], labels[0]]].into_iter().find(is_usual).map(|pair| pair[1])
    }

    /// The class of each label that has one.
    fn divide(
        &self,
        mut positive: Vec<Cell>,
        negative: &[Cell],
    ) -> Result<HashMap<Cell, bool>, ReadError> {
        if self.labels.len() < 2 {
            return Err(self.error("two classes are needed"));
        }
        if let Some(&label) = positive.iter().find(|label| negative.contains(label)) {
            let message = format!("{} is both `positive` and `negative`", self.grid.quoted(label));
            return Err(ReadError::new(message).key("negative"));
        }
        if positive.is_empty() && negative.is_empty() {
            let [first, second] = self.labels[..] else {
                let count = self.labels.len();
                return Err(
                    self.error(&format!("there are {count} labels, so say which are `positive`"))
                );
            };
            positive.push(match first.1.cmp(&second.1) {
                Ordering::Less => first.0,
                Ordering::Greater => second.0,
                Ordering::Equal => self.usual_positive([first.0, second.0]).ok_or_else(|| {
                    self.error("neither label is the rarer, so say which is `positive`")
                })?,
            });
        }
        let rest = (positive.is_empty() != negative.is_empty()).then_some(positive.is_empty());
        let class_of = |&(label, _): &(Cell, usize)| {
            let named = positive
                .contains(&label)
                .then_some(true)
                .or(negative.contains(&label).then_some(false));
            Some((label, named.or(rest)?))
        };
        let classes: HashMap<_, _> = self.labels.iter().filter_map(class_of).collect();
        for (class, key) in [(true, "positive"), (false, "negative")] {
            if classes.values().all(|&other| other == class) {
                return Err(self
                    .error(&format!("every label is `{key}`, and two classes are needed"))
                    .key(key));
            }
        }
        Ok(classes)
    }
}
