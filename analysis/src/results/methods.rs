//! Reads from the design which stages a study compares, and which it only compares them under.

use std::collections::BTreeMap;

use study::Labels;
use study::label::list;

use super::cell::Cell;
use super::columns::Column;
use super::factor::Factor;
use super::set::Results;
use crate::Refusal;

/// The method that sets nothing, where "none" would say that it has no threshold or criterion.
const DEFAULT: &str = "default";

impl Results {
    /// The stages that make up a method. The stage with the most levels leads, and the model
    /// only if no other varies. A stage that is not crossed with the lead joins it.
    fn method_columns(&self) -> Vec<Column> {
        let model = self.model();
        let families = self.split(&[model]);
        let fullest = families.iter().rev().max_by_key(|it| it.cells.len()).unwrap_or(self);
        let varying = |results: &Self| -> Vec<Column> {
            self.other_stages(&[]).into_iter().filter(|&it| results.count(&[it]) > 1).collect()
        };
        let mut stages = varying(fullest);
        let Some(&lead) = stages.iter().max_by_key(|&&it| fullest.count(&[it])) else {
            return Some(varying(self)).filter(|it| !it.is_empty()).unwrap_or(vec![model]);
        };
        let crossed =
            |it| fullest.count(&[lead, it]) == fullest.count(&[lead]) * fullest.count(&[it]);
        stages.retain(|&stage| stage == lead || !crossed(stage));
        stages
    }

    /// The factors to compare: the stages of a method, or with one method the keys of the
    /// evaluation, unless only another such factor has `baseline`.
    pub(crate) fn stages_of(&self, baseline: Option<&str>) -> Vec<Column> {
        let mut usual = self.method_columns();
        if self.count(&usual) < 2 {
            usual = self.varying().into_iter().filter(|&it| self.is_evaluation(it)).collect();
        }
        let Some(typed) = baseline.filter(|it| self.method_named(&usual, it).is_err()) else {
            return usual;
        };
        let mut stages =
            self.varying().into_iter().filter(|&column| self.is_paired(column)).collect::<Vec<_>>();
        stages.sort_by_key(|&column| (self.is_evaluation(column), column.0));
        stages
            .into_iter()
            .find(|&stage| self.factors[stage.0].named(typed).is_ok())
            .map_or(usual, |stage| vec![stage])
    }

    fn model(&self) -> Column {
        Column(
            self.factors.iter().position(|it| it.name == "model").unwrap_or(self.factors.len() - 1),
        )
    }

    /// What a stage's label is where a study names no method.
    fn omitted(&self, column: Column) -> String {
        let label = Labels::new([]).get(self.name(column)).to_owned();
        if label.is_empty() { "none".to_owned() } else { label }
    }

    /// The fair method that does least, and of those the first in the study file.
    pub(crate) fn usual_baseline(&self, between: &[Column]) -> Cell {
        let does_something = |cell| {
            between.iter().any(|&column| {
                let label = self.level(cell, column).exact();
                label != self.omitted(column) && label != DEFAULT
            })
        };
        let order = |&cell: &Cell| {
            (self.is_optimistic_at(cell), does_something(cell), cell.pipeline, cell.scenario)
        };
        self.cells.iter().copied().min_by_key(order).unwrap_or(self.first())
    }

    /// A cell of the method that `typed` names: with one label for each of `between`, or with one
    /// label for the method that does nothing else.
    pub(crate) fn method_named(&self, between: &[Column], typed: &str) -> Result<Cell, Refusal> {
        let words: Vec<&str> = if between.len() == 1 { vec![typed] } else { list(typed).collect() };
        if let [word] = words[..]
            && between.len() > 1
            && let Some(cell) = self.method_with_only(between, word)
        {
            return Ok(cell);
        }
        if words.len() != between.len() {
            let stages = self.names(between);
            return Err(Refusal(format!("the baseline needs one label for each of {stages}")));
        }
        let codes = between
            .iter()
            .zip(words)
            .map(|(&column, word)| Ok(self.factors[column.0].named(word)?[0]));
        let key = codes.collect::<Result<Vec<u32>, Refusal>>()?;
        (self.cells.iter().copied().find(|&cell| self.key(cell, between) == key))
            .ok_or_else(|| Refusal(format!("none of these cells has the baseline `{typed}`")))
    }

