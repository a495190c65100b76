//! `resample` and `select`.

use std::fs;
use std::process::Command;

use serde_json::{Value, json};
use sim_core::Seed;
use sim_core::random::normal;
use tempfile::TempDir;

/// A folder with the table `in.csv`.
struct Folder(TempDir);

impl Folder {
    fn with(table: &str) -> Self {
        let folder = Self(TempDir::new().unwrap());
        fs::write(folder.0.path().join("in.csv"), table).unwrap();
        folder
    }

    /// The exit status, stdout and stderr of `command` on the table.
    fn run(&self, command: &str, arguments: &str) -> (Option<i32>, String, String) {
        let mut skewlab = Command::new(env!("CARGO_BIN_EXE_skewlab"));
        skewlab.current_dir(self.0.path()).args([command, "in.csv", "--target", "y"]);
        let done = skewlab.args(arguments.split(' ')).output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        (done.status.code(), text(done.stdout), text(done.stderr))
    }

    #[track_caller]
    fn output(&self, command: &str, arguments: &str) -> String {
        let (status, stdout, stderr) = self.run(command, arguments);
        assert_eq!(status, Some(0), "{stderr}");
        stdout
    }

    #[track_caller]
    fn assert_refuses(&self, command: &str, arguments: &str, cause: &str) {
        let (status, _, stderr) = self.run(command, arguments);
        assert!(status == Some(2) && stderr.contains(cause), "{status:?}: {stderr}");
    }

    fn selection(&self, arguments: &str) -> Value {
        serde_json::from_str(&self.output("select", &format!("{arguments} --json"))).unwrap()
    }
}

/// 10 rows of `ill`, whose `count` is 1000 to 1036 and whose `dose` is 0, and 30 of `well`.
fn patients() -> String {
    let row = |row: usize| {
        let (count, dose, y) =
            if row.is_multiple_of(4) { (1000 + row, 0, "ill") } else { (row % 9, row % 7, "well") };
        let weight = if row == 8 { "NA".to_owned() } else { format!("{}.50", 60 + row % 11) };
        format!("P{row:02},{count},{dose},{weight},{},{y}\n", ["north", "south", "west"][row % 3])
    };
    format!("patient,count,dose,weight,ward,y\n{}", String::from_iter((0..40).map(row)))
}

/// Normal columns `x0` up, of which `x3` is shifted by `signal` in every other row.
fn measurements(rows: usize, columns: usize, signal: f64) -> String {
    let mut stream = Seed::new(1).stream();
    let mut table = String::from_iter((0..columns).map(|column| format!("x{column},"))) + "y\n";
    for y in (0..rows).map(|row| row % 2) {
        let shift = |column| if column == 3 { signal * y as f64 } else { 0.0 };
        table.extend(
            (0..columns).map(|column| format!("{:.4},", normal(&mut stream) + shift(column))),
        );
        table += &format!("{y}\n");
    }
    table
}

#[test]
fn resample_keeps_the_file_and_adds_rows_in_its_units() {
    let folder = Folder::with(&patients());
    for method in ["smote", "dirichlet-extsmote(k=3)", "bgmm-smote"] {
        let output = folder.output("resample", &format!("--method {method} -o -"));
        let added = output.strip_prefix(&patients()).expect("the file comes first, unchanged");
        let rows: Vec<Vec<_>> = added.lines().map(|line| line.split(',').collect()).collect();
        assert_eq!(rows.len(), 20);
        for row in &rows {
            assert_eq!([row[0], row[2], row[5]], ["", "0", "ill"]);
            assert!((1000.0..=1036.0).contains(&row[1].parse::<f64>().unwrap()), "{row:?}");
            assert!((60.5..=70.5).contains(&row[3].parse::<f64>().unwrap()), "{row:?}");
            assert!(["north", "south", "west"].contains(&row[4]));
        }
        assert!(rows.iter().all(|row| !row[1].contains('.')), "whole numbers stay whole");
    }
}

#[test]
fn resample_decodes_rows_from_a_latent_space() {
    let folder = Folder::with(&patients());
    for method in ["deep-extsmote(k=3,hidden=[32],epochs=300,patience=0)", "smote --reducer pca"] {
        let output = folder.output("resample", &format!("--method {method} -o -"));
        let added = output.strip_prefix(&patients()).expect("the file comes first, unchanged");
        assert_eq!(added.lines().count(), 20);
        for row in added.lines().map(|line| Vec::from_iter(line.split(','))) {
            assert!((800.0..1250.0).contains(&row[1].parse::<f64>().unwrap()), "{row:?}");
            assert!(["north", "south", "west"].contains(&row[4]) && row[5] == "ill");
        }
    }
    folder.assert_refuses("resample", "--method deep-extsmote(latnet=2) -o -", "`latent`?");
    folder.assert_refuses("resample", "--method deep-extsmote --reducer pca -o -", "own reducer");
}

/// The new rows that `method` adds to a table of flags, counts, amounts and one-hot columns.
fn new_rows(arguments: &str) -> Vec<Vec<f64>> {
    let mut stream = Seed::new(3).stream();
    let row = |row: usize| {
        let (y, x) = (usize::from(row.is_multiple_of(5)), normal(&mut stream));
        let amount = if row.is_multiple_of(3) { 0.0 } else { 50.0 * normal(&mut stream).abs() };
        let ward = ["1,0,0", "0,1,0", "0,0,1"][row / 2 % 3];
        format!("{:.3},{},{},{amount:.2},{ward},{y}\n", x + y as f64, row % 2, row % 7)
    };
    let table = "x,smoker,kids,amount,ward_a,ward_b,ward_c,y\n".to_owned()
        + &String::from_iter((0..200).map(row));
    let output = Folder::with(&table).output("resample", &format!("--method {arguments} -o -"));
    let added = output.strip_prefix(&table).expect("the file comes first, unchanged").lines();
    added.map(|line| line.split(',').map(|cell| cell.parse().unwrap()).collect()).collect()
}

