//! What a report chooses to show, and what it says.

use skewlab_analysis::Results;
use skewlab_analysis::report::Report;

use crate::support::Design;

fn report(results: &Results) -> Report {
    crate::support::report_by(results, &[])
}

fn design<'a>(scenarios: &[(&'a str, usize)], real: bool, selectors: &'a [&'a str]) -> Design<'a> {
    Design {
        scenarios: scenarios.into(),
        real,
        selectors,
        models: &["logit"],
        replicates: 4,
        folds: 1,
    }
}

/// Each selector is 0.1 better than the one before it.
fn rising([scenario, selector, _, replicate]: [usize; 4]) -> Option<Vec<f64>> {
    Some(vec![0.3 + 0.1 * selector as f64 + 0.002 * ((scenario + selector + replicate) % 4) as f64])
}

fn names(report: &Report, ending: &str) -> Vec<String> {
    report
        .files
        .iter()
        .filter_map(|(name, _)| Some(name.strip_suffix(ending)?.to_owned()))
        .collect()
}

fn file(report: &Report, name: &str) -> String {
    String::from_utf8(report.files.iter().find(|file| file.0 == name).unwrap().1.clone()).unwrap()
}

#[test]
fn the_design_chooses_the_figures() {
    let sizes = [("cube", 100), ("cube", 200), ("cube", 300)];
    let grid = report(&design(&sizes, false, &["rfe", "pclfs"]).results(rising));
    assert_eq!(
        names(&grid, ".pdf")[..4],
        ["cube-differences", "cube-lines", "cube-boxes", "cube-curves"]
    );
    assert!(grid.html.contains(r#"href="a%20b/cube-lines.pdf""#));
    let behind = file(&grid, "cube-lines.csv");
    assert!(behind.starts_with("n,selector,f1,f1_mcse,mcc,") && behind.ends_with(",0.4\n"));

    let files = report(
        &design(&[("a", 80), ("b", 80), ("c", 80)], true, &["rfe", "pclfs"]).results(rising),
    );
    assert!(names(&files, ".svg").contains(&"3-real-data-sets-critical-by-f1".to_owned()));
    let table = file(&files, "3-real-data-sets-selectors-pclfs.tex");
    assert!(table.contains("{against rfe}") && table.contains("& 0.0 & 0.100 & 0 \\\\"), "{table}");
}

#[test]
fn an_optimistic_method_is_marked_and_never_wins() {
    let report =
        report(&design(&[("cube", 100)], false, &["rfe", "pclfs", "peek"]).results(rising));
    assert!(
        report.findings[0].starts_with(
            "pclfs has the highest mean F1, 0.403 (MCSE 0.001). That is 0.100 above rfe"
        )
    );
    assert_eq!(
        report.findings[1],
        "In 1 of 3 cells, mean F1 is no higher than that of always predicting the minority."
    );
    assert!(report.findings[2].contains("peek† (mean F1 0.503)"));
    for name in names(&report, ".svg") {
        let figure = file(&report, &format!("{name}.svg"));
        assert!(figure.contains("peek†") && figure.contains("† Optimistic"), "{name}");
    }
}

#[test]
fn a_tie_is_called_a_tie_and_a_lead_is_not() {
    let design = design(&[("cube", 100)], false, &["rfe", "pclfs", "top"]);
    let finding = |steps: [usize; 3]| {
        let results = design.results(|[a, selector, b, c]| rising([a, steps[selector], b, c]));
        report(&results).findings[0].clone()
    };
    for (steps, leader, verdict) in [
        ([1, 1, 1], "rfe has", " It ties with pclfs and top."),
        ([0, 1, 1], "pclfs has", " It ties with top."),
        ([0, 1, 2], "top has", " Its lead over each of the others is more than noise."),
    ] {
        let finding = finding(steps);
        assert!(finding.starts_with(leader) && finding.contains(verdict), "{finding}");
    }
}

#[test]
fn figures_are_marked_when_the_only_selector_is_optimistic() {
    let design =
        Design { models: &["logit", "tree"], ..design(&[("cube", 100)], false, &["peek"]) };
    let report = report(&design.results(rising));
    assert!(file(&report, "cube-boxes.svg").contains("Optimistic: the test rows chose"));
}

#[test]
fn a_run_at_any_stage_has_a_report_that_says_how_far_it_is() {
    for real in [false, true] {
        for (done, fails) in [(0, false), (1, false), (2, true), (5, false), (9, true)] {
            let scenarios = if real {
                [("a", 80), ("b", 80), ("c", 80)]
            } else {
                [("a", 80), ("a", 90), ("a", 100)]
            };
            let report = report(&design(&scenarios, real, &["rfe", "pclfs"]).results(|at| {
                let values = if fails && at[1] == 0 { Some(Vec::new()) } else { rising(at) };
                values.filter(|_| at[3] * 6 + at[0] * 2 + at[1] < done)
            }));
            let warning = format!("The run is unfinished: {done} of 24 rows are done.");
            assert!(
                report.html.contains(&warning) && !report.html.contains("NaN"),
                "{real} {done}"
            );
            assert_eq!(report.html.contains("rfe broke"), fails);
        }
    }
}

#[test]
fn a_report_has_the_same_bytes_each_time() {
    let results = design(&[("cube", 80), ("cube", 160)], false, &["a", "b"]).results(rising);
    let (first, second) = (report(&results), report(&results));
    assert!(first.files.iter().any(|(name, _)| name.ends_with(".pdf")));
    assert!(first.html == second.html && first.files == second.files);
}

#[test]
fn names_stay_text() {
    const NAME: &str = "=</style></svg><script>$\\x{\u{1}";
    let report = report(&design(&[(NAME, 80)], true, &[NAME, "../b"]).results(rising));
    assert!(!report.html.contains("<script") && report.html.contains("&lt;script&gt;"));
    for (name, bytes) in &report.files {
        assert!(name.chars().all(|it| it.is_ascii_alphanumeric() || "-.".contains(it)), "{name}");
        let text = String::from_utf8_lossy(bytes);
        let leaks = match name.rsplit('.').next().unwrap() {
            "svg" => text.contains("<script") || text.contains('\u{1}'),
            "tex" => text.contains("\\x"),
            "csv" => text.split([',', '\n']).any(|field| field.starts_with('=')),
            _ => !text.starts_with("%PDF"),
        };
        assert!(!leaks, "{name}");
    }
}
