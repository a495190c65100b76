//! Each method's paired difference from the baseline, with its interval.

use super::boxes::{MAX_NAMES, Row, chart};
use super::exhibit::{Exhibit, PRECISION, spread};
use super::part::Part;
use crate::Metric;
use crate::compare::{Comparison, Difference, Test};
use crate::figure::layer::Layer;
use crate::summary::averaged_over;
use crate::words::listed;

/// With fewer rivals than this, panels are methods and not what they run under.
const FEW: usize = 4;
const MAX_LISTED: usize = 10;

pub fn exhibit(part: &Part) -> Option<Exhibit> {
    let results = &part.results;
    let comparison = Comparison::against(results, part.method, &part.contexts, part.baseline);
    let all: Vec<(Metric, Vec<Difference>)> =
        part.scores.iter().map(|&metric| (metric, comparison.differences(metric))).collect();
    let chief = &all[0].1;
    let mut lines: Vec<usize> = (0..chief.len()).filter(|&at| chief[at].pairs > 0).collect();
    let is_used = |test: &Test| lines.iter().any(|&at| chief[at].test == *test);
    let tests: Vec<Test> = Test::ALL.into_iter().filter(is_used).collect();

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
        .map(|metric| {
            let title = metric.in_sentence(results.snapshot());
            match metric.target(results.snapshot()) {
                Some(target) => format!("Difference in |{title} − {target}|"),
                None => format!("Difference in {title}"),
            }
        })
        .collect();
    let key = |filled| Layer::Interval { at: [0.0; 2], ends: [0.0; 2], filled };
    let mut legend = vec![
        (Layer::Threshold(0.0), baseline.clone()),
        (key(true), "Holm's p < 0.05".to_owned()),
        (key(false), "not significant".to_owned()),
    ];
    let averaged = averaged_over(results, &[contexts, method].concat()).unwrap_or_default();
    let explanation = Vec::from_iter(tests.iter().map(|test| test.explanation())).join(" ");
    let mut caption = if tests == [Test::None] {
        legend.truncate(1);
        format!("Means of paired differences. {explanation} {averaged}")
    } else {
        format!(
            "Means of paired differences, with 95% intervals. {explanation} {averaged} The \
             intervals are not adjusted; Holm's p allows for all of a metric's differences."
        )
    };
    let named = [contexts, method].concat();
    let alone = chief.iter().filter(|it| it.pairs == 0);
    let alone: Vec<String> =
        alone.map(|it| format!("({})", results.describe(it.cell, &named))).collect();
    if !alone.is_empty() {
        caption += &format!(
            " Left out, for want of a baseline to pair with: {}.",
            listed(alone, MAX_LISTED)
        );
    }
    caption.extend(comparison.lone_baselines().map(|note| format!(" {note}")));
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
