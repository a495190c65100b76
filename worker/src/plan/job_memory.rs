//! Adds up the memory of one job, from what each of its methods states.

use std::collections::{BTreeMap, BTreeSet};

use sim_core::evaluate::MOST_KEPT_TEST_VALUES;
use sim_core::pipeline::ValidateOn;
use sim_core::resample::Resampler;
use sim_core::select::{Order, Strategy};
use sim_core::split::Design;
use sim_core::{Evaluation, Extent, Footprint, Pipeline, Shape, Source};

/// A feature's name, and what preparation and a ranking know of it.
const BYTES_A_COLUMN: usize = 300;
/// A row's label, and its place in a split.
const BYTES_A_ROW: usize = 24;
/// The metrics of one pipeline in one split.
const BYTES_AN_OUTCOME: usize = 600;
/// A scored row: its score before and after calibration, and its place in their order.
const BYTES_A_SCORE: usize = 48;
/// A scored row's sums, while the candidates of a tuned model share a fit.
const BYTES_A_SHARED_SCORE: usize = 128;
/// What one candidate was worth in one inner fold, and what each size of a path adds to that.
const BYTES_A_TRIAL: usize = 250;
const BYTES_A_SIZE: usize = 40;

/// One level of a job's tree of work.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Level {
    /// What its largest node holds.
    pub bytes: usize,
    /// How many nodes a job has there.
    pub nodes: usize,
}

/// The job itself, its splits, their reducers, their resamplers, and the methods that are running.
pub(super) type Levels = [Level; 5];

/// Pipelines that have the same reducer and resampler.
type Branch<'a> = Vec<&'a Pipeline>;

/// What jobs with the same pipelines and evaluation have in common.
pub(super) struct JobTree<'a> {
    evaluation: &'a Evaluation,
    /// The branches of each reducer.
    reducers: Vec<Vec<Branch<'a>>>,
}

impl<'a> JobTree<'a> {
    pub fn new(pipelines: impl Iterator<Item = &'a Pipeline>, evaluation: &'a Evaluation) -> Self {
        let mut reducers = BTreeMap::<_, BTreeMap<_, Branch>>::new();
        for pipeline in pipelines {
            let branches = reducers.entry(pipeline.reducer.identity()).or_default();
            branches.entry(pipeline.resampler.identity()).or_default().push(pipeline);
        }
        let reducers = reducers.into_values().map(|it| it.into_values().collect()).collect();
        Self { evaluation, reducers }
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
        let pipelines: usize = self.reducers.iter().flatten().map(Vec::len).sum();
        let outcome = BYTES_AN_OUTCOME + columns * size_of::<f64>();
        let job = data + rows * BYTES_A_ROW + pipelines * splits * outcome;
        let split = all.bytes() + test_sample + rows * BYTES_A_ROW + columns * BYTES_A_COLUMN;

        let (mut reduced, mut resampled) = (Level::default(), Level::default());
        let mut running = Level::default();
        for branches in &self.reducers {
            // What each candidate of a tuned reducer or resampler makes is held until one is chosen.
            let reducers = branches[0][0].reducer.candidates();
            let reducers = Vec::from_iter(reducers.iter().map(|it| it.footprint(train)));
            let held = |it| self.reduction_bytes(branches, it, (train, test_rows));
            reduced.add(reducers.iter().map(held).sum(), splits);
            reducers.iter().for_each(|reducer| running.add(reducer.working, 0));
            for branch in branches {
                let mut folds = Folds::default();
                for reducer in &reducers {
                    for resampler in branch[0].resampler.candidates() {
                        self.add_folds(
                            &mut folds,
                            branch,
                            &**resampler,
                            (reducer.output, test_rows),
                        );
                    }
                }
                resampled.add(folds.held, splits);
                running.add(folds.working, splits * folds.running);
            }
        }
        // The data is drawn before any of the rest is there.
        let rest = split + reduced.bytes + resampled.bytes + running.bytes;
        let job = Level { bytes: job + drawing.saturating_sub(rest), nodes: 1 };
        [job, Level { bytes: split, nodes: splits }, reduced, resampled, running]
    }

