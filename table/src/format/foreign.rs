//! Names the formats that skewlab does not read, and says how to export them.

use crate::error::ReadError;

/// Enough of a file's start to tell its format.
pub const MAGIC_BYTES: u64 = 32;

/// Refuses a file that starts with `magic`, if its format is known.
pub fn check(magic: &[u8]) -> Result<(), ReadError> {
    let starts = |start: &[u8]| magic.starts_with(start);
    let (format, export) = if starts(b"<stata_dta>")
        || matches!(magic, [102..=115, 1 | 2, 1, 0, ..])
    {
        ("a Stata file", "export it with `export delimited`")
    } else if starts(b"$FL2") || starts(b"$FL3") {
        ("an SPSS file", "export it with File > Export > CSV Data")
    } else if magic.get(12..16) == Some(b"\xc2\xea\x81\x60") || starts(b"HEADER RECORD*******LIB") {
        ("a SAS file", "export it with `PROC EXPORT` and `DBMS=CSV`")
    } else if starts(b"RDX") && magic.get(4) == Some(&b'\n') || starts(b"X\n\0\0\0") {
        ("an R data file", "export it with `write.csv`")
    } else if starts(b"\xd0\xcf\x11\xe0") {
        ("an old or encrypted Excel workbook", "save it as xlsx without a password")
    } else if starts(b"ARROW1\0") {
        ("a Feather or Arrow file", "export it with `to_parquet` or `write_parquet`")
    } else if starts(b"MATLAB ") && magic.windows(4).any(|it| it == b"MAT-") {
        ("a MATLAB file", "export it with `writetable`")
    } else {
        return Ok(());
    };
    Err(ReadError::new(format!(
        "this is {format}, and skewlab reads CSV, ARFF, LIBSVM, xlsx and Parquet; {export}"
    )))
}
