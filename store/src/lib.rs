//! The results directory.
//!
//! ```text
//! study.json        the snapshot
//! attachments/      the data that it names
//! parts/            immutable Parquet files; a row is done once it is in one
//! writers/          a note from each live run
//! resamplings.json  rows before and after resampling, for the report of two-dimensional data
//! damaged/          files that could not be read
//! outdated/         reports of results that have since changed
//! results.parquet   only while the study is complete
//! ```
//!
//! Any number of processes may read and write at once, with no locks. Every file appears by
//! rename, and none is removed before its rows are in another.

mod compact;
mod csv;
mod demand;
mod digest;
mod directory;
mod draft;
mod error;
mod export;
mod exported;
mod gather;
mod guard;
mod json_file;
mod keys;
mod labeller;
mod layout;
mod ledger;
mod merge;
mod output;
mod part;
mod parts;
mod predictions;
mod presence;
mod publish;
mod report;
mod resamplings;
mod schema;
mod seal;
mod snapshot_file;
mod sorter;
mod spill;
mod stored;
mod survey;
mod writer;

#[cfg(test)]
mod tests;

pub use digest::{Digest, fingerprints};
pub use directory::Store;
pub use draft::Draft;
pub use error::{At, Damage, StoreError};
pub use export::Format;
pub use exported::Exported;
pub use gather::{Gathered, Rows};
pub use labeller::Labeller;
pub use ledger::Ledger;
pub use output::OutputFile;
pub use predictions::PredictionCounts;
pub use presence::{Activity, OldestRow, WorkerInfo, process_name};
pub use publish::Publication;
pub use report::{figures_folder, save_report};
pub use stored::stored_batch;
pub use survey::{FailureKind, Survey};
pub use writer::Writer;
