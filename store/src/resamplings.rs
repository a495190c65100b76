//! `resamplings.json`: the points of the report's scatter plots.

use std::fs;

use study::scatter::Resamplings;

use crate::json_file::{self, Check};
use crate::layout::RESAMPLINGS;
use crate::{Damage, Store, StoreError};

impl Store {
    /// The points that a run has stored, which only some studies have.
    pub fn resamplings(&self) -> Result<Option<Resamplings>, Damage> {
        let path = self.directory.join(RESAMPLINGS);
        let Ok(content) = fs::read(&path) else { return Ok(None) };
        match (
            json_file::check(&content, &["sources", "scenarios"]),
            serde_json::from_slice(&content),
        ) {
            (Check::Intact | Check::Unknown, Ok(resamplings)) => Ok(Some(resamplings)),
            _ => Err(Damage { path, cause: "it has been altered".to_owned() }),
        }
    }

    /// Stores them.
    pub fn save_resamplings(&self, resamplings: &Resamplings) -> Result<(), StoreError> {
        let json = serde_json::to_string(resamplings).expect("plain data");
        json_file::write(&self.directory.join(RESAMPLINGS), &json)
    }
}
