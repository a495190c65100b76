//! Numbers as people write them: with a decimal point or comma, and perhaps in groups of three.

use super::Decimal;

/// What a number's spelling says about its file's decimal mark.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Spelling {
    /// Nothing, as in `12`.
    Plain,
    /// The mark is certain, as in `0.5`, `1,25` or `1.234.567`.
    Shows(Decimal),
    /// This mark may be decimal or set off thousands, as in `1,234`. It was read as decimal.
    Open(Decimal),
}

impl Decimal {
    pub(super) fn byte(self) -> u8 {
        match self {
            Self::Point => b'.',
            Self::Comma => b',',
        }
    }

    pub(super) fn other(self) -> Self {
        match self {
            Self::Point => Self::Comma,
            Self::Comma => Self::Point,
        }
    }
}

/// The value of `text`, which may be infinite but is never NaN or -0. `decimal` settles an open
/// spelling.
#[inline]
pub(super) fn parse(text: &[u8], decimal: Option<Decimal>) -> Option<(f64, Spelling)> {
    let (value, spelling) = short(text).or_else(|| long(text))?;
    match spelling {
        // Three decimals of a number below 1000 are off by far less than the rounding removes.
        Spelling::Open(mark) if decimal == Some(mark.other()) => {
            Some(((value * 1000.0).round(), spelling))
        }
        _ => Some((value + 0.0, spelling)),
    }
}

/// The usual number: at most 15 digits and one mark, which one exact division converts.
#[inline]
fn short(text: &[u8]) -> Option<(f64, Spelling)> {
    const POWERS: [f64; 15] =
        [1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14];
    let negative = text.first() == Some(&b'-');
    let digits = &text[usize::from(negative)..];
    if digits.is_empty() || digits.len() > POWERS.len() {
        return None;
    }
    let (mut whole, mut mark) = (0_i64, None);
    for (position, &byte) in digits.iter().enumerate() {
        match byte {
            b'0'..=b'9' => whole = whole * 10 + i64::from(byte - b'0'),
            b'.' | b',' if mark.is_none() && position + 1 < digits.len() => mark = Some(position),
            _ => return None,
        }
    }
    let value = if negative { -whole } else { whole } as f64;
    Some(mark.map_or((value, Spelling::Plain), |position| {
        (value / POWERS[digits.len() - position - 1], spelling_of_one_mark(digits, position))
    }))
}

#[inline]
fn spelling_of_one_mark(digits: &[u8], position: usize) -> Spelling {
    let mark = if digits[position] == b'.' { Decimal::Point } else { Decimal::Comma };
    let groups = digits.len() == position + 4 && (1..=3).contains(&position) && digits[0] != b'0';
    if groups { Spelling::Open(mark) } else { Spelling::Shows(mark) }
}

fn long(text: &[u8]) -> Option<(f64, Spelling)> {
    match fast_float2::parse::<f64, _>(text) {
        Ok(value) if value.is_nan() => None,
        Ok(value) if text[0] == b'+' => short(&text[1..]).or(Some((value, Spelling::Plain))),
        Ok(value) if text.contains(&b'.') => Some((value, Spelling::Shows(Decimal::Point))),
        Ok(value) => Some((value, Spelling::Plain)),
        Err(_) => local(text),
    }
}

/// A number with a decimal comma, a typographic minus, or marks between its thousands.
fn local(text: &[u8]) -> Option<(f64, Spelling)> {
    const MINUS: &[u8] = "\u{2212}".as_bytes();
    // The lone byte is the no-break space of the encodings that Windows uses.
    const GAPS: [&[u8]; 6] =
        [b" ", b"'", b"\xa0", "\u{a0}".as_bytes(), "\u{202f}".as_bytes(), "\u{2019}".as_bytes()];
    let unsigned = [b"-", MINUS].iter().find_map(|sign| text.strip_prefix(*sign));
    let sign = if unsigned.is_some() { -1.0 } else { 1.0 };
    let text = unsigned.or(text.strip_prefix(b"+")).unwrap_or(text);
    let digits = |text: &[u8]| text.iter().take_while(|byte| byte.is_ascii_digit()).count();
    let lead = digits(text);
    if lead == 0 {
        return None;
    }
    if let Some((value, spelling)) = short(text) {
        return Some((sign * value, spelling));
    }
    let (mut plain, mut rest) = (text[..lead].to_vec(), &text[lead..]);
    let gap = GAPS.into_iter().chain([&b"."[..], b","]).find(|gap| rest.starts_with(gap));
    let mut spelling = Spelling::Plain;
    if let Some(gap) = gap.filter(|_| lead <= 3 && text[0] != b'0') {
        // `1,234e5` has a decimal comma.
        let is_group = |it: &&[u8]| digits(it) == 3 && !matches!(it.get(3), Some(b'e' | b'E'));
        while let Some(group) = rest.strip_prefix(gap).filter(is_group) {
            plain.extend(&group[..3]);
            rest = &group[3..];
            spelling = match gap {
                b"." => Spelling::Shows(Decimal::Comma),
                b"," => Spelling::Shows(Decimal::Point),
                _ => Spelling::Plain,
            };
        }
    }
    let marks = [Decimal::Point, Decimal::Comma];
    match marks.into_iter().find(|mark| rest.first() == Some(&mark.byte())) {
        Some(mark) if spelling == Spelling::Shows(mark.other()) || digits(&rest[1..]) == 0 => {
            return None;
        }
        Some(mark) => {
            plain.push(b'.');
            (rest, spelling) = (&rest[1..], Spelling::Shows(mark));
        }
        None if !rest.is_empty() && !matches!(rest[0], b'e' | b'E') => return None,
        None => {}
    }
    plain.extend(rest);
    Some((sign * fast_float2::parse::<f64, _>(&plain).ok()?, spelling))
}

/// Appends the shortest text that reads back as `value`.
pub(super) fn write(value: f64, text: &mut String) {
    let mut buffer = zmij::Buffer::new();
    let shortest = buffer.format(value);
    text.push_str(shortest.strip_suffix(".0").unwrap_or(shortest));
}

/// The name of a level or a label that is a number. Digests depend on it.
pub(super) fn text(value: f64) -> String {
    match value == 0.0 || (1e-5..1e16).contains(&value.abs()) {
        true => format!("{value}"),
        false => format!("{value:e}"),
    }
}
