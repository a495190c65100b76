//! `tune`: the grid of parameter values that a method's table asks to choose from.
//!
//! A nested method's `tune` moves up to the outermost method, under keys such as
//! `ranking.components` and `steps.2.k`, so that one grid holds them all.

use std::cmp::Ordering;
use std::collections::BTreeMap;

use serde_json::{Map, Value, json};

use super::invalid::Invalid;
use super::schema::same_name;

/// The key of the parameters to choose.
pub const TUNE: &str = "tune";
/// The most combinations that one pipeline searches.
pub const MAX_CANDIDATES: usize = 10_000;
/// Raised whenever the choice among candidates changes.
pub(super) const VERSION: u32 = 1;

/// The values of each tuned parameter, by its key.
#[derive(Debug, Default, PartialEq)]
pub(super) struct Grid(pub BTreeMap<String, Vec<Value>>);

impl Grid {
    /// Removes every `tune` from a method's table.
    pub fn take(table: &mut Value) -> Result<Self, Invalid> {
        let mut grid = Self::default();
        grid.take_below(table, "")?;
        let count: f64 = grid.0.values().map(|values| values.len() as f64).product();
        if count > MAX_CANDIDATES as f64 {
            let message =
                format!("`tune` makes {count} combinations, and the limit is {MAX_CANDIDATES}");
            return Err(Invalid::at(TUNE, message));
        }
        Ok(grid)
    }

    fn take_below(&mut self, node: &mut Value, prefix: &str) -> Result<(), Invalid> {
        if let Value::Array(items) = node {
            return (1..)
                .zip(items)
                .try_for_each(|(at, it)| self.take_below(it, &format!("{prefix}{at}.")));
        }
        let tune = node.as_object_mut().and_then(|table| table.shift_remove(TUNE));
        for (key, values) in tune.map(lists).transpose()?.unwrap_or_default() {
            if !slot(node, &key)?.is_null() {
                let message =
                    format!("`{key}` is both given and under `tune`; leave one of them out");
                return Err(Invalid::at(TUNE, message));
            }
            remove(node, &key);
            self.0.insert(format!("{prefix}{key}"), values);
        }
        // What a user's method is given is data, even if it has a key called `tune`.
        let mut children =
            node.as_object_mut().into_iter().flatten().filter(|(key, _)| *key != "args");
        children.try_for_each(|(key, child)| self.take_below(child, &format!("{prefix}{key}.")))
    }

    /// Every combination, in sorted order: the last key varies fastest.
    pub fn combinations(&self) -> Vec<Map<String, Value>> {
        self.0.iter().fold(vec![Map::new()], |partial, (key, values)| {
            let extended = partial.iter().flat_map(|known| {
                values.iter().map(move |value| {
                    known.clone().into_iter().chain([(key.clone(), value.clone())]).collect()
                })
            });
            extended.collect()
        })
    }

    /// The grid in one spelling, given the resolved table of each of its [`Self::combinations`].
    pub fn resolved(&self, candidates: &[Value]) -> Result<Self, Invalid> {
        let mut grid = Self::default();
        let combinations = self.combinations();
        for key in self.0.keys() {
            let found =
                candidates.iter().map(|table| slot(&mut table.clone(), key).map(Value::take));
            let found: Vec<Value> = found.collect::<Result<_, _>>()?;
            // A value that gives a method's old behaviour is left out of its resolved table.
            let written = |(found, given): (Value, &Map<_, _>)| {
                if found.is_null() { given[key].clone() } else { found }
            };
            let mut values: Vec<Value> =
                found.into_iter().zip(&combinations).map(written).collect();
            values.sort_by(ascending);
            values.dedup();
            grid.0.insert(spelling(&candidates[0], key), values);
        }
        Ok(grid)
    }

    /// `table` with this grid in place of the values of its keys.
    pub fn written_into(&self, mut table: Value) -> Value {
        self.0.keys().for_each(|key| remove(&mut table, key));
        table[TUNE] = json!(self.0);
        table
    }
}

/// The resolved table of a tuned method's first candidate. `None` for any other value.
pub fn first_candidate(table: &Value) -> Option<Value> {
    let grid = table.get(TUNE)?.as_object()?.iter();
    let first = grid.map(|(key, values)| (key.clone(), values[0].clone())).collect();
    let mut table = table.clone();
    table.as_object_mut()?.shift_remove(TUNE);
    with_values(&table, &first).ok()
}

/// `table` with the values of one combination.
pub(super) fn with_values(table: &Value, values: &Map<String, Value>) -> Result<Value, Invalid> {
    let mut table = table.clone();
    for (key, value) in values {
        *slot(&mut table, key)? = value.clone();
    }
    Ok(table)
}

fn lists(tune: Value) -> Result<Vec<(String, Vec<Value>)>, Invalid> {
    let refuse = |message: String| Invalid::at(TUNE, message);
    let Value::Object(tune) = tune else {
        return Err(refuse(format!("write `tune` as in {{ k = [3, 5, 9] }}, not {tune}")));
    };
    let list = |(key, values)| match values {
        Value::Array(values) if !values.is_empty() => Ok((key, values)),
        other => Err(refuse(format!("`tune` needs a list of values for `{key}`, not {other}"))),
    };
    tune.into_iter().map(list).collect()
}

/// Numbers by size, and then the rest by their text.
fn ascending(left: &Value, right: &Value) -> Ordering {
    let number = |value: &Value| value.as_f64().unwrap_or(f64::INFINITY);
    number(left).total_cmp(&number(right)).then_with(|| left.to_string().cmp(&right.to_string()))
}

/// The table that holds the parameter at the dotted `path`, and its key there.
fn owner<'a>(
    node: &'a mut Value,
    path: &str,
) -> Result<(&'a mut Map<String, Value>, String), Invalid> {
    let missing =
        || Invalid::at(TUNE, format!("`tune` names `{path}`, which is no parameter here"));
    let (first, rest) =
        path.split_once('.').map_or((path, None), |(first, rest)| (first, Some(rest)));
    if node.is_string() {
        *node = json!({ "kind": node });
    }
    let is_external = node.get("call").is_some();
    match node {
        Value::Array(steps) => {
            let position = first.parse::<usize>().ok().and_then(|number| number.checked_sub(1));
            let step = position.and_then(|at| steps.get_mut(at)).ok_or_else(missing)?;
            owner(step, rest.ok_or_else(missing)?)
        }
        // A user's method is tuned in its arguments, whose names may have dots.
        Value::Object(table) => {
            if is_external {
                let arguments = table.entry("args").or_insert_with(|| json!({})).as_object_mut();
                return Ok((arguments.ok_or_else(missing)?, path.to_owned()));
            }
            let key = table
                .keys()
                .find(|key| same_name(key, first))
                .map_or(first, String::as_str)
                .to_owned();
            match rest {
                Some(rest) => owner(table.get_mut(&key).ok_or_else(missing)?, rest),
                None => Ok((table, key)),
            }
        }
        _ => Err(missing()),
    }
}

fn slot<'a>(node: &'a mut Value, path: &str) -> Result<&'a mut Value, Invalid> {
    owner(node, path).map(|(table, key)| table.entry(key).or_insert(Value::Null))
}

fn remove(node: &mut Value, path: &str) {
    if let Ok((table, key)) = owner(node, path) {
        table.shift_remove(&key);
    }
}

/// `path` with its last part as the resolved `table` spells it.
fn spelling(table: &Value, path: &str) -> String {
    match owner(&mut table.clone(), path) {
        Ok((_, key)) => format!("{}{key}", &path[..path.len() - key.len()]),
        Err(_) => path.to_owned(),
    }
}
