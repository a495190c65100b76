//! What results call the scenarios of data files. Different files never share a name, since the
//! analysis takes scenarios of one name for readings of one data set.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

/// What a `[[data]]` block says about the name of one of its files.
pub(super) struct Naming {
    /// The block's `name`.
    pub given: Option<String>,
    /// Whether the block has other files too.
    pub is_one_of_several: bool,
}

impl Naming {
    /// `part` is what tells the file from others, if its stem does not.
    fn name(&self, path: &Path, part: Option<&String>) -> String {
        match (&self.given, part) {
            (Some(given), Some(part)) => format!("{given}(path={part})"),
            (Some(given), None) if self.is_one_of_several => {
                format!("{given}(path={})", stem(path))
            }
            (Some(name), None) | (None, Some(name)) => name.clone(),
            (None, None) => stem(path),
        }
    }
}

/// A name for each use of a file.
pub(super) fn names(uses: &[(&Path, &Naming)]) -> Vec<String> {
    let located = |path| std::path::absolute(path).unwrap_or_else(|_| PathBuf::from(path));
    let real = |path: &Path| path.canonicalize().unwrap_or_else(|_| path.to_owned());
    let mut spellings = BTreeMap::new();
    let files = uses.iter().map(|it| spellings.entry(real(it.0)).or_insert(located(it.0)).clone());
    let files: Vec<PathBuf> = files.collect();
    // The uses whose stems, or whose given names, do not tell their files apart.
    let mut unclear = BTreeSet::new();
    loop {
        let parts = differing_parts(unclear.iter().map(|&it: &usize| &files[it]).collect());
        let name = |it: usize| {
            let part = parts.get(&files[it]).filter(|_| unclear.contains(&it));
            uses[it].1.name(uses[it].0, part)
        };
        let names: Vec<String> = (0..uses.len()).map(name).collect();
        let mut owners: BTreeMap<&str, BTreeSet<&Path>> = BTreeMap::new();
        for (name, file) in names.iter().zip(&files) {
            owners.entry(name).or_default().insert(file);
        }
        let count = unclear.len();
        unclear.extend((0..uses.len()).filter(|&it| owners[names[it].as_str()].len() > 1));
        if unclear.len() == count {
            return names;
        }
    }
}

/// Each path without the folders that all of them start with, and the parts that all end with.
fn differing_parts(paths: BTreeSet<&PathBuf>) -> BTreeMap<&PathBuf, String> {
    let without_ending = |path: &&PathBuf| path.with_file_name(stem(path));
    let mut shown: Vec<PathBuf> = paths.iter().map(without_ending).collect();
    if BTreeSet::from_iter(&shown).len() < paths.len() {
        shown = paths.iter().map(PathBuf::from).collect();
    }
    let parts: Vec<Vec<_>> = shown.iter().map(|path| path.iter().collect()).collect();
    let removable = parts.iter().map(|parts| parts.len() - 1).min().unwrap_or(0);
    let starts_alike = |&at: &usize| parts.iter().all(|it| it[at] == parts[0][at]);
    let ends_alike =
        |&at: &usize| parts.iter().all(|it| it.iter().nth_back(at) == parts[0].iter().nth_back(at));
    let start = (0..removable).take_while(starts_alike).count();
    let end = (0..removable - start).take_while(ends_alike).count();
    let middles = parts.iter().map(|parts| PathBuf::from_iter(&parts[start..parts.len() - end]));
    paths.into_iter().zip(middles.map(|it| it.to_string_lossy().into_owned())).collect()
}

/// A file's name without its ending, or without both in `isolet.csv.gz`.
fn stem(path: &Path) -> String {
    let is_gzip = path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("gz"));
    let plain = if is_gzip { path.with_extension("") } else { path.to_owned() };
    plain.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn named(given: Option<&str>, paths: &[&str]) -> Vec<String> {
        let naming = Naming { given: given.map(str::to_owned), is_one_of_several: true };
        names(&Vec::from_iter(paths.iter().map(|path| (Path::new(path), &naming))))
    }

    #[test]
    fn files_of_one_stem_go_by_the_part_of_the_path_that_differs() {
        let sites = ["d/a/train.csv", "d/b/train.csv", "d/a/train.csv", "other.csv.gz"];
        assert_eq!(named(None, &sites), ["a", "b", "a", "other"]);
        assert_eq!(named(Some("s"), &sites[..2]), ["s(path=a)", "s(path=b)"]);
        assert_eq!(named(None, &["t.csv", "t.arff"]), ["t.csv", "t.arff"]);
        assert_eq!(named(None, &["a/t.csv", "b/t.csv", "a.csv"]), ["a/t", "b/t", "a"]);
        let crossed = ["a/x.csv", "a/y.csv", "b/x.csv", "b/y.csv"];
        assert_eq!(named(None, &crossed), ["a/x", "a/y", "b/x", "b/y"]);
    }
}
