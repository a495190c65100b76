//! A checksum inside the file that it covers, so that it travels with every copy.
//!
//! The writer puts [`BLANK`] near the file's end. Sealing replaces that with the hash of the file,
//! so checking hashes the file with those digits read as blank again.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};

use study::Id;

/// What stands in the checksum's place until the file is sealed.
pub(crate) const BLANK: &str = "00000000000000000000000000000000";
/// The checksum lies within this many bytes of the end.
const TAIL_BYTES: u64 = 1 << 18;

/// Writes the checksum over the last [`BLANK`] in the file.
pub(crate) fn seal(mut file: &File) -> io::Result<()> {
    let (position, checksum) = hash_without(file, BLANK)?.expect("its writer left a blank");
    file.seek(SeekFrom::Start(position))?;
    file.write_all(checksum.to_string().as_bytes())
}

/// Whether `checksum`, which was read from `file`, is the checksum of that file.
pub(crate) fn is_intact(file: impl Read + Seek, checksum: &str) -> io::Result<bool> {
    Ok(hash_without(file, checksum)?.is_some_and(|(_, found)| found.to_string() == checksum))
}

/// Where `digits` last stand, and the hash of the file with [`BLANK`] there.
fn hash_without(mut file: impl Read + Seek, digits: &str) -> io::Result<Option<(u64, Id)>> {
    let start = file.seek(SeekFrom::End(0))?.saturating_sub(TAIL_BYTES);
    let (mut hasher, mut tail) = (blake3::Hasher::new(), Vec::new());
    file.rewind()?;
    hasher.update_reader(file.by_ref().take(start))?;
    file.read_to_end(&mut tail)?;
    let Some(at) = tail.windows(BLANK.len()).rposition(|it| it == digits.as_bytes()) else {
        return Ok(None);
    };
    tail[at..at + BLANK.len()].copy_from_slice(BLANK.as_bytes());
    Ok(Some((start + at as u64, hasher.update(&tail).finalize().into())))
}
