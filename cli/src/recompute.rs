//! Computes a stored row again.

use sim_core::Outcome;
use store::{Store, fingerprints, stored_batch};
use study::snapshot::RebuildError;
use study::{Id, Row, Slot, Study};

/// One row, computed alone.
pub struct Recomputed {
    /// The study of its cell and no other.
    pub cell: Study,
    pub outcome: Outcome,
    pub fingerprint: Id,
}

/// Builds only the row's own methods, so a change in any other does not stand in the way.
pub fn recompute(store: &Store, slot: Slot) -> Result<Recomputed, RebuildError> {
    let snapshot = store.snapshot();
    let cell = snapshot.only(slot.scenario, slot.pipeline).rebuild(|id| store.attachment(id))?;
    worker::host::prepare(&cell).map_err(|cause| RebuildError::Unavailable(cause.0))?;
    let pipeline = std::slice::from_ref(&cell.pipelines()[0].pipeline);
    let outcome = cell.replicate(0, slot.replicate).outcomes(pipeline).remove(0);
    let fingerprint = fingerprints(&stored_batch(snapshot, &[Row::new(slot, outcome.clone())]))[0];
    Ok(Recomputed { cell, outcome, fingerprint })
}
