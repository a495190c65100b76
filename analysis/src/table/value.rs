//! One entry of a table, and how it is shown.

use std::borrow::Cow;

/// An entry of a table, or a level of a factor.
#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    /// Missing or undefined.
    Null,
    /// A name.
    Text(String),
    /// A whole number.
    Count(i64),
    /// A finite number.
    Number(f64),
    /// Yes or no.
    Flag(bool),
}

impl Value {
    /// Its size, if it is a number.
    pub fn number(&self) -> Option<f64> {
        match *self {
            Self::Count(count) => Some(count as f64),
            Self::Number(number) => Some(number),
            _ => None,
        }
    }

    /// As text that loses nothing.
    pub(crate) fn exact(&self) -> String {
        match self {
            Self::Null => String::new(),
            Self::Text(text) => text.clone(),
            Self::Count(count) => count.to_string(),
            Self::Number(number) => format!("{number:?}"),
            Self::Flag(flag) => flag.to_string(),
        }
    }
}

impl From<f64> for Value {
    fn from(number: f64) -> Self {
        if number.is_finite() { Self::Number(number) } else { Self::Null }
    }
}

impl From<usize> for Value {
    fn from(count: usize) -> Self {
        Self::Count(count as i64)
    }
}

impl From<bool> for Value {
    fn from(flag: bool) -> Self {
        Self::Flag(flag)
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Self::Text(text.to_owned())
    }
}

impl From<String> for Value {
    fn from(text: String) -> Self {
        Self::Text(text)
    }
}

/// How a column is shown to people. CSV and Parquet keep every digit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    /// Names, counts and levels.
    Plain,
    /// To this many decimals.
    Fixed(usize),
    /// An error or a chance to this many decimals, which is never rounded down to nothing.
    Small(usize),
    /// As [`Self::Small`], in brackets after the column before it.
    Error(usize),
    /// A warning, whose column is left out if it never applies.
    Flag,
}

impl Style {
    /// For p-values.
    pub const CHANCE: Self = Self::Small(4);

    /// `value` as text.
    pub fn show(self, value: &Value) -> String {
        match (self, value) {
            (Self::Plain, &Value::Number(number)) => brief(number),
            (Self::Small(decimals) | Self::Error(decimals), &Value::Number(number)) => {
                let unit = libm::exp10(-(decimals as f64));
                match number > 0.0 && number < unit / 2.0 {
                    true => format!("<{unit:.decimals$}"),
                    false => format!("{number:.decimals$}"),
                }
            }
            (Self::Fixed(decimals), &Value::Number(number)) => {
                let rounded = format!("{:.decimals$}", number.abs());
                let negative = number < 0.0 && rounded.contains(|digit| matches!(digit, '1'..='9'));
                if negative { format!("-{rounded}") } else { rounded }
            }
            (Self::Flag, &Value::Flag(flag)) => if flag { "yes" } else { "" }.to_owned(),
            _ => value.exact(),
        }
    }
}

/// A level as it was typed, or to three digits if it is a ratio such as 7/3.
pub fn brief(number: f64) -> String {
    let exact = number.to_string();
    if exact.trim_start_matches(['-', '0', '.']).len() <= 8 {
        return exact;
    }
    let decimals = (2.0 - libm::log10(number.abs()).floor()).max(0.0) as usize;
    format!("{number:.decimals$}")
}

/// A count with commas between its thousands.
pub fn grouped(count: usize) -> String {
    match count {
        0..1000 => count.to_string(),
        _ => format!("{},{:03}", grouped(count / 1000), count % 1000),
    }
}

/// Text with a space for each character that would steer a terminal or break a line or XML.
pub fn printable(text: &str) -> Cow<'_, str> {
    let unfit = |it: char| it.is_control() || matches!(it, '\u{fffe}' | '\u{ffff}');
    if text.contains(unfit) { text.replace(unfit, " ").into() } else { text.into() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rounding_invents_no_sign_and_no_certainty() {
        assert_eq!(Style::Fixed(3).show(&(-0.0001).into()), "0.000");
        assert_eq!(Style::Fixed(3).show(&(-0.002).into()), "-0.002");
        assert_eq!(Style::Error(3).show(&0.0001.into()), "<0.001");
        assert_eq!(Style::Error(3).show(&0.0.into()), "0.000");
        assert_eq!(Style::CHANCE.show(&1e-300.into()), "<0.0001");
        assert_eq!(Style::Fixed(3).show(&f64::NAN.into()), "");
    }

    #[test]
    fn levels_read_as_typed() {
        let shown = [7.0 / 3.0, 9.0, 0.0017, 0.12345, 1e-9, 1e12].map(brief);
        assert_eq!(shown, ["2.33", "9", "0.0017", "0.12345", "0.000000001", "1000000000000"]);
        assert_eq!(grouped(5_400_007), "5,400,007");
    }
}
