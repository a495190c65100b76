//! `kind = "file"`: scenarios from data files.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use sim_core::Source;
use sim_core::generate::SubsampleSizes;
use sim_core::method::Description;
use table::{Options, Table};

use super::error::Fault;
use super::factor::{Combination, cross, label_text, within_limit};
use super::file_names::{self, Naming};
use super::method::Written;
use super::paths::{matches, one_match};
use super::placed::Placed;
use crate::snapshot::table_id;
use crate::{Id, MAX_SCENARIOS, Scenario};

/// The `kind` of a block that reads data files.
pub(super) const KIND: &str = "file";

/// The rows of a data file: CSV or other delimited text, ARFF, KEEL, LIBSVM, xlsx or Parquet,
/// gzipped or not. Each replicate splits them anew.
#[derive(Deserialize, JsonSchema)]
struct Location {
    /// The file, relative to the study file. A glob such as "data/*.csv" gives one scenario a file.
    path: String,
    /// A second file with the same columns, whose rows are the test rows of every replicate.
    test_path: Option<String>,
    /// Where the file comes from. The error for a missing file repeats it.
    origin: Option<String>,
}

/// What `kind = "file"` does, and its parameters.
pub(super) fn description() -> Description {
    let mut all = Description::of::<Location>();
    all.parameters.extend(Description::of::<Options>().parameters);
    all.parameters.extend(Description::of::<SubsampleSizes>().parameters);
    all
}

/// One way in which a data file was read.
#[derive(Debug)]
pub struct DataFile {
    /// The `data` column of its first scenario.
    pub name: String,
    /// Where it is.
    pub path: PathBuf,
    /// Its rows, and how they were read.
    pub table: Table,
    id: Id,
    reading: Reading,
}

/// All that decides what is made of a file.
#[derive(Clone, Debug, PartialEq, Serialize)]
struct Reading {
    #[serde(flatten)]
    options: Options,
    /// As the study file writes it.
    test_path: Option<String>,
}

impl DataFile {
    /// What was left out of it, or decided about it, without the user's asking.
    pub(super) fn warnings(&self) -> impl Iterator<Item = String> {
        self.table.description.warnings.iter().map(|text| format!("`{}`: {text}", self.name))
    }
}

/// Reads each file once for each set of options.
pub(super) struct Files<'a> {
    folder: &'a Path,
    read: Vec<DataFile>,
    /// For each scenario so far, its position in `read` and what its block says of its name.
    uses: Vec<(usize, Naming)>,
}

impl<'a> Files<'a> {
    pub fn new(folder: &'a Path) -> Self {
        Self { folder, read: Vec::new(), uses: Vec::new() }
    }

    /// Names the scenarios that [`Self::scenarios`] gave, now that every file is known, and gives
    /// the distinct tables that were read.
    pub fn finish<'b>(mut self, scenarios: impl Iterator<Item = &'b mut Placed>) -> Vec<DataFile> {
        let uses = self.uses.iter().map(|(file, naming)| (self.read[*file].path.as_path(), naming));
        let names = file_names::names(&uses.collect::<Vec<_>>());
        for (placed, name) in scenarios.zip(&names) {
            placed.scenario.name.clone_from(name);
            placed.group.clone_from(name);
        }
        for (&(file, _), name) in self.uses.iter().zip(names).rev() {
            self.read[file].name = name;
        }
        let mut ids = std::collections::HashSet::new();
        self.read.retain(|file| ids.insert(file.id));
        self.read
    }

    /// The scenarios of one block, as yet without names.
    pub fn scenarios(&mut self, written: &Written) -> Result<Vec<Placed>, Fault> {
        let factors = written.factors(&[&description()])?;
        let lists_paths = factors.iter().any(|it| it.key == "path" && it.levels.len() > 1);
        let mut scenarios = Vec::new();
        for settings in cross(&factors, written.span)? {
            let Location { path, test_path, origin } = part(&settings)?;
            let (options, sizes): (Options, SubsampleSizes) = (part(&settings)?, part(&settings)?);
            let reading = Reading { options, test_path };
            let paths = matches(self.folder, &path, origin.as_deref())
                .map_err(|message| Fault::new(settings.place("path"), message))?;
            for path in &paths {
                let position = self.load(path, &reading, &settings)?;
                let given = written.name.map(str::to_owned);
                self.uses.push((
                    position,
                    Naming { given, is_one_of_several: lists_paths || paths.len() > 1 },
                ));
                let file = &self.read[position];
                let subsample = sizes.of(file.table.data.shape()).map_err(|mut invalid| {
                    invalid.message = format!("{}: {}", path.display(), invalid.message);
                    settings.fault(invalid)
                })?;
                let source = Source::of_table(Arc::clone(&file.table.data), subsample);
                let scenario = Scenario { name: String::new(), columns: columns(file), source };
                scenarios.push(Placed {
                    scenario,
                    span: written.span.clone(),
                    group: String::new(),
                });
            }
            within_limit(scenarios.len() as f64, MAX_SCENARIOS, "scenarios", written.span)?;
        }
        Ok(scenarios)
    }

    /// The position of the first reading that gave the same table as this one does.
    fn load(
        &mut self,
        path: &Path,
        reading: &Reading,
        settings: &Combination,
    ) -> Result<usize, Fault> {
        let known = self.read.iter().position(|it| it.path == path && it.reading == *reading);
        if known.is_none() {
            let test_path =
                reading.test_path.as_deref().map(|it| one_match(self.folder, it)).transpose();
            let test_path =
                test_path.map_err(|message| Fault::new(settings.place("test_path"), message))?;
            let table =
                Table::load(path, test_path.as_deref(), &reading.options).map_err(|error| {
                    Fault::new(settings.place(error.key.unwrap_or("path")), error.to_string())
                })?;
            let (id, path, reading) = (table_id(&table.data), path.to_owned(), reading.clone());
            self.read.push(DataFile { name: String::new(), path, table, id, reading });
        }
        let id = self.read[known.unwrap_or(self.read.len() - 1)].id;
        Ok(self.read.iter().position(|it| it.id == id).expect("it was read"))
    }
}

/// Reads the settings that are parameters of `T`.
fn part<T: JsonSchema + DeserializeOwned>(settings: &Combination) -> Result<T, Fault> {
    let parameters = Description::of::<T>().parameters;
    let own = settings.only(|key| parameters.iter().any(|it| it.name == key));
    sim_core::method::parse(KIND, &own.values()).map_err(|invalid| own.fault(invalid))
}

/// The options that were given, as text: a column or a label may be a name or a number.
fn columns(file: &DataFile) -> serde_json::Map<String, Value> {
    let text = |(key, value): (&String, &Value)| {
        let text = match value {
            Value::Array(items) => items.iter().map(label_text).collect::<Vec<_>>().join(", "),
            Value::Null => String::new(),
            other => label_text(other),
        };
        (!text.is_empty()).then(|| (key.clone(), text.into()))
    };
    json!(file.reading).as_object().into_iter().flatten().filter_map(text).collect()
}
