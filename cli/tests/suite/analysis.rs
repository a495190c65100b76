//! `summary`, `compare` and `report`, and studies that run to a precision.

use std::fs;

use assert_cmd::cargo::cargo_bin_cmd;
use tempfile::TempDir;

const DESIGN: &str = r#"
[[data]]
kind = "outliers"
n = [80, 400]
ir = 4

[[methods]]
resampler = ["none", "smote"]
model = "logit"
"#;

const PRECISE: &str = "{ min = 4, max = 60, mcse = 0.03 }";

struct Folder(TempDir);

impl Folder {
    fn new(replicates: &str) -> Self {
        let folder = Self(TempDir::new().unwrap());
        fs::write(folder.0.path().join("s.toml"), format!("replicates = {replicates}\n{DESIGN}"))
            .unwrap();
        folder
    }

    /// Stdout and stderr of a command that must end with `status`.
    #[track_caller]
    fn ends(&self, status: i32, command: &str) -> [String; 2] {
        let done = cargo_bin_cmd!("skewlab").current_dir(&self.0).args(command.split(' ')).assert();
        let output = done.code(status).get_output().clone();
        [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap())
    }

    #[track_caller]
    fn out(&self, command: &str) -> String {
        self.ends(0, command)[0].clone()
    }

    fn has(&self, file: &str) -> bool {
        self.0.path().join(file).exists()
    }
}

fn column(csv: &str, name: &str) -> Vec<f64> {
    let at = csv.lines().next().unwrap().split(',').position(|it| it == name).unwrap();
    csv.lines().skip(1).map(|line| line.split(',').nth(at).unwrap().parse().unwrap()).collect()
}

#[test]
fn a_directory_its_parts_and_an_export_give_one_answer() {
    let folder = Folder::new("6");
    let closing = folder.out("run s.toml --out r");
    folder.out("export r -o e.parquet");
    let answers = |source| {
        ["summary", "compare"].map(|it| folder.out(&format!("{it} {source} --format csv")))
    };
    let published = answers("r");
    assert_eq!(answers("e.parquet"), published);
    fs::remove_file(folder.0.path().join("r/results.parquet")).unwrap();
    assert_eq!(answers("r"), published);

    let overall = folder.out("summary r --by resampler --metric f1 --format csv");
    let (means, errors) = (column(&overall, "mean"), column(&overall, "mcse"));
    assert!(closing.contains(&format!("{:.3} ({:.3})", means[1], errors[1])), "{closing}");
}

#[test]
fn a_report_takes_away_its_own_stale_figures_and_nothing_else() {
    let folder = Folder::new("4");
    folder.out("run s.toml --out r --shard 0/2");
    assert!(folder.ends(0, "report r")[1].contains("unfinished: 8 of 16 rows"));
    let stale = "r/report-figures/outliers-resampling-n-80.pdf";
    assert!(folder.has("r/report.html") && folder.has(stale));
    fs::write(folder.0.path().join("r/report-figures/mine.pdf"), "").unwrap();
    folder.out("report r --where n=400");
    assert!(!folder.has(stale) && folder.has("r/report-figures/mine.pdf"));
}

#[test]
fn bad_requests_name_their_cause_and_harm_nothing() {
    let folder = Folder::new("2");
    folder.out("run s.toml --out r");
    folder.out("export r -o rows.csv");
    for (command, cause) in [
        ("summary rows.csv", "rows.csv: it is not a Parquet file"),
        ("compare rows.csv", "`skewlab export DIR -o rows.parquet`"),
        ("report rows.csv", "Give the results directory"),
        ("summary r --metric f2", "no metric `f2`"),
        ("summary r --by resamplr", "did you mean `resampler`?"),
        ("summary r -o r/results.parquet", "where results are kept"),
        ("summary r -o table.xlsx", "give --format"),
        ("summary r --level 95", "from 0.5 to below 1"),
        ("summary s.toml", "cannot read results from s.toml"),
        ("compare r --baseline smot", "did you mean `smote`?"),
        ("compare r --between n", "cannot be paired"),
        ("compare r --where resampler=smote", "nothing to compare"),
        ("compare r --ranks --where n=80", "two or more scenarios"),
        ("report .", "not a results directory"),
    ] {
        assert!(folder.ends(2, command)[1].contains(cause), "{command}");
    }
    folder.out("verify r --sample 0");
}

