//! Adds up the memory of one job, from what each of its methods states.

use std::collections::BTreeMap;

use sim_core::evaluate::MOST_KEPT_TEST_VALUES;
use sim_core::select::{Order, Strategy};
use sim_core::split::Design;
use sim_core::{Evaluation, Extent, Footprint, Pipeline, Shape, Source};

/// A feature's name, and what preparation and a ranking know of it.
const BYTES_A_COLUMN: usize = 300;
/// A row's label, and its place in a split.
const BYTES_A_ROW: usize = 24;
/// The metrics of one pipeline in one split.
const BYTES_AN_OUTCOME: usize = 600;

/// One level of a job's tree of work.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Level {
    /// What its largest node holds.
    pub bytes: usize,
    /// How many nodes a job has there.
    pub nodes: usize,
}

/// The job itself, its splits, their reducers and resamplers, and the methods that are running.
pub(super) type Levels = [Level; 4];

/// What jobs with the same pipelines and evaluation have in common.
pub(super) struct JobTree<'a> {
    evaluation: &'a Evaluation,
    /// The pipelines of each reducer and resampler.
    branches: Vec<Vec<&'a Pipeline>>,
}

impl<'a> JobTree<'a> {
    pub fn new(pipelines: impl Iterator<Item = &'a Pipeline>, evaluation: &'a Evaluation) -> Self {
        let mut branches = BTreeMap::<_, Vec<_>>::new();
        for pipeline in pipelines {
            let key = (pipeline.reducer.identity(), pipeline.resampler.identity());
            branches.entry(key).or_default().push(pipeline);
        }
        Self { evaluation, branches: branches.into_values().collect() }
    }

    pub fn splits(&self) -> usize {
        self.evaluation.folds.unwrap_or(1)
    }

    /// The memory of a job on `source`.
    pub fn levels(&self, source: &Source) -> Levels {
        let shape @ Shape { rows, positives, features, .. } = source.shape();
        let (counts, columns) = ([rows - positives, positives], source.most_columns());
        let all = Extent { rows, minority: counts[0].min(counts[1]), columns };
        let design = self.evaluation.design(shape);
        let counts = design.training_counts(counts).unwrap_or(counts);
        let train =
            Extent { rows: counts[0] + counts[1], minority: counts[0].min(counts[1]), columns };

        let drawn = rows * features * size_of::<f64>() + features * BYTES_A_COLUMN;
        let (data, drawing) = match source {
            Source::Generated(generator) => (drawn, generator.working_bytes()),
            Source::Subsample(table, _) => (drawn, table.y.len() * BYTES_A_ROW),
            Source::Table(_) => (0, 0),
        };
        let (test_rows, test_sample) = match design {
            Design::Independent { rows } => (rows, test_sample_bytes(Extent { rows, ..all })),
            _ => (shape.rows - train.rows, 0),
        };
        let splits = self.splits();
        let pipelines: usize = self.branches.iter().map(Vec::len).sum();
        let outcome = BYTES_AN_OUTCOME + columns * size_of::<f64>();
        let job = data + rows * BYTES_A_ROW + pipelines * splits * outcome;
        let split = all.bytes() + test_sample + rows * BYTES_A_ROW + columns * BYTES_A_COLUMN;

        let (mut held, mut working, mut running) = (0, 0, 0);
        for pipelines in &self.branches {
            let branch = self.branch(pipelines, train, test_rows);
            (held, working) = (held.max(branch.held), working.max(branch.working));
            running += branch.running;
        }
        // The data is drawn before any of the rest is there.
        let job = job + drawing.saturating_sub(split + held + working);
        [
            (job, 1),
            (split, splits),
            (held, splits * self.branches.len()),
            (working, splits * running),
        ]
        .map(|(bytes, nodes)| Level { bytes, nodes })
    }

    fn branch(&self, pipelines: &[&Pipeline], train: Extent, test_rows: usize) -> Branch {
        let reducer = pipelines[0].reducer.footprint(train);
        let reduced = reducer.output;
        let mut branch = Branch { held: 0, working: reducer.working, running: 0 };
        if reducer != Footprint::new(train, 0) {
            branch.held += Extent { rows: reduced.rows + test_rows, ..reduced }.bytes();
        }
        branch.add_folds(pipelines, reduced, test_rows, 1);

        let mut searching = BTreeMap::<usize, Vec<&Pipeline>>::new();
        for &pipeline in pipelines {
            if let Some(count) = pipeline.inner_folds(self.evaluation) {
                searching.entry(count).or_default().push(pipeline);
            }
        }
        for (count, pipelines) in searching {
            let less_a_fold = |rows: usize| rows - rows / count;
            let (rows, minority) = (less_a_fold(reduced.rows), less_a_fold(reduced.minority));
            // Each inner fold has its own copy of the training rows.
            branch.held += count * reduced.bytes();
            let fold = Extent { rows, minority, ..reduced };
            branch.add_folds(&pipelines, fold, reduced.rows - rows, count);
        }
        branch
    }
}

/// An independent test sample's labels, its prepared rows if they are kept, and the block that is
/// being drawn. Its scores and their order are counted here too.
fn test_sample_bytes(sample: Extent) -> usize {
    let kept = if sample.values() <= MOST_KEPT_TEST_VALUES { sample.bytes() } else { 0 };
    kept + (4 * sample.bytes()).min(10_000_000) + sample.rows * 2 * BYTES_A_ROW
}

/// The memory of the pipelines of one reducer and resampler, in one split.
struct Branch {
    /// What their folds hold until the last of them is done.
    held: usize,
    /// The most that one running method holds.
    working: usize,
    /// The most methods that can run at once.
    running: usize,
}

impl Branch {
    /// Counts `count` folds, in which `pipelines` learn from `real` rows and score `held_out` more.
    fn add_folds(&mut self, pipelines: &[&Pipeline], real: Extent, held_out: usize, count: usize) {
        let resampler = pipelines[0].resampler.footprint(real);
        let rows = resampler.output;
        let copy = if rows == real { 0 } else { rows.bytes() + rows.rows };
        let mut views = BTreeMap::new();
        let mut add = |footprint: Footprint, fits: usize, scores: usize| {
            self.working = self.working.max(fits * footprint.working + scores);
            for (name, bytes) in footprint.views {
                views.entry(name).and_modify(|most| *most = bytes.max(*most)).or_insert(bytes);
            }
        };
        add(resampler, 1, 0);
        for Pipeline { selector, model, .. } in pipelines {
            if let Strategy::Path(Order::Ranked(ranking), _) = selector.strategy() {
                add(ranking.footprint(rows), 1, 0);
            }
            // A path keeps the fit before the current one, and the scores at every size.
            let (fits, sizes) = match selector.strategy().search() {
                Some(search) => (2, search.sizes(rows.columns).len()),
                _ => (1, 1),
            };
            add(model.footprint(rows), fits, sizes * held_out * size_of::<f64>());
        }
        self.held += count * (copy + views.values().sum::<usize>());
        self.running = self.running.max(count * pipelines.len());
    }
}
