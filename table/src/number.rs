//! Numbers as people write them: with a decimal point or comma, and perhaps in groups of three.

use arrow_schema::TimeUnit;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use unicode_normalization::UnicodeNormalization;

/// A decimal mark.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub enum Decimal {
    /// `1,234.5`
    #[serde(rename = ".")]
    Point,
    /// `1.234,5`
    #[serde(rename = ",")]
    Comma,
}

impl Decimal {
    pub(crate) const BOTH: [Self; 2] = [Self::Point, Self::Comma];

    pub(crate) fn sign(self) -> char {
        match self {
            Self::Point => '.',
            Self::Comma => ',',
        }
    }

    pub(crate) fn other(self) -> Self {
        match self {
            Self::Point => Self::Comma,
            Self::Comma => Self::Point,
        }
    }
}

/// What a number's spelling says about its file's decimal mark.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Spelling {
    /// Nothing, as in `12`.
    Plain,
    /// The mark is certain, as in `0.5`, `1,25` or `1.234.567`.
    Shows(Decimal),
    /// This mark may be decimal or set off thousands, as in `1,234`. It was read as decimal.
    Ambiguous(Decimal),
}

/// The value of `text`, which may be infinite but is never NaN or -0.
pub(crate) fn parse(text: &str) -> Option<(f64, Spelling)> {
    let (value, spelling) = match fast_float2::parse::<f64, _>(text) {
        Ok(value) if is_ambiguous(text, Decimal::Point) => {
            (value, Spelling::Ambiguous(Decimal::Point))
        }
        Ok(value) if text.contains('.') => (value, Spelling::Shows(Decimal::Point)),
        Ok(value) => (value, Spelling::Plain),
        Err(_) => {
            let (plain, spelling) = without_local_marks(text)?;
            (fast_float2::parse(plain).ok()?, spelling)
        }
    };
    (!value.is_nan()).then_some((value + 0.0, spelling))
}

/// The value of a number whose mark was read as decimal, where the file's is `decimal`.
pub(crate) fn settle(value: f64, spelling: Spelling, decimal: Option<Decimal>) -> f64 {
    match decimal.is_some_and(|decimal| spelling == Spelling::Ambiguous(decimal.other())) {
        // Three decimals of a number below 1000 are off by far less than the rounding removes.
        true => (value * 1000.0).round(),
        false => value,
    }
}

/// Whether `text` is one to three digits, `mark` and three more, as `1,234` is and `0,234` is not.
fn is_ambiguous(text: &str, mark: Decimal) -> bool {
    match text.strip_prefix(['-', '+']).unwrap_or(text).as_bytes() {
        [b'1'..=b'9', more @ .., sign, a, b, c] if char::from(*sign) == mark.sign() => {
            more.len() <= 2 && more.iter().chain([a, b, c]).all(u8::is_ascii_digit)
        }
        _ => false,
    }
}

/// Respells a number that has a decimal comma, a typographic minus, marks between its thousands,
/// or the full-width digits of East Asian keyboards.
fn without_local_marks(text: &str) -> Option<(String, Spelling)> {
    const GROUP_MARKS: [char; 7] = [' ', '\'', '\u{a0}', '\u{202f}', '\u{2019}', '.', ','];
    if !text.contains(char::is_numeric) {
        return None;
    }
    // Normalising other characters too would make 102 of `10²`.
    let narrow = |letter: char| match letter {
        '\u{ff01}'..='\u{ff5e}' => letter.nfkc().next().unwrap_or(letter),
        '\u{2212}' => '-',
        _ => letter,
    };
    let text: String = text.chars().map(narrow).collect();
    if let Some(mark) = Decimal::BOTH.into_iter().find(|&mark| is_ambiguous(&text, mark)) {
        return Some((text.replace(',', "."), Spelling::Ambiguous(mark)));
    }
    let digits = |text: &str| text.bytes().take_while(u8::is_ascii_digit).count();
    let unsigned = text.strip_prefix(['-', '+']).unwrap_or(&text);
    let leading = digits(unsigned);
    let mut rest = &unsigned[leading..];
    let (mut plain, mut spelling) = (text[..text.len() - rest.len()].to_owned(), Spelling::Plain);
    let can_group = (1..=3).contains(&leading) && !unsigned.starts_with('0');
    if let Some(mark) = rest.chars().next().filter(|it| can_group && GROUP_MARKS.contains(it)) {
        // `1,234e5` has a decimal comma.
        let is_group = |it: &&str| digits(it) == 3 && !it[3..].starts_with(['e', 'E']);
        while let Some(group) = rest.strip_prefix(mark).filter(is_group) {
            plain.push_str(&group[..3]);
            rest = &group[3..];
            spelling = match mark {
                '.' => Spelling::Shows(Decimal::Comma),
                ',' => Spelling::Shows(Decimal::Point),
                _ => Spelling::Plain,
            };
        }
    }
    match Decimal::BOTH.into_iter().find(|mark| rest.starts_with(mark.sign())) {
        Some(mark) if spelling == Spelling::Shows(mark.other()) || digits(&rest[1..]) == 0 => None,
        Some(mark) => Some((format!("{plain}.{}", &rest[1..]), Spelling::Shows(mark))),
        None if rest.is_empty() || rest.starts_with(['e', 'E']) => Some((plain + rest, spelling)),
        None => None,
    }
}

/// The shortest text that reads back as `value`.
pub(crate) fn shortest(value: f64) -> String {
    let mut buffer = zmij::Buffer::new();
    let text = buffer.format(value);
    text.strip_suffix(".0").unwrap_or(text).to_owned()
}

/// The name of a level or a label that is a number. The keys of results depend on it.
pub(crate) fn name(value: f64) -> String {
    match value == 0.0 || (1e-5..1e16).contains(&value.abs()) {
        true => format!("{value}"),
        false => format!("{value:e}"),
    }
}

/// How many of `unit` make the seconds in which a duration is read.
pub(crate) fn ticks_a_second(unit: TimeUnit) -> f64 {
    match unit {
        TimeUnit::Second => 1.0,
        TimeUnit::Millisecond => 1e3,
        TimeUnit::Microsecond => 1e6,
        TimeUnit::Nanosecond => 1e9,
    }
}
