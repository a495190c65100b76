//! Conditions on factors, as typed: `model=logit,forest`, `ir=90:10`, `informative<=10`.

use std::str::FromStr;

use super::columns::Column;
use super::level::number;
use super::set::Results;
use crate::Refusal;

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
        let factor = &self.factors[column.0];
        let (levels, typed) = (&factor.levels, condition.levels.as_str());
        let holds: fn(&f64, &f64) -> bool = match condition.operator {
            "<" => f64::lt,
            "<=" => f64::le,
            ">" => f64::gt,
            ">=" => f64::ge,
            operator => {
                let named = factor.listed(typed)?;
                let kept = |code: usize| named.contains(&(code as u32)) != (operator == "!=");
                return Ok((0..levels.len()).map(kept).collect());
            }
        };
        let numeric = levels.iter().any(|level| level.number().is_some());
        let limit = number(typed)
            .filter(|_| numeric)
            .ok_or_else(|| Refusal(format!("`{condition}` needs a numeric factor and a number")))?;
        // So that `ir<=2.33` takes in 7/3.
        let meant = factor.named(typed).unwrap_or_default();
        let size = |code: usize| {
            if meant.contains(&(code as u32)) { Some(limit) } else { levels[code].number() }
        };
        Ok((0..levels.len()).map(|code| size(code).is_some_and(|it| holds(&it, &limit))).collect())
    }
}
