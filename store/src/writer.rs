//! Saves a run's rows as they come, without making the run wait for the disk.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, Sender, SyncSender};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use study::Row;

use crate::compact::Compactor;
use crate::parts::NewPart;
use crate::presence::unique_name;
use crate::{Activity, Store, StoreError, stored_batch};

/// The longest that a finished row waits to be saved. The first rows wait less.
const SAVE_EVERY: Duration = Duration::from_secs(4);
const FIRST_SAVE: Duration = Duration::from_millis(500);
/// Rows that take about this much memory are saved at once.
const SAVE_BYTES: usize = 24 << 20;
const ROWS_A_BATCH: usize = 2048;
/// A disk that is full for a moment, as while parts are joined, does not end the run.
const ATTEMPTS: u32 = 4;
const RETRY_AFTER: Duration = Duration::from_millis(300);
const ADOPT_EVERY: Duration = Duration::from_secs(60);

type Delivery = (Vec<Row>, Option<Activity>);

/// One run's way into a store. One thread saves rows, and another joins parts.
pub struct Writer {
    rows: Vec<Row>,
    bytes: usize,
    has_saved: bool,
    last_save: Instant,
    deliveries: SyncSender<Delivery>,
    saver: JoinHandle<Result<(), StoreError>>,
    compactor: JoinHandle<()>,
    hurried: Arc<AtomicBool>,
    note: PathBuf,
}

impl Writer {
    /// Announces a run in `store`.
    pub fn new(store: &Store, activity: &Activity) -> Result<Self, StoreError> {
        let name = unique_name();
        store.announce(&name, activity)?;
        let (deliveries, delivered) = mpsc::sync_channel(1);
        let (saved, new_parts) = mpsc::channel();
        let hurried = Arc::new(AtomicBool::new(false));
        let (compactor, stop) = (Compactor::new(store.clone(), name.clone()), Arc::clone(&hurried));
        let (note, store) = (store.note_path(&name), store.clone());
        Ok(Self {
            rows: Vec::new(),
            bytes: 0,
            has_saved: false,
            last_save: Instant::now(),
            deliveries,
            saver: thread::spawn(move || save_all(&store, &name, &delivered, &saved)),
            compactor: thread::spawn(move || compact_all(compactor, &new_parts, &stop)),
            hurried,
            note,
        })
    }

    /// Takes a row. It blocks only while the disk is far behind.
    pub fn push(&mut self, row: Row) {
        self.bytes += row.bytes();
        self.rows.push(row);
        if self.bytes >= SAVE_BYTES {
            self.deliver(None);
        }
    }

    /// Saves the waiting rows and renews the run's note, if it is time. After an error,
    /// [`Self::close`] gives the cause.
    pub fn tick(&mut self, activity: Activity) -> Result<(), StoreError> {
        let is_first = !self.has_saved && !self.rows.is_empty();
        if self.last_save.elapsed() >= if is_first { FIRST_SAVE } else { SAVE_EVERY } {
            self.last_save = Instant::now();
            self.deliver(Some(activity));
        }
        if self.saver.is_finished() { Err(StoreError::Stopped) } else { Ok(()) }
    }

    /// Gives up joining parts, so that closing takes no longer than saving.
    pub fn hurry(&self) {
        self.hurried.store(true, Ordering::Relaxed);
    }

    /// Returns once every row is on the disk.
    pub fn close(mut self) -> Result<(), StoreError> {
        self.deliver(None);
        drop(self.deliveries);
        let saved = self.saver.join().expect("the saver does not panic");
        self.compactor.join().expect("the compactor does not panic");
        // A note that stays behind only grows old.
        let _ = std::fs::remove_file(self.note);
        saved
    }

    fn deliver(&mut self, activity: Option<Activity>) {
        self.has_saved |= !self.rows.is_empty();
        self.bytes = 0;
        // If the saver has failed, the next tick says so.
        let _ = self.deliveries.send((std::mem::take(&mut self.rows), activity));
    }
}

fn save_all(
    store: &Store,
    name: &str,
    deliveries: &Receiver<Delivery>,
    saved: &Sender<(PathBuf, u64)>,
) -> Result<(), StoreError> {
    for (rows, activity) in deliveries {
        if !rows.is_empty() {
            let mut outcome = save(store, name, &rows);
            for _ in 1..ATTEMPTS {
                outcome = outcome.or_else(|_| {
                    thread::sleep(RETRY_AFTER);
                    save(store, name, &rows)
                });
            }
            let _ = saved.send(outcome?);
        }
        if let Some(activity) = activity {
            // The note is a courtesy, and no reason to stop computing.
            let _ = store.announce(name, &activity);
        }
    }
    Ok(())
}

fn save(store: &Store, name: &str, rows: &[Row]) -> Result<(PathBuf, u64), StoreError> {
    let mut part = NewPart::new(store, stored_batch(&store.snapshot, &[]).schema())?;
    for rows in rows.chunks(ROWS_A_BATCH) {
        part.write(&stored_batch(&store.snapshot, rows))?;
    }
    part.commit(name)
}

/// Failing to join parts loses nothing, so errors here are left to the saver to meet.
fn compact_all(mut compactor: Compactor, new_parts: &Receiver<(PathBuf, u64)>, stop: &AtomicBool) {
    let mut adopted: Option<Instant> = None;
    loop {
        if adopted.is_none_or(|time| time.elapsed() >= ADOPT_EVERY) {
            adopted = Some(Instant::now());
            let _ = compactor.adopt_orphans();
        }
        let _ = compactor.compact(stop);
        let Ok(part) = new_parts.recv() else { return };
        [part].into_iter().chain(new_parts.try_iter()).for_each(|part| compactor.own(part));
    }
}
