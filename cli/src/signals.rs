//! Stops a command when the user or Slurm asks it to.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::Duration;

use signal_hook::consts::{SIGINT, SIGTERM, SIGUSR1, SIGXFSZ};

use crate::error::{Error, Result};
use crate::output::note;

const POLL: Duration = Duration::from_millis(50);
/// How long a command gets to stop by itself.
const TIME_TO_STOP: Duration = Duration::from_millis(1500);

static IS_SAVING: AtomicBool = AtomicBool::new(false);

/// A flag that a signal sets, so that the command can stop in good order.
///
/// Some work cannot look at a flag, such as reading a file or importing a user's code. So a command
/// that has not stopped soon after is ended from outside. That harms no file, since each appears
/// by rename.
pub fn stop_on_signals() -> Result<Arc<AtomicBool>> {
    let stop: Arc<AtomicBool> = Arc::default();
    // Once it is handled, passing `ulimit -f` is an error like that of a full disk.
    let handlers = [SIGINT, SIGTERM, SIGUSR1].map(|signal| (signal, Arc::clone(&stop)));
    for (signal, flag) in handlers.into_iter().chain([(SIGXFSZ, Arc::default())]) {
        signal_hook::flag::register(signal, flag).map_err(Error::failure)?;
    }
    let watched = Arc::clone(&stop);
    thread::Builder::new().spawn(move || exit_when_late(&watched)).map_err(Error::failure)?;
    Ok(stop)
}

/// Lets a command that is stopping save its finished rows, however slow the disk is.
pub fn wait_for_saving() {
    IS_SAVING.store(true, Ordering::Relaxed);
}

fn exit_when_late(stop: &AtomicBool) {
    while !stop.load(Ordering::Relaxed) {
        thread::sleep(POLL);
    }
    thread::sleep(TIME_TO_STOP);
    if !IS_SAVING.load(Ordering::Relaxed) {
        note("Stopped. Saved rows are safe; repeat the command to go on.");
        std::process::exit(3);
    }
}
