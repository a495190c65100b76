//! A study that is ready to compute.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::hash::Hash;
use std::sync::Arc;

use serde_json::Value;
use sim_core::external::External;
use sim_core::{Evaluation, Replicate, Seed};

use crate::snapshot::{self, MetricRecord, PipelineRecord, ScenarioRecord, Snapshot};
use crate::{
    Code, Grid, Id, Interpreters, LabelledPipeline, Labels, MAX_PIPELINES, MAX_PREDICTIONS,
    MAX_PREDICTIONS_A_JOB, MAX_PREDICTIONS_A_ROW, MAX_ROWS, MAX_SCENARIOS, Prediction, Scenario,
    VERSION, row,
};

/// Why scenarios and pipelines do not make a study. Positions are those in the lists given.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Refusal {
    /// It has no rows.
    #[error("a study needs at least one scenario, one pipeline and one replicate")]
    Empty,
    /// It passes a limit of size.
    #[error("the study has {count} {things}, and the limit is {limit}")]
    TooLarge {
        /// What there is too much of.
        things: &'static str,
        /// How many there are.
        count: usize,
        /// How many there may be.
        limit: usize,
    },
    /// It would keep too many predictions.
    #[error(
        "`predictions` would keep {count} predictions {place}, and the limit is {limit}; keep them \
         in a smaller study"
    )]
    TooManyPredictions {
        /// Where there are too many.
        place: &'static str,
        /// How many there are.
        count: usize,
        /// How many there may be.
        limit: usize,
    },
    /// The earlier and the later of two scenarios that differ, but not in their columns.
    #[error("two different scenarios would look alike in the results; give each a `name`")]
    ScenariosAlike(usize, usize),
    /// The earlier and the later of two pipelines that differ, but not in their labels.
    #[error("two different pipelines would look alike in the results; give each a `name`")]
    PipelinesAlike(usize, usize),
    /// A scenario, and a column of its that every result has already.
    #[error("results already have a column called `{1}`, so that parameter cannot vary")]
    ColumnTaken(usize, String),
    /// A metric's name that every result has already.
    #[error("results already have a column called `{0}`; give the metric another `name`")]
    MetricNameTaken(String),
}

/// Scenarios by pipelines by replicates, with the methods built and the data loaded.
#[derive(Clone, Debug)]
pub struct Study {
    evaluations: Vec<Evaluation>,
    scenarios: Vec<Scenario>,
    pipelines: Vec<LabelledPipeline>,
    snapshot: Arc<Snapshot>,
    pub(crate) code: BTreeMap<Id, Arc<Code>>,
}

impl Study {
    /// The study of a resolved `evaluation` and checked methods, written in the file `text`.
    /// Scenarios and pipelines that are given twice count once, under their first labels.
    pub fn new(
        seed: u64,
        replicates: usize,
        evaluation: Evaluation,
        scenarios: Vec<Scenario>,
        pipelines: Vec<LabelledPipeline>,
        text: String,
    ) -> Result<Self, Refusal> {
        let scenarios = scenarios.into_iter().map(|scenario| (scenario, 0)).collect();
        Self::with_evaluations(seed, replicates, vec![evaluation], scenarios, pipelines, text)
    }

    /// As [`Self::new`], where each scenario names one of `evaluations` by its position. Those ask
    /// for the same metrics, and the scenarios of one source come together, in their order.
    pub(crate) fn with_evaluations(
        seed: u64,
        replicates: usize,
        evaluations: Vec<Evaluation>,
        scenarios: Vec<(Scenario, usize)>,
        pipelines: Vec<LabelledPipeline>,
        text: String,
    ) -> Result<Self, Refusal> {
        let metrics = MetricRecord::asked_by(&evaluations[0]);
        let labels = Labels::columns(pipelines.iter().map(|it| &it.labels), |_| true);
        let is_fixed = |name: &str| row::is_value_column(name) || labels.contains(&name);
        if let Some(metric) = metrics.iter().find(|it| {
            is_fixed(&it.name)
                || row::is_fold_field(&it.name)
                || Labels::names().contains(&&*it.name)
        }) {
            return Err(Refusal::MetricNameTaken(metric.name.clone()));
        }
        for (position, (scenario, _)) in scenarios.iter().enumerate() {
            let is_taken =
                |name: &&String| is_fixed(name) || metrics.iter().any(|it| it.name == **name);
            if let Some(name) = scenario.columns.keys().find(is_taken) {
                return Err(Refusal::ColumnTaken(position, name.clone()));
            }
        }
        let mut settings: Vec<Value> = evaluations.iter().map(snapshot::plain).collect();
        let (scenarios, scenario_records) = distinct(
            scenarios,
            |(scenario, at)| {
                ScenarioRecord::new(
                    scenario,
                    seed,
                    (*at, &settings[*at]),
                    evaluations[*at].versions(),
                )
            },
            |record| (record.id, record.appearance()),
            Refusal::ScenariosAlike,
        )?;
        let (pipelines, pipeline_records) = distinct(
            pipelines,
            PipelineRecord::new,
            |record| (record.id, record.labels.clone()),
            Refusal::PipelinesAlike,
        )?;
        let snapshot = Snapshot {
            format: snapshot::FORMAT,
            version: VERSION.to_owned(),
            seed,
            replicates,
            precision: None,
            evaluation: settings.remove(0),
            more_evaluations: settings,
            metrics,
            scenarios: scenario_records,
            pipelines: pipeline_records,
            code: Default::default(),
            interpreters: Interpreters::default(),
            warnings: Vec::new(),
            text,
        };
        check_size(snapshot.grid())?;
        let study = Self {
            evaluations,
            scenarios: scenarios.into_iter().map(|(scenario, _)| scenario).collect(),
            pipelines,
            snapshot: Arc::new(snapshot),
            code: BTreeMap::new(),
        };
        study.check_predictions().map(|()| study)
    }

