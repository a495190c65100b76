//! Keeps a spreadsheet from running the text in a CSV or TSV file.

use std::borrow::Cow;

/// A number is harmless, whatever its decimal mark, and so is a sign alone, which is a common label.
fn is_formula(text: &str) -> bool {
    let text = text.trim_start();
    const MARKS: [char; 7] = ['.', ',', ' ', '\'', '\u{a0}', '\u{202f}', '\u{2019}'];
    let is_number = || text.replace(MARKS, "").parse().is_ok_and(|value: f64| !value.is_nan());
    text.len() > 1 && text.starts_with(['=', '@', '+', '-']) && !is_number()
}

/// `text` as a cell: what a spreadsheet would take for a formula follows an apostrophe.
pub fn guard_formula(text: &str) -> Cow<'_, str> {
    if is_formula(text) { format!("'{text}").into() } else { text.into() }
}

/// `text` without the apostrophe that [`guard_formula`] gave it, and any spaces after that.
pub fn unguard(text: &str) -> &str {
    text.strip_prefix('\'').filter(|rest| is_formula(rest)).map_or(text, str::trim_start)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_formulas_are_guarded_and_reading_undoes_it() {
        for formula in ["=1+1", "@x", "+A1", "-2+3", " =A1", "\t=A1"] {
            let cell = guard_formula(formula);
            assert_eq!(cell, format!("'{formula}"));
            assert_eq!(unguard(&cell), formula.trim_start());
        }
        for plain in ["-", "+", "-1", "+0.5", "-1,5", "a=b", "'tis", ""] {
            assert_eq!([&*guard_formula(plain), unguard(plain)], [plain; 2]);
        }
    }
}
