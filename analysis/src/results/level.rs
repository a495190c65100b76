//! Which of a factor's levels the user has typed. Whatever a table prints names its level.

use sim_core::generate::ImbalanceRatio;
use sim_core::method::same_name;
use study::label::{list, words};

use super::factor::Factor;
use crate::Refusal;
use crate::table::{Style, Value};

impl Factor {
    /// The levels that `word` names: exactly, or else as tables show them, or else with the same
    /// items, however those are spaced, quoted or bracketed.
    pub fn named(&self, word: &str) -> Result<Vec<u32>, Refusal> {
        let has_its_items = |level: &Value| {
            let text = level.exact();
            items(&text).count() == items(word).count()
                && items(&text)
                    .zip(items(word))
                    .all(|(own, typed)| same_name(own, typed) || same_number(number(own), typed))
        };
        self.printed_as(word).or_else(|| self.find(has_its_items)).ok_or_else(|| {
            let shown: Vec<String> = self.levels.iter().map(|it| Style::Plain.show(it)).collect();
            Refusal::unknown(&self.name, word.trim(), shown.iter().map(String::as_str))
        })
    }

    /// A short text that names this level and no other.
    pub fn spelling(&self, code: u32) -> String {
        let level = &self.levels[code as usize];
        let shown = Style::Plain.show(level);
        if self.printed_as(&shown) == Some(vec![code]) { shown } else { level.exact() }
    }

    /// The levels that `text` lists. A level may be a list itself, so `a,b` is the two levels `a`
    /// and `b` if there are such, and otherwise the one that is printed as `a, b`.
    pub(super) fn listed(&self, text: &str) -> Result<Vec<u32>, Refusal> {
        if let Some(codes) = self.printed_as(text) {
            return Ok(codes);
        }
        let each: Result<Vec<_>, _> = list(text).map(|word| self.named(word)).collect();
        each.map(|codes| codes.concat()).or_else(|refusal| self.named(text).map_err(|_| refusal))
    }

    fn printed_as(&self, word: &str) -> Option<Vec<u32>> {
        let word = word.trim();
        (self.find(|level| level.exact() == word || same_number(level.number(), word)))
            .or_else(|| self.find(|level| same_name(&Style::Plain.show(level), word)))
    }

    fn find(&self, matches: impl Fn(&Value) -> bool) -> Option<Vec<u32>> {
        let codes = (0..).zip(&self.levels).filter(|(_, level)| matches(level)).map(|it| it.0);
        Some(codes.collect::<Vec<u32>>()).filter(|codes| !codes.is_empty())
    }
}

fn same_number(own: Option<f64>, typed: &str) -> bool {
    own.zip(number(typed)).is_some_and(|(own, typed)| (own - typed).abs() <= 1e-9 * own.abs())
}

/// The words of a list or a label, without the report's daggers.
fn items(text: &str) -> impl Iterator<Item = &str> {
    words(text).map(|word| word.trim_matches([' ', '†', '‡'])).filter(|word| !word.is_empty())
}

/// A number, or a ratio such as 90:10.
pub(super) fn number(text: &str) -> Option<f64> {
    let ratio = || ImbalanceRatio::try_from(serde_json::Value::from(text)).ok().map(|it| it.0);
    text.trim().parse::<f64>().ok().filter(|it| it.is_finite()).or_else(ratio)
}
