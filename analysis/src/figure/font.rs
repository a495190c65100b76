//! The one typeface, which is measured for layout and embedded in each PDF.

use std::sync::LazyLock;

use ttf_parser::{Face, GlyphId};

/// DejaVu Sans, then faces that are no wider, for an SVG viewer that lacks it.
pub const FAMILIES: &str = "'DejaVu Sans', Verdana, Arial, sans-serif";

pub static FACE: LazyLock<Face> =
    LazyLock::new(|| Face::parse(file(), 0).expect("the bundled font is sound"));

pub fn file() -> &'static [u8] {
    dejavu::sans::regular()
}

/// The advance of a glyph, at size 1.
pub fn advance(glyph: GlyphId) -> f64 {
    f64::from(FACE.glyph_hor_advance(glyph).unwrap_or(0)) / f64::from(FACE.units_per_em())
}

/// The width of one line. A character that the font lacks gets the full square of an ideograph.
pub fn width(text: &str, size: f64) -> f64 {
    size * text.chars().map(|it| FACE.glyph_index(it).map_or(1.0, advance)).sum::<f64>()
}

/// The width of the widest of `texts`.
pub fn widest(texts: impl IntoIterator<Item = impl AsRef<str>>, size: f64) -> f64 {
    texts.into_iter().map(|text| width(text.as_ref(), size)).fold(0.0, f64::max)
}

/// Breaks text into lines no wider than `limit`: after a comma if it can, then between words,
/// before a bracket or inside a compound, and anywhere at need.
pub fn wrap(text: &str, size: f64, limit: f64) -> Vec<String> {
    let mut lines = Vec::new();
    let mut rest = text.trim();
    while !rest.is_empty() {
        let mut used = 0.0;
        let overflow = rest.char_indices().find(|&(at, character)| {
            used += width(character.encode_utf8(&mut [0; 4]), size);
            at > 0 && used > limit
        });
        let end = overflow.map_or(rest.len(), |(overflow, _)| {
            let fits = &rest[..overflow];
            let late = |at: &usize| *at > overflow / 3;
            (fits.rfind(", ").map(|at| at + 1).filter(late))
                .or(fits.rfind(' ').filter(late))
                .or(fits.rfind('(').filter(|&at| at > 0))
                .or(fits.rfind(['=', '-', '_']).map(|at| at + 1).filter(late))
                .unwrap_or(overflow)
        });
        lines.push(rest[..end].trim_end().to_owned());
        rest = rest[end..].trim_start();
    }
    lines
}

/// Text with its middle left out, if it is wider than `limit`.
pub fn shorten(text: &str, size: f64, limit: f64) -> String {
    if width(text, size) <= limit {
        return text.to_owned();
    }
    let half = |characters: &mut dyn Iterator<Item = char>| -> Vec<char> {
        let mut used = size / 2.0;
        let fits = |character: &char| {
            used += width(character.encode_utf8(&mut [0; 4]), size);
            used <= limit / 2.0
        };
        characters.take_while(fits).collect()
    };
    let (start, end) = (half(&mut text.chars()), half(&mut text.chars().rev()));
    start.into_iter().chain(['…']).chain(end.into_iter().rev()).collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::property_config())]

        #[test]
        fn wrapping_keeps_every_character_within_the_limit(text in "[a-zé漢(=, ]{0,80}") {
            let lines = wrap(&text, 8.0, 60.0);
            prop_assert!(widest(&lines, 8.0) <= 60.0 + 1e-9);
            prop_assert_eq!(lines.concat().replace(' ', ""), text.replace(' ', ""));
            prop_assert!(width(&shorten(&text, 8.0, 60.0), 8.0) <= 60.0 + 1e-9);
        }
    }
}
