//! The HTML page. It has no script, and its policy lets it load nothing.

use maud::{DOCTYPE, Markup, PreEscaped, html};
use study::scatter::Resamplings;

use super::exhibit::{Exhibit, Item};
use super::methods;
use crate::Results;
use crate::results::Condition;
use crate::table::{Table, grouped};

/// What a report is made from.
#[derive(Clone, Copy, Debug)]
pub struct Sources<'a> {
    /// Read with [`Report::wanted`](super::Report::wanted).
    pub results: &'a Results,
    /// The metrics that methods are judged by, the chief first; none for the usual ones.
    pub scores: &'a [crate::Metric],
    /// The conditions that the results were filtered by.
    pub conditions: &'a [Condition],
    /// What the run stored for the scatter plots.
    pub resamplings: &'a Resamplings,
    /// The page's title.
    pub title: &'a str,
    /// The folder beside the page where its files will be.
    pub folder: &'a str,
}

/// One part of the study, with all that is shown of it.
pub struct Section {
    pub title: String,
    pub findings: Vec<String>,
    pub exhibits: Vec<Exhibit>,
}

const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; img-src data:";
/// A longer table is whole only in its files.
const MAX_ROWS: usize = 300;

pub fn page(sources: Sources, warnings: &[String], sections: &[Section]) -> String {
    let (results, snapshot) = (sources.results, sources.results.snapshot());
    let folder: String = sources
        .folder
        .bytes()
        .map(|byte| match byte {
            b'-' | b'.' | b'_' => char::from(byte).into(),
            _ if byte.is_ascii_alphanumeric() => char::from(byte).into(),
            _ => format!("%{byte:02X}"),
        })
        .collect::<Vec<String>>()
        .concat();
    let anchor = |section: usize, exhibit: &Exhibit| format!("{}-{}", exhibit.kind, section + 1);
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="Content-Security-Policy" content=(POLICY);
                link rel="icon" href="data:,";
                title { (sources.title) }
                style { (PreEscaped(include_str!("page.css"))) }
            }
            body {
                h1 { (sources.title) }
                @if !sources.conditions.is_empty() {
                    p { "Only the cells with" @for it in sources.conditions { " " code { (it) } } "." }
                }
                @for warning in warnings { p.warning { (with_code(warning)) } }
                h2 { "Findings" }
                @if sections.is_empty() { p { "No row has values yet." } }
                @for section in sections {
                    @if sections.len() > 1 { h3 { (section.title) } }
                    ul { @for finding in &section.findings { li { (finding) } } }
                }
                @for (number, section) in sections.iter().enumerate() {
                    h2 { (section.title) }
                    nav {
                        @for it in &section.exhibits { a href={ "#" (anchor(number, it)) } { (it.title) } " " }
                    }
                    @for it in &section.exhibits { section id=(anchor(number, it)) { (exhibit(it, &folder)) } }
                }
                h2 { "Methods" }
                p { (methods::paragraph(results)) }
                div.prose { (table(&methods::parameters(snapshot))) }
                h3 { "Study file" }
                pre { (snapshot.text) }
                footer {
                    "Computed by skewlab " (snapshot.version) " and reported by skewlab " (study::VERSION) "."
                    @if let Some(digest) = results.digest() {
                        " Digest of the study's finished rows: " code { (digest) }
                    }
                }
            }
        }
    };
    page.into_string()
}

fn exhibit(exhibit: &Exhibit, folder: &str) -> Markup {
    html! {
        h3 { (exhibit.title) }
        p.caption { (with_code(&exhibit.caption)) }
        @for (index, it) in exhibit.items.iter().enumerate() {
            @if exhibit.items.len() == 1 {
                (item(it, exhibit, folder))
            } @else {
                details open[index == 0] { summary { (it.heading) } (item(it, exhibit, folder)) }
            }
        }
        @if exhibit.omitted > 0 {
            p.warning {
                (grouped(exhibit.omitted)) " more of this kind are left out. "
                code { "skewlab report --where" } " narrows the report to the cells that you want."
            }
        }
    }
}

fn item(item: &Item, exhibit: &Exhibit, folder: &str) -> Markup {
    html! {
        figure {
            @if let Some(scene) = &item.scene {
                (PreEscaped(scene.svg(format!("{} {}", exhibit.title, item.heading).trim())))
            } @else {
                (table(&item.table))
                @for note in &item.table.notes { p.caption { (with_code(note)) } }
            }
            figcaption {
                @for ending in item.endings() {
                    a href={ (folder) "/" (item.name) "." (ending) } { (ending.to_uppercase()) } " "
                }
            }
        }
    }
}

fn table(table: &Table) -> Markup {
    let columns = table.shown();
    html! {
        div.scroll {
            table {
                thead {
                    @if let Some(spans) = crate::table::spans(&columns) {
                        tr { @for (name, count) in spans { th.span[!name.is_empty()] colspan=(count) { (name) } } }
                    }
                    tr { @for it in &columns { th.number[it.numeric] { (it.name) } } }
                }
                tbody {
                    @for row in 0..table.rows().min(MAX_ROWS) {
                        tr { @for it in &columns { td.number[it.numeric] { (it.texts[row]) } } }
                    }
                }
            }
        }
        @if table.rows() > MAX_ROWS {
            p.caption { "These are the first " (MAX_ROWS) " of " (grouped(table.rows())) " rows." }
        }
    }
}

/// Notes are written for a terminal too, where backticks mark what is typed.
fn with_code(text: &str) -> Markup {
    html! { @for (index, piece) in text.split('`').enumerate() { @if index % 2 == 1 { code { (piece) } } @else { (piece) } } }
}
