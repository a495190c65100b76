//! A method on the command line, written as results label it: `pclfs(ranking=pcl(components=3))`.

use serde_json::Value;
use sim_core::Method;
use sim_core::method::{Family, same_name};
use sim_core::reduce::Reducer;
use sim_core::resample::Resampler;
use study::file::DEEP_EXTSMOTE;

/// Reads an argument that names a method of the family `F`.
pub fn parse<F: Family + ?Sized>(text: &str) -> Result<Method<F>, String> {
    let method = whole(text, F::NAME)?;
    let kind = method.get("kind").unwrap_or(&method);
    if F::hosted().iter().any(|entry| kind == entry.name) {
        return Err("a method in Python or R runs from a study file only".to_owned());
    }
    Method::from_value(&method).map_err(|invalid| invalid.message)
}

/// A resampler, and the reducer that its name implies.
#[derive(Clone)]
pub struct Resampling {
    pub name: &'static str,
    pub resampler: Method<dyn Resampler>,
    pub reducer: Option<Method<dyn Reducer>>,
}

/// Reads a resampler, or `deep-extsmote` with the parameters of both its parts.
pub fn parse_resampling(text: &str) -> Result<Resampling, String> {
    let written = whole(text, <dyn Resampler>::NAME)?;
    let mut parameters = written.as_object().cloned().unwrap_or_default();
    let kind = parameters.remove("kind").unwrap_or(written);
    if kind.as_str().is_some_and(|kind| same_name(kind, DEEP_EXTSMOTE.name)) {
        let (reducer, resampler) = DEEP_EXTSMOTE.expand(parameters).map_err(|it| it.message)?;
        return Ok(Resampling { name: DEEP_EXTSMOTE.name, resampler, reducer: Some(reducer) });
    }
    let resampler = parse::<dyn Resampler>(text)?;
    Ok(Resampling { name: resampler.name(), resampler, reducer: None })
}

fn whole(text: &str, family: &str) -> Result<Value, String> {
    study::label::parse(text).ok_or_else(|| {
        format!("write a {family} as `name` or `name(key=value, ...)`, with each key once")
    })
}

#[cfg(test)]
mod tests {
    use sim_core::select::Selector;

    use super::*;

    #[test]
    fn a_slip_is_refused() {
        for text in [
            "top(size=1",
            "top(size=1))",
            "top(size)",
            "top(size=1, size=2)",
            "top,rfe",
            &"a(b=".repeat(9999),
        ] {
            assert!(
                parse::<dyn Selector>(text).unwrap_err().starts_with("write a selector as"),
                "{text}"
            );
        }
        assert!(parse::<dyn Selector>("top(sise=1)").unwrap_err().contains("did you mean `size`?"));
    }
}
