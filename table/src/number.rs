//! Numbers as people write them: with a decimal point or comma, and perhaps in groups of three.

use std::hint::select_unpredictable;

use unicode_normalization::UnicodeNormalization;

use crate::Decimal;

/// What a number's spelling says about its file's decimal mark.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Spelling {
    /// Nothing, as in `12`.
    Plain,
    /// The mark is certain, as in `0.5`, `1,25` or `1.234.567`.
    Shows(Decimal),
    /// This mark may be decimal or set off thousands, as in `1,234`. It was read as decimal.
    Open(Decimal),
}

impl Decimal {
    pub(crate) fn byte(self) -> u8 {
        match self {
            Self::Point => b'.',
            Self::Comma => b',',
        }
    }

    pub(crate) fn other(self) -> Self {
        match self {
            Self::Point => Self::Comma,
            Self::Comma => Self::Point,
        }
    }
}

/// The value of `text`, which may be infinite but is never NaN or -0. `decimal` settles an open
/// spelling.
#[inline(always)]
pub(crate) fn parse(text: &[u8], decimal: Option<Decimal>) -> Option<(f64, Spelling)> {
    let (value, spelling) =
        short(text).or_else(|| long(text).map(|(value, it)| (value + 0.0, it)))?;
    Some((settle(value, spelling, decimal), spelling))
}

/// The value of a number whose mark was read as decimal, where the file's is `decimal`.
#[inline(always)]
pub(crate) fn settle(value: f64, spelling: Spelling, decimal: Option<Decimal>) -> f64 {
    match decimal.is_some_and(|decimal| spelling == Spelling::Open(decimal.other())) {
        // Three decimals of a number below 1000 are off by far less than the rounding removes.
        true => (value * 1000.0).round(),
        false => value,
    }
}

/// The usual number: at most 15 digits and one mark, which one exact division converts.
#[inline(always)]
pub(crate) fn short(text: &[u8]) -> Option<(f64, Spelling)> {
    const POWERS: [f64; 15] =
        [1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14];
    let negative = *text.first()? == b'-';
    let digits = &text[usize::from(negative)..];
    let (whole, tail) = match digits.len() {
        1..=8 => eight_digits(digits)?,
        9..=15 => {
            let (high, low) = digits.split_at(digits.len() - 8);
            match (eight_digits(high)?, eight_digits(low)?) {
                ((high, 0), (low, 0)) => (high * 100_000_000 + low, 0),
                ((high, 0), (low, tail)) => (high * 10_000_000 + low, tail),
                ((high, tail), (low, 0)) => (high * 100_000_000 + low, tail + 8),
                _ => return None,
            }
        }
        _ => return None,
    };
    let value = select_unpredictable(negative, -whole, whole) as f64;
    if tail == 0 {
        return Some((value, Spelling::Plain));
    }
    let position = digits.len() - tail;
    let mark = match digits[position] {
        b'.' if tail > 1 => Decimal::Point,
        b',' if tail > 1 => Decimal::Comma,
        _ => return None,
    };
    let groups = (tail == 4) & (1..=3).contains(&position) & (digits[0] != b'0');
    let spelling = select_unpredictable(groups, Spelling::Open(mark), Spelling::Shows(mark));
    Some((value / POWERS[tail - 1], spelling))
}

/// The number that the digits among 1 to 8 bytes spell, and the length of the text from its one
/// other byte on, or 0. All are read at once, since a loop's end would be mispredicted.
#[inline(always)]
fn eight_digits(text: &[u8]) -> Option<(i64, usize)> {
    const EACH: u64 = u64::MAX / 255;
    let len = text.len();
    let bytes = match text.first_chunk().zip(text.last_chunk()) {
        Some((&first, &last)) => {
            let [first, last] = [first, last].map(|four| u64::from(u32::from_le_bytes(four)));
            first | last << (8 * (len - 4))
        }
        None => {
            [0, len / 2, len - 1].iter().fold(0, |all, &at| all | u64::from(text[at]) << (8 * at))
        }
    };
    // The last digit goes to the highest byte, with zeros before the first.
    let mut digits = (bytes ^ (EACH * u64::from(b'0'))) << (64 - 8 * len);
    let others = (((digits & (EACH * 0x7f)) + EACH * 0x76) | digits) & (EACH * 0x80);
    let mut tail = 0;
    if others != 0 {
        others.is_power_of_two().then_some(())?;
        tail = 8 - others.trailing_zeros() as usize / 8;
        let (before, after) = ((others >> 7) - 1, (others << 1).wrapping_neg());
        digits = (digits & before) << 8 | digits & after;
    }
    let twos = (digits.wrapping_mul(10 << 8 | 1) >> 8) & 0x00ff_00ff_00ff_00ff;
    let fours = (twos.wrapping_mul(100 << 16 | 1) >> 16) & 0x0000_ffff_0000_ffff;
    Some(((fours.wrapping_mul(10_000 << 32 | 1) >> 32) as i64, tail))
}

#[inline(never)]
fn long(text: &[u8]) -> Option<(f64, Spelling)> {
    match fast_float2::parse::<f64, _>(text) {
        Ok(value) if value.is_nan() => None,
        Ok(value) if text[0] == b'+' => short(&text[1..]).or(Some((value, Spelling::Plain))),
        Ok(value) if memchr::memchr(b'.', text).is_some() => {
            Some((value, Spelling::Shows(Decimal::Point)))
        }
        Ok(value) => Some((value, Spelling::Plain)),
        Err(_) => local(text),
    }
}

/// A number with a decimal comma, a typographic minus, marks between its thousands, or the
/// full-width digits of East Asian keyboards.
fn local(text: &[u8]) -> Option<(f64, Spelling)> {
    let is_full_width = |it: char| ('\u{ff01}'..='\u{ff5e}').contains(&it);
    if let Some(wide) = str::from_utf8(text).ok().filter(|it| it.contains(is_full_width)) {
        // Normalising other characters too would make 102 of `10²`.
        let narrow = |it: char| it.nfkc().next().filter(|_| is_full_width(it)).unwrap_or(it);
        return parse(String::from_iter(wide.chars().map(narrow)).as_bytes(), None);
    }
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
pub(crate) fn write(value: f64, text: &mut String) {
    let mut buffer = zmij::Buffer::new();
    let shortest = buffer.format(value);
    text.push_str(shortest.strip_suffix(".0").unwrap_or(shortest));
}

/// The name of a level or a label that is a number. Digests depend on it.
pub(crate) fn text(value: f64) -> String {
    match value == 0.0 || (1e-5..1e16).contains(&value.abs()) {
        true => format!("{value}"),
        false => format!("{value:e}"),
    }
}
