//! Methods ranked within blocks. A block is a simulated scenario, under all its evaluations, or a
//! real data set.

use std::collections::BTreeMap;

use super::comparison::{Comparison, compared, shared_rows};
use crate::results::Cell;
use crate::stats::{Friedman, Moments, for_ties, ranks, wilcoxon};
use crate::{Metric, Results};

/// The ranks of one group's methods.
#[derive(Clone, Debug)]
pub(crate) struct Ranking {
    /// The methods that have values.
    pub methods: Vec<Results>,
    pub blocks: Vec<Block>,
    pub friedman: Friedman,
    /// Rows that have a value, and were left out because another method's row has none.
    pub unpaired: usize,
}

#[derive(Clone, Debug)]
pub(crate) struct Block {
    /// Any of its cells.
    pub cell: Cell,
    /// Each method's mean, over the replicates that all of them have.
    pub scores: Vec<f64>,
    /// The same of what methods are compared by: the value, or its distance from a target.
    compared: Vec<f64>,
    /// Those on a scale where higher is better.
    merits: Vec<f64>,
    /// From 1 for the best.
    pub ranks: Vec<f64>,
}

impl Comparison<'_> {
    /// One for each group that has two methods and two blocks, and a note on what is left out.
    pub(crate) fn rankings(&self, metric: Metric) -> (Vec<Ranking>, Vec<String>) {
        if !metric.has_best(self.results.snapshot()) {
            let name = metric.name(self.results.snapshot());
            return (
                Vec::new(),
                vec![format!("Nothing is ranked by {name}, which has no `best`.")],
            );
        }
        let (mut rankings, mut notes) = (Vec::new(), Vec::new());
        for group in self.results.split(&self.by) {
            let mut gaps = Vec::new();
            let (methods, empty): (Vec<Results>, Vec<Results>) =
                group.split(&self.between).into_iter().partition(|method| method.has(metric));
            gaps.extend(
                empty.iter().map(|it| format!("`{}` has no values", self.label(it.first()))),
            );
            match self.ranking(methods, metric) {
                Some(ranking) => {
                    let (kept, all) =
                        (ranking.blocks.len(), group.split_by(|it| block(&group, it)).len());
                    gaps.extend(
                        (kept < all)
                            .then(|| format!("{} of {all} blocks lack a method", all - kept)),
                    );
                    gaps.extend((ranking.unpaired > 0).then(|| {
                        format!("{} rows lack a partner in another method", ranking.unpaired)
                    }));
                    rankings.push(ranking);
                }
                None => gaps.push("everything, for want of two methods in two blocks".to_owned()),
            }
            if !gaps.is_empty() {
                let group =
                    Some(group.describe(group.first(), &self.by)).filter(|it| !it.is_empty());
                let place = group.map_or_else(String::new, |group| format!(" for {group}"));
                notes.push(format!(
                    "Left out of the {} ranks{place}: {}.",
                    metric.name(self.results.snapshot()),
                    gaps.join("; ")
                ));
            }
        }
        (rankings, notes)
    }

    fn ranking(&self, methods: Vec<Results>, metric: Metric) -> Option<Ranking> {
        let settings: Vec<_> = methods.iter().map(|method| self.settings(method)).collect();
        let (mut means, mut used) = (BTreeMap::new(), 0);
        let snapshot = self.results.snapshot();
        let target = metric.target(snapshot);
        for (setting, &cell) in settings.first().filter(|_| methods.len() > 1)? {
            let series =
                settings.iter().map(|it| Some(self.results.series(*it.get(setting)?, metric)));
            let Some(series) = series.collect::<Option<Vec<_>>>() else { continue };
            let mut own = vec![[Moments::default(); 2]; methods.len()];
            shared_rows(&series, |_, rows| {
                for (method, [values, as_compared]) in own.iter_mut().enumerate() {
                    let value = series[method].values[rows[method]];
                    values.push(value);
                    as_compared.push(compared(value, target));
                }
            });
            if own[0][0].count() > 0 {
                used += own[0][0].count() * methods.len();
                let empty = || (cell, vec![[Moments::default(); 2]; methods.len()]);
                let (_, all) = means.entry(block(self.results, cell)).or_insert_with(empty);
                all.iter_mut()
                    .flatten()
                    .zip(own.iter().flatten())
                    .for_each(|(all, own)| all.push(own.mean()));
            }
        }
        let blocks = means.into_values().map(|(cell, means)| {
            let [scores, compared] =
                [0, 1].map(|at| Vec::from_iter(means.iter().map(|it| it[at].mean())));
            let merits: Vec<f64> = compared.iter().map(|&it| metric.gain(snapshot, it)).collect();
            let ranks = ranks(&Vec::from_iter(merits.iter().map(|merit| for_ties(-merit))));
            Block { cell, scores, compared, merits, ranks }
        });
        let mut blocks: Vec<Block> = blocks.collect();
        blocks.sort_by_key(|block| block.cell);
        (blocks.len() > 1).then(|| Ranking {
            friedman: Friedman::new(&Vec::from_iter(blocks.iter().map(|it| it.ranks.clone()))),
            unpaired: methods.iter().map(|it| it.values(metric).count()).sum::<usize>() - used,
            methods,
            blocks,
        })
    }
}

fn block(results: &Results, cell: Cell) -> Result<study::Id, usize> {
    results.data_set(cell).ok_or(results.sample(cell))
}

impl Ranking {
    /// A method's mean over the blocks.
    pub fn mean(&self, method: usize) -> f64 {
        Moments::of(self.blocks.iter().map(|block| block.scores[method])).mean()
    }

    /// The mean over the blocks of `first` minus `second`, in value or in distance from a target.
    pub fn difference(&self, first: usize, second: usize) -> f64 {
        Moments::of(self.blocks.iter().map(|it| it.compared[first] - it.compared[second])).mean()
    }

    /// The number of blocks in which `first` ranks above `second`.
    pub fn wins(&self, first: usize, second: usize) -> usize {
        self.blocks.iter().filter(|block| block.ranks[first] < block.ranks[second]).count()
    }

    /// The p-value of Wilcoxon's test of two methods.
    pub fn wilcoxon(&self, first: usize, second: usize) -> f64 {
        let difference = |block: &Block| block.merits[first] - block.merits[second];
        let differences = self.blocks.iter().map(|block| for_ties(difference(block)));
        wilcoxon(&differences.collect::<Vec<_>>())
    }

    /// The positions of its methods, best first.
    pub fn order(&self) -> Vec<usize> {
        let (mut order, ranks) = (Vec::from_iter(0..self.methods.len()), &self.friedman.mean_ranks);
        order.sort_by(|&left, &right| ranks[left].total_cmp(&ranks[right]));
        order
    }
}