    /// The rows after one candidate of a reducer, and the inner folds that its resamplers share.
    fn reduction_bytes(
        &self,
        branches: &[Branch],
        reducer: &Footprint,
        (train, test_rows): (Extent, usize),
    ) -> usize {
        let rows = reducer.output;
        let reduced = match *reducer == Footprint::new(train, 0) {
            true => 0,
            false => Extent { rows: rows.rows + test_rows, ..rows }.bytes(),
        };
        let on_real_rows =
            branches.iter().flatten().filter(|it| it.validate_on == ValidateOn::Real);
        let counts: BTreeSet<usize> =
            on_real_rows.filter_map(|it| it.inner_folds(self.evaluation)).collect();
        // Each inner fold has its own copy of the training rows.
        reduced + counts.iter().sum::<usize>() * rows.bytes()
    }

    /// Counts the outer and the inner folds of one candidate of a reducer and one of a resampler.
    fn add_folds(
        &self,
        folds: &mut Folds,
        branch: &[&Pipeline],
        resampler: &dyn Resampler,
        (real, test_rows): (Extent, usize),
    ) {
        let outer = resampler.footprint(real);
        let resampled = outer.output;
        folds.add(branch, (real, outer), test_rows, None);

        let mut designs = BTreeMap::<_, Branch>::new();
        for &pipeline in branch {
            if let Some(count) = pipeline.inner_folds(self.evaluation) {
                designs.entry((count, pipeline.validate_on)).or_default().push(pipeline);
            }
        }
        for ((count, validate_on), pipelines) in designs {
            let whole = if validate_on == ValidateOn::Real { real } else { resampled };
            let less_a_fold = |rows: usize| rows - rows / count;
            let (rows, minority) = (less_a_fold(whole.rows), less_a_fold(whole.minority));
            let fold = Extent { rows, minority, ..whole };
            let resampling = match validate_on {
                ValidateOn::Real => resampler.footprint(fold),
                ValidateOn::Resampled => {
                    folds.held += count * resampled.bytes();
                    Footprint::new(fold, 0)
                }
            };
            folds.add(&pipelines, (fold, resampling), whole.rows - rows, Some(count));
        }
    }
}

impl Level {
    /// Counts `nodes` more, which each hold `bytes`.
    fn add(&mut self, bytes: usize, nodes: usize) {
        *self = Self { bytes: self.bytes.max(bytes), nodes: self.nodes + nodes };
    }
}

/// An independent test sample's labels, its prepared rows if they are kept, and the block that is
/// being drawn.
fn test_sample_bytes(sample: Extent) -> usize {
    let kept = if sample.values() <= MOST_KEPT_TEST_VALUES { sample.bytes() } else { 0 };
    kept + (4 * sample.bytes()).min(10_000_000) + 2 * sample.rows
}

/// The memory of the pipelines of one reducer and resampler, in one split.
#[derive(Default)]
struct Folds {
    /// What their folds hold until the last of them is done.
    held: usize,
    /// The most that one running method holds.
    working: usize,
    /// The most methods that can run at once.
    running: usize,
}

impl Folds {
    /// Counts the outer fold, or else `inner` folds. In each, `pipelines` learn from what the
    /// resampler makes of `real` rows, and score `held_out` more.
    fn add(
        &mut self,
        pipelines: &[&Pipeline],
        (real, resampler): (Extent, Footprint),
        held_out: usize,
        inner: Option<usize>,
    ) {
        let (rows, count) = (resampler.output, inner.unwrap_or(1));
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
            let (selectors, models) = (selector.candidates(), model.candidates());
            let (mut fits, mut sizes) = (1, 1);
            for selector in &selectors {
                if let Strategy::Path(Order::Ranked(ranking), _) = selector.strategy() {
                    add(ranking.footprint(rows), 1, 0);
                }
                // A path keeps the fit before the current one, and the scores at every size.
                if let Some(search) = selector.strategy().search() {
                    (fits, sizes) = (2, sizes.max(search.sizes(rows.columns).len()));
                }
            }
            let mut a_row = BYTES_A_SCORE + sizes * size_of::<f64>();
            let mut at_once = 1;
            if inner.is_some() {
                at_once = selectors.len() * models.len();
                self.held += count * at_once * (BYTES_A_TRIAL + sizes * BYTES_A_SIZE);
                if model.is_tuned() {
                    a_row += BYTES_A_SHARED_SCORE.max(rows.columns * size_of::<f64>());
                }
            }
            for model in &models {
                let scoring = held_out * a_row + model.scoring_bytes(rows, held_out);
                add(model.footprint(rows), fits, scoring);
            }
            self.running += count * at_once;
        }
        self.held += count * (copy + views.values().sum::<usize>());
    }
}
