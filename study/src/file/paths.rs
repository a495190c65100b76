//! Paths as a study file writes them.

use std::path::{Component, Path, PathBuf};

use glob::{MatchOptions, Pattern};

/// A path is relative to `folder` or, after `~/`, to the user's home.
fn anchor<'a>(folder: &Path, written: &'a str) -> (PathBuf, &'a str) {
    match (written.strip_prefix("~/"), std::env::home_dir()) {
        (Some(rest), Some(home)) => (home, rest),
        _ => (folder.to_owned(), written),
    }
}

pub(super) fn resolve(folder: &Path, written: &str) -> PathBuf {
    let (folder, written) = anchor(folder, written);
    folder.join(written)
}

/// Where a method's file lies in the copy of `folder` that it runs in. One from outside the folder
/// lies at the top.
pub(super) fn travelling_name(folder: &Path, path: &Path) -> String {
    let plain = |path: &Path| -> PathBuf {
        path.components().filter(|part| *part != Component::CurDir).collect()
    };
    let (folder, path) = (plain(folder), plain(path));
    let is_below = |rest: &&Path| rest.components().all(|it| matches!(it, Component::Normal(_)));
    let below = path.strip_prefix(folder).ok().filter(is_below).map(Path::as_os_str);
    below.or(path.file_name()).unwrap_or_default().to_string_lossy().into_owned()
}

/// The files that a path or a glob names, in alphabetical order. `origin` is where a missing file
/// can be had.
pub(super) fn matches(
    folder: &Path,
    written: &str,
    origin: Option<&str>,
) -> Result<Vec<PathBuf>, String> {
    let (folder, written) = anchor(folder, written);
    let path = folder.join(written);
    let is_file = |path: &PathBuf| !path.is_dir() || table::is_one_table(path);
    if !is_file(&path) {
        return Err(format!("{} is a folder; `*` after it takes its files", path.display()));
    }
    if path.exists() {
        return Ok(vec![path]);
    }
    let pattern = Path::new(&Pattern::escape(&folder.to_string_lossy())).join(written);
    let options = MatchOptions { require_literal_leading_dot: true, ..MatchOptions::new() };
    let found = glob::glob_with(&pattern.to_string_lossy(), options)
        .map_err(|error| format!("`{written}` is neither a file nor a glob: {}", error.msg))?;
    let mut paths = found.collect::<Result<Vec<_>, _>>().map_err(|error| error.to_string())?;
    paths.retain(is_file);
    if paths.is_empty() {
        let origin = origin.map(|origin| format!("\nIt comes from {origin}")).unwrap_or_default();
        return Err(format!("there is no file {}; {}{origin}", path.display(), advice(&path)));
    }
    Ok(paths)
}

/// The one file that a path names.
pub(super) fn one_match(folder: &Path, written: &str) -> Result<PathBuf, String> {
    match <[PathBuf; 1]>::try_from(matches(folder, written, None)?) {
        Ok([path]) => Ok(path),
        Err(paths) => Err(format!("`{written}` must name one file, and it names {}", paths.len())),
    }
}

fn advice(missing: &Path) -> String {
    let folder = Path::new(".").join(missing.parent().unwrap_or(missing));
    let entries = folder.read_dir().into_iter().flatten().flatten();
    let mut names: Vec<_> = entries.filter_map(|it| it.file_name().into_string().ok()).collect();
    names.sort();
    let name = missing.file_name().unwrap_or_default().to_string_lossy();
    match sim_core::method::nearest(&name, names.iter().map(String::as_str)) {
        Some(near) => format!("did you mean `{near}`?"),
        None => "paths are relative to the study file".to_owned(),
    }
}
