//! A method of any family, as plain data.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde_json::Value;

/// The versions of the stages that a result depends on, by name.
pub type Versions = BTreeMap<String, u32>;

/// What identifies a method, whatever its family.
#[derive(Debug)]
pub struct Spec {
    /// The name of its family, such as `resampler`.
    pub family: &'static str,
    /// The name in study files.
    pub name: &'static str,
    /// `kind` and every resolved parameter, as JSON with sorted keys: equal for equal methods,
    /// however they were written. It holds no version.
    pub identity: String,
    /// Its version, and those of its children.
    pub versions: Versions,
    /// Whether any of its parameters is under `tune`.
    pub is_tuned: bool,
    /// The methods that are nested in it. Those of a tuned method are its candidates.
    pub children: Vec<Arc<Spec>>,
}

impl Spec {
    pub(super) fn new(
        (family, name): (&'static str, &'static str),
        mut resolved: Value,
        own_versions: Versions,
        children: Vec<Arc<Spec>>,
    ) -> Self {
        resolved["kind"] = name.into();
        resolved.sort_all_objects();
        let is_tuned = resolved.get(super::tune::TUNE).is_some();
        let nested = children.iter().flat_map(|child| child.versions.clone());
        let versions = nested.chain(own_versions).collect();
        Self {
            family,
            name,
            identity: resolved.to_string().as_str().into(),
            is_tuned,
            versions,
            children,
        }
    }
}
