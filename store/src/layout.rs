//! The names in a results directory.

pub(crate) const SNAPSHOT: &str = "study.json";
pub(crate) const RESULTS: &str = "results.parquet";
pub(crate) const RESAMPLINGS: &str = "resamplings.json";
pub(crate) const JOIN: &str = "join.toml";
pub(crate) const CREDENTIALS: &str = "credentials.toml";
/// The files that skewlab writes there without being given their names.
pub(crate) const FILES: [&str; 5] = [SNAPSHOT, RESULTS, RESAMPLINGS, JOIN, CREDENTIALS];

pub(crate) const ATTACHMENTS: &str = "attachments";
pub(crate) const PARTS: &str = "parts";
pub(crate) const WRITERS: &str = "writers";
pub(crate) const DAMAGED: &str = "damaged";
pub(crate) const OUTDATED: &str = "outdated";
