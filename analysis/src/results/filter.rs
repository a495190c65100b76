//! Conditions on factors, as typed: `model=logit,forest`, `ir=90:10`, `informative<=10`.

use std::str::FromStr;

use sim_core::method::same_name;

use super::{Column, Results};
use crate::Refusal;
use crate::table::{Style, Value};

/// The longer first, since they start alike.
const OPERATORS: [&str; 7] = ["!=", "<=", ">=", "==", "=", "<", ">"];

/// A factor, an operator and levels.
#[derive(Clone, Debug)]
pub struct Condition {
    name: String,
    operator: &'static str,
    levels: String,
}

impl FromStr for Condition {
    type Err = Refusal;

    fn from_str(text: &str) -> Result<Self, Refusal> {
        let parts = text.find(['!', '<', '>', '=']).and_then(|at| {
            let operator = OPERATORS.into_iter().find(|it| text[at..].starts_with(it))?;
            let levels = text[at + operator.len()..].trim().to_owned();
            Some(Self { name: text[..at].trim().to_owned(), operator, levels })
        });
        parts.ok_or_else(|| {
            Refusal("write a factor, one of = != < <= > >=, and a level, as in model=logit".into())
        })
    }
}

impl std::fmt::Display for Condition {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "{}{}{}", self.name, self.operator, self.levels)
    }
}

impl Results {
    /// The cells that meet every condition.
    pub fn filter(self, conditions: &[Condition]) -> Result<Self, Refusal> {
        conditions.iter().try_fold(self, |results, condition| {
            let column = results.column(&condition.name)?;
            let (kept, factor) = (results.meeting(column, condition)?, &results.factors[column.0]);
            (results.only(|cell| kept[factor.code(cell) as usize]))
                .ok_or_else(|| Refusal(format!("no cell is left after `{condition}`")))
        })
    }

    /// Whether each level meets the condition.
    fn meeting(&self, column: Column, condition: &Condition) -> Result<Vec<bool>, Refusal> {
        let (levels, typed) = (&self.factors[column.0].levels, condition.levels.as_str());
        let holds: fn(&f64, &f64) -> bool = match condition.operator {
            "<" => f64::lt,
            "<=" => f64::le,
            ">" => f64::gt,
            ">=" => f64::ge,
            operator => {
                let named = self.named(column, typed).or_else(|_| {
                    let each = list(typed).map(|word| self.named(column, word));
                    each.collect::<Result<Vec<_>, _>>().map(|codes| codes.concat())
                })?;
                let kept = |code: usize| named.contains(&(code as u32)) != (operator == "!=");
                return Ok((0..levels.len()).map(kept).collect());
            }
        };
        let numeric = levels.iter().any(|level| level.number().is_some());
        let limit = number(typed)
            .filter(|_| numeric)
            .ok_or_else(|| Refusal(format!("`{condition}` needs a numeric factor and a number")))?;
        // So that `ir<=2.33` takes in 7/3.
        let meant = self.named(column, typed).unwrap_or_default();
        let size = |code: usize| {
            if meant.contains(&(code as u32)) { Some(limit) } else { levels[code].number() }
        };
        Ok((0..levels.len()).map(|code| size(code).is_some_and(|it| holds(&it, &limit))).collect())
    }

    /// The levels that `word` names: exactly, or else as tables show them, in any letter case.
    pub(crate) fn named(&self, column: Column, word: &str) -> Result<Vec<u32>, Refusal> {
        let (levels, word) = (&self.factors[column.0].levels, word.trim());
        let exactly = |level: &Value| match (level.number(), number(word)) {
            (Some(level), Some(typed)) => (level - typed).abs() <= 1e-9 * level.abs(),
            _ => level.exact() == word,
        };
        let loosely = |level: &Value| same_name(&Style::Plain.show(level), word);
        let find = |matches: &dyn Fn(&Value) -> bool| {
            let codes = (0..).zip(levels).filter(|(_, level)| matches(level)).map(|(code, _)| code);
            Some(codes.collect::<Vec<u32>>()).filter(|codes| !codes.is_empty())
        };
        find(&exactly).or_else(|| find(&loosely)).ok_or_else(|| {
            let shown: Vec<String> = levels.iter().map(|level| Style::Plain.show(level)).collect();
            Refusal::unknown(self.name(column), word, shown.iter().map(String::as_str))
        })
    }
}

/// A number, or a ratio such as 90:10.
fn number(text: &str) -> Option<f64> {
    let (above, below) = text.split_once(':').unwrap_or((text, "1"));
    let number = above.trim().parse::<f64>().ok()? / below.trim().parse::<f64>().ok()?;
    number.is_finite().then_some(number)
}

/// The items between commas, but for the commas in a label's brackets.
pub(crate) fn list(text: &str) -> impl Iterator<Item = &str> {
    let mut depth = 0;
    text.split(move |character| {
        depth +=
            i32::from(matches!(character, '(' | '[')) - i32::from(matches!(character, ')' | ']'));
        character == ',' && depth == 0
    })
}
