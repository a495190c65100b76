//! What a results directory gives to those who read it.

use store::{Activity, Store, Writer};
use study::row::Split;
use study::{Row, Slot};

use crate::lab::{Lab, SMALL, table};

/// Random labels leave some replicates too few rows of one class for the folds.
const FRAGILE: &str = r#"
seed = 1
replicates = 12

[[data]]
kind = "hypercube"
n = 12
features = 3
informative = 2
flip = 1

[evaluation]
folds = 5

[[methods]]
model = "logit"
"#;

#[test]
fn rows_are_sorted_and_labelled_and_text_stays_text() {
    let study = SMALL.replace("ir = 2", "ir = 2\nname = \"=1+1\"\nseparation = [1, 0.5]");
    let lab = Lab::with(&study);
    let table = lab.run("--replicates 2").stdout;
    assert!(
        table.contains(" f1 ") && table.ends_with("results/study/results.parquet\n"),
        "{table}"
    );
    let rows = lab
        .exported("results/study", &["data", "n", "separation", "selector", "model", "replicate"]);
    assert_eq!(rows.len(), 32);
    assert_eq!(rows[..2], ["'=1+1 60 1.0 none logit 0", "'=1+1 60 1.0 none logit 1"]);
    assert_eq!(rows[31], "'=1+1 80 0.5 rfe tree 1");
    lab.skewlab("export results/study -o rows.xlsx").exits(2).says(".parquet or .csv");
    lab.skewlab("export results/study -o results/study/results.parquet").exits(2);
    lab.skewlab("status results").exits(2).says("not a results directory");
}

#[test]
fn failed_rows_are_counted_and_the_run_goes_on() {
    let lab = Lab::with(FRAGILE);
    let run = lab.run("--out out");
    let failed = lab.exported("out", &["status", "f1", "message"]);
    let failed: Vec<_> =
        failed.iter().filter(|row| row.starts_with("failed  5 folds need")).collect();
    assert!((2..12).contains(&failed.len()), "{failed:?}");
    run.says(&format!("{} rows failed", failed.len()));
    let status = lab.status("out");
    assert!(status["rows_done"] == 12 && status["rows_failed"] == failed.len());
    let replay = lab.skewlab(&format!("replay out --row {}", status["failures"][0]["row"]));
    assert!(replay.exits(0).stdout.contains("status: failed"));
    lab.run("--out out").says("0 to compute");
}

#[test]
fn a_study_whose_every_row_fails_is_a_failure() {
    let lab = Lab::with(&FRAGILE.replace("n = 12", "n = 40").replace("folds = 5", "folds = 20"));
    lab.skewlab("run study.toml --replicates 1").exits(1).says("every row failed");
}

#[test]
fn replay_finds_a_row_and_writes_the_data_behind_it() {
    let lab = Lab::with(SMALL);
    lab.run("--out out");
    lab.skewlab("replay out n=80").exits(2).says("model=logit | tree");
    lab.skewlab("replay out n=81").exits(2).says("n=60 | 80");
    let replay = "replay out n=80 ir=2:1 selector=rfe model=logit replicate=2 --write-data data";
    let account = lab.skewlab(replay).exits(0).says("bit for bit").stdout;
    let f1: f64 = lab.exported("out", &["f1"])[20].parse().unwrap();
    assert!(
        account.starts_with("row 20 ") && account.contains(&format!("\nf1: {f1}\n")),
        "{account}"
    );
    let lines = |name| lab.read(&format!("data/{name}.csv")).lines().count();
    assert_eq!(["train", "train-resampled", "test", "scores"].map(lines), [61, 61, 21, 21]);
    lab.skewlab(replay).exits(2).says("new or empty folder");
}

#[test]
fn one_file_read_in_several_ways_is_one_data_set_and_its_results_are_not_overwritten() {
    let lab = Lab::with(
        r#"seed = 1
        replicates = 3
        data = [{ kind = "file", path = "data/spectf.csv", target = "class", drop = [["F1R"], ["F2R"], ["F3R"]] }]
        methods = [{ resampler = ["none", "smote"], model = "logit" }]"#,
    );
    lab.skewlab("init spectf").exits(0);
    lab.run("--out out");
    lab.skewlab("compare out -o compared.csv").exits(0);
    let compared = lab.read("compared.csv");
    assert!(compared.contains("corrected") && !compared.contains("data sets"), "{compared}");
    let resample = "resample data/spectf.csv --target class --method smote -o out/results.parquet";
    lab.skewlab(resample).exits(2).says("where results are kept");
    lab.skewlab("report out -o spectf.toml").exits(2).says("must end in .html");
}

