//! Counts and times, as messages give them.

pub use study::counted;

/// A time, to two significant digits of a unit that suits it.
pub fn duration(seconds: f64) -> String {
    let units = [("days", 86_400.0), ("h", 3600.0), ("min", 60.0)];
    let (unit, size) = units.into_iter().find(|it| seconds >= 2.0 * it.1).unwrap_or(("s", 1.0));
    format!("{} {unit}", significant(seconds / size))
}

/// Rounded to two significant digits, and written without an exponent.
pub fn significant(number: f64) -> f64 {
    format!("{number:.1e}").parse().unwrap_or(number)
}

/// A failure's cause, without the traceback that may follow it.
pub fn first_line(message: &str) -> &str {
    message.lines().next().unwrap_or_default()
}