    fn check_predictions(&self) -> Result<(), Refusal> {
        let scenarios = self.scenarios.iter().enumerate();
        let counts = scenarios.map(|(at, it)| Prediction::count(&it.source, self.evaluation(at)));
        let (most, all) = counts.fold((0, 0), |(most, all), count| (count.max(most), all + count));
        let models = self.pipelines.iter().filter(|it| it.pipeline.model.predicts()).count();
        let sizes = [
            ("in one row of results", most * models.min(1), MAX_PREDICTIONS_A_ROW),
            ("in one replicate of a scenario", most * models, MAX_PREDICTIONS_A_JOB),
            ("in all", (models * self.snapshot.replicates).saturating_mul(all), MAX_PREDICTIONS),
        ];
        match sizes.into_iter().find(|(_, count, limit)| count > limit) {
            Some((place, count, limit)) => Err(Refusal::TooManyPredictions { place, count, limit }),
            None => Ok(()),
        }
    }

    /// The same study, with what its external methods need in order to run.
    pub fn with_code(mut self, code: BTreeMap<Id, Arc<Code>>, interpreters: Interpreters) -> Self {
        let snapshot = Arc::make_mut(&mut self.snapshot);
        snapshot.code = code.keys().copied().collect();
        snapshot.interpreters = interpreters;
        Self { code, ..self }
    }

    /// The files of one of its external methods.
    pub fn code(&self, method: &External) -> Option<&Arc<Code>> {
        self.code.get(&method.code.parse().ok()?)
    }

    /// The same study, in which each scenario stops by this rule, if there is one.
    pub fn stopping_at(mut self, precision: Option<crate::Precision>) -> Self {
        Arc::make_mut(&mut self.snapshot).precision = precision;
        self
    }

    /// The same study, with more that a reader of its results should know about its data.
    pub fn with_warnings(mut self, warnings: impl IntoIterator<Item = String>) -> Self {
        Arc::make_mut(&mut self.snapshot).warnings.extend(warnings);
        self
    }

    /// How every pipeline is evaluated in the scenario at a position.
    pub fn evaluation(&self, scenario: usize) -> &Evaluation {
        &self.evaluations[self.snapshot.scenarios[scenario].evaluation]
    }

    /// Its scenarios, in the order of the study file.
    pub fn scenarios(&self) -> &[Scenario] {
        &self.scenarios
    }

    /// Its pipelines, in the order of the study file.
    pub fn pipelines(&self) -> &[LabelledPipeline] {
        &self.pipelines
    }

    /// The same study as plain data, with its seed, its text and the ids that make row keys.
    pub fn snapshot(&self) -> &Snapshot {
        &self.snapshot
    }

    /// The same snapshot, for a holder that should not copy it.
    pub fn shared_snapshot(&self) -> &Arc<Snapshot> {
        &self.snapshot
    }

    /// Its sizes.
    pub fn grid(&self) -> Grid {
        self.snapshot.grid()
    }

    /// One replicate of the scenario at a position, ready to run pipelines.
    pub fn replicate(&self, scenario: usize, replicate: usize) -> Replicate<'_> {
        let stream = self.snapshot.scenarios[scenario].source.stream_name();
        Replicate {
            source: &self.scenarios[scenario].source,
            evaluation: self.evaluation(scenario),
            seed: Seed::new(self.snapshot.seed).child(&stream).nth("replicate", replicate),
        }
    }
}

/// The first item of each id, and its record. `identify` also says how a record looks in results.
fn distinct<T, R, Look: Eq + Hash>(
    items: Vec<T>,
    record: impl Fn(&T) -> R,
    identify: impl Fn(&R) -> (Id, Look),
    alike: fn(usize, usize) -> Refusal,
) -> Result<(Vec<T>, Vec<R>), Refusal> {
    let (mut ids, mut looks, mut kept) = (HashSet::new(), HashMap::new(), (Vec::new(), Vec::new()));
    for (position, item) in items.into_iter().enumerate() {
        let record = record(&item);
        let (id, look) = identify(&record);
        if ids.insert(id) {
            if let Some(earlier) = looks.insert(look, position) {
                return Err(alike(earlier, position));
            }
            kept.extend([(item, record)]);
        }
    }
    Ok(kept)
}

fn check_size(grid: Grid) -> Result<(), Refusal> {
    let sizes = [
        ("scenarios", grid.scenarios, MAX_SCENARIOS),
        ("pipelines", grid.pipelines, MAX_PIPELINES),
        ("rows", grid.rows(), MAX_ROWS),
    ];
    match sizes.into_iter().find(|(_, count, limit)| count > limit) {
        Some((things, count, limit)) => Err(Refusal::TooLarge { things, count, limit }),
        None if grid.rows() == 0 => Err(Refusal::Empty),
        None => Ok(()),
    }
}
