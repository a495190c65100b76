//! The main results in plain sentences. An optimistic method never wins here.

use std::collections::{BTreeMap, BTreeSet};

use sim_core::metrics::Best;

use super::exhibit::{FLOOR, PRECISION};
use super::part::{Part, floor};
use super::ranks;
use crate::compare::{Comparison, Difference};
use crate::results::{Cell, Column, Counts, Rows};
use crate::stats::Estimate;
use crate::table::{Style, grouped};
use crate::words::listed;
use crate::{Metric, Results};

/// With more contexts than this, one sentence averages over them.
const MAX_CONTEXTS: usize = 3;
const MAX_LISTED: usize = 3;

/// What a reader must know before any result.
pub fn warnings(results: &Results) -> Vec<String> {
    let Counts { done, failed, fallbacks, .. } = results.counts();
    let example = |count: usize, what: &str, message: fn(&Rows) -> (usize, &Option<String>)| {
        let mut totals: BTreeMap<&str, usize> = BTreeMap::new();
        for (count, message) in results.cells().iter().map(|&cell| message(results.rows(cell))) {
            *totals.entry(message.as_deref().unwrap_or_default()).or_default() += count;
        }
        let (message, _) = totals.into_iter().max_by_key(|it| it.1).filter(|_| count > 0)?;
        let line = message.lines().rfind(|line| !line.trim().is_empty()).unwrap_or_default();
        Some(format!(
            "{} of {} rows {what}, for example: {line:.300}",
            grouped(count),
            grouped(done)
        ))
    };
    let failed = example(failed, "failed and are left out", |rows| (rows.failed, &rows.failure));
    let fallbacks = example(fallbacks, "took a fallback", |rows| (rows.fallbacks, &rows.fallback));
    let of_rows =
        [results.unfinished(), results.imprecise(), results.fixed_test(), failed, fallbacks];
    of_rows.into_iter().flatten().chain(results.snapshot().warnings.iter().cloned()).collect()
}

pub fn of_part(part: &Part) -> Vec<String> {
    let results = &part.results;
    let mut findings = Vec::new();
    if let Some(fair) = results.only(|cell| !results.is_optimistic_at(cell)) {
        let apart = fair.count(&part.contexts) <= MAX_CONTEXTS;
        let contexts = if apart { &part.contexts[..] } else { &[] };
        let groups = fair.split(contexts);
        findings
            .extend(groups.iter().filter_map(|group| best(part, group, contexts, &part.scores)));
        for metric in part.requested() {
            findings
                .extend(groups.iter().filter_map(|group| best(part, group, contexts, &[metric])));
        }
        findings.extend(best_ranks(part, &fair));
    }
    findings.extend(no_better_than_floor(results));
    findings.extend(optimism(part));
    findings.extend(results.marks().resampled.then(|| {
        "Pipelines marked ‡ made their inner folds after resampling, so what they chose there \
         rests on scores that are too high. Their test rows were real."
            .to_owned()
    }));
    findings
}

fn number(value: f64) -> String {
    Style::Fixed(PRECISION.decimals).show(&value.into()).replace('-', "−")
}

fn chance(p: f64) -> String {
    let shown = Style::CHANCE.show(&p.into());
    shown.strip_prefix('<').map_or_else(|| format!("p = {shown}"), |limit| format!("p < {limit}"))
}

fn capitalised(text: &str) -> String {
    text.get(..1).map_or_else(|| text.to_owned(), |first| first.to_uppercase() + &text[1..])
}

/// The methods of a group that run in as many of its cells as any, so that means are comparable.
fn rivals(part: &Part, group: &Results, metric: Metric) -> Option<Results> {
    let mut methods = group.split(&[part.method]);
    methods.retain(|method| method.has(metric));
    let most = methods.iter().map(|method| method.cells().len()).max()?;
    let whole = methods.iter().filter(|it| it.cells().len() == most);
    let keys: Vec<_> = whole.map(|method| method.key(method.first(), &[part.method])).collect();
    group.only(|cell| keys.contains(&group.key(cell, &[part.method])))
}