#[test]
fn verify_names_a_row_whose_values_are_wrong() {
    let lab = Lab::with(SMALL);
    lab.run("--out out --shard 0/1000");
    let store = Store::open(&lab.path("out")).unwrap();
    let plant = |row| {
        let mut writer = Writer::new(&store, &Activity::default()).unwrap();
        writer.push(row);
        writer.close().unwrap();
    };
    let slot = Slot { scenario: 1, pipeline: 0, replicate: 2 };
    let wrong = |n_test| Row {
        slot,
        splits: vec![Split { n_test, ..Split::default() }],
        metrics: Vec::new(),
        predictions: Vec::new(),
        message: None,
        seconds: 0.0,
    };
    plant(Row::failure(slot, "superseded".to_owned()));
    plant(wrong(1));
    assert_eq!(lab.status("out")["rows_failed"], 0);
    lab.skewlab("verify out").exits(1).says("recomputing gives other values for row 14 (");
    plant(wrong(2));
    lab.run("--out out").says("two stored results differ for row 14 (");
    lab.skewlab("verify out --sample 0").exits(1).says("two stored results differ");
    assert_eq!(lab.exported("out", &["status"]), ["ok"; 24]);
}

#[test]
fn results_of_methods_that_this_release_lacks_are_still_read() {
    let lab = Lab::with(SMALL);
    lab.run("--out out");
    let expected = lab.digest("out");
    let snapshot = lab.read("out/study.json");
    lab.forge_study("out", &snapshot.replace(r#""kind":"tree""#, r#""kind":"shrub""#));
    let verified = lab.skewlab("verify out --sample 24").exits(0).says("cannot recompute");
    assert_eq!(verified.says("12 equal").stdout, expected);

    lab.forge_study("out", &snapshot.replace(r#""model tree":"#, r#""model tree":9"#));
    lab.run("--out out").says("model tree has another version");

    lab.forge_study("out", &snapshot.replace(r#""format":1"#, r#""format":99"#));
    lab.skewlab("run study.toml --out out").exits(2).says("upgrade skewlab");
}

#[test]
fn a_size_counts_the_users_features_and_not_their_columns() {
    let study = |data: &str, size: usize| {
        format!(
            "replicates = 2\n[[data]]\nkind = 'file'\npath = 't.csv'\ntarget = 'y'\n{data}\n\
             [[methods]]\nselector = {{ kind = 'top', size = {size} }}\nmodel = 'logit'"
        )
    };
    let lab = Lab::with(&study("categorical = 'b'", 2));
    lab.write("t.csv", table(0));
    lab.run("--out out");
    assert_eq!(lab.exported("out", &["status", "n_selected"]), ["ok 2.0"; 2]);
    for (data, size, cause) in [
        ("categorical = 'b'", 3, "there are 2 features"),
        ("categorical = 'b'\nfeatures = 1", 2, "there are 1 features"),
        ("", 3, "there are 2 features"),
    ] {
        lab.write("study.toml", study(data, size));
        lab.skewlab("run study.toml --out refused").exits(2).says(cause);
        assert!(!lab.path("refused").exists());
    }
}

#[test]
fn replay_and_where_take_a_level_as_tables_print_it() {
    let lab = Lab::with(
        r#"replicates = 2
        data = [
            { kind = "outliers", n = 80, ir = ["70:30", 4], minority_mean = [[1, 2], [1, 3.5]] },
            { kind = "file", path = "data/spectf.csv", target = "class", drop = [["F1R"], ["F2R"], ["F1R", "F2R"]] },
        ]
        methods = [{ resampler = { kind = "smote", k = 3, ratio = 0.9 }, model = "logit" }]"#,
    );
    lab.skewlab("init spectf").exits(0);
    lab.run("--out out");
    let printed = lab.skewlab("summary out").exits(0).stdout;
    for level in [" 2.33 ", " [1.0, 3.5] ", " F1R, F2R "] {
        assert!(printed.contains(level), "{printed}");
    }
    let cells = |conditions: &[&str]| {
        let options = format!("--metric f1 --format csv --where {}", conditions.join(" --where "));
        lab.skewlab(&format!("summary out {options}")).exits(0).stdout
    };
    let [ratio, mean] = ["ir=2.33", "'minority_mean=[1.0, 3.5]'"];
    for spellings in [
        [&[ratio, mean][..], &["IR=70:30", "'minority_mean=[1,3.5]'"]],
        [&["'drop=F1R, F2R'"], &[r#"'drop=["F1R","F2R"]'"#]],
        [&["drop=F2R"], &["'drop=[f2r]'", "'resampler=smote(k=3,ratio=.9)'"]],
    ] {
        let [first, second] = spellings.map(|conditions| {
            let replay = lab.skewlab(&format!("replay out {}", conditions.join(" "))).exits(0);
            (replay.stdout.lines().next().unwrap().to_owned(), cells(conditions))
        });
        assert_eq!((first.1.lines().count(), &first), (2, &second));
    }
    let replay = lab.skewlab(&format!("replay out {ratio} {mean}")).exits(0).stdout;
    assert!(replay.contains("ir=2.333") && replay.contains("=[1.0, 3.5]"), "{replay}");
    assert_eq!(cells(&["drop=F1R,F2R"]).lines().count(), 3);
    lab.skewlab(&format!("replay out {mean}")).exits(2).says("ir=2.33 | 4");
}
