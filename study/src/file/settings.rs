//! Tables whose values cannot be factors.

use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use sim_core::Invalid;
use sim_core::method::Description;

use super::error::Fault;
use super::node::{Field, check_keys, find};

/// Reads the table `[name]`, which may be left out.
pub(super) fn section<T: JsonSchema + DeserializeOwned>(
    study: &[Field],
    name: &str,
    resolve: fn(T) -> Result<T, Invalid>,
) -> Result<T, Fault> {
    let owner = format!("`[{name}]`");
    let fields = find(study, name).map(|table| table.fields(&owner)).transpose()?;
    settings(fields.unwrap_or_default(), &owner, resolve)
}

/// Reads a table whose values cannot be factors.
pub(super) fn settings<T: JsonSchema + DeserializeOwned>(
    fields: &[Field],
    owner: &str,
    resolve: fn(T) -> Result<T, Invalid>,
) -> Result<T, Fault> {
    let parameters = Description::of::<T>().parameters;
    check_keys(fields, owner, &parameters.iter().map(|it| it.name.as_str()).collect::<Vec<_>>())?;
    if let Some(field) = fields.iter().find(|field| field.value.value().is_array()) {
        let message = format!("`{}` is one value for the whole study, not a factor", field.key);
        return Err(Fault::new(&field.value.span, message));
    }
    let values = fields.iter().map(|field| (field.key.clone(), field.value.value())).collect();
    sim_core::method::parse(owner, &values).and_then(resolve).map_err(|invalid| {
        let at = invalid.key.and_then(|key| find(fields, &key));
        Fault::new(&at.map(|node| node.span.clone()).unwrap_or_default(), invalid.message)
    })
}