#[test]
fn resample_writes_only_values_that_a_column_could_hold() {
    for method in ["smote", "svm-smote", "dirichlet-extsmote", "smote --reducer pca(components=2)"]
    {
        let rows = new_rows(method);
        assert_eq!(rows.len(), 120);
        for row in rows {
            assert!([1, 4, 5, 6].iter().all(|&flag| [0.0, 1.0].contains(&row[flag])), "{row:?}");
            assert!(row[2].fract() == 0.0 && (0.0..=6.0).contains(&row[2]), "{row:?}");
            assert!(row[3] >= 0.0 && row[4] + row[5] + row[6] == 1.0, "{row:?}");
        }
    }
    assert!(new_rows("smote(k=30) --numeric smoker").iter().any(|row| row[1].fract() != 0.0));
}

#[test]
fn the_flags_of_a_table_are_its_keys() {
    let folder = Folder::with(&patients());
    let reading = |arguments| folder.run("resample", &format!("--method none -o - {arguments}")).2;
    assert!(
        reading("--missing dose=0,1").contains("`count`, `dose` (18 missing)"),
        "{}",
        reading("--missing dose=0,1")
    );
    assert!(reading("--group ward --duplicates apart").contains("groups: 3"));
    folder.assert_refuses("select", "--method rfe --duplicates some", "`together` or `apart`");

    let folder = Folder::with(&measurements(80, 6, 12.0));
    fs::write(folder.0.path().join("test.csv"), measurements(30, 7, 12.0)).unwrap();
    let found = folder.selection("--method rfe --test-path test.csv");
    assert_eq!((&found["chosen_on_rows"], &found["test_rows"]), (&json!(80), &json!([30])));
}

#[test]
fn resample_follows_its_seed_and_marks_new_rows() {
    let folder = Folder::with(&patients());
    let output =
        |seed| folder.output("resample", &format!("--method smote(ratio=0.5) --mark -o -{seed}"));
    assert_eq!(output(""), output(" --seed 0"));
    assert_ne!(output(""), output(" --seed 1"));
    let marks: Vec<_> =
        output("").lines().map(|it| it.rsplit(',').next().unwrap().to_owned()).collect();
    assert_eq!(marks, [&["synthetic"][..], &["0"; 40], &["1"; 5]].concat());
    let fewer = folder.output("resample", "--method random-under -o -");
    assert_eq!((fewer.matches("ill").count(), fewer.matches("well").count()), (10, 10));
    assert!(fewer.lines().all(|line| patients().contains(line)));
}

#[test]
fn resample_never_replaces_its_input_or_leaves_half_an_output() {
    let folder = Folder::with(&patients());
    let path = |name: &str| folder.0.path().join(name);
    std::os::unix::fs::symlink("in.csv", path("link.csv")).unwrap();
    for output in ["in.csv", "./in.csv", "link.csv"] {
        folder.assert_refuses(
            "resample",
            &format!("--method smote -o {output}"),
            "is the table that is read",
        );
    }
    folder.assert_refuses("resample", "--method smote -o out.doc", "must end in .csv");
    folder.assert_refuses(
        "resample",
        "--method smote --mark=Ward -o out.csv",
        "has a column `ward`",
    );
    folder.assert_refuses("resample", "--method smoet -o out.csv", "did you mean `smote`?");
    folder.assert_refuses(
        "resample",
        "--method smote --drop wart -o out.csv",
        "did you mean `ward`?",
    );
    assert_eq!(fs::read_dir(folder.0.path()).unwrap().count(), 2);
    assert_eq!(fs::read_to_string(path("in.csv")).unwrap(), patients());
    folder.output("resample", "--method none -o out.CSV");
    assert_eq!(fs::read_to_string(path("out.CSV")).unwrap(), patients());
}

#[test]
fn select_finds_the_signal_and_shows_how() {
    let folder = Folder::with(&measurements(80, 6, 12.0));
    let found = folder.selection("--method rfe");
    assert_eq!((&found["selected"], &found["scores"]["f1"]), (&json!(["x3"]), &json!(1.0)));
    assert_eq!((&found["chosen_on_rows"], &found["test_rows"]), (&json!(60), &json!([20])));
    assert_eq!(found["curve"].as_array().unwrap().len(), 6);
    let text = folder.output("select", "--method pclfs(ranking=anova) --resampler smote --folds 4");
    assert!(text.contains("     1  x3       yes        1.000  4/4\n"), "{text}");
    assert!(text.contains("Chose 1 of 6 features on 80 rows: x3\n"), "{text}");
    folder.assert_refuses("select", "--method pclfs(choose_on=test)", "no row is held out");
    folder.assert_refuses("select", "--method rfe --model knn", "`knn` has none");
    folder.assert_refuses("select", "--method rfe --test 1.5", "`test` must be a number above 0");
}

#[test]
fn select_scores_noise_at_chance() {
    // Chosen on all the rows and then cross-validated, these would separate the classes well.
    let found = Folder::with(&measurements(60, 1000, 0.0))
        .selection("--method top(size=20,ranking=anova) --folds 5");
    assert!(found["scores"]["roc_auc"].as_f64().unwrap() < 0.7, "{}", found["scores"]);
}

#[test]
fn select_counts_a_category_as_one_feature() {
    let folder = Folder::with(&patients());
    let found = folder.selection("--method top(size=4)");
    assert_eq!(found["selected"].as_array().unwrap().len(), 4);
    folder.assert_refuses("select", "--method top(size=5)", "there are 4 features");
}