/// The method that gains most over the baseline, with that gain unless it is the baseline.
fn winner(part: &Part, group: &Results, baseline: Cell, metric: Metric) -> Option<Difference> {
    let differences = Comparison::against(group, part.method, &[], baseline).differences(metric);
    let gain = |difference: &Difference| metric.gain(group.snapshot(), difference.estimate.value);
    let gains = differences.into_iter().rev().filter(|it| gain(it) > 1e-12);
    gains.max_by(|left, right| gain(left).total_cmp(&gain(right)))
}

/// Which method leads by the first of `scores`, and which were not in that race.
fn best(part: &Part, group: &Results, contexts: &[Column], scores: &[Metric]) -> Option<String> {
    let (rivals, method) = (rivals(part, group, scores[0])?, [part.method]);
    let mut text = leader(part, &rivals, contexts, scores)?;
    let keys: BTreeSet<_> = rivals.cells().iter().map(|&cell| rivals.key(cell, &method)).collect();
    if let Some(others) = group.only(|cell| !keys.contains(&group.key(cell, &method))) {
        let names = others.split(&method).iter().map(|it| part.phrase(it.first())).collect();
        text +=
            &format!(" That leaves out {}, with values in fewer cells.", listed(names, MAX_LISTED));
    }
    Some(text)
}

fn leader(part: &Part, group: &Results, contexts: &[Column], scores: &[Metric]) -> Option<String> {
    let (metric, method, snapshot) = (scores[0], [part.method], group.snapshot());
    let same = |left, right| group.key(left, &method) == group.key(right, &method);
    let baseline = group.usual_baseline(&method);
    let gain = winner(part, group, baseline, metric);
    let best = gain.as_ref().map_or(baseline, |gain| gain.cell);
    let mean = group.only(|cell| same(cell, best))?.mean(metric);

    let mut averaged = group.varying();
    averaged.retain(|&column| column != part.method);
    let names = averaged.iter().map(|&column| match column {
        Column::DATA => "the data sets".to_owned(),
        _ => group.name(column).to_owned(),
    });
    let setting = [
        Some(format!("with {}, ", group.describe(best, contexts))).filter(|_| !contexts.is_empty()),
        Some(format!("averaged over {}, ", listed(names.collect(), 9)))
            .filter(|_| !averaged.is_empty()),
    ];
    let setting = capitalised(&setting.into_iter().flatten().collect::<String>());
    let error = Style::Small(PRECISION.decimals).show(&mean.error.into());
    let error = if error.is_empty() || group.has_fixed_test() {
        String::new()
    } else {
        format!(" (MCSE {error})")
    };
    let score = format!("{}{error}", number(mean.value));
    let (name, title) = (part.phrase(best), metric.in_sentence(part.results.snapshot()));
    let name =
        if setting.is_empty() && name != part.label(best) { capitalised(&name) } else { name };
    let count = group.count(&method);
    if count == 1 {
        return Some(format!("{setting}{name} has a mean {title} of {score}."));
    }
    let (claim, side) = match metric.best(snapshot) {
        Best::Highest => (format!("the highest mean {title}, {score}"), "above"),
        Best::Lowest => (format!("the lowest mean {title}, {score}"), "below"),
        Best::Unstated => return None,
        Best::At(target) => (
            format!("the {title} nearest to {target}, with a mean of {score}"),
            "nearer on average than",
        ),
    };
    let mut text = format!("{setting}{name} has {claim}.");

    if let Some(Difference { estimate, p_holm, .. }) = gain {
        let estimate = Estimate { value: metric.gain(snapshot, estimate.value), ..estimate };
        text += &format!(" That is {} {side} {}", number(estimate.value), part.phrase(baseline));
        let [lower, upper] = estimate.interval(PRECISION.level).map(number);
        text += &match p_holm.is_nan() {
            true => ".".to_owned(),
            false => format!(" (95% interval {lower} to {upper}; Holm's {}).", chance(p_holm)),
        };
    }
    // The winner was picked from all the pairs, so the level is shared among all of them.
    let level = (1.0 - PRECISION.level) / (count * (count - 1) / 2) as f64;
    let mut close = Comparison::against(group, part.method, &[], best).differences(metric);
    close.retain(|it| it.estimate.p_value() >= level || it.estimate.p_value().is_nan());
    let gain = |difference: &Difference| metric.gain(snapshot, difference.estimate.value);
    close.sort_by(|left, right| gain(right).total_cmp(&gain(left)));
    text += &match listed(close.iter().map(|it| part.phrase(it.cell)).collect(), MAX_LISTED) {
        _ if close.is_empty() => " Its lead over each of the others is more than noise.".to_owned(),
        names if close.iter().all(|it| it.estimate.value.abs() <= 1e-12) => {
            format!(" It ties with {names}.")
        }
        names => format!(" Its lead over {names} could be noise."),
    };
    if let Some(&second) = scores.get(1).filter(|it| it.has_best(snapshot)) {
        let other = winner(part, group, baseline, second).map_or(baseline, |gain| gain.cell);
        text += &match same(other, best) {
            true => format!(
                " None is {} by {} either.",
                if second.best(snapshot) == Best::Highest { "higher" } else { "better" },
                second.in_sentence(part.results.snapshot())
            ),
            false => format!(
                " By {}, {} leads instead.",
                second.in_sentence(part.results.snapshot()),
                part.phrase(other)
            ),
        };
    }
    Some(text)
}

