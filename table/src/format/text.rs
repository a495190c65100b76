//! The lines of a text file, which may be compressed.

use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::Path;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::Encoding;
use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::bufread::MultiGzDecoder;
use foldhash::HashSet;

use crate::error::{ReadError, quoted};
use crate::options::Options;

/// Room for the most columns, each with a long number.
pub const MAX_LINE: usize = 64 << 20;

const BUFFER: usize = 1 << 16;

/// The bytes of the file at `path`, after gzip is undone.
pub fn bytes(path: &Path) -> Result<Box<dyn Read>, ReadError> {
    if path.is_dir() {
        return Err(ReadError::new("this is a folder, and not one of Parquet parts"));
    } else if !path.metadata()?.is_file() {
        return Err(ReadError::new("this is not a regular file"));
    }
    let mut file = BufReader::with_capacity(BUFFER, File::open(path)?);
    Ok(match file.fill_buf()?.starts_with(b"\x1f\x8b") {
        true => Box::new(MultiGzDecoder::new(file)),
        false => Box::new(file),
    })
}

/// The encoding that the file's words suggest. A byte-order mark overrules it.
fn guess_encoding(path: &Path) -> Result<&'static Encoding, ReadError> {
    const ENOUGH: usize = 1 << 20;
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    let mut source = BufReader::with_capacity(BUFFER, bytes(path)?);
    let (mut line, mut seen, mut fed) = (Vec::new(), HashSet::default(), 0);
    while fed < ENOUGH && source.by_ref().take(MAX_LINE as u64).read_until(b'\n', &mut line)? > 0 {
        // The detector is slow, and learns nothing from ASCII or from a repeated word.
        if !line.is_ascii() {
            for word in line.split(|byte| b"\r\n\t,;\"".contains(byte)) {
                if !word.is_ascii() && seen.insert(word.to_vec()) {
                    detector.feed(&[word, b" "].concat(), false);
                    fed += word.len();
                }
            }
        }
        line.clear();
    }
    Ok(detector.guess(None, Utf8Detection::Allow))
}

/// A text file that can be read from its start any number of times.
pub struct Text<'a> {
    path: &'a Path,
    encoding: &'static Encoding,
}

impl<'a> Text<'a> {
    pub fn new(path: &'a Path, options: &Options) -> Result<Self, ReadError> {
        let named = |label: &String| {
            Encoding::for_label_no_replacement(label.as_bytes()).ok_or_else(|| {
                let examples = "`utf-8`, `utf-16le`, `windows-1252` or `shift_jis`";
                let message =
                    format!("there is no encoding called {}; try {examples}", quoted(label));
                ReadError::new(message).key("encoding")
            })
        };
        let encoding = options.encoding.as_ref().map_or_else(|| guess_encoding(path), named)?;
        let text = Self { path, encoding };
        let mut start = Vec::new();
        text.lines()?.source.take(1024).read_to_end(&mut start)?;
        if start.iter().filter(|&&byte| byte < b'\t').count() > 1 + start.len() / 100 {
            return Err(ReadError::new(
                "this is not text, xlsx or Parquet; save the table as one of them, or set `encoding` if it is UTF-16 without a byte-order mark",
            ));
        }
        Ok(text)
    }

    /// A little more than the number of lines of `width` fields, if the first are typical
    /// and it is not compressed.
    pub fn guess_lines(&self, width: usize) -> Result<usize, ReadError> {
        let (mut lines, mut start) = (self.lines()?, String::new());
        while (lines.number < 4 || start.len() < BUFFER) && lines.append_to(&mut start)? {}
        let bytes = self.path.metadata()?.len() as f64;
        // The lines of an ARFF header are far shorter than its rows.
        let length = (start.len() / lines.number).max(width).max(1);
        Ok((1.1 * bytes / length as f64) as usize)
    }

    pub fn lines(&self) -> Result<Lines, ReadError> {
        let decoded = DecodeReaderBytesBuilder::new()
            .encoding(Some(self.encoding))
            .bom_override(true)
            .strip_bom(true)
            .build(bytes(self.path)?);
        let source: Box<dyn Read> = Box::new(decoded);
        Ok(Lines {
            source: BufReader::with_capacity(BUFFER, source),
            number: 0,
            follows_return: false,
            line: Vec::new(),
        })
    }
}

/// Lines that end in LF, CR or both.
pub struct Lines {
    source: BufReader<Box<dyn Read>>,
    /// The number of the last line read.
    pub number: usize,
    follows_return: bool,
    line: Vec<u8>,
}

impl Lines {
    /// Appends the next line, without its end; false if there is none.
    pub fn append_to(&mut self, text: &mut String) -> Result<bool, ReadError> {
        let is_read = self.read_line()?;
        text.push_str(str::from_utf8(&self.line).expect("the decoder gives UTF-8"));
        Ok(is_read)
    }

    fn read_line(&mut self) -> Result<bool, ReadError> {
        let line = &mut self.line;
        line.clear();
        self.number += 1;
        loop {
            let bytes =
                self.source.fill_buf().map_err(|error| ReadError::from(error).line(self.number))?;
            if bytes.is_empty() {
                return Ok(!line.is_empty());
            }
            if std::mem::take(&mut self.follows_return) && bytes[0] == b'\n' {
                self.source.consume(1);
                continue;
            }
            let end = memchr::memchr2(b'\n', b'\r', bytes);
            line.extend_from_slice(&bytes[..end.unwrap_or(bytes.len())]);
            if line.len() > MAX_LINE {
                return Err(
                    ReadError::new("this line passes the limit of 64 MiB").line(self.number)
                );
            }
            self.follows_return = end.is_some_and(|end| bytes[end] == b'\r');
            let used = end.map_or(bytes.len(), |end| end + 1);
            self.source.consume(used);
            if end.is_some() {
                return Ok(true);
            }
        }
    }
}
