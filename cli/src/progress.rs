//! A bar on a terminal, and plain lines in a log.

use std::time::{Duration, Instant};

use coordinator::Observer;
use indicatif::{ProgressBar, ProgressStyle};
use store::{Activity, OldestRow};

use crate::output::note;
use crate::signals::wait_for_saving;
use crate::words::{counted, duration, significant};

/// A log gets lines ever more rarely, so that a week's run does not fill it.
const FIRST_LINE: Duration = Duration::from_secs(2);
const LONGEST_GAP: Duration = Duration::from_secs(300);
/// In seconds. Younger rows change faster than anyone can read them.
const SHORTEST_AGE_SHOWN: f64 = 1.0;

/// Shows a run on stderr.
pub struct Progress {
    /// Hidden unless stderr is a terminal.
    bar: ProgressBar,
    start: Instant,
    next_line: Duration,
}

impl Progress {
    pub fn new() -> Self {
        let style = ProgressStyle::with_template("{bar:24} {wide_msg}").expect("a fixed template");
        let bar = ProgressBar::no_length().with_style(style);
        Self { bar, start: Instant::now(), next_line: FIRST_LINE }
    }
}

impl Observer for Progress {
    fn notice(&mut self, text: &str) {
        self.bar.suspend(|| note(text));
    }

    fn progress(&mut self, activity: &Activity) {
        let Activity { rows_wanted, rows_left, rows_failed, .. } = *activity;
        let mut parts = vec![format!("{}/{rows_wanted} rows", rows_wanted - rows_left)];
        parts.extend((rows_failed > 0).then(|| format!("{rows_failed} failed")));
        parts.extend(speed(activity.rows_per_second, activity.seconds_left));
        let workers = activity.workers.len();
        parts.extend((workers != 1).then(|| counted(workers, "worker")));
        let oldest = activity.oldest_row.as_ref().filter(|row| row.seconds >= SHORTEST_AGE_SHOWN);
        parts.extend(oldest.map(|row| format!("oldest {}", running(row))));
        let elapsed = self.start.elapsed();
        if rows_left == 0 {
            self.bar.finish_and_clear();
        } else if !self.bar.is_hidden() {
            self.bar.set_length(rows_wanted as u64);
            self.bar.set_position((rows_wanted - rows_left) as u64);
            self.bar.set_message(parts.join(", "));
        } else if elapsed >= self.next_line {
            self.next_line = elapsed + (elapsed / 2).clamp(FIRST_LINE, LONGEST_GAP);
            note(parts.join(", "));
        }
    }

    fn saving(&mut self) {
        wait_for_saving();
    }
}

/// A row's age, then its name, which a narrow terminal cuts short.
pub fn running(row: &OldestRow) -> String {
    let OldestRow { description, seconds, others, .. } = row;
    let others = match others {
        0 => String::new(),
        _ => format!(", with {others} more of its job"),
    };
    format!("running for {}: {description}{others}", duration(seconds.round()))
}

/// What is known of a run's rate and of its time left.
pub fn speed(rows_per_second: Option<f64>, seconds_left: Option<f64>) -> Vec<String> {
    let rate = rows_per_second.map(|rate| format!("{} rows/s", significant(rate)));
    let left = seconds_left.map(|seconds| format!("about {} left", duration(seconds.ceil())));
    rate.into_iter().chain(left).collect()
}
