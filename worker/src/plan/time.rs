//! Estimates a study's time from a few seconds of its own jobs.

use std::collections::BTreeMap;
use std::sync::mpsc::{self, Sender};
use std::time::{Duration, Instant};

use sim_core::{Seed, Shape, Source};
use study::Study;

use super::trial::{Trial, Work};
use super::workload::{JobKind, Workload};

/// Trials stop once they have taken about this long.
const BUDGET_SECONDS: f64 = 3.0;
/// The largest job may take this long, since timing it on a small part of its rows is far off.
const LARGEST_JOB_SECONDS: f64 = 15.0;
/// A trial that is still running after this long is given up.
const PATIENCE: Duration = Duration::from_secs(30);
/// More trials than this no longer sharpen the estimate.
const MOST_TRIALS: usize = 200;

/// The time that a study takes on cores like this machine's.
#[derive(Clone, Debug, Default)]
pub struct Estimate {
    /// For all the rows that were asked about.
    pub core_seconds: f64,
    /// For its longest job, on one core.
    pub longest_job_seconds: f64,
    /// Whether these are only lower bounds, since even a cut-down job outlasted the trials.
    pub is_lower_bound: bool,
    /// The first failure of each pipeline that failed in a trial.
    pub failures: Vec<TrialFailure>,
}

/// A row that failed in a trial.
#[derive(Clone, Debug)]
pub struct TrialFailure {
    /// A position among the study's scenarios.
    pub scenario: usize,
    /// A position among the study's pipelines.
    pub pipeline: usize,
    /// The cause.
    pub message: String,
}

/// Times some of the workload's jobs on one core for 3 to 15 seconds, and scales that up.
///
/// A trial that outlasts its share of 30 seconds is left to end in the background.
pub fn estimate(study: &Study, workload: &Workload) -> Estimate {
    let mut whole = Estimate::default();
    let kinds: Vec<JobKind> =
        workload.kinds.iter().flat_map(|it| by_evaluation(study, it)).collect();
    for kind in &kinds {
        let part = estimate_kind(study, kind, 1.0 / kinds.len() as f64);
        whole.core_seconds += part.core_seconds;
        whole.longest_job_seconds = whole.longest_job_seconds.max(part.longest_job_seconds);
        whole.is_lower_bound |= part.is_lower_bound;
        whole.failures.extend(part.failures);
    }
    whole.failures.sort_by_key(|failure| failure.pipeline);
    whole.failures.dedup_by_key(|failure| failure.pipeline);
    whole
}

/// The jobs of `kind` under each evaluation, whose times say little of each other.
fn by_evaluation(study: &Study, kind: &JobKind) -> Vec<JobKind> {
    let mut groups = BTreeMap::<usize, BTreeMap<usize, f64>>::new();
    for (&scenario, &count) in &kind.jobs {
        let evaluation = study.snapshot().scenarios[scenario].evaluation;
        groups.entry(evaluation).or_default().insert(scenario, count);
    }
    groups.into_values().map(|jobs| JobKind { pipelines: kind.pipelines.clone(), jobs }).collect()
}

/// Spends `share` of the time for trials.
fn estimate_kind(study: &Study, kind: &JobKind, share: f64) -> Estimate {
    let scenarios: Vec<usize> = kind.jobs.keys().copied().collect();
    let sources: Vec<Source> =
        scenarios.iter().map(|&it| study.scenarios()[it].source.clone()).collect();
    let shapes: Vec<Shape> =
        scenarios.iter().map(|&it| study.snapshot().scenarios[it].shape).collect();
    let work = Work {
        pipelines: kind
            .pipelines
            .iter()
            .map(|&it| study.pipelines()[it].pipeline.clone())
            .collect(),
        evaluation: study.evaluation(scenarios[0]).clone(),
    };
    let order = spread(&shapes);
    let jobs = (0..(order.len() * study.grid().replicates).min(MOST_TRIALS)).map(|job| {
        let scenario = order[job % order.len()];
        (scenario, study.replicate(scenarios[scenario], job / order.len()).seed)
    });
    let (jobs, trial_shapes) = (jobs.collect::<Vec<_>>(), shapes.clone());

    let (sender, receiver) = mpsc::channel();
    let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build().expect("one more thread");
    pool.spawn(move || run_trials(&work, &sources, &trial_shapes, (&jobs, share), &sender));
    let patience = PATIENCE.mul_f64(share);
    let deadline = Instant::now() + patience;
    let receive = || receiver.recv_timeout(deadline.saturating_duration_since(Instant::now())).ok();
    let trials = std::iter::from_fn(receive).last().unwrap_or_default();

    if trials.is_empty() {
        let fewest_jobs = kind.jobs.values().copied().fold(f64::INFINITY, f64::min);
        return Estimate {
            core_seconds: patience.as_secs_f64() * fewest_jobs,
            longest_job_seconds: patience.as_secs_f64(),
            is_lower_bound: true,
            failures: Vec::new(),
        };
    }
    let seconds = |&shape| predict(&trials, &shapes, shape, |trial| trial.rehearsal.seconds);
    let seconds: Vec<f64> = shapes.iter().map(seconds).collect();
    let in_study = |failure: TrialFailure| TrialFailure {
        scenario: scenarios[failure.scenario],
        pipeline: kind.pipelines[failure.pipeline],
        ..failure
    };
    Estimate {
        core_seconds: seconds.iter().zip(kind.jobs.values()).map(|(each, jobs)| each * jobs).sum(),
        longest_job_seconds: seconds.iter().copied().fold(0.0, f64::max),
        is_lower_bound: false,
        failures: first_failures(&trials).into_iter().map(in_study).collect(),
    }
}

