//! How fast a run is going.

use std::collections::VecDeque;
use std::time::Duration;

/// Long enough to span cheap and dear jobs, short enough to follow workers that come and go.
const WINDOW: Duration = Duration::from_secs(120);
/// Rates over less time than this are noise.
const SHORTEST: Duration = Duration::from_secs(1);

/// Recent totals of rows and of the seconds that they cost.
#[derive(Default)]
pub(crate) struct Pace {
    samples: VecDeque<(Duration, [f64; 2])>,
}

impl Pace {
    /// Takes the totals at `now`, and gives their growth a second, once it can be told.
    pub fn rates(&mut self, now: Duration, totals: [f64; 2]) -> Option<[f64; 2]> {
        if self.samples.back().is_none_or(|(_, last)| *last != totals) {
            self.samples.push_back((now, totals));
        }
        // Slow rows stretch the window, so that it always holds a few.
        while self.samples.len() > 20 && now - self.samples[1].0 > WINDOW {
            self.samples.pop_front();
        }
        let (then, before) = self.samples[0];
        let span = now - then;
        (span >= SHORTEST && before != totals)
            .then(|| [0, 1].map(|at| (totals[at] - before[at]) / span.as_secs_f64()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_rate_follows_a_change_of_speed() {
        let (mut pace, mut rows, mut rates) = (Pace::default(), 0.0, None);
        for second in 0..600 {
            rows += if second < 300 { 1.0 } else { 10.0 };
            rates = pace.rates(Duration::from_secs(second), [rows, 2.0 * rows]);
        }
        assert_eq!(rates, Some([10.0, 20.0]));
    }
}
