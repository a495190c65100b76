//! Figures and tables under one caption, and how a large design is spread over several.

use rayon::prelude::*;

use crate::Results;
use crate::figure::Scene;
use crate::figure::layer::Banded;
use crate::results::Column;
use crate::stats::Estimate;
use crate::summary::Precision;
use crate::table::Table;
use crate::words::listed;

pub const PRECISION: Precision = Precision { level: 0.95, decimals: 3 };

/// The most figures under one caption, which bounds the size of the page.
const MAX_ITEMS: usize = 30;
pub const DAGGER: &str = "† Optimistic: the test rows chose the features.";
const FIXED_TEST: &str =
    "Replicates share a file's given test rows, so their spread is no sampling error.";

pub const BANDS: &str = "Bands reach two Monte Carlo standard errors to each side.";
pub const FLOOR: &str = "always predicting the minority";

pub struct Exhibit {
    /// A word for its files' names.
    pub kind: &'static str,
    pub title: String,
    pub caption: String,
    pub items: Vec<Item>,
    /// How many more items the design has.
    pub omitted: usize,
}

/// A figure with the numbers behind it, or a table alone.
pub struct Item {
    /// Which share of the design it shows; empty for all of it.
    pub heading: String,
    /// Its files' name, without an ending.
    pub name: String,
    pub scene: Option<Scene>,
    pub table: Table,
}

/// What one figure shows.
pub struct Sheet<T> {
    pub heading: String,
    /// Every cell in it.
    pub results: Results,
    pub content: T,
}

impl Exhibit {
    pub fn figures<T: Sync>(
        kind: &'static str,
        [title, caption]: [String; 2],
        sheets: &[Sheet<T>],
        draw: impl Fn(&Sheet<T>) -> (Scene, Table) + Sync,
    ) -> Self {
        let items = sheets.par_iter().take(MAX_ITEMS).map(|sheet| {
            let (scene, table) = draw(sheet);
            let fixed_test = sheet.results.has_fixed_test().then_some(FIXED_TEST);
            let notes =
                [optimism(&scene, &sheet.results), validation(&scene, &sheet.results), fixed_test];
            let notes = notes.into_iter().flatten().map(str::to_owned);
            let notes: Vec<String> = notes.chain(sheet.results.unfinished()).collect();
            let scene = Some(scene.framed(&sheet.heading, &notes.join(" ")));
            Item { heading: sheet.heading.clone(), name: String::new(), scene, table }
        });
        let omitted = sheets.len().saturating_sub(MAX_ITEMS);
        Self { kind, title, caption, items: items.collect(), omitted }
    }

    pub fn table(kind: &'static str, words: [String; 2], table: Table) -> Self {
        Self::tables(kind, words, [(String::new(), table)].into_iter())
    }

    /// Each table with its heading.
    pub fn tables(
        kind: &'static str,
        [title, caption]: [String; 2],
        mut tables: impl Iterator<Item = (String, Table)>,
    ) -> Self {
        let item = |(heading, table)| Item { heading, name: String::new(), scene: None, table };
        let items = tables.by_ref().take(MAX_ITEMS).map(item).collect();
        Self { kind, title, caption, items, omitted: tables.count() }
    }
}

/// A study with one selector has no label to hang a dagger on.
fn optimism(scene: &Scene, results: &Results) -> Option<&'static str> {
    match scene.has_symbol('†') {
        true => Some(DAGGER),
        false => (results.cells().iter().all(|&cell| results.is_optimistic_at(cell)))
            .then(|| DAGGER.trim_start_matches("† ")),
    }
}

fn validation(scene: &Scene, results: &Results) -> Option<&'static str> {
    match scene.has_symbol('‡') {
        true => Some("‡ The inner folds were made after resampling."),
        false => (results.marks().resampled)
            .then_some("Some pipelines made their inner folds after resampling."),
    }
}

impl Item {
    pub fn endings(&self) -> &'static [&'static str] {
        if self.scene.is_some() { &["pdf", "svg", "csv"] } else { &["tex", "csv"] }
    }

    pub fn files(&self) -> Vec<(String, Vec<u8>)> {
        let mut contents = match &self.scene {
            Some(scene) => vec![scene.pdf(), scene.svg(&self.name).into_bytes()],
            None => vec![self.table.latex().into_bytes()],
        };
        contents.push(self.table.csv());
        self.endings()
            .iter()
            .map(|ending| format!("{}.{ending}", self.name))
            .zip(contents)
            .collect()
    }
}

/// `parts` of `results` in even shares of at most `most`, one share a sheet.
pub fn spread<T: Clone>(
    heading: &str,
    results: &Results,
    parts: &[T],
    most: usize,
) -> Vec<Sheet<Vec<T>>> {
    let count = parts.len().div_ceil(most.max(1));
    let shares = parts.chunks(parts.len().div_ceil(count.max(1)).max(1));
    let sheet = |(index, share): (usize, &[T])| {
        let heading = match (count, heading) {
            (..=1, _) => heading.to_owned(),
            (_, "") => format!("Part {} of {count}", index + 1),
            _ => format!("{heading} (part {} of {count})", index + 1),
        };
        Sheet { heading, results: results.clone(), content: share.to_vec() }
    };
    shares.enumerate().map(sheet).collect()
}

/// Sheets of titled panels: a sheet for each level of `outer` and a panel for each of `inner`,
/// or if that would be one panel a sheet, a panel for each level of `outer`.
pub fn panels(
    results: &Results,
    [outer, inner]: [&[Column]; 2],
    most: usize,
) -> Vec<Sheet<Vec<(String, Results)>>> {
    let (outer, inner) = if results.count(inner) > 1 { (outer, inner) } else { (&[][..], outer) };
    let sheets = |group: Results| {
        let titled = |panel: Results| (panel.describe(panel.first(), inner), panel);
        let panels: Vec<_> = group.split(inner).into_iter().map(titled).collect();
        let mut sheets = spread(&group.describe(group.first(), outer), &group, &panels, most);
        if outer.is_empty() && inner == [Column::DATA] && sheets.len() > 1 {
            for Sheet { heading, content, .. } in &mut sheets {
                *heading = listed(content.iter().map(|(title, _)| title.clone()).collect(), 3);
            }
        }
        sheets
    };
    results.split(outer).into_iter().flat_map(sheets).collect()
}

/// A mean with the band that [`BANDS`] describes, within what the metric can be.
pub fn banded(x: f64, mean: Estimate, [least, most]: [f64; 2]) -> Banded {
    let band = [-2.0, 2.0].map(|side| (mean.value + side * mean.error).clamp(least, most));
    Banded { at: [x, mean.value], band }
}
