//! Computes a stored row again.

use sim_core::Outcome;
use store::{Store, fingerprints, stored_batch};
use study::snapshot::{RebuildError, Tables};
use study::{Id, Row, Slot, Snapshot, Study};

/// Whether the Python and R that a results directory holds may run, under the interpreter that it
/// names. Both are as its author wrote them, and can do whatever the user can.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StoredCode {
    /// Rows that need it are not recomputed.
    LeaveOut,
    /// The user trusts the directory.
    Run,
}

/// Why a row was not recomputed.
#[derive(Debug, thiserror::Error)]
pub enum RecomputeError {
    /// It needs these methods, which are [`StoredCode`].
    #[error("this row needs the stored code of `{}`, which was not run", .0.join("` and `"))]
    NeedsStoredCode(Vec<String>),
    /// Its data or its methods cannot be had.
    #[error(transparent)]
    Rebuild(#[from] RebuildError),
}

/// One row, computed alone.
pub struct Recomputed {
    /// The study of its cell and no other.
    pub cell: Study,
    /// Its values, and how they came about.
    pub outcome: Outcome,
    /// Equal to the stored row's if their values are, bit for bit.
    pub fingerprint: Id,
}

/// Computes the row of `store` at `slot`. It builds only that row's methods, so a change in any
/// other does not stand in the way.
pub fn recompute(
    store: &Store,
    slot: Slot,
    code: StoredCode,
) -> Result<Recomputed, RecomputeError> {
    let cell = rebuild_cell(store, slot, code, &mut Tables::new())?;
    let (outcome, fingerprint) = compute(store.snapshot(), &cell, slot);
    Ok(Recomputed { cell, outcome, fingerprint })
}

/// The study of the cell of `slot`, ready to compute.
pub(crate) fn rebuild_cell(
    store: &Store,
    slot: Slot,
    code: StoredCode,
    tables: &mut Tables,
) -> Result<Study, RecomputeError> {
    let snapshot = store.snapshot().only(slot.scenario, slot.pipeline);
    let calls = Vec::from_iter(snapshot.externals().into_iter().map(|(_, method)| method.call));
    if code == StoredCode::LeaveOut && !calls.is_empty() {
        return Err(RecomputeError::NeedsStoredCode(calls));
    }
    let cell = snapshot.rebuild_sharing(tables, |id| store.attachment(id))?;
    if code == StoredCode::Run {
        crate::host::prepare(&cell)
            .map_err(|cause| RebuildError::Unavailable(cause.to_string()))?;
    }
    Ok(cell)
}

/// The outcome and the fingerprint of the row at `slot` in `whole`, from the study of its `cell`.
pub(crate) fn compute(whole: &Snapshot, cell: &Study, slot: Slot) -> (Outcome, Id) {
    let pipeline = std::slice::from_ref(&cell.pipelines()[0].pipeline);
    let outcome = cell.replicate(0, slot.replicate).outcomes(pipeline).remove(0);
    let fingerprint = fingerprints(&stored_batch(whole, &[Row::new(slot, outcome.clone())]))[0];
    (outcome, fingerprint)
}
