//! Every name that a study file can use, by stage.

use sim_core::generate::Generator;
use sim_core::method::{Description, Entry, Family};
use sim_core::metrics::Metric;
use sim_core::pipeline::{FamilyVisitor, STAGES, visit_family};
use sim_core::rank::Ranking;
use sim_core::resample::Resampler;
use sim_core::select::Selector;

use super::{data_file, external_keys, pipelines};

/// One kind of data, or one method.
#[derive(Clone, Debug)]
pub struct Listing {
    /// The `kind` in study files.
    pub name: &'static str,
    /// The paper or library that defines it; empty if there is none.
    pub source: &'static str,
    /// What it does, and its parameters.
    pub description: Description,
}

/// The listings under each key of a study file, in the order of a pipeline.
pub fn catalogue() -> Vec<(&'static str, Vec<Listing>)> {
    let mut data = listings::<dyn Generator>();
    data.push(Listing { name: data_file::KIND, source: "", description: data_file::description() });
    let mut all = vec![("data", data)];
    for stage in STAGES {
        let mut methods = visit_family(stage.name, Listings).expect("a stage has a family");
        methods
            .extend((stage.name == <dyn Resampler>::NAME).then(pipelines::deep_extsmote_listing));
        all.push((stage.name, methods));
        all.extend(
            (stage.name == <dyn Selector>::NAME)
                .then(|| (<dyn Ranking>::NAME, listings::<dyn Ranking>())),
        );
    }
    all.push((<dyn Metric>::NAME, listings::<dyn Metric>()));
    all
}

struct Listings;

impl FamilyVisitor for Listings {
    type Output = Vec<Listing>;

    fn visit<F: Family + ?Sized>(self) -> Vec<Listing> {
        listings::<F>()
    }
}

fn listings<F: Family + ?Sized>() -> Vec<Listing> {
    let listing = |entry: &Entry<F>| Listing {
        name: entry.name,
        source: entry.source,
        description: entry.description.clone(),
    };
    let hosted =
        |entry| Listing { description: external_keys::description(F::NAME), ..listing(entry) };
    F::registry().iter().map(listing).chain(F::hosted().iter().map(hosted)).collect()
}
