//! `skewlab schema`.

use crate::error::Result;
use crate::output::print;

/// Print the JSON Schema of study files, for an editor to complete and check them
#[derive(clap::Args)]
pub struct Arguments {}

impl Arguments {
    pub fn run(self) -> Result {
        print(format!("{:#}", study::file::schema()))
    }
}
