//! Times and sizes, as Slurm writes them.

use std::fmt;
use std::str::FromStr;

/// A time limit. Slurm counts whole minutes, and rounds up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Walltime {
    pub(super) minutes: u32,
}

impl Walltime {
    pub(super) const fn hours(hours: u32) -> Self {
        Self { minutes: 60 * hours }
    }

    /// Its length.
    pub fn seconds(self) -> f64 {
        60.0 * f64::from(self.minutes)
    }

    /// How long before the limit a job is told to save its rows.
    pub(super) fn warning_seconds(self) -> u32 {
        self.minutes.saturating_mul(6).clamp(10, 120)
    }
}

impl FromStr for Walltime {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let text = text.trim().to_ascii_lowercase();
        let suffixes = [('m', 60), ('h', 3600), ('d', 86_400)];
        let suffixed = suffixes.iter().find_map(|&(it, unit)| Some((text.strip_suffix(it)?, unit)));
        let shape: String = text.chars().filter(|it| !it.is_ascii_digit()).collect();
        let (numbers, units) = match (suffixed, shape.as_str()) {
            (Some((number, unit)), "m" | "h" | "d") => (number, vec![unit]),
            (_, "" | ":") => (&*text, vec![60, 1]),
            (_, "::") => (&*text, vec![3600, 60, 1]),
            (_, "-" | "-:" | "-::") => (&*text, vec![86_400, 3600, 60, 1]),
            _ => ("", vec![0]),
        };
        let terms = numbers.split(['-', ':']).zip(units);
        let seconds: Option<u64> =
            terms.map(|(number, unit)| Some(u64::from(number.parse::<u32>().ok()?) * unit)).sum();
        let minutes = seconds.and_then(|seconds| u32::try_from(seconds.div_ceil(60)).ok());
        // To Slurm, 0 means no limit.
        minutes.filter(|&minutes| minutes > 0).map(|minutes| Self { minutes }).ok_or(
            "write a time above 0, as 90m, 3h or 2d, or as HOURS:MINUTES:SECONDS or DAYS-HOURS",
        )
    }
}

impl fmt::Display for Walltime {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (hours, minutes) = (self.minutes / 60, self.minutes % 60);
        if hours >= 24 {
            write!(formatter, "{}-", hours / 24)?;
        }
        write!(formatter, "{:02}:{minutes:02}:00", hours % 24)
    }
}

/// An amount of memory, in Slurm's units of 2^20 bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Megabytes(pub usize);

impl FromStr for Megabytes {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let text = text.trim().to_ascii_uppercase();
        let number = text.trim_end_matches(char::is_alphabetic);
        let unit = match &text[number.len()..] {
            "" | "M" | "MB" | "MIB" => 1.0,
            "G" | "GB" | "GIB" => 1024.0,
            "T" | "TB" | "TIB" => 1024.0 * 1024.0,
            _ => f64::NAN,
        };
        let size = number.trim().parse().map_or(f64::NAN, |number: f64| number * unit);
        match size {
            // A bare 8 was meant as gigabytes, and Slurm would kill the job as it starts.
            100.0..=1e9 => Ok(Self(size.ceil() as usize)),
            _ => Err("write at least 100M, as 500M or 8G; a bare number means megabytes"),
        }
    }
}

impl fmt::Display for Megabytes {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 % 1024 {
            0 => write!(formatter, "{}G", self.0 / 1024),
            _ => write!(formatter, "{}M", self.0),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn times_mean_what_they_mean_to_slurm() {
        for (text, meant) in [
            ("90", "01:30:00"),
            ("3:00", "00:03:00"),
            ("0:01", "00:01:00"),
            ("36:00:00", "1-12:00:00"),
            ("2-3", "2-03:00:00"),
            ("0-2:30", "02:30:00"),
            ("1-02:03:04", "1-02:04:00"),
            ("3H", "03:00:00"),
            ("45m", "00:45:00"),
            ("7d", "7-00:00:00"),
        ] {
            assert_eq!(text.parse::<Walltime>().unwrap().to_string(), meant, "{text}");
        }
        for text in ["", "0", "h", "-1", "1:2:3:4", "1h30m", "1.5h", "1:", "4000000000d", "soon"] {
            assert!(text.parse::<Walltime>().is_err(), "{text}");
        }
    }

    #[test]
    fn sizes_take_units_in_any_case() {
        for (text, meant) in [("4000", "4000M"), ("8g", "8G"), ("1.5 GB", "1536M"), ("1T", "1024G")]
        {
            assert_eq!(text.parse::<Megabytes>().unwrap().to_string(), meant);
        }
        for text in ["", "8", "0", "-4G", "G", "4X", "inf", "1e30"] {
            assert!(text.parse::<Megabytes>().is_err(), "{text}");
        }
    }
}
