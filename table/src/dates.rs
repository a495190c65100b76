//! Recognises a column of dates.

use chrono::{NaiveDate, NaiveTime, Timelike};

/// Years of two digits come first, since `%Y` would read them as years of the first century.
const DATES: [&str; 14] = [
    "%d/%m/%y",
    "%m/%d/%y",
    "%d.%m.%y",
    "%d-%b-%y",
    "%Y-%m-%d",
    "%Y/%m/%d",
    "%d/%m/%Y",
    "%m/%d/%Y",
    "%d.%m.%Y",
    "%d-%m-%Y",
    "%m-%d-%Y",
    "%d-%b-%Y",
    "%d %B %Y",
    "%B %d, %Y",
];

const TIMES: [&str; 4] = ["%I:%M:%S %p", "%I:%M %p", "%H:%M:%S%.f", "%H:%M"];

/// The distinct texts of a column, as days since 1970.
pub(crate) struct Dates {
    /// `None` for a stray text that is no date.
    pub days: Vec<Option<f64>>,
    /// Whether they could as well have the month first.
    pub are_ambiguous: bool,
}

/// `None` unless nine in ten of `texts` are dates in one format.
pub(crate) fn read(texts: &[&str]) -> Option<Dates> {
    let in_format = |format: &&str| {
        let (mut days, mut strays) = (Vec::new(), 0);
        for text in texts {
            days.push(day(text, format));
            strays += usize::from(days.last() == Some(&None));
            if strays * 10 > texts.len() {
                return None;
            }
        }
        Some((strays, days))
    };
    let mut readings: Vec<_> = DATES.iter().filter_map(in_format).collect();
    let fewest_strays = readings.iter().map(|reading| reading.0).min()?;
    readings.retain(|reading| reading.0 == fewest_strays);
    let are_ambiguous = readings.iter().any(|reading| reading.1 != readings[0].1);
    Some(Dates { days: readings.swap_remove(0).1, are_ambiguous })
}

/// A time of day adds its fraction; a time zone is ignored.
fn day(text: &str, format: &str) -> Option<f64> {
    let (date, rest) = NaiveDate::parse_and_remainder(text, format).ok()?;
    // `1.2.10` is rather a version or a code.
    let is_short = text.len() - rest.len() < 8 && !format.contains('/');
    if is_short || date.to_epoch_days() < -365 * 400 {
        return None;
    }
    let seconds = match rest.strip_prefix([' ', 'T']) {
        Some(time) => TIMES.iter().find_map(|it| NaiveTime::parse_and_remainder(time, it).ok())?.0,
        None if rest.is_empty() => NaiveTime::MIN,
        None => return None,
    };
    Some(
        f64::from(date.to_epoch_days()) + f64::from(seconds.num_seconds_from_midnight()) / 86_400.0,
    )
}