fn best_ranks(part: &Part, fair: &Results) -> Option<String> {
    ranks::comparison(part)?;
    let comparison = Comparison::against(fair, part.method, &part.contexts, part.baseline);
    let (rankings, _) = comparison.rankings(part.scores[0]);
    let leaders = rankings.iter().map(|ranking| {
        let (best, friedman) = (ranking.order()[0], &ranking.friedman);
        let cell = ranking.methods[best].first();
        let context = fair.describe(cell, &part.contexts);
        format!(
            "{}{}{context} ({:.2} of {}, critical difference {:.2}; Friedman's {})",
            part.phrase(cell),
            if context.is_empty() { "" } else { " with " },
            friedman.mean_ranks[best],
            ranking.methods.len(),
            friedman.critical_difference(PRECISION.level),
            chance(friedman.p_value),
        )
    });
    let leaders = listed(leaders.collect(), MAX_CONTEXTS);
    let title = part.scores[0].in_sentence(part.results.snapshot());
    (!rankings.is_empty()).then(|| format!("The best mean rank by {title} goes to {leaders}."))
}

fn no_better_than_floor(results: &Results) -> Option<String> {
    let mut cells = results.split_by(|cell| cell);
    cells.retain(|cell| cell.has(Metric::F1));
    let poor = cells.iter().filter(|cell| cell.mean(Metric::F1).value <= floor(cell)).count();
    let (poor, all) = (Some(poor).filter(|&poor| poor > 0).map(grouped)?, grouped(cells.len()));
    Some(format!("In {poor} of {all} cells, mean F1 is no higher than that of {FLOOR}."))
}

fn optimism(part: &Part) -> Option<String> {
    let optimistic = part.plain.only(|cell| part.plain.is_optimistic_at(cell))?;
    let selector = optimistic.column("selector").ok()?;
    let score = |it: &Results| {
        format!(
            "{} (mean F1 {})",
            it.label(it.first(), selector),
            number(it.mean(Metric::F1).value)
        )
    };
    let names = listed(optimistic.split(&[selector]).iter().map(score).collect(), MAX_LISTED);
    Some(format!(
        "The test rows chose the features of {names}. Such scores are too high, so they are marked \
         † and left out of these findings."
    ))
}
