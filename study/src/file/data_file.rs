//! `kind = "file"`: scenarios from data files.

use std::path::Path;

use super::error::Fault;
use super::method::Written;
use super::scenarios::Placed;

pub(super) const KIND: &str = "file";

/// How one data file was read.
#[derive(Debug)]
pub struct DataFile;

pub(super) struct Files;

impl Files {
    pub fn new(_: &Path) -> Self {
        Self
    }

    pub fn scenarios(&mut self, written: &Written) -> Result<Vec<Placed>, Fault> {
        Err(Fault::new(written.kind_span, "this build reads no data files"))
    }

    pub fn into_read(self) -> Vec<DataFile> {
        Vec::new()
    }
}
