//! Whether two processes would compute the same bits.

use std::io::Write;

use serde_json::json;
use sim_core::generate::Generator;
use sim_core::method::Family;
use sim_core::{Evaluation, Method, Pipeline, Replicate, Seed, Source};

const REGISTERED: &str = "the self-test's own methods are registered";

/// This program's version, and a hash of what every method gives on a small fixed data set.
pub fn build() -> Result<proto::Build, rayon::ThreadPoolBuildError> {
    let self_test = crate::thread_pool(1)?.install(self_test);
    Ok(proto::Build { version: study::VERSION.to_owned(), self_test })
}

fn self_test() -> String {
    let plain = Pipeline::of(Method::named("logit").expect(REGISTERED));
    let mut pipelines: Vec<_> = usual().map(Pipeline::of).collect();
    pipelines.extend(usual().map(|reducer| Pipeline { reducer, ..plain.clone() }));
    pipelines.extend(usual().map(|resampler| Pipeline { resampler, ..plain.clone() }));
    pipelines.extend(usual().map(|selector| Pipeline { selector, ..plain.clone() }));
    pipelines.extend(usual().map(|calibration| Pipeline { calibration, ..plain.clone() }));
    pipelines.extend(usual().map(|threshold| Pipeline { threshold, ..plain.clone() }));
    pipelines.retain(|pipeline| pipeline.check().is_ok());

    let data = json!({ "kind": "hypercube", "n": 80, "features": 5, "informative": 3, "ir": 2 });
    let generator = Method::<dyn Generator>::from_value(&data).expect(REGISTERED);
    let (source, evaluation) = (Source::Generated(generator), Evaluation::default());
    let replicate = Replicate { source: &source, evaluation: &evaluation, seed: Seed::new(1) };
    let mut hasher = blake3::Hasher::new();
    for outcome in replicate.outcomes(&pipelines) {
        // The text of a float gives back all its bits.
        write!(hasher, "{:?}", outcome.splits).expect("hashing cannot fail");
    }
    study::Id::from(hasher.finalize()).to_string()
}

/// Every method of a family that needs no parameters.
fn usual<F: Family + ?Sized>() -> impl Iterator<Item = Method<F>> {
    F::registry().iter().filter_map(|entry| Method::named(entry.name).ok())
}
