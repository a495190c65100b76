//! From a file to a data set.

use std::path::Path;
use std::sync::Arc;

use ndarray::Array2;
use sim_core::Dataset;
use wording::counted;

use crate::classes::Classes;
use crate::column::Columns;
use crate::column::coding::{self, Coded};
use crate::description::{Description, Role};
use crate::error::{ReadError, TableError, listed, quoted};
use crate::grid::Grid;
use crate::groups::Groups;
use crate::leak::{self, Leak};
use crate::options::{Duplicates, Options};
use crate::{format, missing, test_file};

/// A data file, read and checked.
#[derive(Clone, Debug)]
pub struct Table {
    /// The rows of the two classes, in the file's order; then those of any test file.
    pub data: Arc<Dataset>,
    /// How the file was read.
    pub description: Description,
    /// Whether `numeric` makes each feature a plain number, which may take any value.
    pub(crate) is_plain: Vec<bool>,
}

impl Table {
    /// Reads the file at `path`, whose format is told from its content. `test_path` is a second
    /// file with the same columns, which holds the test rows.
    ///
    /// # Errors
    /// If a file cannot be read, or could be read only by a guess that might change a result.
    pub fn load(
        path: &Path,
        test_path: Option<&Path>,
        options: &Options,
    ) -> Result<Self, TableError> {
        let mut grid = format::read(path, options, false).map_err(|error| error.in_file(path))?;
        let test = test_path.map(|path| {
            format::read(path, options, false).map_err(|it| it.key("test_path").in_file(path))
        });
        let test = test.transpose()?;
        let load = |grid: &mut Grid| {
            test.map_or(Ok(()), |test| test_file::append(grid, &test))?;
            missing::erase(grid, options)?;
            Self::assemble(grid, &Classes::find(grid, options)?, options)
        };
        load(&mut grid).map(|(table, _)| table).map_err(|error| match test_path {
            Some(test_path) if error.is_in_test_file() => {
                grid.locate(error).key("test_path").in_file(test_path)
            }
            _ => grid.locate(error).in_file(path),
        })
    }

    /// The table, and where its features come from. It takes the cells out of `grid`, so that a
    /// large table is held only once.
    pub(crate) fn assemble(
        grid: &mut Grid,
        classes: &Classes,
        options: &Options,
    ) -> Result<(Self, Vec<Coded>), ReadError> {
        let mut columns = Columns::read(grid, classes, options)?;
        let mut warnings = Vec::new();
        let identifiers = Vec::from_iter(columns.identifiers.iter().map(|it| it.0));
        let groups = match columns.group {
            Some(column) => Some(Groups::named(grid, classes, column, &mut warnings)?),
            None => Groups::of_identifiers(grid, classes, &identifiers, &mut warnings)?,
        };
        let group_columns = groups.as_ref().map_or(&[][..], |groups| &groups.columns);
        group_columns.iter().for_each(|&column| columns.readings[column].role = Role::Group);
        let mut warnings =
            [grid.warnings.clone(), classes.warnings(), columns.warnings(group_columns), warnings]
                .concat();

        let values = coding::extract(&columns.features, grid, &classes.rows);
        let group_count = groups.as_ref().map(|groups| groups.count(classes.training_rows));
        let data = data_set(values, classes, &columns.features, groups)?;
        warnings.extend(check_leaks(&data, &columns.features, grid)?);
        let data = tie_copies(data, options.duplicates, &mut warnings);
        let description = Description {
            format: grid.format.clone(),
            header: grid.has_header,
            positive: classes.positive.clone(),
            negative: classes.negative.clone(),
            unlabelled_rows: classes.unlabelled_rows,
            other_rows: classes.other_rows,
            test_rows: data.test_rows,
            groups: group_count,
            columns: columns.readings,
            warnings,
        };
        let is_plain = columns.features.iter().map(|it| it.is_plain).collect();
        Ok((Self { data: Arc::new(data), description, is_plain }, columns.features))
    }
}

fn data_set(
    values: Vec<f64>,
    classes: &Classes,
    features: &[Coded],
    groups: Option<Groups>,
) -> Result<Dataset, ReadError> {
    let x = Array2::from_shape_vec((classes.rows.len(), features.len()), values);
    let features = Vec::from_iter(features.iter().map(|it| it.feature.clone()));
    let data = Dataset::new(x.expect("whole rows were extracted"), classes.y.clone(), features)?;
    let data = data.with_test_rows(classes.rows.len() - classes.training_rows)?;
    match groups {
        Some(groups) => Ok(data.with_groups(groups.first_rows)?),
        None => Ok(data),
    }
}

/// Refuses a feature that gives the class away, and warns of numbers that may.
fn check_leaks(
    data: &Dataset,
    features: &[Coded],
    grid: &Grid,
) -> Result<Option<String>, ReadError> {
    let (search, mut separating) = (leak::Search::new(data), Vec::new());
    for (position, coded) in features.iter().enumerate().filter(|it| !it.1.is_kept) {
        let (column, name) = (coded.coding.columns()[0], || quoted(&coded.feature.name));
        match search.leak(position, column + 1 == grid.columns.len()) {
            Some(Leak::Separation) => separating.push(name()),
            Some(leak) if coded.feature.name == grid.columns[column].name => {
                return Err(ReadError::new(leak.message(&name())).column(column));
            }
            Some(leak) => {
                let columns =
                    coded.coding.columns().into_iter().map(|it| quoted(&grid.columns[it].name));
                let name = format!("the category in {}", listed(columns));
                return Err(ReadError::new(leak.message(&name)).column(column));
            }
            None => {}
        }
    }
    Ok((!separating.is_empty()).then(|| Leak::Separation.message(&listed(separating.into_iter()))))
}

/// Keeps identical rows on one side of every split, unless they arise by chance or the user objects.
fn tie_copies(data: Dataset, wish: Option<Duplicates>, warnings: &mut Vec<String>) -> Dataset {
    if wish == Some(Duplicates::Apart) {
        return data;
    }
    let copies = data.copies();
    if copies.count == 0 || (wish.is_none() && copies.are_chance) {
        return data;
    }
    let data = data.with_copies_together(&copies);
    let training_rows = data.y.len() - data.test_rows;
    let of_test_rows = data.groups.iter().flat_map(|first_rows| &first_rows[training_rows..]);
    let seen = of_test_rows.filter(|&&first| (first as usize) < training_rows).count();
    if seen > 0 {
        let rows = counted(seen, "test row");
        warnings.push(format!("copies tie {rows} to training rows, which flatters the scores; take them out of one file"));
    } else if wish.is_none() {
        warnings.push(format!(
            "found {} with the features of an earlier row; identical rows stay on one side of every split, unless `duplicates` is \"apart\"",
            counted(copies.count, "row")
        ));
    }
    data
}
