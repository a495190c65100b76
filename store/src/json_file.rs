//! Files of one JSON object, whose last key holds the file's checksum.

use std::collections::BTreeMap;
use std::io::{Cursor, Write};
use std::path::Path;

use serde::de::IgnoredAny;

use crate::{At, Draft, StoreError, seal};

const BEFORE_CHECKSUM: &str = r#","checksum":""#;
const AFTER_CHECKSUM: &str = r#""}"#;

/// What a file's checksum says.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Check {
    Intact,
    Altered,
    /// Release 0.1.0 wrote it, which had no checksums.
    Unknown,
}

pub(crate) fn write(path: &Path, object: &str) -> Result<(), StoreError> {
    let members = object.strip_suffix('}').expect("a JSON object");
    let mut draft = Draft::beside(path)?;
    write!(draft, "{members}{BEFORE_CHECKSUM}{}{AFTER_CHECKSUM}", seal::BLANK).at("write", path)?;
    draft.seal().at("write", path)?;
    draft.commit(path)
}

/// `first_keys` are those that release 0.1.0 wrote. They tell its files from one whose checksum has
/// itself been damaged.
pub(crate) fn check(content: &[u8], first_keys: &[&str]) -> Check {
    let Ok(text) = str::from_utf8(content.trim_ascii_end()) else { return Check::Altered };
    if let Some(checksum) = checksum_at_end(text) {
        let intact = seal::is_intact(Cursor::new(text), checksum).expect("it is in memory");
        return if intact { Check::Intact } else { Check::Altered };
    }
    match serde_json::from_str::<BTreeMap<String, IgnoredAny>>(text) {
        Ok(members) if members.keys().all(|key| first_keys.contains(&key.as_str())) => {
            Check::Unknown
        }
        _ => Check::Altered,
    }
}

fn checksum_at_end(text: &str) -> Option<&str> {
    let text = text.strip_suffix(AFTER_CHECKSUM)?;
    let (before, checksum) = text.split_at_checked(text.len().checked_sub(seal::BLANK.len())?)?;
    before.ends_with(BEFORE_CHECKSUM).then_some(checksum)
}
