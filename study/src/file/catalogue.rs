//! Every name that a study file can use, by stage.

use sim_core::generate::Generator;
use sim_core::method::{Description, Entry, Family};
use sim_core::model::Model;
use sim_core::rank::Ranking;
use sim_core::reduce::Reducer;
use sim_core::resample::Resampler;
use sim_core::select::Selector;

use super::{data_file, external, pipelines};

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
pub fn catalogue() -> [(&'static str, Vec<Listing>); 6] {
    let (mut data, mut resamplers) = (listings::<dyn Generator>(), listings::<dyn Resampler>());
    data.push(Listing { name: data_file::KIND, source: "", description: data_file::description() });
    resamplers.push(pipelines::deep_extsmote_listing());
    [
        ("data", data),
        (<dyn Reducer>::NAME, listings::<dyn Reducer>()),
        (<dyn Resampler>::NAME, resamplers),
        (<dyn Selector>::NAME, listings::<dyn Selector>()),
        (<dyn Ranking>::NAME, listings::<dyn Ranking>()),
        (<dyn Model>::NAME, listings::<dyn Model>()),
    ]
}

fn listings<F: Family + ?Sized>() -> Vec<Listing> {
    let listing = |entry: &Entry<F>| Listing {
        name: entry.name,
        source: entry.source,
        description: entry.description.clone(),
    };
    let hosted = |entry| Listing { description: external::description(), ..listing(entry) };
    F::registry().iter().map(listing).chain(F::hosted().iter().map(hosted)).collect()
}
