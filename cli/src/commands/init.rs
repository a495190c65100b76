//! `skewlab init`.

use std::fs;
use std::io::{self, Write};
use std::path::Path;

use clap::builder::{PossibleValue, PossibleValuesParser};
use sim_core::method::same_name;

use crate::error::{Error, Result};
use crate::examples::EXAMPLES;
use crate::output::note;

/// Write an example study, with its data, into the current folder
#[derive(clap::Args)]
pub struct Arguments {
    /// Which example
    #[arg(default_value = EXAMPLES[0].name(), value_parser = names(), ignore_case = true)]
    example: String,
}

fn names() -> PossibleValuesParser {
    EXAMPLES.iter().map(|it| PossibleValue::new(it.name()).alias(it.study()).help(it.about)).into()
}

impl Arguments {
    pub fn run(self) -> Result {
        let is_asked = |name: &str| same_name(name, &self.example);
        let example = EXAMPLES.iter().find(|it| is_asked(it.name()) || is_asked(it.study()));
        let example = example.expect("clap has checked the name");
        // Every file is checked before any is written, so that a refusal changes nothing.
        let mut missing = Vec::new();
        for &(path, content) in example.files {
            if fs::symlink_metadata(path).is_err() {
                missing.push((path, content));
            } else if !fs::read(path).is_ok_and(|found| found == content.as_bytes()) {
                return Err(Error::input(format!(
                    "{path} already exists and differs from the example's, so nothing was \
                     written; move it, or run `skewlab init` in another folder"
                )));
            }
        }
        for (path, content) in missing {
            create(Path::new(path), content)
                .map_err(|cause| Error::failure(format!("cannot write {path}: {cause}")))?;
            note(format!("Wrote {path}"));
        }
        note(format!("Next: `skewlab plan {0}`, then `skewlab run {0}`", example.study()));
        Ok(())
    }
}

fn create(path: &Path, content: &str) -> io::Result<()> {
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    fs::File::create_new(path)?.write_all(content.as_bytes())
}
