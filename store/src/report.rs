//! A report's files: its page, and a folder of figures beside it.

use std::fs;
use std::path::{Path, PathBuf};

use crate::draft::{list, unless_gone};
use crate::guard::Ends;
use crate::layout::OUTDATED;
use crate::presence::unique_name;
use crate::{At, OutputFile, Store, StoreError};

/// Lists the figures that the last report wrote, so that the next takes away those and no others.
const WRITTEN: &str = ".written";

/// The folder for the figures of the report at `page`.
pub fn figures_folder(page: &Path) -> PathBuf {
    let stem = page.file_stem().unwrap_or_default().to_string_lossy();
    page.with_file_name(format!("{stem}-figures"))
}

/// Writes a page and its figures, in place of an earlier report's. If any other file is in the
/// way, it writes nothing.
pub fn save_report(
    page: &Path,
    html: &str,
    figures: &[(String, Vec<u8>)],
) -> Result<(), StoreError> {
    let folder = figures_folder(page);
    let listing = folder.join(WRITTEN);
    let earlier = fs::read_to_string(&listing).unwrap_or_default();
    let is_earlier =
        |path: &Path| earlier.lines().any(|name| path.file_name() == Some(name.as_ref()));
    let paths = || figures.iter().map(|(name, _)| folder.join(name));
    paths().filter(|path| !is_earlier(path)).try_for_each(|path| OutputFile::check(&path))?;
    OutputFile::save(page, html.as_bytes())?;

    fs::create_dir_all(&folder).at("create", &folder)?;
    for path in list(&folder)?.into_iter().filter(|path| is_earlier(path)) {
        fs::remove_file(&path).at("remove", &path)?;
    }
    let names: Vec<&str> = figures.iter().map(|(name, _)| name.as_str()).collect();
    fs::write(&listing, names.join("\n")).at("write", &listing)?;
    paths()
        .zip(figures)
        .try_for_each(|(path, (_, bytes))| fs::write(&path, bytes).at("write", &path))
}

impl Store {
    /// Moves the directory's reports into a new folder under `outdated/`, but for those of the rows
    /// that have the digest `current`.
    pub(crate) fn retire_reports(&self, current: Option<&str>) -> Result<(), StoreError> {
        let destination = Path::new(OUTDATED).join(unique_name());
        let is_page =
            |path: &PathBuf| path.extension().is_some_and(|it| it.eq_ignore_ascii_case("html"));
        for page in list(&self.directory)?.into_iter().filter(is_page) {
            let Ok(Some(ends)) = Ends::of(&page) else { continue };
            if !ends.is_report() || current.is_some_and(|digest| ends.end.contains(digest)) {
                continue;
            }
            let (folder, figures) = (self.folder(&destination)?, figures_folder(&page));
            let figures = figures.join(WRITTEN).exists().then_some(figures);
            for path in figures.into_iter().chain([page]) {
                let moved = fs::rename(&path, folder.join(path.file_name().unwrap_or_default()));
                unless_gone(moved).at("move", &path)?;
            }
        }
        Ok(())
    }
}
