//! Refusals that point at a line of the study file.

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use miette::{NamedSource, SourceSpan};

/// A run of bytes in the study file.
pub(super) type Span = Range<usize>;

/// Why a study file cannot be used.
#[derive(Debug, thiserror::Error, miette::Diagnostic)]
#[error("{place}: {message}")]
pub struct FileError {
    place: String,
    message: String,
    #[source_code]
    text: Option<Arc<NamedSource<String>>>,
    #[label]
    span: Option<SourceSpan>,
}

impl FileError {
    /// A fault of the file as a whole.
    pub(super) fn whole(path: &Path, message: String) -> Self {
        Self { place: path.display().to_string(), message, text: None, span: None }
    }
}

/// What is wrong, and where. An empty span at the start stands for the whole file.
#[derive(Debug)]
pub(super) struct Fault {
    span: Span,
    message: String,
}

impl Fault {
    pub fn new(span: &Span, message: impl Into<String>) -> Self {
        Self { span: span.clone(), message: message.into() }
    }

    /// With this place, if it has none.
    pub fn or_at(self, span: &Span) -> Self {
        if self.span == (0..0) { Self::new(span, self.message) } else { self }
    }

    pub fn in_file(self, path: &Path, text: &str) -> FileError {
        if self.span == (0..0) {
            return FileError::whole(path, self.message);
        }
        let line = 1 + text.bytes().take(self.span.start).filter(|&byte| byte == b'\n').count();
        let name = path.display().to_string();
        FileError {
            place: format!("{name}, line {line}"),
            message: self.message,
            text: Some(Arc::new(NamedSource::new(name, text.to_owned()))),
            span: Some(self.span.into()),
        }
    }
}
