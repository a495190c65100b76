//! What users' own methods need in order to run: their files, and an interpreter.

use std::collections::BTreeMap;
use std::fs;
use std::io::{self, BufRead, Read, Write};
use std::path::{Component, Path};
use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use sim_core::Failure;
use sim_core::external::{External, Language};
use sim_core::metrics::Best;

use crate::Id;

/// Makes a method callable as the stage that is named, and says what its host finds in it. This
/// runs the method's files.
pub type Loader = fn(&Interpreters, &Arc<Code>, &str, &External) -> Result<Inspection, Failure>;

/// What a host finds in a method without calling it.
#[derive(Clone, Debug, Default)]
pub struct Inspection {
    /// The packages that it uses, with their versions.
    pub packages: String,
    /// A function's parameters. A metric's go by our names for what they take.
    pub takes: Vec<String>,
    /// Which values of a library's metric are good, if its name says so.
    pub best: Option<Best>,
    /// The part of it that cross-validates or holds out rows.
    pub validator: Option<Validator>,
}

impl From<&str> for Inspection {
    /// A method of which only the packages are known.
    fn from(packages: &str) -> Self {
        Self { packages: packages.to_owned(), ..Self::default() }
    }
}

/// A part of a method that cross-validates or holds out rows for itself.
#[derive(Clone, Debug)]
pub struct Validator {
    /// What a message calls it.
    pub name: String,
    /// It does so for more training rows than this.
    pub above_rows: usize,
}

/// How users' own methods are run. None of this is part of a method's identity.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Interpreters {
    /// The Python interpreter: a name on the PATH, or a path relative to the study file.
    pub python: String,
    /// R's `Rscript`: a name on the PATH, or a path relative to the study file.
    pub r: String,
    /// The seconds that one call may take.
    #[schemars(extend("exclusiveMinimum" = 0, "maximum" = 10_000_000))]
    pub timeout: f64,
}

impl Default for Interpreters {
    fn default() -> Self {
        Self { python: "python3".to_owned(), r: "Rscript".to_owned(), timeout: 3600.0 }
    }
}

impl Interpreters {
    /// The program that runs `language`.
    pub fn program(&self, language: Language) -> &str {
        match language {
            Language::Python => &self.python,
            Language::R => &self.r,
        }
    }

    pub(crate) fn is_default(&self) -> bool {
        *self == Self::default()
    }
}

/// The files of one method, by their paths below the study's folder.
///
/// Its stored form is one line of JSON with each path's length, then the contents in that order.
#[derive(Debug)]
pub struct Code {
    files: BTreeMap<String, Vec<u8>>,
    id: Id,
}

impl Code {
    pub(crate) fn new(files: BTreeMap<String, Vec<u8>>) -> Self {
        let (mut code, mut hasher) = (Self { files, id: Id(0) }, blake3::Hasher::new());
        code.write(&mut hasher).expect("hashing cannot fail");
        code.id = hasher.finalize().into();
        code
    }

    /// Its fingerprint.
    pub fn id(&self) -> Id {
        self.id
    }

    /// Writes the files into `folder`, which it creates.
    pub fn unpack(&self, folder: &Path) -> io::Result<()> {
        fs::create_dir_all(folder)?;
        for (name, content) in &self.files {
            if !Path::new(name).components().all(|part| matches!(part, Component::Normal(_))) {
                return Err(io::Error::other(format!("{name} lies outside the study's folder")));
            }
            let path = folder.join(name);
            fs::create_dir_all(path.parent().unwrap_or(folder))?;
            fs::write(path, content)?;
        }
        Ok(())
    }

    pub(crate) fn write(&self, out: &mut impl Write) -> io::Result<()> {
        let lengths: Vec<_> = self.files.iter().map(|(name, it)| (name, it.len())).collect();
        writeln!(out, "{}", serde_json::json!(lengths))?;
        self.files.values().try_for_each(|content| out.write_all(content))
    }

    /// Reads the stored form of the files that have the fingerprint `id`.
    pub(crate) fn read(id: Id, mut stored: impl BufRead) -> io::Result<Self> {
        let mut line = String::new();
        stored.read_line(&mut line)?;
        let mut files = BTreeMap::<_, Vec<u8>>::new();
        for (name, length) in serde_json::from_str::<Vec<(String, u64)>>(&line)? {
            stored.by_ref().take(length).read_to_end(files.entry(name).or_default())?;
        }
        let changed = || io::Error::other("its content has changed");
        Some(Self::new(files)).filter(|code| code.id == id).ok_or_else(changed)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn code(name: &str) -> Code {
        Code::new([(name.to_owned(), b"\n\xff".to_vec()), ("z/b.py".to_owned(), Vec::new())].into())
    }

    #[test]
    fn stored_files_come_back_whole_or_not_at_all() {
        let (code, mut stored) = (code("a.py"), Vec::new());
        code.write(&mut stored).unwrap();
        assert_eq!(Code::read(code.id, &stored[..]).unwrap().files, code.files);
        assert!(Code::read(code.id, &stored[..stored.len() - 1]).is_err());
    }

    #[test]
    fn no_file_is_unpacked_outside_its_folder() {
        let parent = tempfile::tempdir().unwrap();
        assert!(code("../a.py").unpack(&parent.path().join("study")).is_err());
        assert!(!parent.path().join("a.py").exists());
    }
}
