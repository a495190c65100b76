//! A table of results, and the formats that it is written in.

mod data;
mod text;
mod value;

pub use value::{Style, Value, printable};
pub(crate) use value::{brief, grouped};

/// Named columns of equal length, and what a reader must know about them.
#[derive(Clone, Debug, Default)]
pub struct Table {
    columns: Vec<Column>,
    /// Warnings and explanations, a sentence or two each.
    pub notes: Vec<String>,
}

#[derive(Clone, Debug)]
struct Column {
    /// The heading that it shares with its neighbours; empty for none.
    group: String,
    name: String,
    style: Style,
    values: Vec<Value>,
}

/// A column as people read it.
pub(crate) struct Shown {
    pub group: String,
    pub name: String,
    pub numeric: bool,
    pub texts: Vec<String>,
}

impl Table {
    /// Adds a column at the right.
    pub fn add<V: Into<Value>>(
        &mut self,
        name: &str,
        style: Style,
        values: impl IntoIterator<Item = V>,
    ) {
        let values = values.into_iter().map(Into::into).collect();
        self.columns.push(Column { group: String::new(), name: name.to_owned(), style, values });
    }

    /// Puts one heading over the columns that `add` adds.
    pub(crate) fn group(&mut self, heading: &str, add: impl FnOnce(&mut Self)) {
        let first = self.columns.len();
        add(self);
        self.columns[first..].iter_mut().for_each(|column| column.group = heading.to_owned());
    }

    /// Adds the rows of a table that has the same columns.
    pub(crate) fn append(&mut self, other: Self) {
        if self.columns.is_empty() {
            self.columns = other.columns;
        } else {
            for (mine, theirs) in self.columns.iter_mut().zip(other.columns) {
                mine.values.extend(theirs.values);
            }
        }
    }

    /// Keeps only the first `rows` rows.
    pub fn truncate(&mut self, rows: usize) {
        self.columns.iter_mut().for_each(|column| column.values.truncate(rows));
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.columns.first().map_or(0, |column| column.values.len())
    }

    /// The values of the column called `name`.
    pub fn column(&self, name: &str) -> Option<&[Value]> {
        self.columns.iter().find(|column| column.name == name).map(|column| &column.values[..])
    }

    /// Its columns as text, with each error in brackets after its estimate.
    pub(crate) fn shown(&self) -> Vec<Shown> {
        let mut shown: Vec<Shown> = Vec::new();
        for Column { group, name, style, values } in &self.columns {
            let texts = values.iter().map(|value| printable(&style.show(value)).into_owned());
            match (style, shown.last_mut()) {
                (Style::Error(_), Some(estimates)) => {
                    for (estimate, error) in estimates.texts.iter_mut().zip(texts) {
                        if !error.is_empty() {
                            *estimate += &format!(" ({error})");
                        }
                    }
                }
                (Style::Flag, _) if !values.contains(&Value::Flag(true)) => {}
                _ => shown.push(Shown {
                    group: printable(group).into_owned(),
                    name: printable(name).into_owned(),
                    numeric: values.iter().any(|value| value.number().is_some()),
                    texts: texts.collect(),
                }),
            }
        }
        shown
    }
}

/// Each heading over the columns, with the number that it spans; `None` if there are no headings.
pub(crate) fn spans(columns: &[Shown]) -> Option<Vec<(&str, usize)>> {
    let runs = columns.chunk_by(|left, right| left.group == right.group);
    let spans = runs.map(|run| (run[0].group.as_str(), run.len())).collect();
    columns.iter().any(|column| !column.group.is_empty()).then_some(spans)
}
