//! The error of an input that is refused before any work.

/// A name, a parameter or a table that cannot be used.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct Invalid {
    /// The key at fault, so that a caller can point at its line.
    pub key: Option<String>,
    /// The rule, and the value that breaks it.
    pub message: String,
}

impl Invalid {
    /// A fault in the value of `key`.
    pub fn at(key: &str, message: impl Into<String>) -> Self {
        Self { key: Some(key.to_owned()), message: message.into() }
    }
}