#[test]
fn a_precision_gives_the_same_rows_however_they_come_about() {
    let folder = Folder::new(PRECISE);
    folder.out("run s.toml --out fresh --threads 1");
    let [summary, notes] = folder.ends(0, "summary fresh --metric f1 --format csv");
    assert!(column(&summary, "mcse").iter().all(|&error| error <= 0.03) && notes.is_empty());
    let rows = column(&summary, "rows");
    assert!(rows[0] == rows[1] && rows[0] > rows[2] && rows[0] < 60.0, "{rows:?}");
    let total = rows.iter().sum::<f64>();
    assert!(folder.out("status fresh").starts_with(&format!("{total} of {total} rows")));

    // One directory already has more rows than are wanted, and one has some with gaps.
    folder.out("run s.toml --out more --replicates 60");
    folder.out("run s.toml --out gaps --replicates 30 --shard 1/3");
    for directory in ["more", "gaps"] {
        folder.out(&format!("run s.toml --out {directory} --threads 2"));
        let digest = |directory| folder.out(&format!("verify {directory} --sample 0"));
        assert_eq!(digest(directory), digest("fresh"));
    }
    assert!(folder.ends(2, "run s.toml --shard 0/2")[1].contains("without shards"));
}

#[test]
fn a_precision_that_is_out_of_reach_or_misspelt_is_reported() {
    let [_, notes] = Folder::new("{ min = 2, max = 5, mcse = 1e-9 }").ends(0, "run s.toml");
    assert!(notes.contains("after all 5 replicates"), "{notes}");
    for (table, cause) in [
        ("{ min = 9, max = 5, mcse = 0.1 }", "below `min`"),
        ("{ mcse = 0 }", "above 0"),
        ("{ max = 50 }", "`mcse`"),
        ("{ mcse = 0.1, metric = \"mccc\" }", "did you mean `mcc`?"),
    ] {
        let [_, message] = Folder::new(table).ends(2, "plan s.toml");
        assert!(message.contains("line 1") && message.contains(cause), "{message}");
    }
}

#[test]
fn the_closing_table_goes_by_the_rows_that_a_precision_took_and_not_its_maximum() {
    let closing = Folder::new("{ min = 4, max = 1_000_000, mcse = 0.5 }").out("run s.toml");
    assert!(closing.contains(" f1 ") && closing.contains("smote"), "{closing}");
}

#[test]
fn the_resampled_rows_are_drawn_only_when_missing_or_outdated() {
    let folder = Folder::new("2");
    let [study, sample] = ["s.toml", "r/resamplings.json"].map(|name| folder.0.path().join(name));
    let after_run = |options: &str| {
        folder.out(&format!("run s.toml --out r{options}"));
        fs::read_to_string(&sample).unwrap()
    };
    let drawn = after_run(" --shard 0/2");
    let marked = format!("{drawn}\n");
    fs::write(&sample, &marked).unwrap();
    assert_eq!(after_run(" --replicates 3"), marked);
    fs::write(&sample, drawn.replace(r#""counts":["#, r#""counts":[1"#)).unwrap();
    assert_eq!(after_run(""), drawn);
    fs::write(&sample, "{").unwrap();
    assert_eq!(after_run(""), drawn);
    fs::remove_file(&sample).unwrap();
    assert_eq!(after_run(""), drawn);
    let mut before = drawn;
    for (old, new) in
        [("smote", "adasyn"), ("ir = 4", "ir = 3"), ("replicates", "seed = 5\nreplicates")]
    {
        fs::write(&study, fs::read_to_string(&study).unwrap().replace(old, new)).unwrap();
        let after = after_run("");
        assert_ne!(after, before, "{new}");
        before = after;
    }
}