/// Each trial so far, with its scenario's position among those being timed.
type Trials = Vec<(usize, Trial)>;

fn run_trials(
    work: &Work,
    sources: &[Source],
    shapes: &[Shape],
    (jobs, share): (&[(usize, Seed)], f64),
    progress: &Sender<Trials>,
) {
    let start = Instant::now();
    let mut trials = Trials::new();
    // Nobody listens once patience has run out, and by then the budget is spent too.
    let report = |trials: &Trials| progress.send(trials.clone()).is_ok();
    let (largest, seed) = jobs[0];
    work.growing(&sources[largest], seed, share * LARGEST_JOB_SECONDS, |trial| {
        trials = vec![(largest, trial)];
        report(&trials);
    });
    for &(scenario, seed) in &jobs[1..] {
        let effort = predict(&trials, shapes, shapes[scenario], |trial| trial.effort);
        if start.elapsed().as_secs_f64() + effort <= share * BUDGET_SECONDS {
            trials.push((scenario, work.whole(&sources[scenario], seed)));
            report(&trials);
        }
    }
}

fn size(shape: Shape) -> f64 {
    shape.rows as f64 * shape.features as f64
}

/// The scenarios' positions, the largest first, such that any first few are spread evenly over
/// the sizes and the imbalance ratios.
fn spread(shapes: &[Shape]) -> Vec<usize> {
    let mut sorted: Vec<usize> = (0..shapes.len()).collect();
    sorted.sort_by(|&left, &right| {
        let (left, right) = (shapes[left], shapes[right]);
        size(right).total_cmp(&size(left)).then(right.ir.total_cmp(&left.ir))
    });
    // Multiples of 2^64 over the golden ratio, as fractions of 2^64, leave no large gap.
    let turn = |rank: usize| (rank as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let mut turns: Vec<_> = sorted.into_iter().enumerate().map(|(at, it)| (turn(at), it)).collect();
    turns.sort_unstable();
    turns.into_iter().map(|(_, scenario)| scenario).collect()
}

/// `time` for a job of this shape: that of the trials most like it, in proportion to its size.
fn predict(trials: &Trials, shapes: &[Shape], shape: Shape, time: fn(&Trial) -> f64) -> f64 {
    let apart = |left: f64, right: f64| left.max(right) / left.min(right);
    let distance = |other: Shape| {
        apart(shape.rows as f64, other.rows as f64)
            * apart(shape.features as f64, other.features as f64)
            * apart(shape.ir, other.ir).sqrt().sqrt()
    };
    let tried = trials.iter().map(|(scenario, trial)| (shapes[*scenario], trial));
    let least = tried.clone().map(|(other, _)| distance(other)).fold(f64::INFINITY, f64::min);
    let nearest = tried.filter(|(other, _)| distance(*other) == least);
    let rates: Vec<f64> = nearest.map(|(other, trial)| time(trial) / size(other)).collect();
    size(shape) * rates.iter().sum::<f64>() / rates.len() as f64
}

fn first_failures(trials: &Trials) -> Vec<TrialFailure> {
    let mut failures = BTreeMap::new();
    for &(scenario, ref trial) in trials {
        for &(pipeline, ref failure) in &trial.rehearsal.failures {
            let first = || TrialFailure { scenario, pipeline, message: failure.0.clone() };
            failures.entry(pipeline).or_insert_with(first);
        }
    }
    failures.into_values().collect()
}

#[cfg(test)]
mod tests {
    use sim_core::evaluate::Rehearsal;

    use super::*;

    fn shape(rows: usize, ir: f64) -> Shape {
        Shape { rows, features: 30, informative: None, positives: rows / 10, ir }
    }

    #[test]
    fn the_first_few_trials_cover_every_size_and_ratio() {
        let kinds = [200, 1000].map(|rows| [1.0, 2.3, 9.0].map(|ir| shape(rows, ir))).concat();
        let shapes = kinds.repeat(30);
        let first: Vec<_> = spread(&shapes)[..9].iter().map(|&at| shapes[at]).collect();
        assert_eq!(first[0], shape(1000, 9.0));
        assert!(kinds.iter().all(|kind| first.contains(kind)));
    }

    #[test]
    fn a_job_is_predicted_from_the_trials_most_like_it() {
        let shapes = [shape(100, 1.0), shape(1000, 1.0)];
        let trial =
            |effort| Trial { rehearsal: Rehearsal { seconds: 0.0, failures: Vec::new() }, effort };
        let trials = vec![(0, trial(1.0)), (0, trial(3.0)), (1, trial(100.0))];
        let predicted = |rows| predict(&trials, &shapes, shape(rows, 1.0), |trial| trial.effort);
        assert_eq!([100, 200, 2000].map(|rows| predicted(rows).round()), [2.0, 4.0, 200.0]);
    }
}
