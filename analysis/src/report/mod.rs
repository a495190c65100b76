//! The report: one HTML page, and each of its figures and tables as files of their own.

mod boxes;
mod differences;
mod exhibit;
mod findings;
mod lines;
mod methods;
mod page;
mod part;
mod protocol;
mod ranks;
mod resampling;
mod selection;
mod tables;

use std::collections::BTreeSet;

use rayon::prelude::*;

pub use page::Sources;
pub use study::scatter::Resamplings;

use crate::Metric;
use crate::results::Wanted;
use exhibit::{Exhibit, Item};
use page::Section;
use part::Part;

/// A report, ready to be saved.
#[derive(Clone, Debug)]
pub struct Report {
    /// The page, which needs no other file.
    pub html: String,
    /// What the page opens with.
    pub findings: Vec<String>,
    /// The name and the bytes of each file that the page links to.
    pub files: Vec<(String, Vec<u8>)>,
}

impl Report {
    /// What a report of a study needs of its results, to judge methods by [`Sources::scores`].
    pub fn wanted(snapshot: &study::Snapshot, scores: &[Metric]) -> Wanted {
        let mut metrics: Vec<Metric> =
            tables::METRICS.into_iter().chain(Metric::requested(snapshot)).collect();
        let others: Vec<Metric> =
            scores.iter().copied().filter(|it| !metrics.contains(it)).collect();
        metrics.extend(others);
        Wanted { metrics, folds: true, selections: true }
    }

    /// Chooses figures and tables to suit the design, and draws them.
    pub fn new(sources: Sources) -> Self {
        let section = |part: &Part| {
            let exhibits = [
                differences::exhibit(part),
                ranks::heat_maps(part),
                ranks::diagrams(part),
                lines::exhibit(part),
                boxes::exhibit(part),
                tables::selection(part),
                selection::curves(part),
                selection::frequencies(part),
                resampling::exhibit(sources.resamplings, part),
                tables::means(part),
                ranks::table(part),
            ];
            let exhibits = exhibits.into_iter().flatten().filter(|it| !it.items.is_empty());
            let (title, findings) = (part.title.clone(), findings::of_part(part));
            Section { title, findings, exhibits: exhibits.collect() }
        };
        let mut sections: Vec<Section> =
            Part::all(sources.results, sources.scores).par_iter().map(section).collect();
        name_files(&mut sections);

        let warnings = findings::warnings(sources.results);
        let items = sections.iter().flat_map(|it| &it.exhibits).flat_map(|it| &it.items);
        let labelled = |section: &Section| -> Vec<String> {
            let label = |text: &String| {
                if sections.len() > 1 { format!("{}: {text}", section.title) } else { text.clone() }
            };
            section.findings.iter().map(label).collect()
        };
        Self {
            html: page::page(sources, &warnings, &sections),
            findings: warnings.iter().cloned().chain(sections.iter().flat_map(labelled)).collect(),
            files: items.collect::<Vec<_>>().into_par_iter().flat_map_iter(Item::files).collect(),
        }
    }
}

/// Gives each item a name of its own that is safe on any file system and in a link.
fn name_files(sections: &mut [Section]) {
    let mut taken = BTreeSet::new();
    for Section { title, exhibits, .. } in sections {
        for Exhibit { kind, items, .. } in exhibits {
            for item in items {
                let words = format!("{title:.40} {kind} {:.80}", item.heading).to_ascii_lowercase();
                let words =
                    words.split(|it: char| !it.is_ascii_alphanumeric()).filter(|it| !it.is_empty());
                let stem = words.collect::<Vec<_>>().join("-");
                let mut names = (1..)
                    .map(|copy| if copy == 1 { stem.clone() } else { format!("{stem}-{copy}") });
                item.name = names.find(|name| taken.insert(name.clone())).expect("they never end");
            }
        }
    }
}
