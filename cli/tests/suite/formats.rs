//! Results directories that a release wrote open whole in every later one.

use std::path::Path;
use std::process::Command;

use crate::lab::Lab;

/// A folder with a copy of everything in `fixtures/format-1`.
fn format_1() -> Lab {
    let lab = Lab::with("");
    let fixture = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/format-1/.");
    assert!(
        Command::new("cp").arg("-r").arg(fixture).arg(lab.path("")).status().unwrap().success()
    );
    lab
}

#[test]
fn directories_of_format_1_open_whole() {
    let lab = format_1();
    for (directory, rows, digest) in [
        ("finished", 36, "aa324dd2b6a0971d08ad949c709e4088"),
        ("half-done", 18, "f777af426d24e1c3d5af95d96f95aec8"),
        ("by-precision", 32, "53cd1ae362aafc11687d83a9e0312498"),
    ] {
        for published in [directory != "half-done", false] {
            let status = lab.status(directory);
            assert_eq!(status["complete"], published, "{directory}");
            assert!(status["rows_done"] == rows && status["damaged_files"] == 0, "{status}");
            let verified = lab.skewlab(&format!("verify {directory} --sample {rows}")).exits(0);
            assert_eq!(verified.says(", 0 not").stdout.trim(), digest);
            assert_eq!(lab.exported(directory, &["status"]), vec!["ok"; rows]);
            for command in ["summary", "compare --between resampler", "report"] {
                lab.skewlab(&format!("{command} {directory}")).exits(0);
            }
            _ = std::fs::remove_file(lab.path(directory).join("results.parquet"));
        }
    }
}

#[test]
fn a_half_done_study_of_format_1_finishes_from_its_file_or_by_itself() {
    for arguments in ["study.toml --out half-done", "half-done"] {
        let lab = format_1();
        let resumed = lab.skewlab(&format!("run {arguments}")).exits(0);
        assert!(!resumed.stderr.contains(" 0 done"), "{}", resumed.stderr);
        assert_eq!(lab.digest("half-done"), lab.serial_digest(""));
    }
}

#[test]
fn a_study_by_precision_of_format_1_ends_where_a_new_one_does() {
    let lab = format_1();
    for out in ["by-precision", "new"] {
        lab.skewlab(&format!("run precision.toml --out {out}")).exits(0);
    }
    assert_eq!(lab.digest("by-precision"), lab.digest("new"));
}

#[test]
fn a_directory_of_format_1_shows_its_scatter_plots() {
    let lab = format_1();
    lab.skewlab("report finished").exits(0);
    let points = lab.read("finished/report-figures/outliers-resampling.csv");
    assert!(points.contains("before resampling,minority,") && points.contains("smote,added,"));
}
