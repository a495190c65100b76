//! `skewlab adopt`, the first step of a script that `submit --dry-run` has printed.

use store::Store;
use study::Id;

use crate::error::{Error, Result};
use crate::output::note;
use crate::running::Target;

/// Put a study in its results directory, unless a later one is there
#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    target: Target,
    /// The id that the study must still have
    #[arg(long, value_name = "ID")]
    wanted: Id,
    /// The id of the only study that it may replace
    #[arg(long, value_name = "ID")]
    replaces: Option<Id>,
}

impl Arguments {
    pub fn run(self) -> Result {
        match Store::open(&self.target.directory()).ok().map(|store| store.snapshot().id()) {
            Some(held) if held == self.wanted => {}
            Some(held) if Some(held) != self.replaces => {
                note("the directory has a later study than this script; going on with that one");
            }
            _ => {
                let study = self.target.read()?;
                if study.snapshot().id() != self.wanted {
                    return Err(Error::input(
                        "the study, its data or skewlab has changed since this script was printed; \
                         repeat `skewlab submit`",
                    ));
                }
                self.target.adopt(&study)?;
            }
        }
        Ok(())
    }
}
