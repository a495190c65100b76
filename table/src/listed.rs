//! Finds the columns that an option such as `drop` lists.

use foldhash::HashMap;

use crate::cell::folded;
use crate::error::ReadError;
use crate::grid::Grid;
use crate::options::ColumnRef;

/// How an option speaks of a column.
#[derive(Clone, Copy, PartialEq)]
pub enum Listed {
    Not,
    ByPattern,
    Exactly,
}

impl Listed {
    pub fn is_listed(self) -> bool {
        self != Self::Not
    }
}

/// How `list`, which is the option `key`, speaks of each column.
pub fn listings(
    grid: &Grid,
    list: &[ColumnRef],
    key: &'static str,
) -> Result<Vec<Listed>, ReadError> {
    let names = || grid.columns.iter().map(|header| header.name.as_str()).zip(0..);
    let positions: HashMap<&str, usize> = names().take_while(|_| !list.is_empty()).collect();
    let mut listings = vec![Listed::Not; grid.columns.len()];
    let mut exact = Vec::new();
    for column in list {
        let mut fitting = Vec::new();
        match column {
            ColumnRef::Name(name) if positions.contains_key(name.as_str()) => {
                exact.push(positions[name.as_str()]);
                continue;
            }
            ColumnRef::Name(name) if name.contains('*') => {
                let pattern = folded(name);
                fitting.extend(names().filter(|(name, _)| matches(&pattern, &folded(name))));
            }
            _ => {}
        }
        if fitting.is_empty() {
            exact.push(grid.position(column, key)?);
        }
        fitting.into_iter().for_each(|(_, position)| listings[position] = Listed::ByPattern);
    }
    exact.into_iter().for_each(|position| listings[position] = Listed::Exactly);
    Ok(listings)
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
