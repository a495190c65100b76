//! Readies a results directory and its study for a run.

use std::path::Path;
use std::sync::Arc;

use store::{Store, StoreError, Survey};
use study::Study;

use crate::outcome::RunError;

/// What a run finds in its directory.
pub(crate) enum Opened {
    /// The study can be computed.
    Ready(Store, Arc<Study>),
    /// See [`complete_without_inputs`].
    CompleteWithoutInputs(Store, Survey),
}

/// Makes `study` the directory's, or without one takes the study that the directory holds.
pub(crate) fn open(
    study: Option<Study>,
    directory: &Path,
    retries_failures: bool,
    mut notice: impl FnMut(&str),
) -> Result<Opened, RunError> {
    if let Some(study) = study {
        return Ok(Opened::Ready(adopt(&study, directory, notice)?, Arc::new(study)));
    }
    let store = Store::open(directory)?;
    store.check_ownership()?;
    let written_by = &store.snapshot().version;
    if written_by != study::VERSION {
        notice(&format!(
            "skewlab {written_by} read this study and its data, and they keep its defaults. For \
             those of {}, run the study file with --out",
            study::VERSION
        ));
    }
    match complete_without_inputs(&store)? {
        Some(survey) if !retries_failures || survey.ledger.rows_failed() == 0 => {
            Ok(Opened::CompleteWithoutInputs(store, survey))
        }
        _ => {
            let study = stored_study(&store)?;
            Ok(Opened::Ready(renew(store, &study, notice)?, Arc::new(study)))
        }
    }
}

/// Makes `study` the directory's, and says why any rows of the study before it are of no use.
pub fn adopt(
    study: &Study,
    directory: &Path,
    mut notice: impl FnMut(&str),
) -> Result<Store, StoreError> {
    let (store, earlier) = Store::adopt(directory, study)?;
    if let Some(earlier) = earlier {
        let (old, new) = (earlier.snapshot(), study.snapshot());
        if old.seed != new.seed
            || !old.evaluations().any(|it| new.evaluations().any(|own| own == it))
        {
            notice("the seed or the evaluation has changed, so no row of the last study is used");
        }
        if !new.contains(old) && (new.text != old.text || new.replicates < old.replicates) {
            notice(&format!(
                "{} held another study, which this one replaces. Its rows stay there, and any \
                 report moves to outdated/. To keep two studies apart, give each its own --out",
                directory.display()
            ));
        }
        for stage in new.changed_stages(old) {
            notice(&format!("{stage} has another version now, so its rows are recomputed"));
        }
    }
    Ok(store)
}

/// Makes the [`stored_study`] of a directory its study, if a method's version has risen.
pub fn renew(store: Store, study: &Study, notice: impl FnMut(&str)) -> Result<Store, StoreError> {
    if store.snapshot().ids().eq(study.snapshot().ids()) {
        return Ok(store);
    }
    adopt(study, store.directory(), notice)
}

/// The study that a directory holds, with this release's versions of its methods.
/// This loads its Python and R methods, which runs their code.
pub fn stored_study(store: &Store) -> Result<Study, RunError> {
    let study = store.renewed_study()?;
    worker::host::prepare(&study).map_err(|cause| RunError::Machine(cause.to_string()))?;
    Ok(study)
}

/// The state of a study that is complete, if its inputs are gone, as after a purge, or include users'
/// code. Nothing need be computed there, so neither is loaded.
pub fn complete_without_inputs(store: &Store) -> Result<Option<Survey>, StoreError> {
    let has_inputs =
        store.snapshot().attachments().into_iter().all(|id| store.attachment(id).is_ok());
    if has_inputs && store.snapshot().externals().is_empty() {
        return Ok(None);
    }
    Ok(Some(store.survey()?).filter(|survey| survey.published))
}
