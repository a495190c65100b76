//! Each method's paired difference from the baseline, with its interval.

use super::boxes::{MAX_NAMES, Row, chart};
use super::exhibit::{Exhibit, PRECISION, spread};
use super::part::Part;
use crate::Metric;
use crate::compare::{Comparison, Difference};
use crate::figure::layer::Layer;
use crate::summary::averaged_over;

/// With fewer rivals than this, panels are methods and not what they run under.
const FEW: usize = 4;

pub fn exhibit(part: &Part) -> Option<Exhibit> {
    let results = &part.results;
    let comparison = Comparison::against(results, part.method, &part.contexts, part.baseline);
    let all: Vec<(Metric, Vec<Difference>)> =
        part.scores.iter().map(|&metric| (metric, comparison.differences(metric))).collect();
    let chief = &all[0].1;
    let mut lines: Vec<usize> = (0..chief.len()).filter(|&at| chief[at].pairs > 0).collect();
    let test = chief[*lines.first()?].test;

    let (method, contexts) = (&[part.method][..], &part.contexts[..]);
    let by_method = part.methods() <= FEW && results.count(contexts) >= part.methods();
    let (outer, inner) = if by_method { (method, contexts) } else { (contexts, method) };
    lines.sort_by_key(|&at| results.key(chief[at].cell, outer));
    let name = |at: usize| match by_method {
        true => results.describe(chief[at].cell, inner),
        false => part.label(chief[at].cell),
    };
    let same_panel = |&left: &usize, &right: &usize| {
        results.key(chief[left].cell, outer) == results.key(chief[right].cell, outer)
    };
    let panels: Vec<&[usize]> =
        lines.chunk_by(same_panel).flat_map(|it| it.chunks(MAX_NAMES)).collect();
    let longest = panels.iter().map(|panel| panel.len()).max()?;
    let sheets = spread("", results, &panels, MAX_NAMES / (longest + 2));

    let baseline = results.describe(part.baseline, method);
    let labels: Vec<String> = part
        .scores
        .iter()
        .map(|it| format!("Difference in {}", it.in_sentence(part.results.snapshot())))
        .collect();
    let key = |filled| Layer::Interval { at: [0.0; 2], ends: [0.0; 2], filled };
    let legend = vec![
        (Layer::Threshold(0.0), baseline.clone()),
        (key(true), "Holm's p < 0.05".to_owned()),
        (key(false), "not significant".to_owned()),
    ];
    let averaged = averaged_over(results, &[contexts, method].concat()).unwrap_or_default();
    let caption = format!(
        "Means of paired differences, with 95% intervals. {} {averaged} The intervals are not \
         adjusted; Holm's p allows for all of a metric's differences.",
        test.explanation()
    );
    Some(Exhibit::figures(
        "differences",
        [format!("Differences from {baseline}"), caption],
        &sheets,
        |sheet| {
            let row = |panel: &&[usize]| Row {
                title: results.describe(chief[panel[0]].cell, outer),
                names: panel.iter().map(|&at| name(at)).collect(),
                layers: all.iter().map(|(_, differences)| layers(differences, panel)).collect(),
            };
            let shown = |(metric, differences): &(Metric, Vec<Difference>)| {
                (
                    *metric,
                    sheet.content.concat().iter().map(|&at| differences[at].clone()).collect(),
                )
            };
            let table = comparison.tabulate(&Vec::from_iter(all.iter().map(shown)), PRECISION);
            (chart(sheet.content.iter().map(row).collect(), &labels, legend.clone()), table)
        },
    ))
}

fn layers(differences: &[Difference], lines: &[usize]) -> Vec<Layer> {
    let known =
        (0_u32..).zip(lines.iter().map(|&at| &differences[at])).filter(|(_, it)| it.pairs > 0);
    let intervals = known.map(|(row, Difference { estimate, p_holm, .. })| Layer::Interval {
        at: [estimate.value, row.into()],
        ends: estimate.interval(PRECISION.level),
        filled: *p_holm < 0.05,
    });
    [Layer::Threshold(0.0)].into_iter().chain(intervals).collect()
}
