//! Ranks across data sets: a heat map, a critical-difference diagram and a table.

use super::exhibit::{Exhibit, PRECISION, Sheet, spread};
use super::part::{Part, floor};
use crate::compare::{Comparison, Ranking};
use crate::figure::critical::diagram;
use crate::figure::heat::HeatMap;
use crate::results::Column;
use crate::table::{Style, Table};
use crate::{Metric, Results};

/// The most data sets in one heat map.
const MAX_ROWS: usize = 45;

type Ranked = Sheet<(Metric, Ranking)>;

pub fn comparison(part: &Part) -> Option<Comparison<'_>> {
    (part.factors.contains(&Column::DATA) && part.methods() > 1)
        .then(|| Comparison::against(&part.results, part.method, &part.contexts, part.baseline))
}

/// A sheet for each context and score, and the notes on what is left out.
fn sheets(part: &Part) -> Option<(Vec<Ranked>, String)> {
    let comparison = comparison(part)?;
    let (mut sheets, mut notes) = (Vec::new(), Vec::new());
    for &metric in &part.scores {
        let (rankings, gaps) = comparison.rankings(metric);
        notes.extend(gaps);
        sheets.extend(rankings.into_iter().map(|ranking| {
            let context = part.results.describe(ranking.methods[0].first(), &part.contexts);
            let heading = format!("By {}, {context}", metric.in_sentence(part.results.snapshot()))
                .trim_end_matches(", ")
                .to_owned();
            Sheet { heading, results: part.results.clone(), content: (metric, ranking) }
        }));
    }
    sheets.sort_by_key(|it| part.results.key(it.content.1.methods[0].first(), &part.contexts));
    Some((sheets, notes.join(" ")))
}

pub fn heat_maps(part: &Part) -> Option<Exhibit> {
    let (whole, notes) = sheets(part)?;
    let sheets = whole.iter().flat_map(|Sheet { heading, results, content }| {
        let blocks = Vec::from_iter(0..content.1.blocks.len());
        spread(heading, results, &blocks, MAX_ROWS).into_iter().map(move |share| Sheet {
            heading: share.heading,
            results: share.results,
            content: (content, share.content),
        })
    });
    let caption = format!(
        "Methods are ranked within each data set by their mean score, or mean distance from the best score, from 1 for the best, and \
         stand in the order of their mean rank. Ties share their ranks. {notes}"
    );
    let words = ["Ranks in each data set".to_owned(), caption];
    Some(Exhibit::figures("ranks", words, &sheets.collect::<Vec<_>>(), |sheet| {
        let ((metric, ranking), blocks) = &sheet.content;
        let order = ranking.order();
        let in_order = |ranks: &[f64]| order.iter().map(|&method| ranks[method]).collect();
        let mut named = if part.is_real() { vec![Column::DATA] } else { part.factors.clone() };
        named.retain(|&column| !part.results.is_evaluation(column));
        let named = &named[..];
        let rows = blocks.iter().map(|&at| &ranking.blocks[at]);
        let map = HeatMap {
            columns: order.iter().map(|&it| part.label(ranking.methods[it].first())).collect(),
            rows: rows
                .map(|it| (part.results.describe(it.cell, named), in_order(&it.ranks)))
                .collect(),
            total: Some(("Mean rank".to_owned(), in_order(&ranking.friedman.mean_ranks))),
            range: [order.len() as f64, 1.0],
            label: format!("Rank by {}", metric.title(part.results.snapshot())),
            numbered: true,
        };
        (map.draw(), block_table(part, named, *metric, ranking, blocks))
    }))
}

fn block_table(
    part: &Part,
    named: &[Column],
    metric: Metric,
    ranking: &Ranking,
    blocks: &[usize],
) -> Table {
    let mut all = Table::default();
    for block in blocks.iter().map(|&at| &ranking.blocks[at]) {
        let methods = || ranking.methods.iter();
        let cells = methods()
            .map(|it| crate::results::Cell { scenario: block.cell.scenario, ..it.first() });
        let mut table =
            part.results.table(&[named, &part.contexts, &[part.method]].concat(), cells);
        table.add(
            metric.name(part.results.snapshot()),
            Style::Fixed(3),
            block.scores.iter().copied(),
        );
        table.add("rank", Style::Plain, block.ranks.iter().copied());
        part.results.add_marks(&mut table, methods().map(Results::marks));
        if metric == Metric::F1 {
            let key = |cell| part.results.key(cell, named);
            let floor = part
                .results
                .only(|cell| key(cell) == key(block.cell))
                .as_ref()
                .map_or(f64::NAN, floor);
            table.add("f1_always_minority", Style::Fixed(3), methods().map(|_| floor));
        }
        all.append(table);
    }
    all
}

pub fn diagrams(part: &Part) -> Option<Exhibit> {
    let (comparison, (sheets, _)) = (comparison(part)?, sheets(part)?);
    let caption = "Mean ranks across the data sets, with the best at the left. A bar joins methods \
                   that Nemenyi's test cannot tell apart at the 5% level.";
    let words = ["Critical differences".to_owned(), caption.to_owned()];
    Some(Exhibit::figures(
        "critical",
        words,
        &sheets,
        |Sheet { content: (metric, ranking), .. }| {
            let names = ranking.methods.iter().map(|method| part.label(method.first()));
            let methods: Vec<_> = names.zip(ranking.friedman.mean_ranks.iter().copied()).collect();
            let scene = diagram(&methods, ranking.friedman.critical_difference(PRECISION.level));
            (scene, comparison.rank_table(ranking, *metric, PRECISION))
        },
    ))
}

pub fn table(part: &Part) -> Option<Exhibit> {
    let table = comparison(part)?.ranks(&part.scores, PRECISION).ok()?;
    let caption = "Mean ranks, Wilcoxon's signed-rank test against the baseline with Holm's \
                   adjustment, Friedman's test, and Nemenyi's critical difference.";
    Some(Exhibit::table("tests", ["Tests across data sets".to_owned(), caption.to_owned()], table))
}