    /// A cell that has the level `word` in one of `between`, and leaves the others out.
    fn method_with_only(&self, between: &[Column], word: &str) -> Option<Cell> {
        let is_omitted = |cell, column| {
            let label = self.level(cell, column).exact();
            label.is_empty() || label == self.omitted(column)
        };
        between.iter().find_map(|&column| {
            let factor = &self.factors[column.0];
            let code = factor.named(word).ok()?[0];
            self.cells.iter().copied().find(|&cell| {
                factor.code(cell) == code
                    && between.iter().all(|&other| other == column || is_omitted(cell, other))
            })
        })
    }

    /// The same cells with the stages of a method as one factor, which is given too.
    ///
    /// A variant of a model that runs with one method alone, as class weights do with no
    /// resampler, is a rival of the methods. So it becomes one, under the plain model.
    pub(crate) fn by_method(&self) -> (Self, Column) {
        let (between, model) = (self.method_columns(), self.model());
        let pipelines = &self.snapshot().pipelines;
        let kind = |family: &Self| &pipelines[family.first().pipeline].methods["model"]["kind"];
        let (rivals, hosts): (Vec<Self>, Vec<Self>) =
            self.split(&[model]).into_iter().partition(|family| family.count(&between) == 1);
        let host_of: BTreeMap<u32, u32> = (rivals.iter())
            .filter_map(|rival| {
                let host = hosts.iter().find(|host| kind(host) == kind(rival))?;
                Some([rival, host].map(|it| self.factors[model.0].code(it.first())).into())
            })
            .collect();

        let mut factors = self.factors.to_vec();
        let is_one_stage = between.len() == 1 && host_of.is_empty();
        let optional: Vec<Column> =
            between.iter().copied().filter(|&it| !self.needs_its_name(it)).collect();
        let label = |pipeline: usize| {
            let cell = Cell { scenario: 0, pipeline };
            if is_one_stage {
                return self.level(cell, between[0]).clone();
            }
            let is_rival = host_of.contains_key(&self.factors[model.0].code(cell));
            let stages = between.iter().chain(is_rival.then_some(&model));
            let named = |&it: &Column| {
                let label =
                    Some(self.level(cell, it).exact()).filter(|own| *own != self.omitted(it))?;
                Some(if self.needs_its_name(it) {
                    format!("{} {label}", self.name(it))
                } else {
                    label
                })
            };
            let labels: Vec<String> = stages.filter_map(named).collect();
            match (labels.is_empty(), optional.is_empty()) {
                (true, true) => DEFAULT.into(),
                (true, false) => "none".into(),
                (false, _) => labels.join(" + ").into(),
            }
        };
        let name = if is_one_stage { self.name(between[0]) } else { "method" };
        let mut method = Factor::new(name, true, (0..pipelines.len()).map(label).collect());
        method.noun = self.names(&optional).replace(", ", " or ");
        method.names_selector = between.iter().any(|it| factors[it.0].names_selector);
        method.names_validation = between.iter().any(|it| factors[it.0].names_validation);
        for code in &mut factors[model.0].codes {
            *code = host_of.get(code).copied().unwrap_or(*code);
        }
        let kept = self.columns().zip(factors).filter(|(column, _)| !between.contains(column));
        let factors: Vec<Factor> = kept.map(|(_, factor)| factor).chain([method]).collect();
        let column = Column(factors.len() - 1);
        (Self { factors: factors.into(), ..self.clone() }, column)
    }
}
