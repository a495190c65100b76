//! A folder of Parquet parts, as Spark, Dask and Arrow write one table.

use std::path::{Path, PathBuf};

use crate::error::{ReadError, quoted};

/// Hive's name for the part in which a partition's column is missing.
const NULL_PARTITION: &str = "__HIVE_DEFAULT_PARTITION__";

/// One file of a table.
pub struct Part {
    pub path: PathBuf,
    /// The columns that its folders' names hold, as in `year=2020`, and their values.
    pub partitions: Vec<(String, String)>,
}

/// Whether `path` is a folder that holds one table in parts, and not several tables.
pub fn is_one_table(path: &Path) -> bool {
    let is_part = |path: &PathBuf| name(path).starts_with("part") && is_parquet(path);
    let is_partition = |path: &PathBuf| path.is_dir() && name(path).contains('=');
    let is_in_parts = |entries: Vec<PathBuf>| {
        !entries.is_empty() && entries.iter().all(|it| is_part(it) || is_partition(it))
    };
    path.is_dir()
        && (is_parquet(path)
            || path.join("_SUCCESS").exists()
            || entries(path).is_ok_and(is_in_parts))
}

/// The parts of a folder in the order of their names, or else the one file.
pub fn of(path: &Path) -> Result<Vec<Part>, ReadError> {
    if !path.is_dir() {
        return Ok(vec![Part { path: path.to_owned(), partitions: Vec::new() }]);
    }
    let mut parts = Vec::new();
    for entry in entries(path)? {
        let partition = name(&entry).split_once('=').filter(|_| entry.is_dir());
        if partition.is_none() && !(entry.is_file() && is_parquet(&entry)) {
            let message =
                format!("this folder holds {}, which is no Parquet part", quoted(name(&entry)));
            return Err(ReadError::new(message));
        }
        for mut part in of(&entry)? {
            if let Some((column, value)) = partition {
                part.partitions.insert(0, (column.to_owned(), value.replace(NULL_PARTITION, "")));
            }
            parts.push(part);
        }
    }
    Ok(parts)
}

/// Without markers and checksums, whose names start with `_` or `.`. `part.2` precedes `part.10`.
fn entries(folder: &Path) -> std::io::Result<Vec<PathBuf>> {
    let mut paths =
        folder.read_dir()?.map(|entry| Ok(entry?.path())).collect::<std::io::Result<Vec<_>>>()?;
    paths.retain(|path| !name(path).starts_with(['_', '.']));
    paths.sort_by_cached_key(|path| (name(path).len(), path.clone()));
    Ok(paths)
}

fn name(path: &Path) -> &str {
    path.file_name().and_then(|name| name.to_str()).unwrap_or_default()
}

fn is_parquet(path: &Path) -> bool {
    path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("parquet"))
}
