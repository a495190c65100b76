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

const MORE_METRICS: &str = "metrics = ['specificity', 'log_loss']";

#[test]
fn a_directory_of_format_1_takes_more_metrics_and_gives_them_up_again() {
    let lab = format_1();
    let (released, released_digest) = (lab.read("finished/study.json"), lab.digest("finished"));
    // Methods whose version has risen since get their new rows first.
    assert!(!lab.run("--out finished").stderr.contains(" 0 done"));
    let (study, digest) = (lab.read("study.toml"), lab.digest("finished"));
    let header = || lab.read("export.csv").lines().next().unwrap().to_owned();
    let (f1, columns) = (lab.exported("finished", &["f1"]), header());

    let (before, after) = study.split_once("[evaluation]").unwrap_or((&study, ""));
    lab.write("study.toml", format!("{before}\n[evaluation]\n{MORE_METRICS}\n{after}"));
    lab.run("--out finished");
    assert_eq!(lab.exported("finished", &["f1"]), f1);
    assert!(lab.exported("finished", &["log_loss"]).iter().all(|it| it.parse::<f64>().is_ok()));
    lab.skewlab("verify finished --sample 36").exits(0).says("36 equal");
    assert_eq!(lab.digest("finished"), lab.serial_digest(""));

    lab.write("study.toml", study);
    lab.run("--out finished").says("36 done, 0 to compute");
    assert_eq!(lab.status("finished")["damaged_files"], 0);
    let verified = lab.skewlab("verify finished --sample 36").exits(0).says("36 equal");
    assert_eq!(verified.stdout, digest);
    assert_eq!((lab.exported("finished", &["f1"]), header()), (f1, columns));

    std::fs::remove_file(lab.path("finished/results.parquet")).unwrap();
    lab.write("finished/study.json", released);
    assert_eq!(lab.digest("finished"), released_digest);
}

#[test]
fn more_metrics_are_merged_summarised_ranked_and_run_to_a_precision() {
    let study = |replicates: &str| {
        format!(
            "replicates = {replicates}
            evaluation = {{ {MORE_METRICS} }}
            data = [{{ kind = 'outliers', n = [80, 100] }}]
            methods = [{{ model = ['logit', 'tree'] }}]"
        )
    };
    let lab = Lab::with(&study("4"));
    lab.run("--out a --shard 0/2");
    lab.run("--out b --shard 1/2");
    lab.skewlab("merge a b --out out").exits(0);
    assert_eq!(lab.digest("out"), lab.serial_digest(""));

    let first = |command: &str, column: &str| {
        let table = lab.skewlab(&format!("{command} --format csv")).exits(0).stdout;
        let mut reader = csv::Reader::from_reader(table.as_bytes());
        let at = reader.headers().unwrap().iter().position(|it| it == column).unwrap();
        reader.records().next().unwrap().unwrap()[at].to_owned()
    };
    let values = lab.exported("out", &["specificity"]);
    let mean = values.iter().map(|it| it.parse::<f64>().unwrap()).sum::<f64>() / 16.0;
    for results in ["out", "out/results.parquet"] {
        let summarised =
            first(&format!("summary {results} --by none --metric specificity"), "mean");
        assert!((summarised.parse::<f64>().unwrap() - mean).abs() < 1e-12);
    }
    // A tree is certain even when it is wrong, which this loss punishes.
    assert!(first("compare out --metric log_loss", "difference").parse::<f64>().unwrap() > 1.0);
    assert_eq!(first("compare out --ranks --metric log_loss", "model"), "logit");

    for (mcse, rows) in [("100", 16), ("1e-9", 28)] {
        let rule = format!("{{ min = 4, max = 7, mcse = {mcse}, metric = 'log_loss' }}");
        lab.write("study.toml", study(&rule));
        lab.run("--out out");
        assert_eq!(lab.rows_done("out"), rows);
    }
    for taken in ["tp", "n_test"] {
        let named = format!("{{ kind = 'log_loss', name = '{taken}' }}");
        lab.write("study.toml", study("4").replace("'log_loss'", &named));
        lab.skewlab("run study.toml").exits(2).says(&format!("`{taken}`"));
    }
}
