//! Comparisons as tables.

use super::comparison::Comparison;
use super::paired::{Difference, Test};
use super::ranking::Ranking;
use crate::results::{Cell, Column, Marks};
use crate::stats::holm;
use crate::summary::{Precision, averaged_over};
use crate::table::{Style, Table, grouped};
use crate::{Metric, Refusal, Results};

/// The most lines in a table of all pairs, whose number is about half the square of the methods'.
const MAX_PAIRS: usize = 500_000;

impl Comparison<'_> {
    /// Each method's paired difference from the baseline. Holm's family is a metric's rows.
    pub fn paired(&self, metrics: &[Metric], precision: Precision) -> Table {
        let differences: Vec<_> = metrics.iter().map(|&it| (it, self.differences(it))).collect();
        let mut table = self.tabulate(&differences, precision);
        table.notes.extend(self.lone_baselines());
        table
    }

    pub(crate) fn tabulate(
        &self,
        differences: &[(Metric, Vec<Difference>)],
        Precision { level, decimals }: Precision,
    ) -> Table {
        let count = differences.first().map_or(0, |(_, differences)| differences.len());
        let lines = (0..count).flat_map(|at| differences.iter().map(move |it| (it.0, &it.1[at])));
        let (each, fixed) = (|| lines.clone().map(|(_, it)| it), Style::Fixed(decimals));
        let intervals: Vec<[f64; 2]> = each().map(|it| it.estimate.interval(level)).collect();

        let mut table = self.table(each().map(|it| it.cell));
        table.add("baseline", Style::Plain, each().map(|_| self.label(self.baseline)));
        table.add(
            "metric",
            Style::Plain,
            lines.clone().map(|(metric, _)| metric.name(self.results.snapshot())),
        );
        table.add("mean", fixed, each().map(|it| it.mean));
        table.add("difference", fixed, each().map(|it| it.estimate.value));
        table.add("mcse", Style::Small(decimals), each().map(|it| it.mcse));
        table.add("test", Style::Plain, each().map(|it| it.test.name()));
        table.add("se", Style::Small(decimals), each().map(|it| it.estimate.error));
        table.add("lower", fixed, intervals.iter().map(|ends| ends[0]));
        table.add("upper", fixed, intervals.iter().map(|ends| ends[1]));
        table.add("p", Style::CHANCE, each().map(|it| it.estimate.p_value()));
        table.add("p_holm", Style::CHANCE, each().map(|it| it.p_holm));
        table.add("pairs", Style::Plain, each().map(|it| it.pairs));
        table.add("unpaired", Style::Plain, each().map(|it| it.unpaired));
        table.add("failed", Style::Plain, each().map(|it| it.failed));
        self.results.add_marks(&mut table, each().map(|it| it.marks));

        table.notes = self.notes(differences.iter().map(|it| it.0));
        table.notes.extend(averaged_over(self.results, &self.columns()));
        for test in Test::ALL {
            let used = each().any(|it| it.test == test && it.pairs > 0);
            table.notes.extend(used.then(|| test.explanation().to_owned()));
        }
        table.notes.extend(each().any(|it| it.unpaired > 0).then(|| {
            "Rows whose partner failed, is not done or is not in the study are left out, and \
             counted as `unpaired`."
                .to_owned()
        }));
        table
    }

    /// Each method's mean rank, best first, with Friedman's test, Nemenyi's critical difference,
    /// and Wilcoxon's test against the baseline. Holm's family is a group's rows.
    pub fn ranks(&self, metrics: &[Metric], precision: Precision) -> Result<Table, Refusal> {
        self.each_ranking(metrics, |ranking, metric| self.rank_table(ranking, metric, precision))
    }

    pub(crate) fn rank_table(
        &self,
        ranking: &Ranking,
        metric: Metric,
        precision: Precision,
    ) -> Table {
        let (order, friedman) = (ranking.order(), &ranking.friedman);
        let baseline = ranking.methods.iter().position(|method| self.is_baseline(method));
        let each = || order.iter().copied();
        let rival = |method: usize| baseline.filter(|&baseline| baseline != method);
        let test = |it| rival(it).map_or(f64::NAN, |baseline| ranking.wilcoxon(it, baseline));
        let p_values: Vec<f64> = each().map(test).collect();
        let critical = friedman.critical_difference(precision.level);

        let mut table = self.table(each().map(|it| ranking.methods[it].first()));
        table.add("metric", Style::Plain, each().map(|_| metric.name(self.results.snapshot())));
        table.add("mean_rank", Style::Fixed(2), each().map(|it| friedman.mean_ranks[it]));
        table.add("mean", Style::Fixed(precision.decimals), each().map(|it| ranking.mean(it)));
        table.add("baseline", Style::Plain, each().map(|_| self.label(self.baseline)));
        table.add("wilcoxon_p", Style::CHANCE, p_values.iter().copied());
        table.add("wilcoxon_holm", Style::CHANCE, holm(&p_values));
        table.add("blocks", Style::Plain, each().map(|_| ranking.blocks.len()));
        table.add("friedman", Style::Fixed(2), each().map(|_| friedman.statistic));
        table.add("friedman_p", Style::CHANCE, each().map(|_| friedman.p_value));
        table.add("nemenyi_cd", Style::Fixed(2), each().map(|_| critical));
        table.add("failed", Style::Plain, each().map(|it| ranking.methods[it].counts().failed));
        self.results.add_marks(&mut table, each().map(|it| ranking.methods[it].marks()));
        table
    }

    /// Every pair of methods over the blocks, the better ranked first. Holm's family is a
    /// group's pairs.
    pub fn all_pairs(&self, metrics: &[Metric], precision: Precision) -> Result<Table, Refusal> {
        let methods = |group: &Results| group.count(&self.between);
        let groups = self.results.split(&self.by);
        let pairs = groups.iter().map(methods).map(|count| count * (count - 1) / 2);
        let pairs = pairs.sum::<usize>() * metrics.len();
        if pairs > MAX_PAIRS {
            return Err(Refusal(format!(
                "that is {} tests of pairs, and the limit is {}; keep fewer methods with --where, \
                 or compare them all with --ranks",
                grouped(pairs),
                grouped(MAX_PAIRS)
            )));
        }
        self.each_ranking(metrics, |ranking, metric| {
            let (order, methods, friedman) = (ranking.order(), &ranking.methods, &ranking.friedman);
            let pairs: Vec<(usize, usize)> = (0..order.len())
                .flat_map(|at| (at + 1..order.len()).map(move |later| (at, later)))
                .map(|(at, later)| (order[at], order[later]))
                .collect();
            let each = || pairs.iter().copied();
            let p_values: Vec<f64> = each().map(|(a, b)| ranking.wilcoxon(a, b)).collect();
            let gain = each().map(|(a, b)| ranking.difference(a, b));
            let rank_gain = each().map(|(a, b)| friedman.mean_ranks[b] - friedman.mean_ranks[a]);
            let own: Vec<Marks> = methods.iter().map(Results::marks).collect();
            let marks = each().map(|(a, b)| Marks::from_iter([own[a], own[b]]));

            let mut table = self.table(each().map(|(a, _)| methods[a].first()));
            table.add("against", Style::Plain, each().map(|(_, b)| self.label(methods[b].first())));
            table.add("metric", Style::Plain, each().map(|_| metric.name(self.results.snapshot())));
            table.add("difference", Style::Fixed(precision.decimals), gain);
            table.add("blocks", Style::Plain, each().map(|_| ranking.blocks.len()));
            table.add("wins", Style::Plain, each().map(|(a, b)| ranking.wins(a, b)));
            table.add("losses", Style::Plain, each().map(|(a, b)| ranking.wins(b, a)));
            table.add("wilcoxon_p", Style::CHANCE, p_values.iter().copied());
            table.add("wilcoxon_holm", Style::CHANCE, holm(&p_values));
            table.add("rank_gap", Style::Fixed(2), rank_gain);
            table.add("nemenyi_p", Style::CHANCE, each().map(|(a, b)| friedman.nemenyi(a, b)));
            self.results.add_marks(&mut table, marks);
            table
        })
    }

    fn each_ranking(
        &self,
        metrics: &[Metric],
        tabulate: impl Fn(&Ranking, Metric) -> Table,
    ) -> Result<Table, Refusal> {
        let mut table = Table::default();
        table.notes = self.notes(metrics.iter().copied());
        for &metric in metrics {
            let (rankings, notes) = self.rankings(metric);
            rankings.iter().for_each(|ranking| table.append(tabulate(ranking, metric)));
            table.notes.extend(notes);
        }
        (table.rows() > 0).then_some(table).ok_or_else(|| {
            let snapshot = self.results.snapshot();
            Refusal(match metrics.iter().find(|metric| !metric.has_best(snapshot)) {
                Some(metric) => {
                    format!("`{}` has no `best`, so nothing is ranked by it", metric.name(snapshot))
                }
                None => "ranks need two methods with values in two or more scenarios or data sets"
                    .into(),
            })
        })
    }

    fn columns(&self) -> Vec<Column> {
        [&self.by[..], &self.between, &self.implied].concat()
    }

    fn table(&self, cells: impl Iterator<Item = Cell> + Clone) -> Table {
        self.results.table(&self.columns(), cells)
    }

    fn notes(&self, metrics: impl Iterator<Item = Metric>) -> Vec<String> {
        let snapshot = self.results.snapshot();
        let distances = metrics.filter_map(|metric| {
            let (name, target) = (metric.name(snapshot), metric.target(snapshot)?);
            Some(format!(
                "`{name}` is best at {target}, so its differences, tests and ranks are of each \
                 row's distance from {target}, and less is better."
            ))
        });
        let unfinished = self.results.unfinished().into_iter();
        unfinished.chain(self.results.mark_notes()).chain(distances).collect()
    }
}
