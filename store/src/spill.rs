//! Room for rows while they are sorted.

use std::io::{self, Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::path::Path;

use tempfile::{SpooledTempFile, spooled_tempfile, spooled_tempfile_in};

/// Nameless temporary files. Each is used until it takes no more, so that results on a full or
/// read-only disk can still be read.
pub(crate) struct Spill {
    files: [SpooledTempFile; 3],
    current: usize,
}

/// Where some bytes were put.
pub(crate) struct Extent {
    file: usize,
    bytes: Range<u64>,
}

impl Spill {
    /// Past `in_memory` bytes it uses `folder`, then the system's temporary folder, then memory.
    pub fn new(folder: &Path, in_memory: usize) -> Self {
        let own = spooled_tempfile_in(in_memory, folder);
        Self { files: [own, spooled_tempfile(0), spooled_tempfile(usize::MAX)], current: 0 }
    }

    pub fn put(&mut self, content: &[u8]) -> io::Result<Extent> {
        let file = &mut self.files[self.current];
        let written = file.seek(SeekFrom::End(0)).and_then(|start| {
            file.write_all(content).map(|()| start..start + content.len() as u64)
        });
        if written.is_err() && self.current + 1 < self.files.len() {
            self.current += 1;
            return self.put(content);
        }
        Ok(Extent { file: self.current, bytes: written? })
    }

    pub fn get(&mut self, Extent { file, bytes }: Extent) -> io::Result<Vec<u8>> {
        let mut content = vec![0; (bytes.end - bytes.start) as usize];
        self.files[file].seek(SeekFrom::Start(bytes.start))?;
        self.files[file].read_exact(&mut content).map(|()| content)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_a_folder_does_not_take_goes_elsewhere() {
        let parent = tempfile::tempdir().unwrap();
        let mut spill = Spill::new(&parent.path().join("missing"), 6);
        let words = ["one", "two", "three", "four"];
        let extents = words.map(|word| spill.put(word.as_bytes()).unwrap());
        assert_eq!(extents.each_ref().map(|extent| extent.file), [0, 0, 1, 1]);
        assert_eq!(extents.map(|extent| spill.get(extent).unwrap()), words.map(str::as_bytes));
    }
}
