//! Which columns each feature becomes.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::Feature;
use crate::data::Part;

/// What one prepared column holds of its feature.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Role {
    /// The number itself.
    Number,
    /// 1 at the level `one`, and 0 at the level `zero` or, if there is none, at a missing value.
    Flag { one: usize, zero: Option<usize> },
    /// 1 at this level, and 0 at any other.
    Level(usize),
    /// 1 where the value is missing.
    Missing,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Column {
    pub feature: usize,
    pub role: Role,
}

impl Column {
    /// Its value in a row of features. NaN is a gap that the training rows must fill.
    pub fn value(self, row: &[f64]) -> f64 {
        let value = row[self.feature];
        match self.role {
            Role::Number => value,
            Role::Flag { one, .. } if value == one as f64 => 1.0,
            Role::Flag { zero, .. } if zero.map_or(value.is_nan(), |zero| value == zero as f64) => {
                0.0
            }
            Role::Flag { .. } => f64::NAN,
            Role::Level(level) => f64::from(value == level as f64),
            Role::Missing => f64::from(value.is_nan()),
        }
    }

    pub fn name(self, features: &[Feature]) -> String {
        let Feature { name, levels, .. } = &features[self.feature];
        match (self.role, levels) {
            (Role::Flag { one: level, .. } | Role::Level(level), Some(levels)) => {
                format!("{name}={}", levels[level])
            }
            (Role::Missing, _) => format!("{name} is missing"),
            _ => name.clone(),
        }
    }
}

/// The columns of every feature, as the training rows decide them.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Coding {
    pub columns: Vec<Column>,
    /// The columns of each feature.
    pub features: Vec<Range<usize>>,
    /// The runs of indicators that belong together.
    pub categories: Vec<Range<usize>>,
}

impl Coding {
    /// A category gets a column for each level that is seen in `train`, and a missing value is a
    /// level too. With just two levels, one column says it all.
    pub fn of(train: Part) -> Self {
        let (features, mut coding) = (&train.data.features, Self::default());
        let (has_gaps, is_seen) = (gaps(train), levels_seen(train));
        for (feature, (is_seen, has_gaps)) in is_seen.iter().zip(has_gaps).enumerate() {
            let is_number = features[feature].levels.is_none();
            let seen: Vec<usize> = (0..is_seen.len()).filter(|&level| is_seen[level]).collect();
            let missing = has_gaps.then_some(Role::Missing);
            let roles: Vec<Role> = match (&seen[..], has_gaps) {
                _ if is_number => [Role::Number].into_iter().chain(missing).collect(),
                (&[zero, one], false) => vec![Role::Flag { one, zero: Some(zero) }],
                (&[one], true) => vec![Role::Flag { one, zero: None }],
                _ => seen.into_iter().map(Role::Level).chain(missing).collect(),
            };
            let start = coding.columns.len();
            coding.columns.extend(roles.into_iter().map(|role| Column { feature, role }));
            let (indicators, end) = (start + usize::from(is_number), coding.columns.len());
            coding.features.push(start..end);
            coding.categories.extend((indicators < end).then_some(indicators..end));
        }
        coding
    }

    /// Whether the columns are just the features.
    pub fn is_plain(&self) -> bool {
        self.categories.is_empty()
    }

    /// The value of one feature that its `columns` stand for: the likeliest level, or NaN.
    pub fn decode(&self, feature: usize, columns: &[f64]) -> f64 {
        let roles = self.columns[self.features[feature].clone()].iter().map(|column| column.role);
        let highest = roles.zip(columns).rev().max_by(|left, right| left.1.total_cmp(right.1));
        match (self.columns[self.features[feature].start].role, highest) {
            (Role::Number, _) if columns.get(1).is_none_or(|&is_missing| is_missing <= 0.5) => {
                columns[0]
            }
            (Role::Flag { one, .. }, _) if columns[0] > 0.5 => one as f64,
            (Role::Flag { zero: Some(zero), .. }, _) => zero as f64,
            (Role::Level(_), Some((Role::Level(level), _))) => level as f64,
            _ => f64::NAN,
        }
    }
}

/// For each feature, whether any of these rows lacks it.
pub(super) fn gaps(part: Part) -> Vec<bool> {
    let mut has_gaps = vec![false; part.data.features.len()];
    // Looking at a whole row at once is vectorised, and most rows have no gap.
    for row in part.rows().filter(|row| row.iter().fold(false, |any, value| any | value.is_nan())) {
        has_gaps.iter_mut().zip(row).for_each(|(any, value)| *any |= value.is_nan());
    }
    has_gaps
}

/// For each feature, whether each of its levels occurs. A number has none.
fn levels_seen(part: Part) -> Vec<Vec<bool>> {
    let none = |feature: &Feature| vec![false; feature.levels.as_ref().map_or(0, Vec::len)];
    let mut seen: Vec<_> = part.data.features.iter().map(none).collect();
    let mut categorical: Vec<_> = seen.iter_mut().zip(0..).filter(|it| !it.0.is_empty()).collect();
    for row in part.rows() {
        for (seen, feature) in categorical.iter_mut().filter(|it| !row[it.1].is_nan()) {
            seen[row[*feature] as usize] = true;
        }
    }
    seen
}
